import { Pause, Play, Radio, RotateCw, Square, StepForward } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import { api } from "../api/client";
import { useFlows } from "../api/queries";
import type { Run } from "../api/schema";
import { JsonInput, readJson } from "../code/JsonInput";
import { runAddress } from "../pages/addresses";
import { FormDialog, showDialog } from "../ui/Dialog";
import { shortId, timeTaken } from "../ui/format";
import { Status } from "../ui/Status";
import { complain } from "../ui/Toasts";
import { save } from "../workspace/file";
import { isDirty, select, useWorkspace } from "../workspace/store";
import { servedNow } from "./StartRun";
import { hasEnded, useWatch } from "./watch";

export function proceed(run: string, step: boolean) {
  return api.proceed(run, { step, breakpoints: [...useWorkspace.getState().breakpoints] });
}

export function selectPlace(place: string | undefined): void {
  const part = useWorkspace
    .getState()
    .outline?.parts.values()
    .find((part) => part.place === place);
  if (part) select(part.id);
}

function Order({
  icon: Icon,
  label,
  isPrimary,
  give,
}: {
  icon: typeof Play;
  label: string;
  isPrimary?: boolean;
  give(): unknown;
}) {
  return (
    <button
      type="button"
      className={isPrimary ? "button small primary" : "button small"}
      onClick={() => Promise.try(give).catch(complain)}
    >
      <Icon />
      {label}
    </button>
  );
}

export function RunControls({ run, children }: { run: Run; children: ReactNode }) {
  const position = useWatch((watch) => watch.position);
  const pause = position?.steps.find(({ paused }) => paused);
  const signals = position?.signals ?? [];

  const focus = pause ?? run.error;
  const place = focus?.flow === run.flow ? focus.path : undefined;
  useEffect(() => selectPlace(place), [place]);

  return (
    <div className="run-controls">
      <Status status={pause ? "paused" : run.status} />
      <Link href={runAddress(run.id)} className="mono">
        {shortId(run.id)}
      </Link>
      <span className="muted grow">{timeTaken(run)}</span>
      {pause && <Order icon={Play} label="Continue" isPrimary give={() => proceed(run.id, false)} />}
      {pause && <Order icon={StepForward} label="Step" give={() => proceed(run.id, true)} />}
      {!pause && run.status === "running" && <Order icon={Pause} label="Pause" give={() => proceed(run.id, true)} />}
      {!pause && !hasEnded(run) && (
        <Order
          icon={Radio}
          label="Signal"
          isPrimary={signals.length > 0}
          give={() => showDialog(<SendSignal run={run.id} awaited={signals} />)}
        />
      )}
      {!hasEnded(run) && <Order icon={Square} label="Cancel run" give={() => api.cancel(run.id)} />}
      {run.status === "failed" && <Retry run={run} />}
      {children}
    </div>
  );
}

/** Goes on from the step that failed, on the corrected flow if there is one. */
function Retry({ run }: { run: Run }) {
  const hasEdits = useWorkspace(isDirty);
  const isCorrected = useFlows().some(({ id, version }) => id === run.flow && version !== run.version);
  const label = hasEdits ? "Save and retry" : isCorrected ? "Retry on the new version" : "Retry";

  async function retry() {
    if (!(await save())) return;
    if (hasEdits) await servedNow();
    await api.retry(run.id, hasEdits || isCorrected ? "latest" : undefined);
  }

  return <Order icon={RotateCw} label={label} isPrimary give={retry} />;
}

function SendSignal({ run, awaited }: { run: string; awaited: string[] }) {
  const [data, setData] = useState("{}");
  return (
    <FormDialog
      title="Send a signal"
      verb="Send"
      onSubmit={(form) => api.signal(run, String(form.get("name")), readJson(data))}
    >
      <label className="labelled">
        Name
        <input name="name" list="awaited-signals" required defaultValue={awaited[0]} />
      </label>
      <datalist id="awaited-signals">
        {[...new Set(awaited)].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <div className="labelled">
        Data
        <JsonInput label="Data" text={data} onChange={setData} />
      </div>
    </FormDialog>
  );
}
