const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

const UNITS = [
  [86_400_000, "d"],
  [3_600_000, "h"],
  [60_000, "min"],
  [1000, "s"],
] as const;

export function formatCount(count: number): string {
  return count < 100_000 ? count.toLocaleString("en") : compact.format(count);
}

export function formatDuration(milliseconds: number): string {
  const [size, unit] = UNITS.find(([size]) => milliseconds >= size) ?? [1, "ms"];
  const amount = milliseconds / size;
  return amount < 1 ? "<1 ms" : `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${unit}`;
}

export function formatTime(time: string): string {
  return dateAndTime.format(new Date(time));
}

/** Up to now, if it has not ended. */
export function timeTaken({ created, ended }: { created: string; ended: string | null }): string {
  return formatDuration((ended ? Date.parse(ended) : Date.now()) - Date.parse(created));
}

/** The end of an id, since its start is the time and so is much the same for all. */
export function shortId(id: string): string {
  return id.slice(-8);
}
