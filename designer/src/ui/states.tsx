// What stands where content would: while it loads, when there is none, and when it has failed.

import { CircleAlert, Info, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Prose } from "./Prose";

export function Loading() {
  return (
    <div className="placeholder loading" role="status">
      <LoaderCircle className="spinning" />
      Loading…
    </div>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="placeholder">
      <Icon className="placeholder-icon" />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Failed({ error, onRetry }: { error: Error; onRetry(): unknown }) {
  return (
    <Empty icon={CircleAlert} title="This could not be loaded">
      <p>
        <Prose text={error.message} />
      </p>
      <button type="button" className="button" onClick={onRetry}>
        Try again
      </button>
    </Empty>
  );
}

interface Fetched<T> {
  data: T;
  error: Error | null;
  refetch(): unknown;
}

/** What has been fetched once stays on the screen when a later attempt fails. */
export function Await<T>({ query, children }: { query: Fetched<T>; children(data: Exclude<T, undefined>): ReactNode }) {
  if (query.data !== undefined) return children(query.data as Exclude<T, undefined>);
  return query.error ? <Failed error={query.error} onRetry={() => query.refetch()} /> : <Loading />;
}

const ICONS = { info: Info, warning: TriangleAlert, bad: CircleAlert };

export function Notice({ tone, text, children }: { tone: keyof typeof ICONS; text: string; children?: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <Prose text={text} />
      {children}
    </div>
  );
}
