// Cuts one slot out of a collection's text, or puts one in. No other line changes.

import {
  column,
  commentsEnd,
  commentsStart,
  hang,
  lineAbove,
  lineEnd,
  lineStart,
  splice,
  startsLine,
  unhang,
} from "./lines";
import { afterKey, Excerpt, type Printed } from "./print";
import { type Collection, isCollection, type Slot } from "./tree";

const COMMA = /^((?:\s|#.*\n)*),/;

/** `slot` is its whole text, from column 0. The collection must not be empty. */
export function insertSlot(text: string, into: Collection, index: number, slot: string): string {
  const next = into.slots[index];
  const neighbour = next ?? into.slots.at(-1);
  if (!neighbour) return splice(text, into.start + 1, into.start + 1, slot);
  const width = column(text, neighbour.start);
  const newLine = `\n${" ".repeat(width)}`;
  if (!into.isInline) {
    const separator = (isAiry(text, into) ? "\n" : "") + newLine;
    const at = next ? commentsStart(text, next.start) : commentsEnd(text, neighbour.end, width);
    return splice(text, at, at, next ? hang(slot, width) + separator : separator + hang(slot, width));
  }
  const hasOwnLine = startsLine(text, neighbour.start);
  const separator = hasOwnLine ? `,${newLine}` : ", ";
  if (next) return splice(text, next.start, next.start, slot + separator);
  const end = lineEnd(text, neighbour.end);
  if (!hasOwnLine || end >= into.end) return splice(text, neighbour.end, neighbour.end, separator + slot);
  const comma = COMMA.test(text.slice(neighbour.end, into.end)) ? "" : ",";
  return splice(splice(text, end, end, newLine + slot), neighbour.end, neighbour.end, comma);
}

/** Whether blank lines stand between all the items of a list. */
function isAiry(text: string, { kind, slots }: Collection): boolean {
  const isSpaced = (slot: Slot) => lineAbove(text, commentsStart(text, slot.start))?.trim() === "";
  return kind === "list" && slots.length > 1 && slots.slice(1).every(isSpaced);
}

/** `from` is where the slot begins, or the comments that go with it. */
export function removeSlot(text: string, outer: Collection, slot: Slot, from: number): string {
  const index = outer.slots.indexOf(slot);
  const [previous, next] = [outer.slots[index - 1], outer.slots[index + 1]];
  if (outer.isInline) return removeInlineSlot(text, slot, previous?.end, next?.start, outer.end - 1);
  const end = lineEnd(text, slot.end);
  if (!startsLine(text, from)) {
    return splice(text, from, next && text.slice(end, next.start).trim() === "" ? next.start : end);
  }
  const start = lineStart(text, from);
  const isBlankBelow = text.slice(end + 1, lineEnd(text, end + 1)).trim() === "";
  if (lineAbove(text, from) === "" && isBlankBelow) return splice(text, start - 1, end + 1);
  return splice(text, start, !previous && text[end + 1] === "\n" ? end + 2 : end + 1);
}

function removeInlineSlot(
  text: string,
  slot: Slot,
  previousEnd: number | undefined,
  nextStart: number | undefined,
  close: number,
): string {
  if (nextStart === undefined && previousEnd !== undefined) {
    const gap = text.slice(previousEnd, slot.start);
    if (!gap.includes("#")) return splice(text, previousEnd, slot.end);
  }
  const end = nextStart ?? close;
  const gap = text.slice(slot.end, end);
  return splice(text, slot.start, end, gap.includes("#") ? gap.replace(COMMA, "$1").trimStart() : "");
}

/** Whether a comment stands where it would become part of a text that is written over several lines. */
export function hasCommentsUnder(text: string, slot: Slot): boolean {
  const isAbove = /\n\s*#/.test(text.slice(slot.keyEnd, slot.value.start));
  return isAbove || commentsEnd(text, slot.end, column(text, slot.start)) > lineEnd(text, slot.end);
}

/** For a slot of a collection without brackets. Comments beside its key and above its value stay. */
export function replaceValue(text: string, slot: Slot, printed: Printed): string {
  const { key, value } = slot;
  const isOnOneLine = !printed.isBlock && !printed.text.includes("\n");
  const wasBlock = isCollection(value) && !value.isInline;
  if (isOnOneLine && !wasBlock && value.start < value.end) return splice(text, value.start, value.end, printed.text);

  const end = lineEnd(text, slot.end);
  const written = hang(afterKey(key, printed, value.anchor), column(text, slot.start));
  const lead = text.slice(slot.keyEnd, value.start);
  const comments = lead.match(/\s+#.*/g)?.join("") ?? "";
  const trailing = wasBlock ? "" : text.slice(slot.end, end);
  const firstLineEnd = lineEnd(written, 0);
  return splice(text, slot.keyEnd, end, splice(written, firstLineEnd, firstLineEnd, trailing + comments));
}

/** The slot's value with the comments that belong to it. */
export function excerptOf(text: string, outer: Collection, slot: Slot): Excerpt {
  const { value } = slot;
  const end = outer.isInline ? value.end : lineEnd(text, value.end);
  const isBlock = isCollection(value) && !value.isInline;
  const source = unhang(text.slice(value.start, end), column(text, isBlock ? value.start : slot.start));
  const anchor = value.anchor ? `&${value.anchor}${isBlock ? "\n" : " "}` : "";
  const above = outer.isInline ? "" : text.slice(commentsStart(text, slot.start), slot.start);
  const comments = (above + text.slice(slot.keyEnd, value.start)).match(/#.*/g) ?? [];
  return new Excerpt(anchor + source.trimEnd(), comments.map((comment) => `${comment}\n`).join(""));
}
