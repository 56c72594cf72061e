// Adding, moving, renaming and deleting, for any part of a flow.

import type { Part } from "../flow/parts";
import { afterRemoval, Draft, Refusal } from "../text/draft";
import { Excerpt, type Value } from "../text/print";
import { itemsAt, type Path, parse, splitLast, startsWith, textAt } from "../text/tree";
import { renameInLinks, unlink } from "./links";
import { appendStage, deleteStage, renameStage, setCondition } from "./stages";
import { addState, deleteState, renameState } from "./states";
import { addComponent, deleteWire, detachComponent, renameComponent } from "./streams";

/** Somewhere to put a step. For all but a list, `path` is that of the step or stage that takes it. */
export type Target =
  { kind: "list"; path: Path; index: number } | { kind: "states" | "stream" | "stages" | "condition"; path: Path };

/** A step or a state that is not in the flow yet. */
export interface Newcomer {
  kind: "step" | "state";
  /** What to call it where it needs a name. */
  stem: string;
  value: Value;
}

export function add(draft: Draft, target: Target, { kind, stem, value }: Newcomer): Path {
  if (target.kind === "states")
    return addState(draft, target.path, stem, kind === "state" ? value : { steps: [value] });
  if (kind === "state") {
    const machine = add(draft, target, { kind: "step", stem: "states", value: { type: "states", states: {} } });
    return addState(draft, machine, stem, value);
  }
  switch (target.kind) {
    case "list":
      return draft.insert(target.path, value, target.index);
    case "stream":
      return addComponent(draft, target.path, stem, value);
    case "stages":
      return draft.insert([...appendStage(draft, target.path), "steps"], value);
    case "condition":
      return setCondition(draft, target.path, value);
  }
}

export function move(draft: Draft, step: Part, target: Target): Path {
  if (startsWith(target.path, step.path)) throw new Refusal("A step cannot be moved into itself.");
  unlink(draft, step, (parallel) => !startsWith(target.path, parallel.path));
  if (step.role === "component") detachComponent(draft, step.path);
  const value = draft.take(step.path);
  const path = afterRemoval(target.path, step.path);
  const shifted: Target =
    target.kind === "list"
      ? { ...target, path, index: Number(afterRemoval([...target.path, target.index], step.path).at(-1)) }
      : { ...target, path };
  return add(draft, shifted, { kind: "step", stem: step.name ?? step.type, value });
}

/** Gives the path of what to select next. */
export function remove(draft: Draft, part: Part): Path {
  const { parent, path, wire } = part;
  if (!parent) throw new Refusal("A flow is deleted from the list of flows.");
  if (wire) return deleteWire(draft, parent.path, wire);
  if (part.kind === "stage") return deleteStage(draft, path);
  if (part.kind === "state") return deleteState(draft, path);
  if (part.kind === "step") unlink(draft, part);
  if (part.role === "component") detachComponent(draft, path);
  draft.remove(path);
  const [list, index] = splitLast(path);
  const left = itemsAt(draft.get(list)).length;
  return part.role === "item" && left > 0 ? [...list, Math.min(Number(index), left - 1)] : parent.path;
}

/** All that refers to the part follows. */
export function rename(draft: Draft, part: Part, name: string): Path {
  const needsName = part.kind === "state" || part.kind === "stage" || part.role === "component";
  if (name === "" && needsName)
    throw new Refusal(`A ${part.role === "component" ? part.role : part.kind} needs a name.`);
  if (part.kind === "state") return renameState(draft, part.path, name);
  if (part.kind === "stage") return renameStage(draft, part.path, name);
  if (part.role === "component") return renameComponent(draft, part.path, name);
  if (name === "") draft.remove([...part.path, "name"]);
  else {
    if (part.kind === "step") renameInLinks(draft, part, name);
    draft.set([...part.path, "name"], name, 0);
  }
  return part.path;
}

/** Where something goes that is added while `part` is selected. */
export function targetBeside(part: Part, kind: Newcomer["kind"]): Target {
  const { parent, path, type } = part;
  if (type === "states" || type === "stream") return { kind: type, path };
  if (kind === "state" && parent && (part.kind === "state" || parent.kind === "state"))
    return targetBeside(parent, kind);
  const [list, index] = splitLast(path);
  if (part.role === "item") return { kind: "list", path: list, index: Number(index) + 1 };
  if (parent && part.kind !== "state" && part.kind !== "stage") return targetBeside(parent, kind);
  return { kind: "list", path: [...path, "steps"], index: itemsAt(part.node, "steps").length };
}

/** The steps in text that was copied, here or from any flow file. */
export function stepsIn(text: string): Newcomer[] {
  const copied = new Draft(parse(text));
  const { root } = copied.tree;
  const excerpts = root.kind === "list" ? root.slots.map(({ key }) => copied.copy([key])) : [new Excerpt(text.trim())];
  return excerpts.map((value) => {
    const type = textAt(value.node, "type");
    if (type === undefined) throw new Refusal("The clipboard holds no step.");
    return { kind: "step", stem: textAt(value.node, "name") ?? type, value };
  });
}
