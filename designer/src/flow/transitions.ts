// The ways on from a state.

import { itemsAt, keysAt, type Node, namesAt, type Path, textAt } from "../text/tree";

export interface Transition {
  kind: "branch" | "default" | "catch";
  to: string;
  label: string;
  /** Of its `next`, from the state. */
  path: Path;
}

export function transitionsOf(state: Node | undefined): Transition[] {
  const way = (kind: Transition["kind"], label: string, ...path: Path): Transition[] => {
    const to = textAt(state, ...path);
    return to === undefined ? [] : [{ kind, to, label, path }];
  };
  const branches = itemsAt(state, "branches");
  return [
    ...branches.flatMap((branch, index) => way("branch", textAt(branch, "condition") ?? "", "branches", index, "next")),
    ...way("default", branches.length > 0 ? "default" : "", "next"),
    ...itemsAt(state, "catches").flatMap((handler, index) =>
      way("catch", `on ${namesAt(handler, "on").join(", ") || "error"}`, "catches", index, "next"),
    ),
  ];
}

export function startOf(machine: Node | undefined): string | undefined {
  return textAt(machine, "start") ?? keysAt(machine, "states")[0];
}
