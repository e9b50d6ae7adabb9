// How a box asks its host, which knows the workflow. A reply is JSON, or empty for nothing.
import type { EditorState } from "@codemirror/state";

export type Topic =
  | "change"
  | "caret"
  | "blur"
  | "rename"
  | "fix"
  | "chips"
  | "format"
  | "complete"
  | "signature"
  | "hover"
  | "definitions"
  | "references"
  | "visit";

export type Host = (topic: Topic, text: string, caret: number) => string;

export function ask<T>(host: Host, topic: Topic, state: EditorState, at: number): T | null {
  return JSON.parse(host(topic, state.doc.toString(), at) || "null");
}

/** Text is only ever set as text, since it comes from users' files. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(onPress: () => void, ...children: (Node | string)[]): HTMLButtonElement {
  const made = element("button", "", ...children);
  made.type = "button";
  made.addEventListener("click", onPress);
  return made;
}

/** Messages put names between backticks. */
export function withCode(text: string): (Node | string)[] {
  const parts = text.split("`");
  if (parts.length % 2 === 0) return [text];
  return parts.map((part, index) => (index % 2 ? element("code", "", part) : part));
}
