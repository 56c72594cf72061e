// What a person types into a field, and the value that it stands for.

import { Excerpt, printNode, type Value } from "./print";
import { type Node, parse } from "./tree";

/** Text, unless it is a number, `true`, `false` or `null`, or stands in brackets or quotes. */
export function readData(typed: string): Value {
  const { root, error } = parse(typed);
  if (error || typed === "" || root.end - root.start !== typed.length || root.kind === "alias") return typed;
  const isText = root.kind === "scalar" ? root.type === "text" && !/^["']/.test(typed) : !root.isInline;
  return isText ? typed : new Excerpt(printNode(root));
}

/** What `readData` would read as this. */
export function showData(node: Node | undefined): string {
  if (!node || node.start === node.end) return "";
  const isBare = node.kind === "scalar" && node.type === "text" && node.spelling !== "";
  return isBare && readData(node.spelling) === node.spelling ? node.spelling : printNode(node);
}
