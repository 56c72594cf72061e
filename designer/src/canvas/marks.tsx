// The small things between boxes.

import { Plus, Repeat } from "lucide-react";
import type { CSSProperties } from "react";
import { appendStage } from "../actions/stages";
import type { Note, Opening, Rect } from "../layout/scene";
import { pickFor } from "../workspace/Picker";
import { apply, select } from "../workspace/store";
import { useDrag } from "./drag";

export function styleOf({ x, y, width, height }: Rect): CSSProperties {
  return { left: x, top: y, width, height };
}

const PREFIXES = { condition: "if", else: "else", after: "after", loop: <Repeat /> };

export function NoteView({ note }: { note: Note }) {
  const { form, text, part } = note;
  if (!part || form === "lane" || form === "end") {
    return (
      <div className={`note ${form}`} style={styleOf(note)} title={text}>
        <span>{text}</span>
      </div>
    );
  }
  return (
    <button
      type="button"
      className={`note bar ${form}`}
      style={styleOf(note)}
      title={text}
      tabIndex={-1}
      onClick={() => select(part.id)}
    >
      <b>{PREFIXES[form]}</b>
      <span>{text}</span>
    </button>
  );
}

export function OpeningView({ opening, builds }: { opening: Opening; builds: boolean }) {
  const { form, label, target } = opening;
  const isAimedAt = useDrag((drag) => drag.opening === opening);
  if (!builds) {
    return (
      form === "button" && (
        <div className="opening button vacant" style={styleOf(opening)}>
          No steps
        </div>
      )
    );
  }
  return (
    <button
      type="button"
      className={`opening ${form}`}
      style={styleOf(opening)}
      aria-label={label}
      tabIndex={form === "gap" ? -1 : 0}
      data-aimed={isAimedAt || undefined}
      onClick={() => (form === "plus" ? apply((draft) => appendStage(draft, target.path)) : pickFor(target))}
    >
      <Plus />
      {form === "button" && label}
    </button>
  );
}
