// States, and the ways between them.

import { transitionsOf } from "../flow/transitions";
import type { Draft } from "../text/draft";
import type { Value } from "../text/print";
import { itemsAt, keysAt, type Path, textAt } from "../text/tree";
import { freeName, replaceName } from "./names";

/** The path of a state ends in `states` and its name. */
function locate(state: Path) {
  return { machine: state.slice(0, -2), name: String(state.at(-1)) };
}

export function addState(draft: Draft, machine: Path, stem: string, state: Value): Path {
  const path = [...machine, "states", freeName(stem, keysAt(draft.get(machine), "states"), " ")];
  draft.set(path, state);
  return path;
}

/** The paths of each `next` that leads to the state, last first. */
function waysTo(draft: Draft, state: Path) {
  const { machine, name } = locate(state);
  const ways = keysAt(draft.get(machine), "states").flatMap((from) => {
    const source = [...machine, "states", from];
    return transitionsOf(draft.get(source)).map((way) => ({ ...way, path: [...source, ...way.path] }));
  });
  return ways.filter(({ to }) => to === name).toReversed();
}

export function renameState(draft: Draft, state: Path, to: string): Path {
  const { machine, name } = locate(state);
  for (const { path } of waysTo(draft, state)) draft.set(path, to);
  replaceName(draft, [...machine, "start"], name, to);
  draft.rename(state, to);
  return [...machine, "states", to];
}

/** A branch goes with the state that it leads to. */
export function deleteState(draft: Draft, state: Path): Path {
  const { machine, name } = locate(state);
  for (const { kind, path } of waysTo(draft, state)) {
    if (kind === "branch") deleteBranch(draft, path.slice(0, -1));
    else draft.remove(path);
  }
  replaceName(draft, [...machine, "start"], name);
  draft.remove(state);
  return machine;
}

export function addBranch(draft: Draft, state: Path, next: string): Path {
  const branch = { condition: "", next };
  const keys = keysAt(draft.get(state));
  if (keys.includes("branches")) draft.insert([...state, "branches"], branch);
  else draft.set([...state, "branches"], [branch], keys.includes("next") ? keys.indexOf("next") : undefined);
  return state;
}

export function deleteBranch(draft: Draft, branch: Path): void {
  const branches = branch.slice(0, -1);
  draft.remove(itemsAt(draft.get(branches)).length > 1 ? branch : branches);
}

/** The first way out of a state is its default. Each further one is a branch. */
export function connectStates(draft: Draft, from: Path, to: Path): Path {
  if (textAt(draft.get(from), "next") !== undefined) return addBranch(draft, from, locate(to).name);
  draft.set([...from, "next"], locate(to).name);
  return from;
}

export function makeStart(draft: Draft, state: Path): Path {
  const { machine, name } = locate(state);
  draft.set([...machine, "start"], name, keysAt(draft.get(machine)).indexOf("states"));
  return state;
}
