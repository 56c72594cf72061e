// The things in a flow that can be seen and selected. Where steps nest is read from the engine's declarations.

import type { Catalog, Member, Shape } from "../api/schema";
import { get, isCollection, type Key, type Node, namesAt, type Path, slotAt, slotsOf, textAt } from "../text/tree";
import { type Wire, wiresOf } from "./wires";

export interface Part {
  /** Its path, as text. */
  id: string;
  kind: "flow" | "step" | "state" | "stage" | "link" | "wire";
  /** What it is to the part around it. */
  role: "item" | "component" | "condition" | "member";
  /** A step's type, which is empty if the engine has no such; for any other part, its kind. */
  type: string;
  name: string | undefined;
  path: Path;
  /** What the engine calls it in runs. */
  place: string;
  node: Node;
  parent: Part | undefined;
  /** The keys that it may have. */
  members: Member[];
  lanes: Lane[];
  /** Its states, stages, components, links and wires, or the step that is its condition. */
  pieces: Part[];
  wire?: Wire;
}

/** A list of steps. */
export interface Lane {
  label: string;
  path: Path;
  steps: Part[];
}

export interface Outline {
  root: Part;
  /** In the order of the text. */
  parts: Map<string, Part>;
}

/** Aliases can make a small file stand for any number of steps. */
export const MOST_PARTS = 20_000;

const PIECES: Record<string, Part["kind"]> = { states: "state", levels: "stage", links: "link" };

export function idOf(path: Path): string {
  return JSON.stringify(path);
}

export function holdsSteps(shape: Shape): boolean {
  return shape.kind === "list" && shape.item?.kind === "step";
}

interface Spot {
  path: Path;
  place: string;
  node: Node | undefined;
}

/** `undefined` if there are more than `MOST_PARTS`. */
export function outline(root: Node, catalog: Catalog): Outline | undefined {
  const parts = new Map<string, Part>();
  const declarationOf = (step: Node) => catalog.steps.find(({ type }) => type === textAt(step, "type"));

  function add(spot: Spot & { node: Node }, kind: Part["kind"], role: Part["role"], members: Member[], parent?: Part) {
    const key = spot.path.at(-1);
    const name = kind === "state" || role === "component" ? String(key) : textAt(spot.node, "name");
    const type = kind === "step" ? (declarationOf(spot.node)?.type ?? "") : kind;
    const part: Part = { ...spot, id: idOf(spot.path), kind, role, type, name, parent, members, lanes: [], pieces: [] };
    parts.set(part.id, part);
    if (role !== "item") parent?.pieces.push(part);
    if (parts.size <= MOST_PARTS) visitMembers(part, part, members, []);
    return part;
  }

  function addStep(spot: Spot & { node: Node }, role: Part["role"], parent: Part): Part {
    const own = declarationOf(spot.node)?.members ?? [];
    const pacing = role === "component" ? catalog.component.filter(({ key }) => !own.some((it) => it.key === key)) : [];
    const step = add(spot, "step", role, [...own, ...pacing, ...catalog.common], parent);
    for (const wire of step.type === "stream" ? wiresOf(step.node) : []) {
      const path = [...step.path, "wires", wire.chain, wire.hop];
      const node = get(step.node, "wires", wire.chain) ?? step.node;
      add({ path, place: idOf(path), node }, "wire", "member", [], step).wire = wire;
    }
    return step;
  }

  function visitMembers(owner: Part, spot: Spot, members: Member[], label: string[]) {
    for (const { key, shape, required } of members) {
      const inner = below(spot, key, spot.place ? `.${key}` : key);
      // A body is drawn even while it is missing, so that there is somewhere to put its first step.
      const isBody = key === "steps";
      if (inner.node || isBody || (required && holdsSteps(shape))) {
        visit(owner, inner, shape, isBody ? label : [...label, key]);
      }
    }
  }

  function visit(owner: Part, spot: Spot, shape: Shape, label: string[]) {
    const { node } = spot;
    if (holdsSteps(shape)) {
      const lane: Lane = { label: label.join(" "), path: spot.path, steps: [] };
      owner.lanes.push(lane);
      lane.steps = itemsOf(spot, "list").map((item) => addStep(item, "item", owner));
    } else if (!node) {
      return;
    } else if (shape.kind === "component") {
      addStep({ ...spot, node }, "component", owner);
    } else if (shape.kind === "step" && get(node)?.kind === "mapping") {
      addStep({ ...spot, node }, "condition", owner);
    } else if (shape.kind === "record") {
      const piece = PIECES[String(spot.path[owner.path.length])];
      if (piece) add({ ...spot, node }, piece, "member", shape.members ?? [], owner);
      else if (get(node)?.kind === "mapping") visitMembers(owner, spot, shape.members ?? [], labelOf(node, label));
    } else if (shape.item) {
      const isCase = holdsSteps(shape.item);
      for (const item of itemsOf(spot, shape.kind === "list" ? "list" : "mapping", isCase)) {
        visit(owner, item, shape.item, isCase ? [String(item.path.at(-1))] : label);
      }
    } else {
      for (const choice of shape.shapes ?? []) visit(owner, spot, choice, label);
    }
  }

  const flow = add({ path: [], place: "", node: root }, "flow", "member", catalog.flow);
  return parts.size > MOST_PARTS ? undefined : { root: flow, parts };
}

function below(spot: Spot, key: Key, place: string): Spot {
  return { path: [...spot.path, key], place: spot.place + place, node: get(spot.node, key) };
}

function itemsOf(spot: Spot, kind: "list" | "mapping", isNumbered = false) {
  const node = get(spot.node);
  return (isCollection(node) && node.kind === kind ? slotsOf(node) : []).map(({ key, value }, index) => ({
    ...below(spot, key, `[${JSON.stringify(isNumbered ? index : key)}]`),
    node: value,
  }));
}

/** A handler or a choice is known by what sets it off. */
function labelOf(record: Node, outer: string[]): string[] {
  const causes = ["on", "when", "signal", "for", "at", "every"].flatMap((key) => {
    const names = namesAt(record, key);
    return names.length > 0 ? `${key} ${names.join(", ")}` : [];
  });
  return causes.length > 0 ? causes : outer;
}

export function childrenOf(part: Part): Part[] {
  return [...part.pieces, ...part.lanes.flatMap((lane) => lane.steps)];
}

export function descendantsOf(part: Part): Part[] {
  return childrenOf(part).flatMap((child) => [child, ...descendantsOf(child)]);
}

/** From the nearest outwards. */
export function ancestorsOf(part: Part): Part[] {
  return part.parent ? [part.parent, ...ancestorsOf(part.parent)] : [];
}

export function piecesOf(part: Part, kind: Part["kind"]): Part[] {
  return part.pieces.filter((piece) => piece.kind === kind);
}

/** The innermost part whose text has this position. */
export function partAt({ parts, root }: Outline, position: number): Part {
  const holds = (part: Part) => {
    const outer = get(root.node, ...part.path.slice(0, -1));
    const slot = slotAt(outer, part.path.at(-1) ?? "") ?? part.node;
    return slot.start <= position && position <= slot.end;
  };
  return [...parts.values()].findLast((part) => position <= part.node.end && holds(part)) ?? root;
}
