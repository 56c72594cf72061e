// The run that is shown on the diagram, kept up to date.

import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect } from "react";
import { create } from "zustand";
import { api, send } from "../api/client";
import type { Component, Position, ProgressEvent, Run, Status, Tally } from "../api/schema";
import { complain } from "../ui/Toasts";

export interface Watch {
  run?: Run;
  /** Of the run's own flow, by place. */
  tallies: ReadonlyMap<string, Tally>;
  /** How many steps of the history have been tallied. */
  tallied: number;
  position?: Position | undefined;
  /** Of the stream that is under way. */
  components: Component[];
}

const NOTHING: Watch = { tallies: new Map(), tallied: 0, components: [] };
const LEAST_PAUSE = 120;
const LONGEST_PAUSE = 2000;
/** Pausing at a step, or starting one, is no event. */
const DEBUGGING_PAUSE = 300;

export const useWatch = create<Watch>(() => NOTHING);

export function hasEnded({ status }: { status: Status }): boolean {
  return status === "succeeded" || status === "failed" || status === "cancelled";
}

export function addTallies(known: Watch["tallies"], added: Tally[], flow: string): Watch["tallies"] {
  const tallies = new Map(known);
  for (const tally of added.filter(({ last }) => last.flow === flow)) {
    const before = tallies.get(tally.last.path);
    const total = (key: "count" | "skipped" | "failed" | "retries" | "ms") =>
      Number(tally[key]) + Number(before?.[key] ?? 0);
    const totals = {
      count: total("count"),
      skipped: total("skipped"),
      failed: total("failed"),
      retries: total("retries"),
      ms: total("ms"),
    };
    tallies.set(tally.last.path, { ...tally, ...totals, ways: [...new Set([...(before?.ways ?? []), ...tally.ways])] });
  }
  return tallies;
}

/** The history is read a stretch at a time, so that a long run shows at once and then fills in. */
async function refresh(id: string, signal: AbortSignal): Promise<{ hasMore: boolean }> {
  const run = await api.run(id);
  const known = useWatch.getState();
  const [page, position] = await Promise.all([
    api.tally(id, known.tallied),
    hasEnded(run) ? undefined : api.position(id),
  ]);
  signal.throwIfAborted();
  useWatch.setState({ run, position, tallied: page.end, tallies: addTallies(known.tallies, page.tallies, run.flow) });
  return { hasMore: page.more };
}

async function listen(id: string, signal: AbortSignal, onNews: () => void): Promise<void> {
  const { body } = await send("GET", "events", { query: { run: id }, signal });
  const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  await events?.pipeTo(
    new WritableStream({
      write({ event, data }) {
        if (event === "progress") useWatch.setState({ components: (JSON.parse(data) as ProgressEvent).components });
        else onNews();
      },
    }),
  );
}

/** Events only say when to look. So one that is missed, or a feed that breaks, costs no more than a pause. */
async function follow(id: string, signal: AbortSignal): Promise<void> {
  const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));
  let news = Promise.withResolvers<void>();
  const keepListening = async () => {
    while (!signal.aborted) await listen(id, signal, () => news.resolve()).catch(() => sleep(LONGEST_PAUSE));
  };
  keepListening();
  while (!signal.aborted) {
    news = Promise.withResolvers();
    const { hasMore } = await refresh(id, signal).catch(() => ({ hasMore: false }));
    const isPaused = useWatch.getState().position?.steps.some(({ paused }) => paused);
    const patience = isPaused ? DEBUGGING_PAUSE : LONGEST_PAUSE;
    if (!hasMore) await Promise.all([sleep(LEAST_PAUSE), Promise.race([news.promise, sleep(patience)])]);
  }
}

export function useWatching(id: string | undefined): void {
  useEffect(() => {
    if (!id) return;
    const watching = new AbortController();
    follow(id, watching.signal).catch(complain);
    return () => {
      watching.abort();
      useWatch.setState(NOTHING, true);
    };
  }, [id]);
}
