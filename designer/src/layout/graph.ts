// Blocks joined by edges, in ranks.

import { Graph, layout } from "@dagrejs/dagre";
import { downward, rightward } from "./routes";
import { type Block, centre, type Edge, labelSize, type Point, type Rect, type Scene, sum } from "./scene";

export interface Connection extends Omit<Edge, "line" | "label"> {
  /** The blocks that it joins, by position. Its parts may lie deeper inside them. */
  ends: [number, number];
  text: string;
}

/** Routing long edges is slow. With more edges than this, only the first into each block is routed around others. */
const MOST_ROUTED = 150;

type Direction = "down" | "right";

/** What the library has found for an edge: the points between its ends, and the middle of its label. */
interface Course {
  via: Point[];
  label: Point | undefined;
}

export function graph(blocks: Block[], connections: Connection[], direction: Direction): Block {
  const ranked = new Graph({ multigraph: true });
  ranked.setGraph({ rankdir: direction === "down" ? "TB" : "LR", nodesep: 28, edgesep: 24, ranksep: 64 });
  for (const [index, { width, height }] of blocks.entries()) ranked.setNode(String(index), { width, height });
  const edgeAt = (index: number, [from, to]: number[]) => ({ v: String(from), w: String(to), name: String(index) });
  const entered = new Set<number>();
  for (const [index, { ends, from, to, text }] of connections.entries()) {
    const isWithinOneBlock = ends[0] === ends[1] && from !== to;
    if (isWithinOneBlock || (connections.length > MOST_ROUTED && entered.has(ends[1]))) continue;
    ranked.setEdge(edgeAt(index, ends), { ...labelSize(text), labelpos: "c" });
    entered.add(ends[1]);
  }
  if (blocks.length > 0) layout(ranked);
  const { width = 0, height = 0 } = blocks.length > 0 ? ranked.graph() : {};

  const middles: Point[] = blocks.map((_, index) => ranked.node(String(index)));
  const isMirrored = isBackToFront(middles, direction);

  return {
    width,
    height,
    place(scene, left, top) {
      const placed = ({ x, y }: Point) => ({
        x: left + (isMirrored && direction === "down" ? width - x : x),
        y: top + (isMirrored && direction === "right" ? height - y : y),
      });
      for (const [index, block] of blocks.entries()) {
        const { x, y } = placed(ranked.node(String(index)));
        block.place(scene, x - block.width / 2, y - block.height / 2);
      }
      for (const [index, connection] of connections.entries()) {
        const found = ranked.edge(edgeAt(index, connection.ends));
        const course = {
          via: found?.points?.slice(1, -1).map(placed) ?? [],
          label: found?.x ? placed(found) : undefined,
        };
        draw(scene, connection, course, direction);
      }
    },
  };
}

/** A graph and its mirror image are the same to the library, but a reader expects the order of the text. */
function isBackToFront(middles: Point[], direction: Direction): boolean {
  const [along, across] = direction === "down" ? (["y", "x"] as const) : (["x", "y"] as const);
  const ranks = Map.groupBy(middles, (middle) => middle[along]).values();
  const steps = ranks.flatMap((rank) =>
    rank.map((middle, index) => middle[across] - (rank[index - 1] ?? middle)[across]),
  );
  return sum([...steps.map(Math.sign)]) < 0;
}

function draw(scene: Scene, { text, ends, ...edge }: Connection, course: Course, direction: Direction): void {
  const [source, target] = [edge.from, edge.to].map((part) => visibleBox(scene, part));
  if (!source || !target || (source === target && edge.from !== edge.to)) return;
  // Between neighbouring ranks, a point on the way only helps to reach a label, or to pass another edge.
  const via = course.via.length === 1 && !text && (direction === "right" || source.y < target.y) ? [] : course.via;
  const line =
    direction === "down" ? downward(source, target, via) : rightward(source, target, via, edge.kind === "errorWire");
  const size = labelSize(text);
  const [from, to] = [centre(source), centre(target)];
  const { x, y } = course.label ?? { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  scene.edges.push({
    ...edge,
    line,
    ...(text && { label: { text, ...size, x: x - size.width / 2, y: y - size.height / 2 } }),
  });
}

/** A part that is folded away is stood for by the one around it. */
function visibleBox(scene: Scene, part: Edge["from"]): Rect | undefined {
  return part && (scene.boxes.get(part.id) ?? visibleBox(scene, part.parent));
}
