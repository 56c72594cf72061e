// Keys and the clipboard, for the diagram.

import { useEffect, useEffectEvent } from "react";
import { add, remove, stepsIn, type Target, targetBeside } from "../actions/parts";
import { ancestorsOf, type Part } from "../flow/parts";
import { Draft } from "../text/draft";
import { blockSlot } from "../text/print";
import type { Path } from "../text/tree";
import { canPauseAt, deletePart, duplicate, shift } from "./actions";
import { pickFor } from "./Picker";
import { apply, canBuild, ROOT, select, selectedPart, toggle, travel, useWorkspace } from "./store";

type Bindings = Record<string, (() => unknown) | undefined>;

function chordOf({ ctrlKey, metaKey, altKey, shiftKey, key }: KeyboardEvent): string {
  const isLetter = /^[a-z]$/i.test(key);
  const held = [(ctrlKey || metaKey) && "Mod", altKey && "Alt", shiftKey && isLetter && "Shift"];
  return [...held, isLetter ? key.toLowerCase() : key].filter(Boolean).join("-");
}

function isWithin({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

/** Fields, and the panels around the diagram, keep their keys. */
function isForDiagram(event: Event): boolean {
  return !isWithin(event, "input, select, .cm-editor, dialog, .inspector, .dock");
}

function neighbour(part: Part, by: -1 | 1): Part {
  const { outline, folded } = useWorkspace.getState();
  const shown = [...(outline?.parts.values() ?? [])].filter((it) => !ancestorsOf(it).some(({ id }) => folded.has(id)));
  return shown[shown.indexOf(part) + by] ?? part;
}

function diagramBindings(part: Part): Bindings {
  const builds = canBuild(useWorkspace.getState());
  const when = (isPossible: boolean, action: () => unknown) => (isPossible ? action : undefined);
  const deletion = when(builds && part.kind !== "flow", () => deletePart(part));
  return {
    "Mod-z": () => travel("past"),
    "Mod-Shift-z": () => travel("future"),
    "Mod-y": () => travel("future"),
    ArrowDown: () => select(neighbour(part, 1).id),
    ArrowUp: () => select(neighbour(part, -1).id),
    ArrowLeft: () => select(part.parent?.id ?? ROOT),
    Escape: () => select(ROOT),
    b: when(canPauseAt(part), () => toggle("breakpoints", part.place)),
    f: when(part.kind === "step", () => toggle("folded", part.id)),
    a: when(builds, () => pickFor(targetBeside(part, "step"))),
    "Alt-ArrowUp": when(builds && part.role === "item", () => shift(part, -1)),
    "Alt-ArrowDown": when(builds && part.role === "item", () => shift(part, 1)),
    "Mod-d": when(builds && part.kind === "step", () => duplicate(part)),
    Delete: deletion,
    Backspace: deletion,
  };
}

function transfer(event: ClipboardEvent): void {
  const workspace = useWorkspace.getState();
  const part = selectedPart(workspace);
  if (!part || !event.clipboardData || !isForDiagram(event) || getSelection()?.toString()) return;
  event.preventDefault();
  if (event.type === "paste") {
    paste(event.clipboardData.getData("text/plain"), targetBeside(part, "step"));
  } else if (part.kind === "step") {
    event.clipboardData.setData("text/plain", `${blockSlot(0, new Draft(workspace.tree).copy(part.path))}\n`);
    if (event.type === "cut") apply((draft) => remove(draft, part));
  }
}

function paste(text: string, target: Target): void {
  apply((draft) => {
    let last: Path | undefined;
    for (const [offset, step] of stepsIn(text).entries()) {
      last = add(draft, target.kind === "list" ? { ...target, index: target.index + offset } : target, step);
    }
    return last;
  });
}

/** `anywhere` has the keys that work in fields too. */
export function useKeyboard(anywhere: Bindings): void {
  const press = useEffectEvent((event: KeyboardEvent) => {
    const part = selectedPart(useWorkspace.getState());
    const bindings = { ...(part && isForDiagram(event) && diagramBindings(part)), ...anywhere };
    const action = isWithin(event, "dialog") ? undefined : bindings[chordOf(event)];
    if (action) event.preventDefault();
    action?.();
  });

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    document.addEventListener("keydown", (event) => press(event), { signal });
    for (const name of ["copy", "cut", "paste"] as const) document.addEventListener(name, transfer, { signal });
    return () => listening.abort();
  }, []);
}
