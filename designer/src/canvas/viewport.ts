// Which piece of the scene is on the screen.

import { create } from "zustand";
import type { Point, Rect, Scene, Size } from "../layout/scene";

interface Viewport extends Rect {
  /** A point of the scene is at `x` plus its own times this. */
  zoom: number;
}

const MARGIN = 32;
const ZOOMS = { least: 0.15, legible: 0.7, most: 2 };

export const useViewport = create<Viewport>(() => ({ x: 0, y: 0, width: 0, height: 0, zoom: 1 }));
const { getState: current, setState: update } = useViewport;

/** The diagram that is on the page. */
export const surface: { element?: HTMLElement | undefined; scene?: Scene } = {};

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** From the corner of the canvas. */
export function localPoint({ clientX, clientY }: { clientX: number; clientY: number }): Point {
  const { left = 0, top = 0 } = surface.element?.getBoundingClientRect() ?? {};
  return { x: clientX - left, y: clientY - top };
}

export function scenePoint(local: Point): Point {
  const { x, y, zoom } = current();
  return { x: (local.x - x) / zoom, y: (local.y - y) / zoom };
}

export function panBy(right: number, down: number): void {
  update(({ x, y }) => ({ x: x + right, y: y + down }));
}

export function zoomBy(factor: number, around: Point = { x: current().width / 2, y: current().height / 2 }): void {
  const fixed = scenePoint(around);
  const zoom = clamp(current().zoom * factor, ZOOMS.least, ZOOMS.most);
  update({ zoom, x: around.x - fixed.x * zoom, y: around.y - fixed.y * zoom });
}

/** Unless `whole`, a large flow is shown from its beginning, at a size that can be read. */
export function fitTo(scene: Scene, whole: boolean): void {
  const { width, height } = current();
  const across = Math.min(1, (width - 2 * MARGIN) / scene.width);
  const both = Math.min(across, (height - 2 * MARGIN) / scene.height);
  const zoom = whole ? Math.max(both, ZOOMS.least) : Math.max(both >= 0.75 ? both : across, ZOOMS.legible);
  const centred = (width - scene.width * zoom) / 2;
  const readsFromLeft = scene.boxes.values().some(({ part }) => part.kind === "stage" || part.role === "component");
  update({ zoom, x: readsFromLeft ? Math.max(centred, MARGIN) : centred, y: MARGIN });
}

/** Keeps the middle where it is. */
export function resize({ width, height }: Size): void {
  update((old) => ({ width, height, x: old.x + (width - old.width) / 2 }));
}

/** Pans no further than it takes to show the start of `rect`, and as much more as fits. */
export function reveal(rect: Rect): void {
  const { x, y, width, height, zoom } = current();
  const shift = (start: number, length: number, room: number) =>
    start < 0 ? MARGIN - start : start + length > room ? Math.max(MARGIN - start, room - MARGIN - start - length) : 0;
  panBy(shift(x + rect.x * zoom, rect.width * zoom, width), shift(y + rect.y * zoom, rect.height * zoom, height));
}

const TILE = 800;

/** What is worth rendering. It changes a tile at a time, so that panning seldom renders anything. */
export function nearby({ x, y, width, height, zoom }: Viewport): Rect {
  const tile = (position: number) => Math.floor(position / zoom / TILE) * TILE;
  return { x: tile(-x) - TILE, y: tile(-y) - TILE, width: tile(width) + 4 * TILE, height: tile(height) + 4 * TILE };
}

export function distance(point: Point, { x, y, width, height }: Rect): number {
  return Math.hypot(point.x - clamp(point.x, x, x + width), point.y - clamp(point.y, y, y + height));
}

export function overlaps(one: Rect, other: Rect): boolean {
  const meets = (start: "x" | "y", size: "width" | "height") =>
    one[start] < other[start] + other[size] && other[start] < one[start] + one[size];
  return meets("x", "width") && meets("y", "height");
}
