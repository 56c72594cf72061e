// Dragging with the pointer: a step to an opening, an edge to a box, or the canvas itself.

import type { PointerEvent as ReactPointerEvent } from "react";
import { create } from "zustand";
import type { Target } from "../actions/parts";
import type { Part } from "../flow/parts";
import type { Opening, Point } from "../layout/scene";
import { startsWith } from "../text/tree";
import { distance, localPoint, panBy, scenePoint, surface, useViewport } from "./viewport";

export interface Cargo {
  title: string;
  type: string;
  service?: string | undefined;
  /** If it is in the flow already. */
  part?: Part;
}

interface Drag {
  cargo?: Cargo;
  /** On the page. */
  pointer?: Point;
  opening?: Opening | undefined;
  /** An edge that is being drawn, in the scene. */
  thread?: [Point, Point];
  candidate?: Part | undefined;
}

export const useDrag = create<Drag>(() => ({}));

/** A smaller movement is a click. */
const THRESHOLD = 5;
const REACH = 160;
const EDGE = 28;
const EDGE_SPEED = 12;

interface Gesture {
  /** With the pointer's last two events. */
  move(now: PointerEvent, before: PointerEvent): void;
  drop?(): void;
}

/** If the gesture can be dropped, the canvas pans while the pointer is held near its edge. Escape abandons it. */
function track(down: ReactPointerEvent, { move, drop }: Gesture): void {
  if (down.button === 2) return;
  const tracking = new AbortController();
  const { signal } = tracking;
  const first = down.nativeEvent;
  let last = first;

  function glide() {
    if (signal.aborted) return;
    const { width, height } = useViewport.getState();
    const { x, y } = localPoint(last);
    const push = (at: number, room: number) => (at < EDGE ? EDGE_SPEED : at > room - EDGE ? -EDGE_SPEED : 0);
    // What comes from the palette crosses the left edge on its way in.
    const sideways = localPoint(first).x < 0 ? Math.min(0, push(x, width)) : push(x, width);
    if (isOverCanvas(last) && (sideways || push(y, height))) {
      panBy(sideways, push(y, height));
      move(last, last);
    }
    requestAnimationFrame(glide);
  }

  function follow(event: PointerEvent) {
    if (last === first && Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < THRESHOLD) return;
    if (last === first && drop) requestAnimationFrame(glide);
    move(event, last);
    last = event;
  }

  function end(event: Event) {
    tracking.abort();
    if (last === first) return;
    if (event.type === "pointerup") drop?.();
    useDrag.setState({}, true);
    addEventListener("click", (click) => click.stopPropagation(), { capture: true, signal: AbortSignal.timeout(0) });
  }

  addEventListener("pointermove", follow, { signal });
  addEventListener("pointerup", end, { signal });
  addEventListener("pointercancel", end, { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && end(event), { signal });
}

function isOverCanvas(event: PointerEvent): boolean {
  return distance(localPoint(event), { ...useViewport.getState(), x: 0, y: 0 }) === 0;
}

export function dragCanvas(down: ReactPointerEvent): void {
  track(down, { move: (now, before) => panBy(now.clientX - before.clientX, now.clientY - before.clientY) });
}

export function dragToOpening(down: ReactPointerEvent, cargo: Cargo, onDrop: (target: Target) => void): void {
  const { part } = cargo;
  const openings = surface.scene?.openings.filter(({ target }) => !part || !startsWith(target.path, part.path)) ?? [];
  track(down, {
    move(event) {
      const point = scenePoint(localPoint(event));
      const nearer = (best: Opening | undefined, next: Opening) =>
        distance(point, next) < (best ? distance(point, best) : REACH) ? next : best;
      const opening = isOverCanvas(event) ? openings.reduce(nearer, undefined) : undefined;
      useDrag.setState({ cargo, opening, pointer: { x: event.clientX, y: event.clientY } });
    },
    drop() {
      const { opening } = useDrag.getState();
      if (opening) onDrop(opening.target);
    },
  });
}

export function dragEdge(
  down: ReactPointerEvent,
  accepts: (part: Part) => boolean,
  onDrop: (part: Part) => void,
): void {
  down.stopPropagation();
  const start = scenePoint(localPoint(down));
  const boxes = [...(surface.scene?.boxes.values() ?? [])].filter(({ part }) => accepts(part));
  track(down, {
    move(event) {
      const point = scenePoint(localPoint(event));
      useDrag.setState({ thread: [start, point], candidate: boxes.findLast((box) => distance(point, box) < 8)?.part });
    },
    drop() {
      const { candidate } = useDrag.getState();
      if (candidate) onDrop(candidate);
    },
  });
}
