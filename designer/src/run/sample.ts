// The data on which an expression is tried out.

import { api } from "../api/client";
import { flowsQuery, queries, stepQuery } from "../api/queries";
import type { Part } from "../flow/parts";
import { useWorkspace } from "../workspace/store";
import { addTallies, useWatch, type Watch } from "./watch";

async function lastRun(flow: string): Promise<Pick<Watch, "run" | "tallies">> {
  const [last] = (await api.runs({ flow, limit: 1 })).runs;
  if (!last) return { tallies: new Map() };
  const [run, { tallies }] = await Promise.all([api.run(last.id), api.tally(last.id, 0)]);
  return { run, tallies: addTallies(new Map(), tallies, flow) };
}

/** What the part got in the run that is shown, or else in the last one. If it has never run, what the step before left. */
export async function sampleFor(part: Part): Promise<{ pipeline: unknown; input: unknown } | undefined> {
  const { checked, outline, stored } = useWorkspace.getState();
  // A package gives its flows a namespace that their text does not have.
  const flow =
    queries.getQueryData(flowsQuery.queryKey)?.flows.find(({ file }) => file === stored.file)?.id ?? checked.flow;
  const shown = useWatch.getState();
  const fetchLast = () =>
    queries.fetchQuery({ queryKey: ["sample", flow], queryFn: () => lastRun(flow), staleTime: 5000 });
  const { run, tallies } = shown.run ? shown : await fetchLast();
  if (!run) return undefined;

  const parts = [...(outline?.parts.values() ?? [])];
  const nearest = parts
    .slice(0, parts.findIndex(({ id }) => id === part.id) + 1)
    .findLast(({ place }) => tallies.has(place));
  const index = nearest && tallies.get(nearest.place)?.index;
  const step = index === undefined ? undefined : await queries.fetchQuery(stepQuery(run.id, index));
  const pipeline = nearest?.id === part.id ? (step?.input ?? step?.output) : (step?.output ?? step?.input);
  return { pipeline: pipeline ?? run.input, input: run.input };
}
