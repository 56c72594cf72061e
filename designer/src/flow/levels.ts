// The stages of a `stages` step, each with its parents.

import { get, itemsAt, type Node, namesAt, textAt } from "../text/tree";

export interface Stage {
  name: string | undefined;
  /** On the level before, from the top down. */
  parents: Stage[];
}

export function levelsOf(stages: Node | undefined): Stage[][] {
  const levels: Stage[][] = [];
  for (const level of itemsAt(stages, "levels")) {
    const before = levels.at(-1) ?? [];
    levels.push(itemsAt(level).map((stage) => ({ name: textAt(stage, "name"), parents: parentsOf(stage, before) })));
  }
  return levels;
}

export function parentsOf(stage: Node | undefined, before: Stage[]): Stage[] {
  const after = get(stage, "after") && namesAt(stage, "after");
  return before.filter(({ name }) => !after || (name !== undefined && after.includes(name)));
}

/** The stage, and all that descend from it and from no other. */
export function branchOf(levels: Stage[][], stage: Stage): Set<Stage> {
  const branch = new Set([stage]);
  for (const later of levels.flat()) {
    if (later.parents.length > 0 && later.parents.every((parent) => branch.has(parent))) branch.add(later);
  }
  return branch;
}

export function areSame(some: Stage[], others: Stage[]): boolean {
  return some.length === others.length && some.every((stage) => others.includes(stage));
}
