// Completion from the engine's catalog and the flow's own names.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { flowsQuery, queries } from "../api/queries";
import { firstParagraph } from "../flow/palette";
import { partAt } from "../flow/parts";
import { variablesOf } from "../flow/variables";
import { useWorkspace } from "../workspace/store";

const plain = (markdown: string) => firstParagraph(markdown).replaceAll("`", "");

function namesInExpressions(): Completion[] {
  const { outline, catalog } = useWorkspace.getState();
  return [
    ...(outline ? variablesOf(outline, catalog) : []).map((label) => ({ label, type: "variable", boost: 1 })),
    ...catalog.context.map((label) => ({ label, type: "constant" })),
    ...catalog.functions.map(({ name, signature, summary }) => ({
      label: name,
      type: "function",
      apply: `${name}(`,
      detail: signature.slice(name.length),
      info: plain(summary),
    })),
  ];
}

export function callees(): Completion[] {
  const services = useWorkspace
    .getState()
    .catalog.services.map(({ name, summary }) => ({ label: name, info: plain(summary) }));
  return [...services, ...(queries.getQueryData(flowsQuery.queryKey)?.flows ?? []).map(({ id }) => ({ label: id }))];
}

export function offer(context: CompletionContext, word: RegExp, options: Completion[]): CompletionResult | null {
  const typed = context.matchBefore(word);
  return typed && (typed.text !== "" || context.explicit) ? { from: typed.from, options } : null;
}

export function completeExpression(context: CompletionContext): CompletionResult | null {
  const isInQuotes = context.matchBefore(/^(?:[^']*'[^']*')*[^']*/) === null;
  return isInQuotes ? null : offer(context, /[\p{L}\p{N}_$.]*/u, namesInExpressions());
}

export function completeTemplate(context: CompletionContext): CompletionResult | null {
  return context.matchBefore(/\$\{[^}]*/) && completeExpression(context);
}

/** For the whole text of a flow. */
export function completeFlow(context: CompletionContext): CompletionResult | null {
  const { outline, catalog } = useWorkspace.getState();
  if (context.matchBefore(/\b(?:condition|while|until|when):.*|\$\{[^}]*/)) return completeExpression(context);
  if (context.matchBefore(/\bservice:\s+\S*/)) return offer(context, /[\w.:]*/, callees());
  if (context.matchBefore(/\btype:\s+\w*/)) {
    return offer(
      context,
      /\w*/,
      catalog.steps.map(({ type, description }) => ({ label: type, info: plain(description) })),
    );
  }
  const key = context.matchBefore(/^[\s-]*\w*/);
  if (!key || !outline) return null;
  // The line that is being typed is malformed, so the part is found from the line above, and then by indentation.
  const indent = key.text.search(/\w*$/);
  let part = partAt(outline, Math.max(0, key.from - 1));
  while (part.parent && part.node.start - context.state.doc.lineAt(Math.min(part.node.start, key.from)).from > indent)
    part = part.parent;
  const keys = part.members.map(({ key, description }) => ({
    label: key,
    apply: `${key}: `,
    type: "property",
    info: plain(description),
  }));
  return offer(context, /\w*/, keys);
}
