// The card that says what a name is: under the pointer, or at the caret on Ctrl+I.
import { closeCompletion } from "@codemirror/autocomplete";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  closeHoverTooltips,
  EditorView,
  hoverTooltip,
  keymap,
  showTooltip,
  type Tooltip,
} from "@codemirror/view";

import { ask, button, element, type Host, withCode } from "./host";
import { show } from "./places";

interface Card {
  from: number;
  to: number;
  name: string;
  detail: string;
  notes: string[];
  fields: [name: string, detail: string][];
  moreFields: number;
  hasDefinition: boolean;
  hasReferences: boolean;
}

const setCard = StateEffect.define<Tooltip | null>();

const atCaret = StateField.define<Tooltip | null>({
  create: (): null => null,
  update(shown, { effects, selection, docChanged }): Tooltip | null {
    const wanted = effects.find((effect) => effect.is(setCard));
    if (wanted) return wanted.value;
    return selection || docChanged ? null : shown;
  },
  provide: (field): Extension => showTooltip.from(field),
});

function draw(host: Host, view: EditorView, at: number, card: Card): HTMLElement {
  const link = (label: string, topic: "definitions" | "references"): HTMLElement => {
    const made = button(() => {
      view.dispatch({ effects: [closeHoverTooltips, setCard.of(null)] });
      show(host, view, topic, at);
    }, label);
    // The box keeps the focus, or the card would go before the click.
    made.addEventListener("mousedown", (event: MouseEvent): void => event.preventDefault());
    return made;
  };
  const fields = card.fields.flatMap(([name, detail]) => [
    element("dt", "", name),
    element("dd", "", detail),
  ]);
  const links = [
    ...(card.hasDefinition ? [link("Go to where it is set", "definitions")] : []),
    ...(card.hasReferences ? [link("Show uses", "references")] : []),
  ];
  return element(
    "div",
    "code-card",
    element(
      "p",
      "code-card-title",
      element("b", "", card.name),
      " ",
      element("span", "", card.detail),
    ),
    ...(fields.length ? [element("dl", "", ...fields)] : []),
    ...(card.moreFields ? [element("p", "muted", `and ${card.moreFields} more`)] : []),
    ...card.notes.map((note) => element("p", "", ...withCode(note))),
    ...(links.length ? [element("p", "code-card-links", ...links)] : []),
  );
}

export function hover(host: Host): Extension {
  const tooltip = (view: EditorView, at: number): (Tooltip & { spoken: string }) | null => {
    const card = ask<Card>(host, "hover", view.state, at);
    if (!card || view.dom.querySelector(".code-places:focus-within")) return null;
    const spoken = [`${card.name}: ${card.detail}.`, ...card.notes].join(" ");
    const create = (): { dom: HTMLElement } => ({ dom: draw(host, view, at, card) });
    return { pos: card.from, end: card.to, create, spoken };
  };
  const open = (view: EditorView): boolean => {
    closeCompletion(view);
    const found = tooltip(view, view.state.selection.main.head);
    const spoken = EditorView.announce.of(found?.spoken ?? "Nothing is known of this.");
    view.dispatch({ effects: [setCard.of(found), spoken] });
    return true;
  };
  const close = (view: EditorView): boolean => {
    const wasOpen = view.state.field(atCaret) !== null;
    if (wasOpen) view.dispatch({ effects: setCard.of(null) });
    return wasOpen;
  };
  return [
    atCaret,
    hoverTooltip(tooltip, { hideOnChange: true }),
    keymap.of([
      { key: "Mod-i", run: open },
      { key: "Escape", run: close },
    ]),
    EditorView.focusChangeEffect.of((state, hasFocus) =>
      !hasFocus && state.field(atCaret) ? setCard.of(null) : null,
    ),
  ];
}
