// What can be added to a flow. Whatever the engine declares is offered, whether or not it is named here.

import type { Newcomer } from "../actions/parts";
import type { Catalog, FlowSummary, Member } from "../api/schema";
import type { Value } from "../text/print";
import { capitalized } from "./describe";

export interface Offer extends Newcomer {
  group: string;
  title: string;
  /** What decides its icon. */
  type: string;
  service?: string;
  summary: string;
}

const GROUPS: Record<string, string[]> = {
  Data: ["map", "script", "invoke"],
  Logic: ["branch", "loop", "repeat", "sequence", "scope", "exit"],
  Shapes: ["states", "parallel", "stages", "stream"],
  Errors: ["try", "throw", "compensate", "transaction"],
  Events: ["wait", "receive", "pick", "reply"],
  Streams: ["emit", "control"],
};

/** A better start than the required keys alone. */
const STARTERS: Record<string, Record<string, Value>> = {
  map: { set: {} },
  branch: { cases: { $default: [] } },
  loop: { in: [], item: "item", steps: [] },
  repeat: { count: 3, steps: [] },
  wait: { for: "1s" },
  receive: { signal: "approved" },
  pick: { choices: [{ signal: "approved" }, { for: "1h" }] },
  try: { steps: [], catch: [] },
  throw: { code: "error" },
  stages: { levels: [[{ name: "Stage 1" }]] },
};

const STATES: [string, string, string, Value][] = [
  ["Branch", "branch", "A state that tests conditions, and goes to the state of the first true one.", { branches: [] }],
  ["Task", "state", "A state that runs steps, and goes on.", {}],
  ["Success", "success", "A state that ends the machine well.", {}],
  ["Failure", "throw", "A state that ends the machine with an error.", { steps: [{ type: "throw", code: "failure" }] }],
];

export function blankOf({ kind, members, words }: Member["shape"]): Value {
  if (kind === "list") return [];
  if (kind === "flag") return false;
  if (kind === "count" || kind === "number") return 1;
  return kind === "entries" || kind === "record" ? requiredOf(members ?? []) : (words?.[0] ?? "");
}

function requiredOf(members: Member[]): Record<string, Value> {
  return Object.fromEntries(members.filter(({ required }) => required).map(({ key, shape }) => [key, blankOf(shape)]));
}

export function firstParagraph(markdown: string): string {
  return (markdown.split("\n\n")[0] ?? "").replaceAll("\n", " ");
}

function call(group: string, service: string, summary: string): Offer {
  const title = service.split(":").at(-1) ?? service;
  const stem = title.charAt(0).toLowerCase() + title.slice(1);
  return { kind: "step", group, title, stem, type: "invoke", service, summary, value: { type: "invoke", service } };
}

export function offersOf(catalog: Catalog, flows: FlowSummary[]): Offer[] {
  const order = Object.values(GROUPS).flat();
  const rank = (type: string) => (order.includes(type) ? order.indexOf(type) : order.length);
  const steps = catalog.steps
    .toSorted((one, other) => rank(one.type) - rank(other.type))
    .map(
      ({ type, description, members }): Offer => ({
        kind: "step",
        group: Object.keys(GROUPS).find((group) => GROUPS[group]?.includes(type)) ?? "More",
        title: capitalized(type),
        stem: type,
        type,
        summary: firstParagraph(description),
        value: { type, ...requiredOf(members), ...STARTERS[type] },
      }),
    );
  const states = STATES.map(([stem, type, summary, value]): Offer => {
    return { kind: "state", group: "States", title: `${stem} state`, stem, type, summary, value };
  });
  const services = catalog.services.map(({ name, summary }) =>
    call(name.split(":")[0] ?? "", name, firstParagraph(summary)),
  );
  return [
    ...steps,
    ...states,
    ...services,
    ...flows.map(({ id, description }) => call("Flows", id, description ?? "")),
  ];
}

/** Those that have every word, with the closest titles first. */
export function search(offers: Offer[], query: string): Offer[] {
  const wanted = query.trim().toLowerCase();
  if (wanted === "") return offers;
  const words = wanted.split(/\s+/);
  const closeness = ({ title, group }: Offer) =>
    [
      title.toLowerCase() === wanted,
      title.toLowerCase().startsWith(wanted),
      `${group} ${title}`.toLowerCase().includes(wanted),
    ].filter(Boolean).length;
  return offers
    .filter(({ group, title, summary }) =>
      words.every((word) => `${group} ${title} ${summary}`.toLowerCase().includes(word)),
    )
    .toSorted((one, other) => closeness(other) - closeness(one));
}
