// What a run has made of each part and edge of the diagram.

import type { Component, Counts, Tally } from "../api/schema";
import { ancestorsOf, type Part } from "../flow/parts";
import type { Edge } from "../layout/scene";
import type { AnyStatus } from "../ui/Status";
import { hasEnded, type Watch } from "./watch";

/** The flow may have been edited since the run, so a step that has taken another's place gets nothing. */
export function tallyOf({ tallies }: Watch, { place, name, type, kind }: Part): Tally | undefined {
  const tally = tallies.get(place);
  const isSame = tally && (kind !== "step" || (tally.last.type === type && (tally.last.name ?? undefined) === name));
  return isSame ? tally : undefined;
}

/** A state or a stage is under way while a step in it is. */
function underWay({ run, position }: Watch, { place, kind }: Part) {
  const own = position?.steps.filter(({ flow }) => flow === run?.flow) ?? [];
  if (kind === "step") return own.find(({ path }) => path === place);
  return own.some(({ path }) => path.startsWith(`${place}.`)) ? { paused: false } : undefined;
}

export function countersOf(watch: Watch, { parent, name }: Part): (Counts & Partial<Component>) | undefined {
  if (!parent || !name) return undefined;
  if (!underWay(watch, parent)) return tallyOf(watch, parent)?.last.details?.components?.[name];
  const live = watch.components.length > 0 ? watch.components : watch.position?.components;
  return live?.find((component) => component.name === name);
}

export function statusOf(watch: Watch, part: Part): AnyStatus | "unreached" | undefined {
  const { run } = watch;
  if (!run || part.kind === "flow") return undefined;
  if (part.role === "component") {
    const counters = countersOf(watch, part);
    if (!counters || counters.in + counters.out === 0) return hasEnded(run) ? "unreached" : undefined;
    return counters.pending
      ? "running"
      : counters.errors > 0
        ? "failed"
        : counters.out > 0 || part.type !== "control"
          ? "succeeded"
          : undefined;
  }
  const step = underWay(watch, part);
  if (step) return step.paused ? "paused" : run.status === "waiting" ? "waiting" : "running";
  const isRecorded = !ancestorsOf(part).some(({ type }) => type === "stream");
  return tallyOf(watch, part)?.last.status ?? (isRecorded && hasEnded(run) ? "unreached" : undefined);
}

/** Whether the run went along an edge, or never can. */
export function fateOf(watch: Watch, { kind, from, to }: Edge): "taken" | "dead" | undefined {
  const { run } = watch;
  if (!run) return undefined;
  const source = from && tallyOf(watch, from);
  const untaken = hasEnded(run) ? "dead" : undefined;
  switch (kind) {
    case "order":
      return (to ? tallyOf(watch, to) || underWay(watch, to) : run.status === "succeeded") ? "taken" : undefined;
    case "link": {
      const isTrue = source?.last.details?.links?.[to?.name ?? ""];
      return isTrue ? "taken" : source ? "dead" : untaken;
    }
    case "wire":
    case "errorWire":
      return from && countersOf(watch, from)?.[kind === "wire" ? "out" : "errors"] ? "taken" : undefined;
    case "catch":
      return source?.failed && to && tallyOf(watch, to) ? "taken" : untaken;
    default:
      return source?.ways.includes(to?.name ?? "") ? "taken" : untaken;
  }
}
