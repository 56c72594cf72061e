// The line of an edge, as an SVG path.

import { centre, type Point, type Rect } from "./scene";

/** How far below the top of a component its ports are. */
const PORT = 26;
const ERROR_PORT = 52;
const DETOUR = 14;

/** On the side that faces `toward`, leaning that way by `spread`, so that arrows do not pile up. */
function facing(box: Rect, toward: Point, spread: number): Point {
  const middle = centre(box);
  const reach = box.width / 2 - 24;
  const x = middle.x + Math.max(-reach, Math.min(reach, (toward.x - middle.x) * spread));
  return { x, y: toward.y < middle.y ? box.y : box.y + box.height };
}

function through(points: Point[], bend: (from: Point, to: Point) => string): string {
  return points
    .map((point, index) => `${index === 0 ? "M" : bend(points[index - 1] ?? point, point)}${point.x} ${point.y}`)
    .join("");
}

/** From the source's port, unless it leads back up. */
export function downward(source: Rect, target: Rect, via: Point[]): string {
  if (source === target) {
    const { x, y } = centre(source);
    const side = Math.sign((via[0]?.x ?? Number.POSITIVE_INFINITY) - x);
    return `M${x + (side * source.width) / 2} ${y - 14}c${side * 44} -12 ${side * 44} 40 0 28`;
  }
  const start = facing(source, via[0] ?? centre(target), target.y < source.y ? 0.6 : 0);
  const end = facing(target, via.at(-1) ?? centre(source), target.y < source.y ? 0.6 : 0.25);
  return through(
    [start, ...via, end],
    (from, to) => `C${from.x} ${(from.y + to.y) / 2} ${to.x} ${(from.y + to.y) / 2} `,
  );
}

/** From a port on the right to the left of the target. One that leads back goes round below both. */
export function rightward(source: Rect, target: Rect, via: Point[], carriesErrors: boolean): string {
  const start = { x: source.x + source.width, y: source.y + (carriesErrors ? ERROR_PORT : PORT) };
  const end = { x: target.x, y: target.y + PORT };
  if (end.x < start.x) {
    const floor = Math.max(source.y + source.height, target.y + target.height) + DETOUR;
    const [right, left] = [start.x + 1.5 * DETOUR, end.x - 2 * DETOUR];
    return `M${start.x} ${start.y}C${right} ${start.y} ${right} ${floor} ${start.x} ${floor}H${end.x}C${left} ${floor} ${left} ${end.y} ${end.x} ${end.y}`;
  }
  return through(
    [start, ...via, end],
    (from, to) => `C${(from.x + to.x) / 2} ${from.y} ${(from.x + to.x) / 2} ${to.y} `,
  );
}
