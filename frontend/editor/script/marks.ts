// What is drawn over the text: colours, the selected step's lines, and a function's signature.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Extension, type Range, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  MatchDecorator,
  showTooltip,
  type Tooltip,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";

export const yamlColours: Extension = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.propertyName, color: "var(--message)" },
    { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
    { tag: tags.string, color: "var(--tool)" },
    { tag: [tags.punctuation, tags.meta, tags.labelName], color: "var(--muted)" },
  ]),
);

const names = new MatchDecorator({
  regexp: /\b(?:Local|Topic|Global|Workflow|System|Agent|Env)(?:\.\w+)+|\b[A-Z]\w*(?=\()/g,
  decoration: ([name]: RegExpExecArray): Decoration =>
    Decoration.mark({ class: name.includes(".") ? "code-variable" : "code-function" }),
});

const decorating = (matcher: MatchDecorator): Extension =>
  ViewPlugin.define(
    (view: EditorView) => ({
      marks: matcher.createDeco(view),
      update(update: ViewUpdate): void {
        if (update.docChanged || update.viewportChanged)
          this.marks = matcher.createDeco(update.view);
      },
    }),
    { decorations: (plugin): DecorationSet => plugin.marks },
  );

export const formulaColours: Extension = decorating(names);

const indents = new MatchDecorator({
  regexp: /^[ -]*\S/g,
  decorate(add, from: number, _to: number, [lead]: RegExpExecArray): void {
    const depth = Math.min(lead.length + 1, 24);
    const style = `padding-left: calc(${depth}ch + 6px); text-indent: -${depth}ch`;
    add(from, from, Decoration.line({ attributes: { style } }));
  },
});

/** A long line wraps under its own key, so that the nesting can still be seen. */
export const hangingIndent: Extension = decorating(indents);

export const setSpotlight = StateEffect.define<DecorationSet>();
const spotlit = Decoration.line({ class: "code-spotlight" });

export function spotlightOn(doc: Text, from: number, to: number): DecorationSet {
  const marks: Range<Decoration>[] = [];
  for (let at = from; at < Math.min(to, doc.length);) {
    const line = doc.lineAt(at);
    marks.push(spotlit.range(line.from));
    at = line.to + 1;
  }
  return Decoration.set(marks);
}

export const spotlight = StateField.define<DecorationSet>({
  create: (): DecorationSet => Decoration.none,
  update: (lines, { effects, changes }): DecorationSet =>
    effects.find((effect) => effect.is(setSpotlight))?.value ?? lines.map(changes),
  provide: (field): Extension => EditorView.decorations.from(field),
});

export const setSignature = StateEffect.define<string>();

export const signature = StateField.define<Tooltip | null>({
  create: (): null => null,
  update(shown, { effects, selection, docChanged, state }): Tooltip | null {
    const text = effects.find((effect) => effect.is(setSignature))?.value;
    if (text === undefined) return selection || docChanged ? null : shown;
    if (!text) return null;
    const dom = document.createElement("div");
    dom.className = "code-signature";
    dom.textContent = text;
    return { pos: state.selection.main.head, above: true, create: () => ({ dom }) };
  },
  provide: (field): Extension => showTooltip.from(field),
});
