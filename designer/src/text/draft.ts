// Edits of a document by path. Each one splices the text, so all that it does not concern stays as written.

import { commentsStart, lineEnd, lineStart, splice } from "./lines";
import {
  blockSlot,
  Excerpt,
  inlineSlot,
  isStructure,
  print,
  printInline,
  printText,
  type Setting,
  type Value,
} from "./print";
import { excerptOf, hasCommentsUnder, insertSlot, removeSlot, replaceValue } from "./slots";
import {
  type Collection,
  get,
  isCollection,
  type Key,
  type Node,
  type Path,
  parse,
  type Slot,
  slotAt,
  slotsOf,
  splitLast,
  startsWith,
  type Tree,
} from "./tree";

/** Says to the user why something is not done. */
export class Refusal extends Error {}

const LONGEST_LINE = 110;

/** Makes all of the changes, or none. */
export function edit<T>(tree: Tree, change: (draft: Draft) => T): { tree: Tree; result: T } {
  if (tree.error) throw new Refusal("The text has a syntax error. Mend it in the Code view first.");
  const draft = new Draft(tree);
  const result = change(draft);
  const orphan = draft.tree.orphans.find((name) => !tree.orphans.includes(name));
  if (orphan) throw new Refusal(`That would leave \`*${orphan}\` without its anchor \`&${orphan}\` above it.`);
  return { tree: draft.tree, result };
}

export class Draft {
  constructor(public tree: Tree) {}

  get(path: Path) {
    return get(this.tree.root, ...path);
  }

  /** Makes what is missing on the way. A new key goes at `index`, or last. */
  set(path: Path, value: Value, index?: number): void {
    const [outerPath, key] = splitLast(path);
    if (path.length === 0) this.#write(`${`${this.#text.trimEnd()}\n${print(value).text}`.trimStart()}\n`);
    else if (slotAt(this.get(outerPath), key)) this.#replace(path, value);
    else this.#add(outerPath, key, index, value);
  }

  /** Adds an item to a list, and gives its path. */
  insert(list: Path, value: Value, index = slotsOf(this.get(list)).length): Path {
    this.#add(list, index, index, value);
    return [...list, index];
  }

  /** Comments above the value stay. Does nothing if there is no value. */
  remove(path: Path): void {
    const [outerPath, key] = splitLast(path);
    if (slotAt(this.get(outerPath), key)) this.#cut(path, false);
  }

  rename(path: Path, key: string): void {
    const [outer, slot] = this.#locate(path);
    if (slot.key === key) return;
    if (slotAt(outer, key)) throw new Refusal(`There is already a \`${key}\` here.`);
    this.#write(splice(this.#text, slot.start, slot.keyEnd, printText(key, this.#settingIn(outer))));
  }

  copy(path: Path): Excerpt {
    return excerptOf(this.#text, ...this.#locate(path));
  }

  /** Removes a value together with the comments above it. */
  take(path: Path): Excerpt {
    const excerpt = this.copy(path);
    this.#cut(path, true);
    return excerpt;
  }

  get #text(): string {
    return this.tree.text;
  }

  #write(text: string): void {
    const tree = parse(text);
    if (tree.error) throw new Refusal("The way this part is written rules out that change here. Use the Code view.");
    this.tree = tree;
  }

  #settingIn(outer: Collection): Setting {
    const { root } = this.tree;
    if (isCollection(root) && root.isInline) return "json";
    return outer.isInline ? "inline" : "block";
  }

  /** What an alias stands for is shared, and so is changed only where it is written. */
  #written(path: Path): Node | undefined {
    return path.reduce<Node | undefined>((outer, key) => {
      const node = slotAt(outer, key)?.value;
      if (node?.kind !== "alias") return node;
      throw new Refusal(`This is the alias \`*${node.name}\`. Change it at its anchor, \`&${node.name}\`.`);
    }, this.tree.root);
  }

  #locate(path: Path): [Collection, Slot] {
    const [outerPath, key] = splitLast(path);
    const outer = this.#written(outerPath);
    const slot = slotAt(outer, key);
    if (!isCollection(outer) || !slot) throw new Refusal("That is no longer in the flow.");
    return [outer, slot];
  }

  #replace(path: Path, value: Value): void {
    const printed = print(value);
    if (printed.isBlock || printed.text.includes("\n")) this.#unfold(path.slice(0, -1));
    const [outer, slot] = this.#locate(path);
    if (!outer.isInline) {
      const isCramped = /\|-?\n/.test(printed.text) && hasCommentsUnder(this.#text, slot);
      this.#write(
        replaceValue(this.#text, slot, isCramped ? { text: this.#inline(value, outer), isBlock: false } : printed),
      );
      return;
    }
    const text = this.#inline(value, outer);
    const { start, end } = slot.value;
    this.#write(start < end ? splice(this.#text, start, end, text) : splice(this.#text, slot.keyEnd, end, `: ${text}`));
  }

  #add(outerPath: Path, key: Key, index: number | undefined, value: Value): void {
    const kind = typeof key === "number" ? "list" : "mapping";
    const found = this.#written(outerPath);
    const isAbsent = !found || (found.kind === "scalar" && found.type === "null");
    if (!isAbsent && found.kind !== kind) throw new Refusal(`\`${outerPath.at(-1) ?? "The flow"}\` is not a ${kind}.`);
    if (isAbsent || (outerPath.length > 0 && /^[[{]\s*[\]}]$/.test(this.#text.slice(found.start, found.end)))) {
      this.set(outerPath, kind === "list" ? [value] : { [key]: value });
      return;
    }
    if (this.#needsRoom(found, kind, value)) this.#unfold(outerPath);
    const outer = this.#written(outerPath) as Collection;
    const slot = outer.isInline
      ? inlineSlot(key, this.#inline(value, outer), this.#settingIn(outer))
      : blockSlot(key, value);
    this.#write(insertSlot(this.#text, outer, index ?? outer.slots.length, slot));
  }

  #needsRoom(outer: Node, kind: Collection["kind"], value: Value): boolean {
    const { text, isBlock } = print(value);
    const width = lineEnd(this.#text, outer.start) - lineStart(this.#text, outer.start) + text.length;
    return isBlock || /[\n#]/.test(text) || width > LONGEST_LINE || (kind === "list" && isStructure(value));
  }

  #inline(value: Value, outer: Collection): string {
    if ([value].flat().some((item) => item instanceof Excerpt && item.hasComments)) {
      throw new Refusal("Its comments would be lost between these brackets. Move it in the Code view.");
    }
    return printInline(value, this.#settingIn(outer));
  }

  /** Takes the brackets off a collection that stands on one line, and off those around it. */
  #unfold(path: Path): boolean {
    const node = this.#written(path);
    if (!isCollection(node) || !node.isInline) return true;
    const isOnOneLine = lineEnd(this.#text, node.start) >= node.end;
    const text = this.#text;
    if (path.length === 0 || !isOnOneLine || !this.#unfold(path.slice(0, -1))) return false;
    const dash = node.kind === "list" ? "- " : "";
    const line = ({ start, keyEnd, end }: Slot) =>
      dash +
      text.slice(start, keyEnd) +
      (dash ? text.slice(keyEnd, end) : text.slice(keyEnd, end).replace(/^\s*:?\s*/, ": "));
    const lines = node.slots.map((slot) => line(slot).trimEnd());
    this.#write(replaceValue(this.#text, this.#locate(path)[1], { text: lines.join("\n"), isBlock: true }));
    return true;
  }

  #cut(path: Path, withComments: boolean): void {
    const [outer, slot] = this.#locate(path);
    const from = withComments && !outer.isInline ? commentsStart(this.#text, slot.start) : slot.start;
    if (outer.isInline || outer.slots.length > 1 || path.length === 1) {
      this.#write(removeSlot(this.#text, outer, slot, from));
      return;
    }
    this.#write(splice(this.#text, from, slot.start));
    this.#replace(path.slice(0, -1), outer.kind === "list" ? [] : {});
  }
}

/** What `path` is called once the item at `removed` has gone. */
export function afterRemoval(path: Path, removed: Path): Path {
  const [list, index] = splitLast(removed);
  const own = path[list.length];
  const shifts = startsWith(path, list) && typeof own === "number" && typeof index === "number" && own > index;
  return shifts ? path.with(list.length, own - 1) : path;
}
