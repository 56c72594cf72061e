// YAML or JSON as a tree in which every node knows where its text stands.

import { isAlias, isMap, isScalar, isSeq, type ParsedNode, parseDocument } from "yaml";

export type Key = string | number;
export type Path = readonly Key[];

export interface Extent {
  start: number;
  end: number;
}

interface Anchored extends Extent {
  anchor?: string | undefined;
}

export interface Scalar extends Anchored {
  kind: "scalar";
  /** A number keeps its digits here. */
  spelling: string;
  type: "text" | "literal" | "null";
}

export interface Collection extends Anchored {
  kind: "list" | "mapping";
  /** Whether it is written in brackets. */
  isInline: boolean;
  slots: Slot[];
}

export interface Alias extends Anchored {
  kind: "alias";
  name: string;
  target: Node | undefined;
}

export type Node = Scalar | Collection | Alias;

/** An item with its dash, or a key with its value. */
export interface Slot extends Extent {
  key: Key;
  /** Where the dash or the key ends. */
  keyEnd: number;
  value: Node;
}

export interface Tree {
  text: string;
  root: Node;
  error: { message: string; at: number } | undefined;
  /** Aliases that no anchor stands before. */
  orphans: string[];
}

const BETWEEN_SLOTS = /(?:[\s,]|#.*)*/y;
const COLON = /(?:\s*:)?/y;

export function parse(text: string): Tree {
  const document = parseDocument(text, { prettyErrors: false });
  const anchors = new Map<string, Node>();
  const orphans: string[] = [];

  const skip = (pattern: RegExp, from: number) => {
    pattern.lastIndex = from;
    return from + (pattern.exec(text)?.[0].length ?? 0);
  };

  function convert(node: ParsedNode | null, after: number): Node {
    const converted = node ? convertWritten(node, after) : absent(after);
    if (node?.anchor) {
      converted.anchor = node.anchor;
      anchors.set(node.anchor, converted);
    }
    return converted;
  }

  function convertWritten(node: ParsedNode, after: number): Node {
    const [start, end] = node.range;
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target) orphans.push(node.source);
      return { kind: "alias", name: node.source, target, start, end };
    }
    if (isScalar(node)) {
      const length = text.slice(start, end).replace(/[ \t\r\n]+$/, "").length;
      if (length === 0) return absent(after);
      const type = node.value === null ? "null" : typeof node.value === "string" ? "text" : "literal";
      return { kind: "scalar", spelling: node.source, type, start, end: start + length };
    }
    const isInline = node.flow === true && "[{".includes(text.charAt(start));
    const slots: Slot[] = [];
    const nextStart = () => skip(BETWEEN_SLOTS, slots.at(-1)?.end ?? start + Number(isInline));
    const add = (key: Key, from: number, keyEnd: number, value: Node) =>
      slots.push({ key, start: from, keyEnd, value, end: value.end });
    if (isMap<ParsedNode, ParsedNode | null>(node)) {
      for (const { key, value } of node.items) {
        const keyEnd = key.range[1];
        add(isScalar(key) ? key.source : String(key), nextStart(), keyEnd, convert(value, skip(COLON, keyEnd)));
      }
    } else {
      for (const item of node.items as ParsedNode[]) {
        const from = nextStart();
        const keyEnd = isInline ? from : from + 1;
        add(slots.length, from, keyEnd, convert(item, keyEnd));
      }
    }
    const last = isInline ? end : (slots.at(-1)?.end ?? end);
    return { kind: isSeq(node) ? "list" : "mapping", isInline, slots, start, end: last };
  }

  const [first] = document.errors;
  const root = first ? absent(0) : convert(document.contents, text.length);
  return { text, root, orphans, error: first && { message: first.message, at: first.pos[0] } };
}

function absent(at: number): Scalar {
  return { kind: "scalar", spelling: "", type: "null", start: at, end: at };
}

export function isCollection(node: Node | undefined): node is Collection {
  return node?.kind === "list" || node?.kind === "mapping";
}

export function slotsOf(node: Node | undefined): Slot[] {
  const resolved = resolve(node);
  return isCollection(resolved) ? resolved.slots : [];
}

export function slotAt(node: Node | undefined, key: Key): Slot | undefined {
  const slots = slotsOf(node);
  const slot = typeof key === "number" ? slots[key] : slots.find((slot) => slot.key === key);
  return slot?.key === key ? slot : undefined;
}

function resolve(node: Node | undefined): Scalar | Collection | undefined {
  return node?.kind === "alias" ? resolve(node.target) : node;
}

/** Follows aliases. */
export function get(node: Node | undefined, ...path: Path): Scalar | Collection | undefined {
  return resolve(path.reduce((outer, key) => slotAt(outer, key)?.value, node));
}

export function textAt(node: Node | undefined, ...path: Path): string | undefined {
  const found = get(node, ...path);
  return found?.kind === "scalar" && found.type !== "null" ? found.spelling : undefined;
}

export function isTrue(node: Node | undefined, ...path: Path): boolean {
  return textAt(node, ...path)?.toLowerCase() === "true";
}

/** A list of names, of which a single one needs no brackets. */
export function namesAt(node: Node | undefined, ...path: Path): string[] {
  const found = get(node, ...path);
  const items = isCollection(found) ? found.slots.map((slot) => slot.value) : [found];
  return items.flatMap((item) => textAt(item) ?? []);
}

export function keysAt(node: Node | undefined, ...path: Path): string[] {
  return slotsOf(get(node, ...path)).map((slot) => String(slot.key));
}

export function itemsAt(node: Node | undefined, ...path: Path): Node[] {
  return slotsOf(get(node, ...path)).map((slot) => slot.value);
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((key, depth) => path[depth] === key);
}

export function splitLast(path: Path): [Path, Key] {
  return [path.slice(0, -1), path.at(-1) ?? ""];
}
