// The flow that is open. Its text is the only truth: the diagram and the panels are read from it.

import { create } from "zustand";
import type { Catalog, Checked, Diagnostic, File } from "../api/schema";
import { idOf, type Outline, outline, type Part, partAt } from "../flow/parts";
import { type Draft, edit, Refusal } from "../text/draft";
import { forEditing, positionsIn } from "../text/encoding";
import { type Extent, type Path, parse, type Tree } from "../text/tree";
import { complain } from "../ui/Toasts";

export interface Finding extends Diagnostic, Extent {
  /** The id of the part that it is about. */
  part: string | undefined;
}

interface Moment {
  text: string;
  selected: string;
}

export interface Workspace extends Moment {
  catalog: Catalog;
  /** As the server last had it. */
  stored: File;
  isReadOnly: boolean;
  /** The engine's last word, on a text that may have changed since. */
  checked: Checked & { text: string };
  findings: Finding[];
  /** Of the text or, for another product's file, of its translation. */
  tree: Tree;
  /** While the text is malformed, this is the last one that was not. */
  outline: Outline | undefined;
  past: Moment[];
  future: Moment[];
  typedAt: number;
  folded: ReadonlySet<string>;
  /** What a deletion that awaits confirmation would take. */
  doomed: ReadonlySet<string>;
  /** Places of steps. */
  breakpoints: ReadonlySet<string>;
  /** What the Code view is asked to show. */
  pointedAt: Extent | undefined;
}

export const ROOT = idOf([]);
const HISTORY = 500;
/** Keystrokes that are closer than this are undone together. */
const TYPING_PAUSE = 700;

/** Empty until `open`. Nothing that reads it is rendered before. */
export const useWorkspace = create(() => ({}) as Workspace);
const { getState: current, setState: update } = useWorkspace;

export function open(catalog: Catalog, stored: File, checked: Workspace["checked"], isReadOnly: boolean): void {
  const sets = { folded: new Set<string>(), doomed: new Set<string>(), breakpoints: new Set<string>() };
  const view = { ...sets, selected: ROOT, pointedAt: undefined, outline: undefined };
  update({ ...view, catalog, stored, checked, isReadOnly, text: checked.text, past: [], future: [], typedAt: 0 });
  draw(parse(checked.translation ?? checked.text));
  noteChecked(checked);
}

function draw(tree: Tree): void {
  update(tree.error ? { tree } : { tree, outline: outline(tree.root, current().catalog) });
}

export function isTranslated({ checked }: Workspace): boolean {
  return checked.translation !== null;
}

export function hasFile({ stored }: Workspace): boolean {
  return stored.revision !== "";
}

export function isDirty({ text, stored, isReadOnly }: Workspace): boolean {
  return !isReadOnly && text !== forEditing(stored.text);
}

export function isEditable(workspace: Workspace): boolean {
  return !workspace.isReadOnly && !isTranslated(workspace);
}

/** Whether the diagram and its panels may change the text now. */
export function canBuild(workspace: Workspace): boolean {
  return isEditable(workspace) && !workspace.tree.error;
}

export function selectedPart({ outline, selected }: Workspace): Part | undefined {
  return outline?.parts.get(selected) ?? outline?.root;
}

export function noteChecked(checked: Workspace["checked"]): void {
  if (checked.text !== current().text) return;
  // A circuit that is malformed for the moment is not recognised as one.
  const before = current().checked.translation;
  const translation = checked.translation ?? (before !== null && parse(checked.text).error ? before : null);
  if (current().tree.text !== (translation ?? checked.text)) draw(parse(translation ?? checked.text));
  const { outline, tree } = current();
  const position = positionsIn(checked.text);
  const findings = checked.diagnostics.map((diagnostic) => {
    const [start, end] = [position(diagnostic.span.start), position(diagnostic.span.end)];
    const isDrawn = outline && translation === null && !tree.error;
    return { ...diagnostic, start, end, part: isDrawn ? partAt(outline, start).id : undefined };
  });
  update({ checked: { ...checked, translation }, findings });
}

function show(moment: Moment, tree?: Tree): void {
  update(moment);
  if (!isTranslated(current())) draw(tree ?? parse(moment.text));
}

function remember(): void {
  const { text, selected, past } = current();
  update({ past: [...past.slice(1 - HISTORY), { text, selected }], future: [], typedAt: 0 });
}

/** One undoable edit. It may give the path of what to select. */
export function apply(change: (draft: Draft) => Path | undefined): boolean {
  try {
    if (current().isReadOnly) throw new Refusal("This flow cannot be edited here.");
    if (isTranslated(current())) throw new Refusal("This is another product's file. Convert it to edit its diagram.");
    const { tree, result } = edit(current().tree, change);
    if (tree.text !== current().text) remember();
    show({ text: tree.text, selected: result ? idOf(result) : current().selected }, tree);
    return true;
  } catch (error) {
    complain(error);
    return false;
  }
}

/** An edit that leaves the selection where it is. */
export function amend(change: (draft: Draft) => unknown): boolean {
  return apply((draft) => void change(draft));
}

export function type(text: string): void {
  if (Date.now() - current().typedAt > TYPING_PAUSE) remember();
  update({ typedAt: Date.now() });
  show({ text, selected: current().selected });
}

/** Takes the file as it is now. What was here can be had back by undoing. */
export function reload(stored: File): void {
  remember();
  update({ stored });
  show({ text: forEditing(stored.text), selected: current().selected });
}

export function travel(direction: "past" | "future"): void {
  const { text, selected, [direction]: ahead } = current();
  const opposite = direction === "past" ? "future" : "past";
  const moment = ahead.at(-1);
  if (!moment) return;
  update({ [direction]: ahead.slice(0, -1), [opposite]: [...current()[opposite], { text, selected }], typedAt: 0 });
  show(moment);
}

export function select(selected: string): void {
  update({ selected });
}

export function toggle(set: "folded" | "breakpoints", member: string): void {
  update({ [set]: current()[set].symmetricDifference(new Set([member])) });
}
