// Data in a text, drawn as chips. The host says where they are and what they read.
import { type EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

import { ask, element, type Host } from "./host";

interface Chip {
  from: number;
  to: number;
  label: string;
  format: string | null;
}

export const redrawChips = StateEffect.define<null>();

class ChipWidget extends WidgetType {
  constructor(
    private readonly chip: Chip,
    private readonly host: Host,
  ) {
    super();
  }

  override eq({ chip }: ChipWidget): boolean {
    return chip.label === this.chip.label && chip.format === this.chip.format;
  }

  toDOM(view: EditorView): HTMLElement {
    const { label, format } = this.chip;
    const dom = element("span", "chip", label, ...(format ? [" ", element("i", "", format)] : []));
    dom.addEventListener("click", (event: MouseEvent): void => {
      if (!event.ctrlKey && !event.metaKey)
        this.host("format", view.state.doc.toString(), view.posAtDOM(dom) + 1);
    });
    return dom;
  }

  /** The box still puts the caret beside it, and follows Ctrl+click. */
  override ignoreEvent(): boolean {
    return false;
  }
}

export function chips(host: Host): Extension {
  const find = (state: EditorState): Chip[] =>
    state.doc.toString().includes("{") ? (ask<Chip[]>(host, "chips", state, 0) ?? []) : [];
  const found = StateField.define<Chip[]>({
    create: find,
    update: (old, { docChanged, effects, state }): Chip[] =>
      docChanged || effects.some((effect) => effect.is(redrawChips)) ? find(state) : old,
  });
  // One that is being typed stays text until the caret has left it.
  const draw = (state: EditorState): DecorationSet => {
    const { head } = state.selection.main;
    const whole = state.field(found).filter(({ from, to }) => head <= from || to <= head);
    return Decoration.set(
      whole.map((chip) =>
        Decoration.replace({ widget: new ChipWidget(chip, host) }).range(chip.from, chip.to),
      ),
    );
  };
  return [
    found,
    EditorView.decorations.compute([found, "selection"], draw),
    EditorView.atomicRanges.of((view: EditorView): DecorationSet => draw(view.state)),
  ];
}
