// The list of what could be typed next.
import {
  autocompletion,
  closeCompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  completionStatus,
  startCompletion,
} from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap, type ViewUpdate } from "@codemirror/view";

import { ask, element, type Host, withCode } from "./host";

interface Suggestion {
  /** The lower, the more fitting. */
  rank: number;
  label: string;
  text: string;
  detail: string;
  help: string;
}

interface Reply {
  from: number;
  to: number;
  suggestions: Suggestion[];
}

const CHOICE = 0;

function option({ rank, label, text, detail, help }: Suggestion): Completion {
  return {
    // What has been typed is matched with the label, and may hold YAML's escapes.
    label: rank === CHOICE ? text : label,
    apply: text,
    detail: detail || undefined,
    info: help ? (): Node => element("div", "", ...withCode(help)) : undefined,
    boost: -rank,
  };
}

function complete(host: Host, context: CompletionContext): CompletionResult | null {
  const wantsAll = context.explicit || context.matchBefore(/[\p{L}\p{N}_.={]|kind: /u);
  // After an operator or a quote, only the few values that fit are worth a list.
  if (!wantsAll && !context.matchBefore(/[=>] |"/)) return null;
  const reply = ask<Reply>(host, "complete", context.state, context.pos);
  if (!reply) return null;
  const choices = reply.suggestions.filter(({ rank }) => rank === CHOICE);
  const isBare = reply.from === context.pos && !context.explicit && choices.length > 0;
  const options = (wantsAll && !isBare ? reply.suggestions : choices).map(option);
  const { from, to } = reply;
  // With nothing typed to match, they keep their order, such as that of a schema's fields.
  if (from === context.pos) return { from, to, options, filter: false };
  // More letters of the same name only narrow the list, so the host is not asked again.
  const typed = context.state.sliceDoc(from, to);
  const validFor = (text: string): boolean =>
    text.startsWith(typed) && /^[\p{L}\p{N}_]*$/u.test(text.slice(typed.length));
  return { from, to, options, validFor };
}

export function completion(host: Host): Extension {
  const goOn = ({ transactions, state, view }: ViewUpdate): void => {
    const { head } = state.selection.main;
    const isPicked = transactions.some((change) => change.isUserEvent("input.complete"));
    if (isPicked && state.sliceDoc(head - 1, head) === ".") startCompletion(view);
  };
  // A list that is not shown yet must not use up the Escape that leaves the box.
  const dropPending = (view: EditorView): boolean => {
    if (completionStatus(view.state) === "pending") closeCompletion(view);
    return false;
  };
  return [
    Prec.highest(keymap.of([{ key: "Escape", run: dropPending }])),
    autocompletion({
      icons: false,
      maxRenderedOptions: 9,
      // The help is the list's foot. Beside it, it would cover the list on a narrow screen.
      positionInfo: () => ({ style: "position: static" }),
      override: [(context: CompletionContext) => complete(host, context)],
    }),
    EditorView.updateListener.of(goOn),
  ];
}
