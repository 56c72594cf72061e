// A whole flow. Each shape measures what is inside it with the same function, so any nests in any other.

import type { Part } from "../flow/parts";
import { parallel, states, stream } from "./graphs";
import { card, column, frame, GAP, lanes, sideBySide } from "./lanes";
import { type Block, type Measure, PADDING, Scene, stack } from "./scene";
import { stages } from "./stages";

const SHAPES: Record<string, (step: Part, measure: Measure, isEditable: boolean) => Block> = {
  states,
  parallel,
  stages,
  stream,
};
const END = { width: 72, height: 28 };

/** `folded` has the ids of the parts whose insides are hidden. */
export function layOut(flow: Part, folded: ReadonlySet<string>, isEditable = true): Scene {
  function measure(part: Part): Block {
    const shape = SHAPES[part.type];
    const shown = part.lanes.filter(({ label, steps }) =>
      shape ? label !== "" : part.kind !== "state" || steps.length > 0,
    );
    if (!shape && shown.length === 0) return card(part);
    if (folded.has(part.id)) return card(part, true);
    const body = sideBySide([...(shape ? [shape(part, measure, isEditable)] : []), ...lanes(part, shown, measure)]);
    return frame(part, body, shape ? PADDING : 0);
  }

  const end: Block = { ...END, place: (scene, x, y) => scene.notes.push({ ...END, x, y, form: "end", text: "End" }) };
  const body = flow.lanes.filter(({ label }) => label === "").map((lane) => column(lane, measure, GAP));
  const whole = stack([card(flow), ...body, end], 0);
  const scene = Object.assign(new Scene(), { width: whole.width, height: whole.height });
  whole.place(scene, 0, 0);
  return scene;
}
