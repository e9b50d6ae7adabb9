// A CodeMirror box. It knows nothing of workflows and keeps no history: it asks its host.
import { startCompletion } from "@codemirror/autocomplete";
import { defaultKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension, RangeSet, Text } from "@codemirror/state";
import {
  EditorView,
  keymap,
  lineNumbers,
  placeholder,
  type Rect,
  tooltips,
  type ViewUpdate,
} from "@codemirror/view";

import { chips, redrawChips } from "./chips";
import { completion } from "./completion";
import { element, type Host, type Topic, withCode } from "./host";
import { hover } from "./hover";
import * as marks from "./marks";
import { places } from "./places";

interface Options {
  label: string;
  kind: "file" | "text" | "line";
  placeholder?: string;
  describedBy?: string;
  /** Whether suggestions open as soon as the empty box has the focus. */
  eager?: boolean;
  /** Whether the host may have parts of the text drawn as chips. */
  hasChips?: boolean;
  /** Whether its first text is only a stand-in, which typing replaces. */
  isSelected?: boolean;
}

interface Problem {
  from: number;
  to: number;
  isError: boolean;
  message: string;
  fix?: { from: number; to: number; text: string };
}

const fromHost = Annotation.define<boolean>();

/** Keeps lists and cards a little way from the window's edges. */
function tooltipSpace(): Rect {
  const { clientWidth, clientHeight } = document.documentElement;
  return { left: 8, top: 8, right: clientWidth - 8, bottom: clientHeight - 8 };
}

export class CodeField {
  private readonly view: EditorView;
  /** An edit can take a problem's underline away and leave its mark in the gutter. */
  private hasProblems: boolean = false;

  constructor(
    parent: HTMLElement,
    json: string,
    text: string,
    private host: Host,
  ) {
    const options: Options = JSON.parse(json);
    const isOneLine = EditorState.transactionFilter.of((change) =>
      change.newDoc.lines > change.startState.doc.lines && !change.annotation(fromHost)
        ? []
        : change,
    );
    const byKind: Record<Options["kind"], Extension> = {
      file: [
        yaml(),
        marks.yamlColours,
        EditorView.lineWrapping,
        marks.hangingIndent,
        lineNumbers(),
        lintGutter(),
        marks.spotlight,
        keymap.of(searchKeymap),
      ],
      text: EditorView.lineWrapping,
      line: [EditorView.lineWrapping, isOneLine],
    };
    const extensions: Extension = [
      marks.formulaColours,
      byKind[options.kind],
      marks.signature,
      tooltips({ tooltipSpace }),
      bracketMatching(),
      placeholder(options.placeholder ?? ""),
      [completion, hover, places].map((feature) => feature((...asked) => this.host(...asked))),
      options.hasChips ? chips((...asked) => this.host(...asked)) : [],
      keymap.of([
        { key: "F2", run: () => (this.ask("rename"), true) },
        { key: "Mod-.", run: () => (this.ask("fix"), true) },
        ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter" && key !== "Escape"),
      ]),
      EditorView.contentAttributes.of({
        "aria-label": options.label,
        tabindex: "0",
        ...(options.describedBy ? { "aria-describedby": options.describedBy } : {}),
      }),
      EditorView.updateListener.of((update) => this.report(update, options)),
    ];
    const doc = Text.of(text.split(/\r\n?|\n/));
    // Data that is inserted before the box was ever clicked goes at the end.
    const head = options.kind === "file" ? 0 : doc.length;
    const selection = { anchor: options.isSelected ? 0 : head, head };
    this.view = new EditorView({ parent, doc, selection, extensions });
  }

  /** Replaces only what differs, so that the caret and the scroll position stay. */
  setText(text: string): void {
    const [old, fresh] = [this.view.state.doc.toString(), text.replace(/\r\n?/g, "\n")];
    if (old === fresh) return;
    const most = Math.min(old.length, fresh.length);
    let [head, tail] = [0, 0];
    while (head < most && old.charCodeAt(head) === fresh.charCodeAt(head)) head++;
    const fromEnd = (own: string): number => own.charCodeAt(own.length - 1 - tail);
    while (tail < most - head && fromEnd(old) === fromEnd(fresh)) tail++;
    const insert = fresh.slice(head, fresh.length - tail);
    this.view.dispatch({
      changes: { from: head, to: old.length - tail, insert },
      selection: this.view.hasFocus ? { anchor: head + insert.length } : undefined,
      scrollIntoView: this.view.hasFocus,
      annotations: fromHost.of(true),
    });
  }

  setProblems(json: string): void {
    const problems: Problem[] = JSON.parse(json);
    // Each update makes the browser lay the box out again.
    if (problems.length === 0 && !this.hasProblems) return;
    this.hasProblems = problems.length > 0;
    const diagnostic = ({ from, to, isError, message, fix }: Problem): Diagnostic => ({
      from: this.within(from),
      to: this.within(to),
      severity: isError ? "error" : "warning",
      message,
      renderMessage: (): Node => element("span", "", ...withCode(message)),
      actions: fix && [
        {
          name: "Fix",
          apply: (view) =>
            view.dispatch({ changes: { from: fix.from, to: fix.to, insert: fix.text } }),
        },
      ],
    });
    this.view.dispatch(setDiagnostics(this.view.state, problems.map(diagnostic)));
  }

  spotlight(from: number, to: number, scroll: boolean): void {
    const lines = marks.spotlightOn(this.view.state.doc, from, to);
    if (!scroll && RangeSet.eq([lines], [this.view.state.field(marks.spotlight)])) return;
    const effects = [marks.setSpotlight.of(lines)];
    const reveal = EditorView.scrollIntoView(this.view.state.doc.lineAt(this.within(from)).from, {
      y: "start",
      yMargin: 120,
    });
    this.view.dispatch({ effects: scroll && !this.view.hasFocus ? [...effects, reveal] : effects });
  }

  goTo(at: number): void {
    this.view.focus();
    this.view.dispatch({ selection: { anchor: this.within(at) }, scrollIntoView: true });
  }

  caret(): number {
    return this.view.state.selection.main.head;
  }

  insert(text: string): void {
    const { from, to } = this.view.state.selection.main;
    this.replace(from, to, text);
  }

  /** As if it had been typed. The box takes the focus once the dialog over it has gone. */
  replace(from: number, to: number, insert: string): void {
    const changes = { from: this.within(from), to: this.within(to), insert };
    this.view.dispatch({ changes, selection: { anchor: changes.from + insert.length } });
    requestAnimationFrame((): void => this.view.focus());
  }

  redrawChips(): void {
    this.view.dispatch({ effects: redrawChips.of(null) });
  }

  destroy(): void {
    // CodeMirror may still report a blur, when the host is gone.
    this.host = (): string => "";
    this.view.destroy();
  }

  private within(at: number): number {
    return Math.min(at, this.view.state.doc.length);
  }

  private ask(topic: Topic): string {
    const { doc, selection } = this.view.state;
    return this.host(topic, doc.toString(), selection.main.head);
  }

  private report(update: ViewUpdate, { eager }: Options): void {
    if (update.transactions.some((change) => change.annotation(fromHost))) return;
    if (update.docChanged) this.ask("change");
    else if (update.selectionSet) this.ask("caret");
    const { hasFocus } = update.view;
    if (update.focusChanged && !hasFocus) this.ask("blur");
    if (update.focusChanged && hasFocus && eager && !update.state.doc.length)
      startCompletion(update.view);
    if (update.docChanged || update.selectionSet || update.focusChanged) {
      const text = hasFocus ? this.ask("signature") : "";
      if (text || update.state.field(marks.signature))
        this.view.dispatch({ effects: marks.setSignature.of(text) });
    }
  }
}
