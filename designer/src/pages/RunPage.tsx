// A run, on the version of the flow that it has.

import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Pencil } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api } from "../api/client";
import { useCatalog, useFlows } from "../api/queries";
import type { Catalog, Flow, Run } from "../api/schema";
import { useWatch, useWatching } from "../run/watch";
import { formatTime } from "../ui/format";
import { Await } from "../ui/states";
import { Tabs } from "../ui/Tabs";
import { openServed } from "../workspace/file";
import { useKeyboard } from "../workspace/keyboard";
import { VIEWS, type View, Workbench } from "../workspace/Workbench";
import { editorAddress, runsAddress } from "./addresses";
import { ONCE } from "./EditorPage";

async function openRun(catalog: Catalog, id: string, signal: AbortSignal): Promise<[Run, Flow]> {
  const run = await api.run(id);
  const flow = await api.flow(run.flow, run.version);
  signal.throwIfAborted();
  openServed(catalog, flow, []);
  return [run, flow];
}

export function RunPage({ id }: { id: string }) {
  const catalog = useCatalog();
  // A retry may move the run to another version.
  const version = useWatch((watch) => watch.run?.version);
  const [opened, setOpened] = useState<string>();
  const query = useQuery({
    queryKey: ["open", id, opened],
    queryFn: ({ signal }) => openRun(catalog, id, signal),
    ...ONCE,
  });
  if (version && query.data && version !== query.data[0].version && version !== opened) setOpened(version);
  useWatching(id);
  return <Await query={query}>{([run, flow]) => <RunView run={run} flow={flow} />}</Await>;
}

function RunView({ run, flow }: { run: Run; flow: Flow }) {
  const [view, setView] = useState<View>("Builder");
  const { editing } = useCatalog();
  const served = useFlows().find(({ id }) => id === flow.id);
  useKeyboard({});
  return (
    <div className="screen">
      <title>{`Run of ${flow.id} · Weir`}</title>
      <header className="toolbar">
        <div className="crumbs">
          <Link href={runsAddress("any", flow.id)}>Runs</Link>
          <ChevronRight />
          <h1>{flow.id}</h1>
          <span className="muted">{formatTime(run.created)}</span>
        </div>
        <Tabs label="View" form="segments" tabs={VIEWS} current={view} onChange={setView} />
        <div className="tools">
          {served && served.version !== flow.version && <span className="tag">An earlier version</span>}
          {served && (
            <Link href={editorAddress(served.file, run.id)} className="button">
              <Pencil />
              {editing ? "Edit the flow" : "Open the flow"}
            </Link>
          )}
        </div>
      </header>
      <Workbench view={view} onView={setView} />
    </div>
  );
}
