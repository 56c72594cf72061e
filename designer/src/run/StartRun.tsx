// Starting a run of the open flow, from a form or from JSON.

import { useState } from "react";
import { api } from "../api/client";
import { isRecord } from "../api/json";
import type { Field, FlowSummary } from "../api/schema";
import { JsonInput, readJson } from "../code/JsonInput";
import { counted } from "../flow/describe";
import { TryIt } from "../packages/dialogs";
import { FormDialog, showDialog } from "../ui/Dialog";
import { Tabs } from "../ui/Tabs";
import { save } from "../workspace/file";
import { useWorkspace } from "../workspace/store";

/** The open flow as it is served. A file with errors is not, or only in an older version, which would mislead. */
export async function servedNow(): Promise<FlowSummary> {
  const { stored } = useWorkspace.getState();
  const [{ flows }, { files }] = await Promise.all([api.flows(), api.reports()]);
  const flow = flows.find(({ file }) => file === stored.file);
  const broken = files.filter(({ diagnostics }) => diagnostics.some(({ severity }) => severity === "error"));
  if (flow?.errors === 0) return flow;
  const culprit = broken.find(({ file }) => file === stored.file) ?? broken[0];
  const [first] = culprit?.diagnostics ?? [];
  throw new Error(
    first
      ? `The flow cannot run. Line ${first.line} of ${culprit?.file}: ${first.message}`
      : "This file is not served as a flow.",
  );
}

/** A process is started by a SOAP message, and not with an input. */
async function soapEntranceOf(flow: string) {
  const entrances = (await api.packages()).packages.flatMap(({ name, endpoints }) =>
    endpoints.flatMap(({ service, operations }) => operations.map((operation) => ({ name, service, operation }))),
  );
  return entrances.find(({ operation }) => operation.flow === flow && operation.starts);
}

export async function offerRun(onStarted: (run: string) => void): Promise<void> {
  if (!(await save())) return;
  const flow = await servedNow();
  const entrance = await soapEntranceOf(flow.id);
  if (entrance) return showDialog(<TryIt {...entrance} />);
  const [last] = (await api.runs({ flow: flow.id, limit: 1 })).runs;
  showDialog(<StartRun flow={flow} sample={last ? (await api.run(last.id)).input : {}} onStarted={onStarted} />);
}

type Texts = Record<string, string>;

function isText({ type }: Field): boolean {
  return type === "string" || type === "bytes";
}

function textsOf(fields: Field[], input: unknown): Texts {
  const given = isRecord(input) ? input : {};
  const text = (field: Field, value: unknown) =>
    isText(field) && typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return Object.fromEntries(fields.map((field) => [field.name, text(field, given[field.name])]));
}

function inputOf(fields: Field[], texts: Texts): unknown {
  const given = fields.filter(({ name }) => texts[name]);
  return Object.fromEntries(
    given.map((field) => {
      const text = texts[field.name] ?? "";
      return [field.name, isText(field) ? text : readJson(text, `\`${field.name}\``)];
    }),
  );
}

const EXAMPLES: Partial<Record<Field["type"], string>> = {
  object: '{"name": "value"}',
  array: "[1, 2]",
  any: 'JSON, such as "text" or 42',
  boolean: "true or false",
};

function StartRun({ flow, sample, onStarted }: { flow: FlowSummary; sample: unknown; onStarted(run: string): void }) {
  const fields = flow.input ?? [];
  const breakpoints = useWorkspace((workspace) => workspace.breakpoints);
  const [mode, setMode] = useState<"Form" | "JSON">(fields.length > 0 ? "Form" : "JSON");
  const [texts, setTexts] = useState(textsOf(fields, sample));
  const [json, setJson] = useState(JSON.stringify(sample, null, 2));

  function changeMode(next: typeof mode) {
    try {
      if (next === "JSON") setJson(JSON.stringify(inputOf(fields, texts), null, 2));
      else setTexts(textsOf(fields, readJson(json)));
    } catch {
      // What cannot be read stays in its own tab, where starting the run says what is wrong with it.
    }
    setMode(next);
  }

  async function start(_: FormData, isStepping: boolean) {
    const input = mode === "Form" ? inputOf(fields, texts) : readJson(json);
    const { id } = await api.startRun(flow.id, input, { step: isStepping, breakpoints: [...breakpoints] });
    onStarted(id);
  }

  return (
    <FormDialog title={`Run ${flow.id}`} verb="Run" alternative="Step through" onSubmit={start}>
      {fields.length > 0 && (
        <Tabs label="Input" form="segments" tabs={["Form", "JSON"]} current={mode} onChange={changeMode} />
      )}
      {mode === "JSON" ? (
        <JsonInput label="Input as JSON" text={json} onChange={setJson} />
      ) : (
        fields.map(({ name, type, optional }) => (
          <label key={name} className="labelled">
            <span>
              {name} <small>{optional ? `${type}, optional` : type}</small>
            </span>
            <input
              className="mono"
              placeholder={EXAMPLES[type]}
              value={texts[name]}
              onChange={(event) => setTexts({ ...texts, [name]: event.target.value })}
            />
          </label>
        ))
      )}
      {breakpoints.size > 0 && <p className="hint">The run pauses at {counted(breakpoints.size, "breakpoint")}.</p>}
    </FormDialog>
  );
}
