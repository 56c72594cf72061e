// Stages in columns. A parent is as tall as its children together, which is what shows who follows whom.

import { isElse } from "../flow/describe";
import { levelsOf, type Stage } from "../flow/levels";
import { type Part, piecesOf } from "../flow/parts";
import { get, itemsAt, namesAt, textAt } from "../text/tree";
import { showData } from "../text/typed";
import { column, headHeight, labelled } from "./lanes";
import { type Block, CARD, type Measure, type Note, stack, sum } from "./scene";

const GAP = 10;
const MARGIN = 12;
const BAR_HEIGHT = 26;
const PLUS_WIDTH = 72;

interface Panel {
  part: Part;
  body: Block;
  top: number;
  bottom: number;
  /** The first and the last row of its parents. */
  rows: [number, number];
}

function bar(part: Part, form: Note["form"], text: string): Block {
  const size = { width: CARD.width, height: BAR_HEIGHT };
  return { ...size, place: (scene, x, y) => scene.notes.push({ ...size, x, y, form, text, part }) };
}

function bodyOf(part: Part, needsAfter: boolean, measure: Measure): Block {
  const condition = textAt(part.node, "condition");
  const heads = [
    ...(needsAfter ? [bar(part, "after", namesAt(part.node, "after").join(", "))] : []),
    ...(isElse(part) ? [bar(part, "else", "")] : []),
    ...(condition === undefined ? part.pieces.map(measure) : [bar(part, "condition", condition)]),
  ];
  const lanes = part.lanes
    .toSorted((one, other) => one.label.length - other.label.length)
    .map((lane) => (lane.label ? labelled(lane.label, column(lane, measure, 12, 14)) : column(lane, measure, 12, 14)));
  return stack([stack(heads, 6), ...lanes], 0);
}

/** Whether the stages' heights can show their parents: each has neighbours only, and in order. */
function isPlain(level: Stage[], before: Stage[]): boolean {
  const rows = level.map(({ parents }) => parents.map((parent) => before.indexOf(parent)));
  return rows.every((own, index) => {
    const [first = 0, previous = []] = [own[0], rows[index - 1]];
    const isRun = own.length > 0 && own.every((row, offset) => row === first + offset);
    return isRun && (first > (previous.at(-1) ?? -1) || String(own) === String(previous));
  });
}

/** Pushes edges down until each panel has room, and lines up with its parents. */
function stretch(levels: Panel[][]): void {
  let hasMoved = true;
  const raise = (panel: Panel, edge: "top" | "bottom", to: number) => {
    hasMoved ||= to > panel[edge];
    panel[edge] = Math.max(panel[edge], to);
  };
  const align = (edge: "top" | "bottom", child: Panel, parent: Panel | undefined) => {
    if (!parent) return;
    raise(child, edge, parent[edge]);
    raise(parent, edge, child[edge]);
  };
  while (hasMoved) {
    hasMoved = false;
    for (const [level, panels] of levels.entries()) {
      for (const [row, panel] of panels.entries()) {
        const [above, below, [first, last]] = [panels[row - 1], panels[row + 1], panel.rows];
        raise(panel, "top", above ? above.bottom + GAP : 0);
        raise(panel, "bottom", panel.top + headHeight(panel.part) + panel.body.height);
        if (!above || above.rows[1] < first) align("top", panel, levels[level - 1]?.[first]);
        if (!below || below.rows[0] > last) align("bottom", panel, levels[level - 1]?.[last]);
      }
    }
  }
}

export function stages(step: Part, measure: Measure, isEditable: boolean): Block {
  const parts = piecesOf(step, "stage");
  const model = levelsOf(step.node);
  const levels = model.map((level, index) => {
    const before = model[index - 1] ?? [];
    const isShown = index === 0 || isPlain(level, before);
    return parts
      .filter(({ path }) => path.at(-2) === index)
      .map((part, row): Panel => {
        const rows = isShown ? (level[row]?.parents ?? []).map((parent) => before.indexOf(parent)) : [];
        const body = bodyOf(part, !isShown && get(part.node, "after") !== undefined, measure);
        return { part, body, top: 0, bottom: 0, rows: [rows[0] ?? 0, rows.at(-1) ?? before.length - 1] };
      });
  });
  stretch(levels);

  const loops = itemsAt(step.node, "loops");
  const loopsHeight = loops.length * (BAR_HEIGHT + 6);
  const widths = levels.map((panels) => Math.max(CARD.width, ...panels.map(({ body }) => body.width)) + 2 * MARGIN);
  const leftOf = (level: number) => sum(widths.slice(0, level)) + level * GAP;
  const height = Math.max(96, ...levels.flat().map(({ bottom }) => bottom));
  const levelOf = (name: string | undefined) =>
    model.findIndex((level) => level.some((stage) => name && stage.name === name));

  return {
    width: leftOf(levels.length) + (isEditable ? PLUS_WIDTH : -GAP),
    height: height + loopsHeight,
    place(scene, left, y) {
      const top = y + loopsHeight;
      for (const [index, loop] of loops.entries()) {
        const [first, last] = [Math.max(0, levelOf(textAt(loop, "from"))), levelOf(textAt(loop, "to"))];
        const width = Math.max(CARD.width, leftOf(last < first ? levels.length : last + 1) - GAP - leftOf(first));
        const text = `${textAt(loop, "item")} in ${showData(get(loop, "in"))}`;
        scene.notes.push({
          form: "loop",
          text,
          part: step,
          x: left + leftOf(first),
          y: y + index * (BAR_HEIGHT + 6),
          width,
          height: BAR_HEIGHT,
        });
      }
      for (const [level, panels] of levels.entries()) {
        const [x, width] = [left + leftOf(level), widths[level] ?? 0];
        for (const { part, body, ...edges } of panels) {
          const head = headHeight(part);
          const rect = { x, y: top + edges.top, width, height: edges.bottom - edges.top };
          scene.boxes.set(part.id, { ...rect, part, form: "frame", headHeight: head, canFold: false });
          body.place(scene, x + (width - body.width) / 2, rect.y + head);
        }
      }
      if (!isEditable) return;
      const target = { kind: "stages", path: step.path } as const;
      scene.openings.push({
        form: "plus",
        target,
        label: "Add a stage",
        x: left + leftOf(levels.length),
        y: top,
        width: PLUS_WIDTH,
        height,
      });
    },
  };
}
