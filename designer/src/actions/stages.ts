// Adding, splitting, merging and deleting stages, by the rules of Broadway's editor.

import { areSame, branchOf, levelsOf, parentsOf, type Stage } from "../flow/levels";
import { type Draft, Refusal } from "../text/draft";
import type { Value } from "../text/print";
import { get, isTrue, itemsAt, type Node, type Path, textAt } from "../text/tree";
import { replaceName } from "./names";

/** The path of a stage ends in `levels`, its level and its row. */
function locate(stage: Path) {
  return { step: stage.slice(0, -3), level: Number(stage.at(-2)), row: Number(stage.at(-1)) };
}

/** Changes the text and a model of it together. `settle` then writes the parents that the model has. */
class Board {
  readonly levels: Stage[][];

  constructor(
    readonly draft: Draft,
    readonly step: Path,
  ) {
    this.levels = levelsOf(draft.get(step));
  }

  level(level: number): Stage[] {
    return this.levels[level] ?? [];
  }

  pathOf(stage: Stage): Path {
    const level = this.levels.findIndex((stages) => stages.includes(stage));
    return [...this.step, "levels", level, this.level(level).indexOf(stage)];
  }

  add(level: number, row: number, parents: Stage[]): Stage {
    const stage = { name: this.#freeName(), parents };
    if (this.level(level).length > 0) this.draft.insert([...this.step, "levels", level], { name: stage.name }, row);
    else this.draft.insert([...this.step, "levels"], [{ name: stage.name }], level);
    this.level(level).splice(row, 0, stage);
    return stage;
  }

  /** One stage for each list of parents. */
  addLevel(level: number, parents: Stage[][]): Stage[] {
    this.levels.splice(level, 0, []);
    return parents.map((own, row) => this.add(level, row, own));
  }

  drop(stage: Stage): void {
    const path = this.pathOf(stage);
    const { level, row } = locate(path);
    const heir = this.level(level).find((other) => other !== stage);
    this.#bequeathLoops(stage, level, heir);
    const { name } = stage;
    for (const child of this.level(level + 1)) {
      if (name !== undefined) replaceName(this.draft, [...this.pathOf(child), "after"], name);
    }
    this.draft.remove(heir ? path : path.slice(0, -1));
    if (heir) this.level(level).splice(row, 1);
    else this.levels.splice(level, 1);
  }

  /** Gives the children of `parent` these parents in its place. */
  adopt(parent: Stage, heirs: Stage[]): void {
    for (const stage of this.levels.flat().filter((stage) => !heirs.includes(stage))) {
      stage.parents = [...new Set(stage.parents.flatMap((own) => (own === parent ? heirs : [own])))];
    }
  }

  settle(): void {
    for (const [level, stages] of this.levels.entries()) {
      const before = this.level(level - 1);
      for (const stage of stages) {
        const path = this.pathOf(stage);
        const wanted = before.filter((parent) => stage.parents.includes(parent));
        const isWritten = areSame(parentsOf(this.draft.get(path), before), wanted);
        if (isWritten && (level > 0 || !this.draft.get([...path, "after"]))) continue;
        if (wanted.length === before.length) this.draft.remove([...path, "after"]);
        else
          this.draft.set(
            [...path, "after"],
            wanted.map((parent) => this.#nameOf(parent)),
            stage.name ? 1 : 0,
          );
      }
    }
  }

  /** A loop is pinned to levels by their stages. It shrinks when a level goes, and goes with its last. */
  #bequeathLoops({ name }: Stage, level: number, heir: Stage | undefined): void {
    const loops = [...this.step, "loops"];
    for (const [index, loop] of [...itemsAt(this.draft.get(loops)).entries()].toReversed()) {
      const ends = ["from", "to"].filter((end) => name !== undefined && textAt(loop, end) === name);
      for (const end of ends) {
        const inward = ends.length === 1 ? this.level(level + (end === "from" ? 1 : -1))[0] : undefined;
        const successor = heir ?? inward;
        if (!successor) {
          this.draft.remove([...loops, index]);
          break;
        }
        this.draft.set([...loops, index, end], this.#nameOf(successor));
      }
    }
  }

  #nameOf(stage: Stage): string {
    if (stage.name === undefined) {
      stage.name = this.#freeName();
      this.draft.set([...this.pathOf(stage), "name"], stage.name, 0);
    }
    return stage.name;
  }

  #freeName(): string {
    const stages = this.levels.flat();
    let number = stages.length + 1;
    while (stages.some(({ name }) => name === `Stage ${number}`)) number++;
    return `Stage ${number}`;
  }
}

/** Gives the path of the stage that `change` returns. */
function onBoard(draft: Draft, path: Path, change: (board: Board, stage: Stage) => Stage | undefined): Path {
  const { step, level, row } = locate(path);
  const board = new Board(draft, step);
  const stage = board.level(level)[row];
  if (!stage) throw new Refusal("That stage is no longer in the flow.");
  const outcome = change(board, stage);
  board.settle();
  return outcome ? board.pathOf(outcome) : step;
}

/** The new stage follows all of the last level. */
export function appendStage(draft: Draft, step: Path): Path {
  const board = new Board(draft, step);
  const level = board.levels.length;
  board.addLevel(level, [board.level(level - 1)]);
  return [...step, "levels", level, 0];
}

/** Beside a split level, each branch gets a stage, so that all keep their children. */
export function insertStage(draft: Draft, path: Path, side: "before" | "after"): Path {
  const { level, row } = locate(path);
  return onBoard(draft, path, (board) => {
    const stages = board.level(level);
    const parents = stages.map((stage) => (side === "before" ? stage.parents : [stage]));
    const added = board.addLevel(side === "before" ? level : level + 1, parents);
    for (const [index, stage] of stages.entries()) {
      const own = added.slice(index, index + 1);
      if (side === "before") stage.parents = own;
      else board.adopt(stage, own);
    }
    return added[row];
  });
}

export function whyNotSplit(path: Path): string | undefined {
  return locate(path).level === 0 ? "The first stage, the root, cannot be split." : undefined;
}

export function splitStage(draft: Draft, path: Path): Path {
  refuseFor(whyNotSplit(path));
  const { level, row } = locate(path);
  return onBoard(draft, path, (board, stage) => {
    if (stage.parents.length > 1) {
      const others = stage.parents.splice(1);
      const added = others.map((parent, index) => board.add(level, row + 1 + index, [parent]));
      board.adopt(stage, [stage, ...added]);
      return added[0];
    }
    const sibling = board.add(level, row + 1, [...stage.parents]);
    let tip = sibling;
    let later = level + 1;
    for (; board.level(later).length > 1; later++) {
      const above = board.level(later - 1).slice(0, board.level(later - 1).indexOf(tip));
      const last = board.level(later).findLastIndex(({ parents }) => parents.some((parent) => above.includes(parent)));
      tip = board.add(later, last + 1, [tip]);
    }
    board.level(later)[0]?.parents.push(tip);
    return sibling;
  });
}

function groupOf(level: Stage[], stage: Stage | undefined): Stage[] {
  return level.filter(({ parents }) => stage && areSame(parents, stage.parents));
}

export function whyNotMerge(root: Node, path: Path): string | undefined {
  const { step, level, row } = locate(path);
  const stages = levelsOf(get(root, ...step))[level] ?? [];
  const group = groupOf(stages, stages[row]);
  if (level === 0) return "The first stage, the root, has no parent to be merged under.";
  if (group.length < 2) return "Only stages with the same parent can be merged, and no other has this one's.";
  if (level === 1) return "Stages whose parent is the root cannot be merged.";
  const handles = (stage: Stage) => get(root, ...step, "levels", level, stages.indexOf(stage), "onError");
  return group.slice(1).some(handles) ? "The `onError` of a lower stage would be lost. Remove it first." : undefined;
}

/** The top stage of the group gets all steps. One stage has nothing to choose between, so conditions go. */
export function mergeStages(draft: Draft, path: Path): Path {
  refuseFor(whyNotMerge(draft.tree.root, path));
  return onBoard(draft, path, (board, stage) => {
    const [top = stage, ...others] = groupOf(board.level(locate(path).level), stage);
    for (const other of others) {
      const steps = [...board.pathOf(other), "steps"];
      for (const _ of itemsAt(draft.get(steps)))
        draft.insert([...board.pathOf(top), "steps"], draft.take([...steps, 0]));
      board.adopt(other, [top]);
      board.drop(other);
    }
    for (const key of ["condition", "else"]) draft.remove([...board.pathOf(top), key]);
    return top;
  });
}

/** The paths of the stage and of its dependent branch. */
export function deletedWith(root: Node, path: Path): Path[] {
  const { step, level, row } = locate(path);
  const levels = levelsOf(get(root, ...step));
  const stage = levels[level]?.[row];
  const branch = stage ? branchOf(levels, stage) : new Set();
  return levels.flatMap((stages, level) =>
    stages.flatMap((stage, row) => (branch.has(stage) ? [[...step, "levels", level, row]] : [])),
  );
}

export function deleteStage(draft: Draft, path: Path): Path {
  return onBoard(draft, path, (board, stage) => {
    for (const doomed of [...branchOf(board.levels, stage)].toReversed()) board.drop(doomed);
    return undefined;
  });
}

/** For a stage that is alone on its level. What followed it then follows its parents. */
export function deleteLevel(draft: Draft, path: Path): Path {
  return onBoard(draft, path, (board, stage) => {
    board.adopt(stage, stage.parents);
    board.drop(stage);
    return undefined;
  });
}

/** A condition is an expression or a step. */
export function setCondition(draft: Draft, path: Path, condition: Value): Path {
  draft.set([...path, "condition"], condition, beforeSteps(draft, path));
  return typeof condition === "string" ? path : [...path, "condition"];
}

export function whyNotElse(root: Node, path: Path): string | undefined {
  const isAlone = itemsAt(root, ...path.slice(0, -1)).length < 2;
  return isAlone && !isTrue(root, ...path, "else")
    ? "An else needs another stage on its level. Split this one first."
    : undefined;
}

export function toggleElse(draft: Draft, path: Path): Path {
  refuseFor(whyNotElse(draft.tree.root, path));
  if (isTrue(draft.get(path), "else")) draft.remove([...path, "else"]);
  else draft.set([...path, "else"], true, beforeSteps(draft, path));
  return path;
}

function beforeSteps(draft: Draft, path: Path): number {
  return ["name", "after"].filter((key) => draft.get([...path, key])).length;
}

export function renameStage(draft: Draft, path: Path, name: string): Path {
  const { step, level } = locate(path);
  const old = textAt(draft.get(path), "name");
  if (
    old !== name &&
    levelsOf(draft.get(step))
      .flat()
      .some((stage) => stage.name === name)
  ) {
    throw new Refusal(`There is already a stage called \`${name}\`.`);
  }
  draft.set([...path, "name"], name, 0);
  const mentions = (list: Path, ...keys: string[]) =>
    itemsAt(draft.get(list)).flatMap((_, index) => keys.map((key) => [...list, index, key]));
  for (const mention of [
    ...mentions([...step, "levels", level + 1], "after"),
    ...mentions([...step, "loops"], "from", "to"),
  ]) {
    if (old !== undefined) replaceName(draft, mention, old, name);
  }
  return path;
}

function refuseFor(reason: string | undefined): void {
  if (reason) throw new Refusal(reason);
}
