// What a run and its steps took and gave.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { api } from "../api/client";
import { stepQuery } from "../api/queries";
import type { Run, Error as RunError, Step } from "../api/schema";
import { counted } from "../flow/describe";
import type { Part } from "../flow/parts";
import { formatCount, formatDuration, formatTime } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Json } from "../ui/Json";
import { Status } from "../ui/Status";
import { Await } from "../ui/states";
import { Counters } from "./badges";
import { tallyOf } from "./marks";
import { selectPlace } from "./RunControls";
import { useWatch } from "./watch";

const PAGE = 100;

/** The row of the history that was last clicked. Without it, a step shows its latest pass. */
const useChosen = create<{ run?: string; step?: Step }>(() => ({}));

function Failure({ error }: { error: RunError }) {
  return (
    <div className="failure">
      <p>
        <code>{error.code}</code> in {error.step}
      </p>
      <p className="failure-message">{error.message}</p>
      {error.data != null && <Json label="Error data" value={error.data} />}
    </div>
  );
}

export function Result({ run }: { run: Run }) {
  const position = useWatch((watch) => watch.position);
  if (run.error) return <Failure error={run.error} />;
  if (run.status === "succeeded") return <Json label="Output" value={run.output} />;
  if (position?.steps.some(({ paused }) => paused)) return <Json label="Pipeline" value={position.pipeline} />;
  const signals = position?.signals.join(", ");
  const texts = {
    queued: "The run waits for its turn.",
    running: "The output will be here when the run has ended.",
    waiting: signals ? `The run waits for a signal: ${signals}.` : "The run is waiting.",
    cancelled: "The run was cancelled.",
    failed: "The run has failed.",
  };
  return <p className="hint padded">{texts[run.status]}</p>;
}

export function History({ run }: { run: Run }) {
  const [first, setFirst] = useState(0);
  const total = useWatch((watch) => watch.tallied);
  const chosen = useChosen((state) => state.step?.index);
  const query = useQuery({
    queryKey: ["steps", run.id, first, Math.min(total, first + PAGE)],
    queryFn: () => api.steps(run.id, { limit: PAGE, cursor: first > 0 ? first - 1 : undefined }),
    placeholderData: keepPreviousData,
  });
  const last = Math.max(0, Math.ceil(total / PAGE) - 1) * PAGE;

  function choose(step: Step) {
    useChosen.setState({ run: run.id, step });
    if (step.flow === run.flow) selectPlace(step.path);
  }

  return (
    <Await query={query}>
      {({ steps }) => (
        <div className="rows">
          {total > PAGE && (
            <div className="pager">
              <span className="muted grow">
                {formatCount(first + 1)} to {(first + steps.length).toLocaleString("en")} of {counted(total, "step")}
              </span>
              <IconButton icon={ChevronFirst} label="First page" disabled={first === 0} onClick={() => setFirst(0)} />
              <IconButton
                icon={ChevronLeft}
                label="Previous page"
                disabled={first === 0}
                onClick={() => setFirst(first - PAGE)}
              />
              <IconButton
                icon={ChevronRight}
                label="Next page"
                disabled={first >= last}
                onClick={() => setFirst(first + PAGE)}
              />
              <IconButton
                icon={ChevronLast}
                label="Last page"
                disabled={first >= last}
                onClick={() => setFirst(last)}
              />
            </div>
          )}
          {steps.map((step) => (
            <button
              key={step.index}
              type="button"
              className="row history"
              aria-pressed={step.index === chosen}
              data-type={step.type}
              data-status={step.status}
              onClick={() => choose(step)}
            >
              <span className="muted ordinal">{step.index + 1}</span>
              <Status status={step.status} text="" />
              <b>{step.name ?? step.type}</b>
              <span className="muted grow mono">
                {step.flow === run.flow ? step.path : `${step.flow} ${step.path}`}
              </span>
              <span className="muted">{formatDuration(step.ms)}</span>
            </button>
          ))}
          {steps.length === 0 && <p className="hint padded">No step has ended yet.</p>}
        </div>
      )}
    </Await>
  );
}

export function StepData({ run, part }: { run: Run; part: Part }) {
  const tally = useWatch((watch) => tallyOf(watch, part));
  const position = useWatch((watch) => watch.position);
  const chosen = useChosen(({ run: id, step }) =>
    id === run.id && step?.flow === run.flow && step.path === part.place ? step.index : undefined,
  );
  if (part.kind === "flow") return <Exchange input={run.input} output={run.output} />;
  if (part.role === "component") return <Counters component={part} />;
  if (position?.steps.some(({ paused, path }) => paused && path === part.place))
    return <Exchange input={position.pipeline} output={null} />;
  if (!tally) return <p className="hint">This run has recorded nothing here.</p>;
  return <Pass run={run.id} index={chosen ?? tally.index} passes={tally.count} />;
}

function Pass({ run, index, passes }: { run: string; index: number; passes: number }) {
  return (
    <Await query={useQuery(stepQuery(run, index))}>
      {(step) =>
        step && (
          <>
            <dl className="facts">
              <dt>Status</dt>
              <dd>
                <Status status={step.status} />
              </dd>
              <dt>Started</dt>
              <dd>{formatTime(step.started)}</dd>
              <dt>Took</dt>
              <dd>{formatDuration(step.ms)}</dd>
              <dt>Attempts</dt>
              <dd>{(step.details?.retries ?? 0) + 1}</dd>
            </dl>
            {passes > 1 && (
              <p className="hint">This is one of {formatCount(passes)} passes. Choose another under Steps.</p>
            )}
            {step.error && <Failure error={step.error} />}
            <Exchange input={step.input} output={step.output} />
          </>
        )
      }
    </Await>
  );
}

function Exchange({ input, output }: { input: unknown; output: unknown }) {
  return Object.entries({ Input: input, Output: output }).map(
    ([label, value]) =>
      value !== null && (
        <div key={label} className="labelled">
          {label}
          <Json label={`Step ${label.toLowerCase()}`} value={value} />
        </div>
      ),
  );
}
