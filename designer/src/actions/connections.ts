// The edges that can be drawn from a part.

import { ancestorsOf, type Part } from "../flow/parts";
import type { Draft } from "../text/draft";
import type { Path } from "../text/tree";
import { addLink, isLinkable } from "./links";
import { connectStates } from "./states";
import { addWire } from "./streams";

export interface Connector {
  kind: "transition" | "link" | "wire" | "errorWire";
  accepts(to: Part): boolean;
  connect(draft: Draft, to: Part): Path;
}

export function connectionsFrom(from: Part): Connector[] {
  const isPeer = (to: Part) =>
    to.parent === from.parent && to.kind === from.kind && to.role === from.role && to !== from;
  if (from.kind === "state") {
    return [{ kind: "transition", accepts: isPeer, connect: (draft, to) => connectStates(draft, from.path, to.path) }];
  }
  if (from.role === "component") {
    return (["wire", "errorWire"] as const).map((kind) => ({
      kind,
      accepts: isPeer,
      connect: (draft, to) => addWire(draft, from.path, to.path, kind === "errorWire"),
    }));
  }
  if (!isLinkable(from)) return [];
  const around = ancestorsOf(from);
  const sharesParallel = (to: Part) =>
    ancestorsOf(to).some((outer) => outer.type === "parallel" && around.includes(outer));
  const accepts = (to: Part) => to !== from && !around.includes(to) && isLinkable(to) && sharesParallel(to);
  return [{ kind: "link", accepts, connect: (draft, to) => addLink(draft, from, to) }];
}
