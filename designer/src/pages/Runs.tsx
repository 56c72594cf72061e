import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, History } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-hash-location";
import { api } from "../api/client";
import { REFRESH, useFlows } from "../api/queries";
import type { RunSummary } from "../api/schema";
import { capitalized } from "../flow/describe";
import { formatTime, shortId, timeTaken } from "../ui/format";
import { Status } from "../ui/Status";
import { Await, Empty } from "../ui/states";
import { Table } from "../ui/Table";
import { runAddress, runsAddress } from "./addresses";
import { Page } from "./Page";

const STATUSES = ["queued", "running", "waiting", "succeeded", "failed", "cancelled"];
const PAGE = 50;

export function Runs({ status = "any", flow }: { status?: string | undefined; flow?: string | undefined }) {
  const flows = new Set([...useFlows().map(({ id }) => id), ...(flow ? [flow] : [])]);
  const [cursors, setCursors] = useState<string[]>([]);
  const filter = { flow, status: status === "any" ? undefined : status, cursor: cursors.at(-1), limit: PAGE };
  const query = useQuery({ queryKey: ["runs", filter], queryFn: () => api.runs(filter), refetchInterval: REFRESH });
  const filters = (
    <>
      <select
        aria-label="Flow"
        value={flow ?? ""}
        onChange={(event) => navigate(runsAddress(status, event.target.value))}
      >
        <option value="">All flows</option>
        {[...flows].map((id) => (
          <option key={id}>{id}</option>
        ))}
      </select>
      <select aria-label="Status" value={status} onChange={(event) => navigate(runsAddress(event.target.value, flow))}>
        <option value="any">Any status</option>
        {STATUSES.map((name) => (
          <option key={name} value={name}>
            {capitalized(name)}
          </option>
        ))}
      </select>
    </>
  );
  return (
    <Page title="Runs" actions={filters}>
      <Await query={query}>
        {({ runs, next }) =>
          runs.length === 0 && cursors.length === 0 ? (
            <Empty icon={History} title={flow || filter.status ? "No run fits these filters" : "Nothing has run yet"}>
              <p>Runs appear here as they start.</p>
            </Empty>
          ) : (
            <>
              <RunTable runs={runs} />
              <div className="pager">
                <button
                  type="button"
                  className="button small"
                  disabled={cursors.length === 0}
                  onClick={() => setCursors(cursors.slice(0, -1))}
                >
                  <ChevronLeft />
                  Newer
                </button>
                <button
                  type="button"
                  className="button small"
                  disabled={!next}
                  onClick={() => next && setCursors([...cursors, next])}
                >
                  Older
                  <ChevronRight />
                </button>
              </div>
            </>
          )
        }
      </Await>
    </Page>
  );
}

export function RunTable({ runs }: { runs: RunSummary[] }) {
  return (
    <Table columns={["Flow", "Status", "Started", "Took"]}>
      {runs.map((run) => (
        <tr key={run.id}>
          <td>
            <Link href={runAddress(run.id)} className="row-link">
              {run.flow} <span className="mono muted">{shortId(run.id)}</span>
            </Link>
          </td>
          <td>
            <Status status={run.status} />
          </td>
          <td className="muted">{formatTime(run.created)}</td>
          <td className="muted">{timeTaken(run)}</td>
        </tr>
      ))}
    </Table>
  );
}
