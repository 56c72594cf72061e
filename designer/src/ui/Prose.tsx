import { createElement } from "react";

/** The engine's messages and descriptions: text with `code` in it. Links keep only their words. */
export function Prose({ text }: { text: string }) {
  const pieces = text.replaceAll(/\[([^\]]+)\]\([\w./#-]+\)/g, "$1").split("`");
  return createElement(
    "span",
    null,
    ...pieces.map((piece, index) => (index % 2 ? createElement("code", null, piece) : piece)),
  );
}
