// The names that a flow's text gives values to, for completion. Whether one is set in time is the engine's to say.

import type { Catalog } from "../api/schema";
import { get, itemsAt, keysAt, textAt } from "../text/tree";
import type { Outline, Part } from "./parts";

function writtenBy({ node, type }: Part, catalog: Catalog): (string | undefined)[] {
  const service = catalog.services.find(({ name }) => name === textAt(node, "service"));
  const results = get(node, "output")
    ? itemsAt(node, "output").map((target) => textAt(target))
    : service?.results.map(({ name }) => name);
  return [
    ...keysAt(node, "set"),
    ...keysAt(node, "variables"),
    ...(results ?? []),
    ...[node, get(node, "collect"), ...itemsAt(node, "loops"), ...itemsAt(node, "choices")].flatMap((holder) =>
      ["into", "item", "index"].map((key) => textAt(holder, key)),
    ),
    type === "script" && !get(node, "into") ? "result" : undefined,
  ];
}

export function variablesOf({ root, parts }: Outline, catalog: Catalog): string[] {
  const written = parts.values().flatMap((part) => writtenBy(part, catalog));
  const names = [...keysAt(root.node, "pipeline", "input"), ...written];
  return [...new Set(names.flatMap((path) => path?.match(/^[\p{L}_][\p{L}\p{N}_]*/u) ?? []))];
}
