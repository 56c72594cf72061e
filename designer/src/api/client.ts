// Requests to the server. `schema.d.ts` is generated from its OpenAPI document.

import { parseExactly } from "./json";
import type * as Schema from "./schema";
import { signOut, useSession } from "./session";

export class Problem extends Error {
  /** `status` is 0 if there was no answer. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

type Query = Record<string, string | number | boolean | undefined>;

interface Options {
  query?: Query;
  /** Sent as JSON. */
  body?: unknown;
  /** Sent as it is. */
  raw?: Blob | string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** `path` starts from the server's root, wherever a proxy has put that. Any status is an answer. */
export async function exchange(method: string, path: string, { query = {}, body, raw, headers, signal }: Options = {}) {
  const url = new URL(`../${path}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, String(value));
  const request = new Request(url, {
    method,
    headers: { ...headers, Authorization: `Bearer ${useSession.getState().token}` },
    body: raw ?? (body === undefined ? null : JSON.stringify(body)),
    signal: signal ?? null,
  });
  const response = await fetch(request).catch(() => signal?.throwIfAborted());
  useSession.setState({ isOffline: !response });
  if (!response) throw new Problem(0, "The server cannot be reached.");
  return response;
}

export async function send(method: string, path: string, options?: Options): Promise<Response> {
  return unlessRefused(await exchange(method, `api/v1/${path}`, options));
}

async function unlessRefused(response: Response): Promise<Response> {
  if (response.ok) return response;
  if (response.status === 401) signOut(true);
  const problem: Partial<Schema.Problem> = await response.json().catch(() => ({}));
  throw new Problem(response.status, problem.detail ?? `The server answered ${response.status}.`);
}

export async function call<T>(method: string, path: string, options?: Options): Promise<T> {
  const text = await (await send(method, path, options)).text();
  return (text === "" ? undefined : parseExactly(text)) as T;
}

const segment = encodeURIComponent;

export const api = {
  catalog: () => call<Schema.Catalog>("GET", "catalog"),
  flows: () => call<Schema.Flows>("GET", "flows"),
  flow: (id: string, version?: string) => call<Schema.Flow>("GET", `flows/${segment(id)}`, { query: { version } }),
  reports: () => call<Schema.Reports>("GET", "diagnostics"),

  readFile: (path: string) => call<Schema.File>("GET", "file", { query: { path } }),
  /** With no `revision`, the file must be new. */
  writeFile: (path: string, text: string, revision?: string) =>
    call<Schema.File>("PUT", "file", { query: { path, revision }, body: { text } }),
  moveFile: (path: string, to: string) => call<Schema.File>("POST", "file/move", { query: { path, to } }),
  convertFile: (path: string) => call<Schema.File>("POST", "file/convert", { query: { path } }),
  deleteFile: (path: string) => call<void>("DELETE", "file", { query: { path } }),
  check: (path: string, text: string) =>
    call<Schema.Checked>("POST", "file/check", { query: { path }, body: { text } }),
  preview: (body: Schema.Trial) => call<Schema.Preview>("POST", "preview", { body }),

  connections: () => call<Schema.Connections>("GET", "connections"),
  testConnection: (name: string) => call<Schema.Tested>("POST", `connections/${segment(name)}/test`),

  packages: () => call<Schema.Packages>("GET", "packages"),
  package: (name: string) => call<Schema.Package>("GET", `packages/${segment(name)}`),
  deployPackage: (name: string, raw: Blob, isOpen: boolean) =>
    call<Schema.Package>("POST", "packages", { query: { name, auth: isOpen ? "none" : undefined }, raw }),
  convertPackage: (name: string) => call<Schema.Package>("POST", `packages/${segment(name)}/convert`),
  removePackage: (name: string) => call<unknown>("DELETE", `packages/${segment(name)}`),
  sampleRequest: (name: string, service: string, operation: string) =>
    call<Schema.Sample>("GET", ["packages", name, "samples", service, operation].map(segment).join("/")),
  wsdl: async (endpoint: string) => (await unlessRefused(await exchange("GET", `.${endpoint}?wsdl`))).text(),

  startRun: (flow: string, input: unknown, pauses: Schema.Pauses) =>
    call<Schema.Run>("POST", `flows/${segment(flow)}/runs`, { query: { pauses: JSON.stringify(pauses) }, body: input }),
  runs: (query: Query) => call<Schema.Runs>("GET", "runs", { query }),
  run: (id: string) => call<Schema.Run>("GET", `runs/${segment(id)}`),
  steps: (id: string, query: Query) => call<Schema.Steps>("GET", `runs/${segment(id)}/steps`, { query }),
  tally: (id: string, from: number) => call<Schema.Tallies>("GET", `runs/${segment(id)}/tally`, { query: { from } }),
  position: (id: string) => call<Schema.Position>("GET", `runs/${segment(id)}/position`),
  proceed: (id: string, body: Schema.Pauses) => call<Schema.Run>("POST", `runs/${segment(id)}/continue`, { body }),
  retry: (id: string, version?: "latest") =>
    call<Schema.Run>("POST", `runs/${segment(id)}/retry`, { query: { version } }),
  cancel: (id: string) => call<Schema.Accepted>("POST", `runs/${segment(id)}/cancel`),
  signal: (id: string, name: string, body: unknown) =>
    call<Schema.Signalled>("POST", `runs/${segment(id)}/signals/${segment(name)}`, { body }),
};
