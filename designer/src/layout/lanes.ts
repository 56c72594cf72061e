// Structured steps: columns of blocks, side by side inside a frame.

import { policiesOf } from "../flow/describe";
import type { Lane, Part } from "../flow/parts";
import {
  type Block,
  button,
  CARD,
  COUNTERS_HEIGHT,
  type Measure,
  PADDING,
  POLICY_HEIGHT,
  type Scene,
  sum,
} from "./scene";

export const GAP = 32;
const LABEL_HEIGHT = 22;

export function headHeight(part: Part): number {
  const policies = policiesOf(part).length > 0 ? POLICY_HEIGHT : 0;
  const isBare = part.kind === "stage" || part.kind === "state";
  return (isBare ? 40 : CARD.height) + policies + (part.role === "component" ? COUNTERS_HEIGHT : 0);
}

export function card(part: Part, canFold = false): Block {
  const size = { width: CARD.width, height: headHeight(part) };
  return {
    ...size,
    place: (scene, x, y) =>
      scene.boxes.set(part.id, { ...size, x, y, part, form: "card", headHeight: size.height, canFold }),
  };
}

export function frame(part: Part, body: Block, margin = PADDING): Block {
  const head = headHeight(part);
  const size = { width: Math.max(body.width, CARD.width) + 2 * PADDING, height: head + body.height + 2 * margin };
  return {
    ...size,
    place(scene, x, y) {
      scene.boxes.set(part.id, { ...size, x, y, part, form: "frame", headHeight: head, canFold: true });
      body.place(scene, x + (size.width - body.width) / 2, y + head + margin);
    },
  };
}

/** `ends` is the room above the first step and below the last, where an arrow is drawn if it is a whole gap. */
export function column({ path, steps }: Lane, measure: Measure, ends = 20, gap = GAP): Block {
  const target = (index: number) => ({ kind: "list", path, index }) as const;
  const blocks = steps.length > 0 ? steps.map(measure) : [button(target(0), "Add a step")];
  const width = blocks.reduce((widest, block) => Math.max(widest, block.width), 0);

  function placeGap(scene: Scene, index: number, middle: number, y: number, height: number) {
    const [from, to] = [steps[index - 1], steps[index]];
    if (height === GAP) scene.edges.push({ kind: "order", line: `M${middle} ${y}v${height}`, from, to });
    if (steps.length === 0) return;
    const label = to ? "Add a step here" : "Add a step at the end";
    scene.openings.push({
      x: middle - CARD.width / 2,
      y,
      width: CARD.width,
      height,
      form: "gap",
      target: target(index),
      label,
    });
  }

  return {
    width,
    height:
      sum(
        blocks.map((block) => block.height),
        gap,
      ) +
      2 * ends,
    place(scene, x, top) {
      let y = top;
      for (const [index, block] of blocks.entries()) {
        const above = index === 0 ? ends : gap;
        placeGap(scene, index, x + width / 2, y, above);
        block.place(scene, x + (width - block.width) / 2, y + above);
        y += above + block.height;
      }
      placeGap(scene, blocks.length, x + width / 2, y, ends);
    },
  };
}

export function labelled(text: string, body: Block): Block {
  return {
    width: body.width,
    height: body.height + LABEL_HEIGHT + 10,
    place(scene, x, y) {
      scene.notes.push({ form: "lane", text, x, y: y + 10, width: body.width, height: LABEL_HEIGHT });
      body.place(scene, x, y + LABEL_HEIGHT + 10);
    },
  };
}

export function sideBySide(blocks: Block[], gap = 24): Block {
  return {
    width: sum(
      blocks.map((block) => block.width),
      gap,
    ),
    height: Math.max(0, ...blocks.map((block) => block.height)),
    place(scene, left, y) {
      let x = left;
      for (const block of blocks) {
        block.place(scene, x, y);
        x += block.width + gap;
      }
    },
  };
}

export function lanes(part: Part, all: Lane[], measure: Measure): Block[] {
  return all.map((lane) => {
    const label = lane.label || (all.length > 1 ? (part.type === "try" ? "try" : "steps") : "");
    return label ? labelled(label, column(lane, measure)) : column(lane, measure);
  });
}
