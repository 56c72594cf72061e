// What can be done to a part, for its menu and for the keyboard.

import {
  ArrowDown,
  ArrowLeftToLine,
  ArrowRightToLine,
  ArrowUp,
  CircleDot,
  CircleHelp,
  CopyPlus,
  CornerDownRight,
  Flag,
  FoldVertical,
  Merge,
  Plus,
  Split,
  Trash2,
} from "lucide-react";
import { useEffect } from "react";
import { freeName } from "../actions/names";
import { add, move, remove, targetBeside } from "../actions/parts";
import {
  deletedWith,
  deleteLevel,
  deleteStage,
  insertStage,
  mergeStages,
  splitStage,
  toggleElse,
  whyNotElse,
  whyNotMerge,
  whyNotSplit,
} from "../actions/stages";
import { makeStart } from "../actions/states";
import { counted, isElse, titleOf } from "../flow/describe";
import { ancestorsOf, childrenOf, idOf, type Part } from "../flow/parts";
import { itemsAt, splitLast } from "../text/tree";
import { FormDialog, showDialog } from "../ui/Dialog";
import type { Action } from "../ui/Menu";
import { pickFor } from "./Picker";
import { apply, canBuild, toggle, useWorkspace } from "./store";

export function deletePart(part: Part): void {
  if (part.kind === "stage") showDialog(<DeleteStage stage={part} />);
  else apply((draft) => remove(draft, part));
}

function DeleteStage({ stage }: { stage: Part }) {
  const root = useWorkspace((workspace) => workspace.tree.root);
  const dependants = deletedWith(root, stage.path).length - 1;
  const isAlone = itemsAt(root, ...stage.path.slice(0, -1)).length === 1;

  useEffect(() => {
    useWorkspace.setState({ doomed: new Set(deletedWith(root, stage.path).map(idOf)) });
    return () => useWorkspace.setState({ doomed: new Set() });
  }, [root, stage]);

  return (
    <FormDialog
      title={`Delete ${titleOf(stage)}?`}
      className="aside"
      verb="Delete"
      isDangerous
      alternative={isAlone && dependants > 0 ? "Delete only this stage" : undefined}
      onSubmit={(_, isSparing) => apply((draft) => (isSparing ? deleteLevel : deleteStage)(draft, stage.path))}
    >
      <p>
        {dependants > 0
          ? `Its dependent branch of ${counted(dependants, "stage")}, shown in red, goes with it.`
          : "Its steps go with it."}
      </p>
    </FormDialog>
  );
}

export function shift(step: Part, by: -1 | 1): void {
  const [path, position] = splitLast(step.path);
  const index = Number(position) + (by > 0 ? 2 : -1);
  apply((draft) =>
    index < 0 || index > itemsAt(draft.get(path)).length ? step.path : move(draft, step, { kind: "list", path, index }),
  );
}

/** The copy gets a name of its own, so that links to the original stay sound. */
export function duplicate(step: Part): void {
  const names =
    useWorkspace
      .getState()
      .outline?.parts.values()
      .map(({ name }) => name) ?? [];
  apply((draft) => {
    const newcomer = { kind: "step", stem: step.name ?? step.type, value: draft.copy(step.path) } as const;
    const path = add(draft, targetAfter(step), newcomer);
    if (step.name && step.role !== "component") draft.set([...path, "name"], freeName(step.name, names));
    return path;
  });
}

function targetAfter(step: Part) {
  const [path, index] = splitLast(step.path);
  return step.role === "item"
    ? ({ kind: "list", path, index: Number(index) + 1 } as const)
    : targetBeside(step.parent ?? step, "step");
}

/** A stream's steps run once for each message, and are not paused at. */
export function canPauseAt(part: Part): boolean {
  return part.kind === "step" && !ancestorsOf(part).some(({ type }) => type === "stream");
}

function stageActions(stage: Part): Action[] {
  const { path } = stage;
  const { root } = useWorkspace.getState().tree;
  return [
    { label: "Insert Before", icon: ArrowLeftToLine, run: () => apply((draft) => insertStage(draft, path, "before")) },
    { label: "Insert After", icon: ArrowRightToLine, run: () => apply((draft) => insertStage(draft, path, "after")) },
    { label: "Split", icon: Split, refusal: whyNotSplit(path), run: () => apply((draft) => splitStage(draft, path)) },
    {
      label: "Merge",
      icon: Merge,
      refusal: whyNotMerge(root, path),
      run: () => apply((draft) => mergeStages(draft, path)),
    },
    { label: "Stage Condition", icon: CircleHelp, run: () => pickFor({ kind: "condition", path }) },
    {
      label: isElse(stage) ? "Remove Else" : "Else",
      icon: CornerDownRight,
      refusal: whyNotElse(root, path),
      run: () => apply((draft) => toggleElse(draft, path)),
    },
  ];
}

function editingActions(part: Part): (Action | false)[] {
  const { kind, role, path } = part;
  return [
    ...(kind === "stage" ? stageActions(part) : []),
    (kind === "state" || kind === "stage") && {
      label: "Add a step",
      icon: Plus,
      run: () => pickFor(targetBeside(part, "step")),
    },
    kind === "state" && { label: "Start here", icon: Flag, run: () => apply((draft) => makeStart(draft, path)) },
    role === "item" && { label: "Move up", icon: ArrowUp, keys: "Alt ↑", run: () => shift(part, -1) },
    role === "item" && { label: "Move down", icon: ArrowDown, keys: "Alt ↓", run: () => shift(part, 1) },
    kind === "step" && { label: "Duplicate", icon: CopyPlus, keys: "Ctrl D", run: () => duplicate(part) },
    kind !== "flow" && { label: "Delete", icon: Trash2, keys: "Del", isDangerous: true, run: () => deletePart(part) },
  ];
}

export function actionsFor(part: Part): Action[] {
  const workspace = useWorkspace.getState();
  const actions: (Action | false)[] = [
    canPauseAt(part) && {
      label: workspace.breakpoints.has(part.place) ? "Remove breakpoint" : "Add breakpoint",
      icon: CircleDot,
      keys: "B",
      run: () => toggle("breakpoints", part.place),
    },
    part.kind === "step" &&
      childrenOf(part).length > 0 && {
        label: workspace.folded.has(part.id) ? "Unfold" : "Fold",
        icon: FoldVertical,
        keys: "F",
        run: () => toggle("folded", part.id),
      },
    ...(canBuild(workspace) ? editingActions(part) : []),
  ];
  return actions.filter((action) => action !== false);
}
