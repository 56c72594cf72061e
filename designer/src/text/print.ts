// New values as text.

import { CST, Lexer } from "yaml";
import { hang } from "./lines";
import { get, isCollection, type Key, type Node, parse } from "./tree";

/** A piece of YAML that is put in as it is written, wherever it fits. */
export class Excerpt {
  readonly node: Node;

  /** `text` starts in column 0, and `comments` are the lines that stood above it. */
  constructor(
    readonly text: string,
    readonly comments = "",
  ) {
    this.node = parse(text).root;
  }

  get hasComments(): boolean {
    const tokens = new Lexer().lex(this.comments + this.text);
    return tokens.some((token) => CST.tokenType(token) === "comment");
  }
}

export type Value = null | boolean | number | string | Excerpt | Value[] | { [key: string]: Value };

export interface Printed {
  text: string;
  /** Whether it is a collection without brackets, which cannot share a line with a key. */
  isBlock: boolean;
}

/** Where text goes. In brackets and in JSON, more of it needs quotes. */
export type Setting = "block" | "inline" | "json";

const LONGEST_INLINE = 72;

export function printText(text: string, setting: Setting): string {
  const isPlain =
    setting !== "json" &&
    /^[\p{L}\p{N}_$./(]/u.test(text) &&
    !/[\p{C}\p{Zl}\p{Zp}]|: | #|[:\s]$/u.test(text) &&
    !(setting === "inline" && /[,[\]{}]/.test(text)) &&
    readsAsText(text);
  return isPlain ? text : JSON.stringify(text);
}

function readsAsText(text: string): boolean {
  const { root } = parse(text);
  return root.kind === "scalar" && root.type === "text" && root.spelling === text;
}

export function printInline(value: Value, setting: Setting = "inline"): string {
  if (value instanceof Excerpt) return printNode(value.node, setting);
  if (typeof value === "string") return printText(value, setting);
  if (value === null || typeof value !== "object") return String(value);
  const members = membersOf(value).map(([key, member]) => inlineSlot(key, printInline(member, setting), setting));
  return bracket(Array.isArray(value), members);
}

export function printNode(node: Node, setting: Setting = "inline"): string {
  if (node.kind === "alias") return `*${node.name}`;
  const anchor = node.anchor ? `&${node.anchor} ` : "";
  if (node.kind === "scalar") {
    return anchor + (node.type === "text" ? printText(node.spelling, setting) : node.spelling || "null");
  }
  const members = node.slots.map(({ key, value }) => inlineSlot(key, printNode(value, setting), setting));
  return anchor + bracket(node.kind === "list", members);
}

export function inlineSlot(key: Key, value: string, setting: Setting): string {
  return typeof key === "number" ? value : `${printText(key, setting)}: ${value}`;
}

function bracket(isList: boolean, members: string[]): string {
  return isList ? `[${members.join(", ")}]` : `{${members.join(", ")}}`;
}

function membersOf(value: Value): [Key, Value][] {
  if (value === null || typeof value !== "object" || value instanceof Excerpt) return [];
  return Array.isArray(value) ? [...value.entries()] : Object.entries(value);
}

export function isStructure(value: Value): boolean {
  return value instanceof Excerpt ? isCollection(get(value.node)) : typeof value === "object" && value !== null;
}

/** Short, flat collections go in brackets. A step never does, since it is likely to grow. */
export function print(value: Value): Printed {
  if (value instanceof Excerpt) {
    return { text: value.text, isBlock: isCollection(value.node) && !value.node.isInline };
  }
  if (typeof value === "string") return { text: printLines(value) ?? printText(value, "block"), isBlock: false };
  const members = membersOf(value);
  const text = printInline(value);
  const isFlat = members.every(([key, member]) => key !== "type" && !isStructure(member));
  if (isFlat && text.length <= LONGEST_INLINE) return { text, isBlock: false };
  return { text: members.map(([key, member]) => blockSlot(key, member)).join("\n"), isBlock: true };
}

function printLines(text: string): string | undefined {
  const fits = text.includes("\n") && /^\S(?:[^\p{C}]|\n)*\S\n?$/u.test(text);
  return fits ? hang(`${text.endsWith("\n") ? "|" : "|-"}\n${text.trimEnd()}`, 2) : undefined;
}

export function blockSlot(key: Key, value: Value): string {
  const comments = value instanceof Excerpt ? value.comments : "";
  return comments + (typeof key === "number" ? "-" : printText(key, "block")) + afterKey(key, print(value));
}

/** What follows a dash or a key that stands in column 0. */
export function afterKey(key: Key, { text, isBlock }: Printed, anchor?: string): string {
  const lead = (typeof key === "number" ? "" : ":") + (anchor ? ` &${anchor}` : "");
  const needsLine = isBlock && (lead !== "" || text.startsWith("&"));
  if (/^[|>]/.test(text)) return `${lead} ${text}`;
  return lead + hang(needsLine ? `\n${text}` : ` ${text}`, 2);
}
