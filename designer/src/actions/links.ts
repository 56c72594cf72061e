// The links of a `parallel`.

import { ancestorsOf, descendantsOf, type Part, piecesOf } from "../flow/parts";
import { type Draft, Refusal } from "../text/draft";
import { itemsAt, type Path, textAt } from "../text/tree";
import { freeName, replaceName } from "./names";

function parallelsAround(step: Part): Part[] {
  return ancestorsOf(step).filter(({ type }) => type === "parallel");
}

/** Whether links could name the step. They cross no loop, state, stage or stream. */
export function isLinkable(step: Part): boolean {
  const fences = ["parallel", "loop", "repeat", "state", "stage", "stream"];
  return step.kind === "step" && ancestorsOf(step).find(({ type }) => fences.includes(type))?.type === "parallel";
}

/** Steps get names if they have none, since that is how links know them. */
export function addLink(draft: Draft, from: Part, to: Part): Path {
  const parallel = parallelsAround(from).find((parallel) => ancestorsOf(to).includes(parallel));
  if (!parallel || from === to) throw new Refusal("A link joins two steps of one `parallel`.");
  const taken = descendantsOf(parallel).map(({ name }) => name);
  const nameOf = (step: Part) => {
    const name = step.name ?? freeName(step.type, taken);
    if (step.name === undefined) draft.set([...step.path, "name"], name, 0);
    taken.push(name);
    return name;
  };
  const link = { from: nameOf(from), to: nameOf(to) };
  const isSame = ({ node }: Part) => textAt(node, "from") === link.from && textAt(node, "to") === link.to;
  if (piecesOf(parallel, "link").some(isSame)) throw new Refusal("These steps are already linked.");
  return draft.insert([...parallel.path, "links"], link);
}

export function renameInLinks(draft: Draft, step: Part, to: string): void {
  for (const link of parallelsAround(step).flatMap((parallel) => piecesOf(parallel, "link"))) {
    for (const end of ["from", "to"]) {
      if (step.name !== undefined) replaceName(draft, [...link.path, end], step.name, to);
    }
  }
}

/** Removes the links of a step, and of those inside it, from the `parallel`s that it leaves. */
export function unlink(draft: Draft, step: Part, leaves: (parallel: Part) => boolean = () => true): void {
  const names = [step, ...descendantsOf(step)].flatMap(({ name }) => name ?? []);
  for (const parallel of parallelsAround(step).filter(leaves)) {
    for (const [index, link] of [...itemsAt(parallel.node, "links").entries()].toReversed()) {
      const isAffected = ["from", "to"].some((end) => names.includes(textAt(link, end) ?? ""));
      if (isAffected) draft.remove([...parallel.path, "links", index]);
    }
  }
}
