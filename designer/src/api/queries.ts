// What is fetched for more than one screen.

import { QueryClient, queryOptions, useQuery, useSuspenseQuery } from "@tanstack/react-query";
import { api } from "./client";
import type { Catalog, Connection, FlowSummary } from "./schema";

/** How often what is on the screen is fetched again, in milliseconds. */
export const REFRESH = 3000;

// The server may well be on this machine, so it is asked even when the browser has no network.
export const queries = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

export const catalogQuery = queryOptions({ queryKey: ["catalog"], queryFn: api.catalog, staleTime: 60_000 });
export const flowsQuery = queryOptions({ queryKey: ["flows"], queryFn: api.flows, refetchInterval: REFRESH });

export const packagesQuery = queryOptions({
  queryKey: ["flows", "packages"],
  queryFn: api.packages,
  refetchInterval: REFRESH,
});

export const connectionsQuery = queryOptions({
  queryKey: ["connections"],
  queryFn: api.connections,
  refetchInterval: REFRESH,
});

export function useConnections(): Connection[] {
  return useQuery(connectionsQuery).data?.connections ?? [];
}

export function useCatalog(): Catalog {
  return useSuspenseQuery(catalogQuery).data;
}

const NO_FLOWS: FlowSummary[] = [];

export function useFlows(): FlowSummary[] {
  return useQuery(flowsQuery).data?.flows ?? NO_FLOWS;
}

/** The step at this position of a run's history, with its data. */
export function stepQuery(run: string, index: number) {
  const query = { limit: 1, cursor: index > 0 ? index - 1 : undefined };
  const queryFn = async () => (await api.steps(run, query)).steps[0] ?? null;
  return queryOptions({ queryKey: ["step", run, index], queryFn, staleTime: Number.POSITIVE_INFINITY });
}
