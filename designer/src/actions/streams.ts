// The components of a stream, and its wires.

import { chainsOf, componentAt, ERROR_PORT, type Wire, wiresOf } from "../flow/wires";
import { type Draft, Refusal } from "../text/draft";
import type { Value } from "../text/print";
import { isCollection, keysAt, type Path } from "../text/tree";
import { freeName, replaceName } from "./names";

/** The path of a component ends in `components` and its name. */
function locate(component: Path) {
  return { stream: component.slice(0, -2), name: String(component.at(-1)) };
}

export function addComponent(draft: Draft, stream: Path, stem: string, step: Value): Path {
  const path = [...stream, "components", freeName(stem, keysAt(draft.get(stream), "components"))];
  draft.set(path, step);
  return path;
}

/** Puts the chains that `change` gives in the place of each. One with fewer than two stops is no chain. */
function rewire(draft: Draft, stream: Path, change: (stops: string[], chain: number) => string[][]): void {
  const wires = [...stream, "wires"];
  for (const [index, stops] of [...chainsOf(draft.get(stream)).entries()].toReversed()) {
    const chains = change(stops, index).flatMap((chain) => (chain.length > 1 ? chain.join(" -> ") : []));
    const [first, ...others] = chains;
    if (first === stops.join(" -> ")) continue;
    if (!isCollection(draft.get(wires))) draft.set(wires, chains);
    else if (first === undefined) draft.remove([...wires, index]);
    else {
      draft.set([...wires, index], first);
      for (const other of others.toReversed()) draft.insert(wires, other, index + 1);
    }
  }
}

/** A chain may not end at an error port, so a piece that would is cut back to the component. */
function upTo(draft: Draft, stream: Path, stops: string[], end: number): string[] {
  return stops.slice(0, end).map((stop, index) => (index === end - 1 ? componentAt(draft.get(stream), stop) : stop));
}

/** A wire that goes on from the end of a chain joins it. */
export function addWire(draft: Draft, from: Path, to: Path, carriesErrors: boolean): Path {
  const [{ stream, name: source }, target] = [locate(from), locate(to)];
  const isSame = (wire: Wire) =>
    wire.from === source && wire.to === target.name && wire.carriesErrors === carriesErrors;
  if (wiresOf(draft.get(stream)).some(isSame)) throw new Refusal("These components are already wired.");
  const chains = chainsOf(draft.get(stream));
  const open = carriesErrors ? -1 : chains.findIndex((stops) => stops.at(-1) === source);
  const added = [carriesErrors ? source + ERROR_PORT : source, target.name];
  if (open >= 0) rewire(draft, stream, (stops, chain) => [chain === open ? [...stops, target.name] : stops]);
  else if (isCollection(draft.get([...stream, "wires"]))) draft.insert([...stream, "wires"], added.join(" -> "));
  else
    draft.set(
      [...stream, "wires"],
      [...chains, added].map((stops) => stops.join(" -> ")),
    );
  return to;
}

export function deleteWire(draft: Draft, stream: Path, { chain, hop }: Wire): Path {
  rewire(draft, stream, (stops, index) =>
    index === chain ? [upTo(draft, stream, stops, hop + 1), stops.slice(hop + 1)] : [stops],
  );
  return stream;
}

function replaceInControls(draft: Draft, stream: Path, from: string, to?: string): void {
  for (const component of keysAt(draft.get(stream), "components")) {
    for (const key of ["ignore", "ignoreErrors"])
      replaceName(draft, [...stream, "components", component, key], from, to);
  }
}

export function renameComponent(draft: Draft, component: Path, to: string): Path {
  const { stream, name } = locate(component);
  if (to.includes("->")) throw new Refusal("A component's name cannot have `->` in it.");
  const renamed = (stop: string) =>
    componentAt(draft.get(stream), stop) === name ? to + stop.slice(name.length) : stop;
  rewire(draft, stream, (stops) => [stops.map(renamed)]);
  replaceInControls(draft, stream, name, to);
  draft.rename(component, to);
  return [...stream, "components", to];
}

/** Removes the wires of a component, and all else that names it. */
export function detachComponent(draft: Draft, component: Path): void {
  const { stream, name } = locate(component);
  const without = (stops: string[]): string[][] => {
    const at = stops.findIndex((stop) => componentAt(draft.get(stream), stop) === name);
    return at < 0 ? [stops] : [upTo(draft, stream, stops, at), ...without(stops.slice(at + 1))];
  };
  rewire(draft, stream, without);
  replaceInControls(draft, stream, name);
}
