// Choosing names, and following them when they change.

import type { Draft } from "../text/draft";
import { isCollection, type Path, textAt } from "../text/tree";

/** `stem` if it is free, or else with the first number that is. */
export function freeName(stem: string, taken: Iterable<string | undefined>, separator = ""): string {
  const names = new Set(taken);
  let name = stem;
  for (let number = 2; names.has(name); number++) name = `${stem}${separator}${number}`;
  return name;
}

/** Where a name or a list of names has `from`, writes `to`; or, with none, takes it out. */
export function replaceName(draft: Draft, path: Path, from: string, to?: string): void {
  const node = draft.get(path);
  const paths = isCollection(node) ? node.slots.map(({ key }) => [...path, key]).toReversed() : [path];
  for (const found of paths.filter((path) => textAt(draft.get(path)) === from)) {
    if (to === undefined) draft.remove(found);
    else draft.set(found, to);
  }
}
