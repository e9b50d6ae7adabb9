// Going to where a name comes from, and the list of where it is used.
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { EditorView, keymap, type Panel, showPanel } from "@codemirror/view";

import { ask, button, element, type Host } from "./host";

interface Place {
  /** Means something only to the host. */
  at: number;
  step: string;
  line: number;
  text: string;
}

type Reply = { title: string; places: Place[] } | { address: string };
type OpenPanel = (view: EditorView) => Panel;

const setPanel = StateEffect.define<OpenPanel | null>();

const panel = StateField.define<OpenPanel | null>({
  create: (): null => null,
  update(shown, { effects, docChanged }): OpenPanel | null {
    const wanted = effects.find((effect) => effect.is(setPanel));
    if (wanted) return wanted.value;
    return docChanged ? null : shown;
  },
  provide: (field): Extension => showPanel.from(field),
});

/** The host selects the step. If the place is in this box, it says where. */
function visit(host: Host, view: EditorView, { at }: Place): void {
  const anchor = host("visit", String(at), 0);
  if (!anchor) return;
  view.focus();
  view.dispatch({ selection: { anchor: Number(anchor) }, scrollIntoView: true });
}

function list(host: Host, view: EditorView, title: string, places: Place[]): Panel {
  const close = (): void => {
    view.dispatch({ effects: setPanel.of(null) });
    view.focus();
  };
  const rows = places.map((place) =>
    button(
      () => (close(), visit(host, view, place)),
      element("span", "", place.step),
      element("span", "muted", `Line ${place.line}`),
      element("code", "", place.text),
    ),
  );
  const head = element("div", "code-places-head", element("b", "", title), button(close, "Close"));
  const items = rows.map((row) => element("li", "", row));
  const dom = element("div", "code-places", head, element("ul", "", ...items));
  dom.setAttribute("role", "group");
  dom.setAttribute("aria-label", title);
  dom.addEventListener("keydown", (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const current = rows.findIndex((row) => row === document.activeElement);
    if (event.key === "Escape") close();
    else if (step) rows.at((current + step) % rows.length)?.focus();
    else return;
    event.preventDefault();
  });
  return { dom, mount: (): void => rows[0]?.focus() };
}

export function show(
  host: Host,
  view: EditorView,
  topic: "definitions" | "references",
  at: number = view.state.selection.main.head,
): true {
  const reply = ask<Reply>(host, topic, view.state, at);
  if (!reply) return true;
  if ("address" in reply) {
    window.open(reply.address, "_blank", "noopener");
    return true;
  }
  const [first, second] = reply.places;
  if (topic === "definitions" && first && !second) visit(host, view, first);
  else view.dispatch({ effects: setPanel.of(() => list(host, view, reply.title, reply.places)) });
  return true;
}

export function places(host: Host): Extension {
  return [
    panel,
    keymap.of([
      {
        key: "F12",
        run: (view: EditorView): boolean => show(host, view, "definitions"),
        shift: (view: EditorView): boolean => show(host, view, "references"),
      },
    ]),
    EditorView.domEventHandlers({
      mousedown(event: MouseEvent, view: EditorView): boolean {
        const isWanted = (event.ctrlKey || event.metaKey) && event.button === 0;
        const at = isWanted ? view.posAtCoords(event) : null;
        return at !== null && show(host, view, "definitions", at);
      },
    }),
  ];
}
