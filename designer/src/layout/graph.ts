// Blocks joined by edges, in ranks.

import { Graph, layout } from "@dagrejs/dagre";
import { type Block, centre, type Edge, labelSize, type Point, type Rect, type Scene } from "./scene";

export interface Connection extends Omit<Edge, "line" | "label"> {
  /** The blocks that it joins, by position. Its parts may lie deeper inside them. */
  ends: [number, number];
  text: string;
}

type Direction = "down" | "right";

/** How far below the middle of a component its error port is. */
export const ERROR_PORT_OFFSET = 26;
const PORT_HEIGHT = 26;

export function graph(blocks: Block[], connections: Connection[], direction: Direction): Block {
  const ranked = new Graph({ multigraph: true });
  ranked.setGraph({ rankdir: direction === "down" ? "TB" : "LR", nodesep: 28, edgesep: 18, ranksep: 64 });
  for (const [index, { width, height }] of blocks.entries()) ranked.setNode(String(index), { width, height });
  const ranks = ({ ends: [from, to], from: source, to: target }: Connection) => from !== to || source === target;
  // Of edges that could stand in either order, the library puts the last one first.
  for (const [index, connection] of [...connections.entries()].toReversed()) {
    const [from, to] = connection.ends;
    if (ranks(connection))
      ranked.setEdge(String(from), String(to), { ...labelSize(connection.text), labelpos: "c" }, String(index));
  }
  if (blocks.length > 0) layout(ranked);
  const { width = 0, height = 0 } = blocks.length > 0 ? ranked.graph() : {};

  return {
    width,
    height,
    place(scene, left, top) {
      const shifted = ({ x = 0, y = 0 }: Partial<Point>) => ({ x: left + x, y: top + y });
      for (const [index, block] of blocks.entries()) {
        const { x, y } = shifted(ranked.node(String(index)));
        block.place(scene, x - block.width / 2, y - block.height / 2);
      }
      for (const [index, connection] of connections.entries()) {
        const [from, to] = connection.ends.map(String);
        const route = ranked.edge(from ?? "", to ?? "", String(index));
        draw(
          scene,
          connection,
          route?.points?.slice(1, -1).map(shifted) ?? [],
          route?.x ? shifted(route) : undefined,
          direction,
        );
      }
    },
  };
}

function draw(
  scene: Scene,
  { text, ends, ...edge }: Connection,
  between: Point[],
  labelAt: Point | undefined,
  direction: Direction,
) {
  const [source, target] = [edge.from, edge.to].map((part) => visibleBox(scene, part));
  if (!source || !target || (source === target && edge.from !== edge.to)) return;
  const drop = edge.kind === "errorWire" ? ERROR_PORT_OFFSET : 0;
  // Between neighbouring ranks, a point on the way is of use only to a label.
  const via = source === target || (between.length === 1 && !text) ? [] : between;
  const start = port(source, via[0] ?? centre(target), direction, drop, 0);
  const end = port(target, via.at(-1) ?? centre(source), direction, 0, 0.25);
  const size = labelSize(text);
  const at = labelAt ?? { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 };
  const line = source === target ? ownLoop(source, direction) : curve([start, ...via, end], direction);
  const label = { text, ...size, x: at.x - size.width / 2, y: at.y - size.height / 2 };
  scene.edges.push({ ...edge, line, ...(text && { label }) });
}

/** A part that is folded away is stood for by the one around it. */
function visibleBox(scene: Scene, part: Edge["from"]): Rect | undefined {
  return part && (scene.boxes.get(part.id) ?? visibleBox(scene, part.parent));
}

/** On the side that faces `toward`. Going down, it leans that way by `spread`, so that arrows do not pile up. */
function port(box: Rect, toward: Point, direction: Direction, drop: number, spread: number): Point {
  const middle = centre(box);
  if (direction === "right")
    return { x: toward.x < middle.x ? box.x : box.x + box.width, y: box.y + PORT_HEIGHT + drop };
  const reach = box.width / 2 - 24;
  const x = middle.x + Math.max(-reach, Math.min(reach, (toward.x - middle.x) * spread));
  return { x, y: toward.y < middle.y ? box.y : box.y + box.height };
}

function curve(points: Point[], direction: Direction): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x} ${y}`;
      const [midX, midY] = [(last.x + x) / 2, (last.y + y) / 2];
      return direction === "down"
        ? `C${last.x} ${midY} ${x} ${midY} ${x} ${y}`
        : `C${midX} ${last.y} ${midX} ${y} ${x} ${y}`;
    })
    .join("");
}

function ownLoop(box: Rect, direction: Direction): string {
  const { x, y } = centre(box);
  return direction === "down"
    ? `M${box.x + box.width} ${y - 14}c44 -12 44 40 0 28`
    : `M${x + 14} ${box.y + box.height}c12 36 -40 36 -28 0`;
}
