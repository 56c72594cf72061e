// What a box shows of the run.

import type { Part } from "../flow/parts";
import { formatCount, formatDuration } from "../ui/format";
import { Status } from "../ui/Status";
import { countersOf, statusOf, tallyOf } from "./marks";
import { useWatch } from "./watch";

export function RunBadge({ part }: { part: Part }) {
  const status = useWatch((watch) => statusOf(watch, part));
  const tally = useWatch((watch) => tallyOf(watch, part));
  const isComponent = part.role === "component";
  if (!status || status === "unreached" || (isComponent && (part.type !== "control" || status !== "succeeded")))
    return null;
  const facts =
    tally?.last.status === status && tally.count > tally.skipped
      ? [
          tally.count > 1 && `${formatCount(tally.count - tally.skipped)}×`,
          tally.retries > 0 && `${formatCount(tally.retries)} ${tally.retries === 1 ? "retry" : "retries"}`,
          formatDuration(tally.ms),
        ]
      : [isComponent ? "fired" : status];
  return (
    <span className="run-badge">
      <Status status={status} text={facts.filter(Boolean).join(" · ")} />
    </span>
  );
}

export function Counters({ component }: { component: Part }) {
  const counters = useWatch((watch) => countersOf(watch, component));
  return (
    <div className="counters">
      {(["in", "out", "errors"] as const).map((key) => (
        <span key={key} data-counter={key} data-some={Boolean(counters?.[key]) || undefined}>
          {key} <b>{counters ? formatCount(counters[key]) : "–"}</b>
        </span>
      ))}
      {counters?.read != null && <progress aria-label="Share read" value={Number(counters.read)} />}
    </div>
  );
}
