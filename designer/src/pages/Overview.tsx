// How the server is doing, from its latest runs, so that it costs the same however many there have been.

import { useQuery } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/client";
import { REFRESH } from "../api/queries";
import type { RunSummary, Runs } from "../api/schema";
import { counted } from "../flow/describe";
import { formatCount, formatDuration } from "../ui/format";
import { Await, Empty } from "../ui/states";
import { runsAddress } from "./addresses";
import { Page } from "./Page";
import { RunTable } from "./Runs";

const SAMPLE = 1000;
const LISTED = 5;
const BARS = 48;
const MINUTE = 60_000;

function survey() {
  return Promise.all([
    api.runs({ limit: SAMPLE }),
    api.runs({ status: "failed", limit: LISTED }),
    api.runs({ status: "waiting", limit: SAMPLE }),
  ]);
}

export function Overview() {
  return (
    <Page title="Overview">
      <Await query={useQuery({ queryKey: ["overview"], queryFn: survey, refetchInterval: REFRESH })}>
        {([latest, failed, waiting]) =>
          latest.runs.length === 0 ? (
            <Empty icon={Activity} title="Nothing has run yet">
              <p>Rates, failures and waiting runs appear here once a flow has run.</p>
              <Link href="/flows" className="button primary">
                Go to the flows
              </Link>
            </Empty>
          ) : (
            <>
              <Figures runs={latest.runs} waiting={waiting} />
              <div className="columns">
                <Latest title="Latest failures" status="failed" runs={failed.runs} none="No run has failed." />
                <Latest
                  title="Waiting"
                  status="waiting"
                  runs={waiting.runs.slice(0, LISTED)}
                  none="No run is waiting."
                />
              </div>
            </>
          )
        }
      </Await>
    </Page>
  );
}

function Figures({ runs, waiting }: { runs: RunSummary[]; waiting: Runs }) {
  const now = Date.now();
  const age = (run: RunSummary) => Math.max(0, now - Date.parse(run.created));
  const span = Math.max(runs.length < SAMPLE ? MINUTE : 1, ...runs.map(age)) + 1;
  const times = runs
    .flatMap(({ created, ended }) => (ended ? Date.parse(ended) - Date.parse(created) : []))
    .toSorted((a, b) => a - b);
  const failures = runs.filter(({ status }) => status === "failed").length;
  const median = times[Math.floor(times.length / 2)];
  const figures = {
    "Runs a minute": ((runs.length / span) * MINUTE).toLocaleString("en", { maximumSignificantDigits: 3 }),
    Failed: `${Math.round((100 * failures) / Math.max(1, times.length))}%`,
    "Median time": median === undefined ? "–" : formatDuration(median),
    "Waiting now": formatCount(waiting.runs.length) + (waiting.next ? "+" : ""),
  };
  const bars = Map.groupBy(runs, (run) => BARS - 1 - Math.floor((age(run) / span) * BARS));
  const tallest = Math.max(...bars.values().map((bar) => bar.length));
  return (
    <>
      <dl className="figures">
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name} className="panel">
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <figure className="panel chart">
        <figcaption>The last {counted(runs.length, "run")}, with failures in red</figcaption>
        <div className="bars">
          {[...bars].map(([position, bar]) => {
            const failed = bar.filter(({ status }) => status === "failed").length;
            return (
              <div
                key={position}
                title={`${counted(bar.length, "run")}, ${failed} failed`}
                style={{ gridColumn: position + 1, height: `${(100 * bar.length) / tallest}%` }}
              >
                <div style={{ height: `${(100 * failed) / bar.length}%` }} />
              </div>
            );
          })}
        </div>
        <div className="axis muted">
          <span>{formatDuration(span)} ago</span>
          <span>now</span>
        </div>
      </figure>
    </>
  );
}

function Latest({ title, status, runs, none }: { title: string; status: string; runs: RunSummary[]; none: string }) {
  return (
    <section>
      <header>
        <h2 className="grow">{title}</h2>
        <Link href={runsAddress(status)}>All {status} runs</Link>
      </header>
      {runs.length > 0 ? <RunTable runs={runs} /> : <p className="panel hint padded">{none}</p>}
    </section>
  );
}
