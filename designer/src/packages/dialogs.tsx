// Reading a service's WSDL, and calling one of its operations.

import { xml } from "@codemirror/lang-xml";
import { EditorState } from "@codemirror/state";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { api, exchange } from "../api/client";
import { flowsQuery, queries } from "../api/queries";
import type { Endpoint, Operation, Sample } from "../api/schema";
import { Editor } from "../code/Editor";
import { basics } from "../code/JsonInput";
import { editorAddress } from "../pages/addresses";
import { closeDialog, Dialog } from "../ui/Dialog";
import { Status } from "../ui/Status";
import { Await, Notice } from "../ui/states";

function Xml({ label, text, onChange }: { label: string; text: string; onChange?(text: string): void }) {
  const setUp = () => [basics(), xml(), EditorState.readOnly.of(!onChange)];
  return <Editor label={label} className="input document" text={text} setUp={setUp} {...(onChange && { onChange })} />;
}

export function Wsdl({ endpoint: { service, url } }: { endpoint: Endpoint }) {
  const query = useQuery({ queryKey: ["wsdl", url], queryFn: () => api.wsdl(url), gcTime: 0 });
  return (
    <Dialog title={`The WSDL of ${service}`} className="wide">
      <div className="dialog-body">
        <Await query={query}>{(text) => <Xml label="WSDL" text={text} />}</Await>
      </div>
    </Dialog>
  );
}

export function TryIt({ name, service, operation }: { name: string; service: string; operation: Operation }) {
  const query = useQuery({
    queryKey: ["request", name, service, operation.name],
    queryFn: () => api.sampleRequest(name, service, operation.name),
    gcTime: 0,
  });
  return (
    <Dialog title={`Try ${operation.name}`} className="wide">
      <Await query={query}>{(sample) => <Call sample={sample} flow={operation.flow} />}</Await>
    </Dialog>
  );
}

/** An answer does not say which run gave it, so the link is to the flow's latest. */
async function call({ url, headers }: Sample, body: string, flow: string) {
  const response = await exchange("POST", `.${url}`, { headers, raw: body });
  const [text, { runs }, { flows }] = await Promise.all([
    response.text(),
    api.runs({ flow, limit: 1 }),
    queries.fetchQuery(flowsQuery),
  ]);
  const file = flows.find(({ id }) => id === flow)?.file;
  return { response, text, latest: file && runs[0] && editorAddress(file, runs[0].id) };
}

function Call({ sample, flow }: { sample: Sample; flow: string }) {
  const [body, setBody] = useState(sample.body);
  const { mutate, data, error, isPending } = useMutation({ mutationFn: () => call(sample, body, flow) });
  return (
    <>
      <div className="dialog-body">
        <div className="columns">
          <div className="labelled">
            <span className="caption">Request</span>
            <Xml label="Request" text={body} onChange={setBody} />
          </div>
          <div className="labelled">
            <span className="caption">
              Response
              {data && (
                <Status status={data.response.ok ? "succeeded" : "failed"} text={String(data.response.status)} />
              )}
            </span>
            <Xml label="Response" text={data?.text ?? ""} />
          </div>
        </div>
        {error && <Notice tone="bad" text={error.message} />}
      </div>
      <footer>
        <button type="button" className="button primary" disabled={isPending} onClick={() => mutate()}>
          {isPending ? "Waiting…" : "Send"}
        </button>
        {data?.latest && (
          <Link href={data.latest} className="button" onClick={closeDialog}>
            See the latest run
          </Link>
        )}
      </footer>
    </>
  );
}
