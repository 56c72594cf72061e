import { Ban, Check, CircleDashed, Hourglass, LoaderCircle, Pause, SkipForward, X } from "lucide-react";
import { capitalized } from "../flow/describe";

const ICONS = {
  queued: CircleDashed,
  running: LoaderCircle,
  waiting: Hourglass,
  paused: Pause,
  succeeded: Check,
  failed: X,
  cancelled: Ban,
  skipped: SkipForward,
};

export type AnyStatus = keyof typeof ICONS;

/** `text` takes the place of the status's name. */
export function Status({ status, text }: { status: AnyStatus; text?: string }) {
  const Icon = ICONS[status];
  return (
    <span className={`status ${status}`} title={capitalized(status)}>
      <Icon className={status === "running" ? "spinning" : ""} />
      {text ?? capitalized(status)}
    </span>
  );
}
