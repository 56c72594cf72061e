// What the diagram says of a part.

import { get, isTrue, itemsAt, keysAt, type Node, namesAt, textAt } from "../text/tree";
import { showData } from "../text/typed";
import type { Part } from "./parts";

export function capitalized(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function titleOf({ name, type, node, kind, wire }: Part): string {
  if (wire) return `${wire.from} → ${wire.to}`;
  if (kind === "link") return name ?? `${textAt(node, "from")} → ${textAt(node, "to")}`;
  const service = type === "invoke" ? textAt(node, "service")?.split(":").at(-1) : undefined;
  return name ?? (service || capitalized(type) || "Step");
}

/** The keys that have a value, each before it. */
function phrase(node: Node, ...keys: string[]): string {
  return keys.flatMap((key) => (get(node, key) ? `${key} ${showData(get(node, key))}` : [])).join(", ");
}

function changes(node: Node): string {
  const set = keysAt(node, "set");
  const [only] = set;
  const dropped = namesAt(node, "drop");
  const assigned = only && set.length === 1 ? `${only} = ${showData(get(node, "set", only))}` : set.join(", ");
  return [phrase(node, "replace"), assigned, dropped.length > 0 && `drop ${dropped.join(", ")}`]
    .filter(Boolean)
    .join("; ");
}

const SUMMARIES: Record<string, (node: Node) => string | undefined> = {
  invoke: (node) =>
    textAt(node, "input", "url") ??
    textAt(node, "input", "path") ??
    textAt(node, "input", "message") ??
    textAt(node, "service"),
  map: changes,
  script: (node) => textAt(node, "code")?.trim().split("\n")[0],
  branch: (node) => phrase(node, "switch") || counted(keysAt(node, "cases").length, "case"),
  sequence: (node) => phrase(node, "exitOn"),
  scope: (node) => keysAt(node, "variables").join(", "),
  loop: (node) => `${textAt(node, "item") ?? "each"} ${phrase(node, "in")}`,
  repeat: (node) => phrase(node, "count", "while", "until", "repeatOn"),
  wait: (node) => phrase(node, "for", "at"),
  receive: (node) => phrase(node, "signal"),
  reply: (node) => phrase(node, "status", "body"),
  exit: (node) => textAt(node, "message") ?? phrase(node, "from", "signal"),
  throw: (node) => textAt(node, "code") ?? textAt(node, "message"),
  emit: (node) => showData(get(node, "value")),
  control: (node) => `on ${textAt(node, "constraint") ?? "success"}`,
  states: (node) => counted(keysAt(node, "states").length, "state"),
  parallel: (node) =>
    `${counted(itemsAt(node, "steps").length, "step")}, ${counted(itemsAt(node, "links").length, "link")}`,
  stages: (node) => counted(itemsAt(node, "levels").length, "level"),
  stream: (node) => counted(keysAt(node, "components").length, "component"),
  state: (node) => phrase(node, "inputPath", "outputPath"),
  flow: (node) =>
    itemsAt(node, "triggers").map(describeTrigger).join(", ") || keysAt(node, "pipeline", "input").join(", "),
};

function describeTrigger(node: Node): string {
  const what = textAt(node, "type") === "http" ? (textAt(node, "method") ?? "POST") : textAt(node, "type");
  return [what, ...["path", "schedule", "every", "operation"].map((key) => textAt(node, key))]
    .filter(Boolean)
    .join(" ");
}

export function summaryOf({ type, node }: Part): string {
  return SUMMARIES[type]?.(node) || textAt(node, "description") || "";
}

export interface Policy {
  key: "join" | "condition" | "retry" | "timeout" | "batch";
  text: string;
}

/** What decides whether and how a step runs. */
export function policiesOf({ node, kind }: Part): Policy[] {
  if (kind !== "step") return [];
  const retries = textAt(node, "retry", "count") ?? textAt(node, "retry", 0, "count");
  const texts = {
    join: textAt(node, "join"),
    condition: textAt(node, "condition"),
    retry: retries && `${retries}×`,
    timeout: textAt(node, "timeout"),
    batch: textAt(node, "batch"),
  };
  return Object.entries(texts).flatMap(([key, text]) => (text ? { key: key as Policy["key"], text } : []));
}

export function isElse(stage: Part): boolean {
  return isTrue(stage.node, "else");
}
