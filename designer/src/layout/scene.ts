// What is drawn, and where. It is computed from the flow each time, so files hold no coordinates.

import type { Target } from "../actions/parts";
import type { Part } from "../flow/parts";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Rect = Point & Size;

export interface Box extends Rect {
  part: Part;
  /** A frame has a head, and other things inside. */
  form: "card" | "frame";
  /** Of the head alone. */
  headHeight: number;
  canFold: boolean;
}

export interface Edge {
  kind: "order" | "branch" | "default" | "catch" | "link" | "wire" | "errorWire";
  /** An SVG path. */
  line: string;
  from?: Part | undefined;
  to?: Part | undefined;
  /** What a click on it selects. */
  owner?: Part;
  label?: { text: string } & Rect;
}

/** Somewhere to drop a step, or to click for one. */
export interface Opening extends Rect {
  target: Target;
  form: "gap" | "button" | "plus";
  label: string;
}

export interface Note extends Rect {
  form: "lane" | "end" | "loop" | "condition" | "else" | "after";
  text: string;
  part?: Part;
}

export class Scene {
  /** Outer ones first. */
  readonly boxes = new Map<string, Box>();
  readonly edges: Edge[] = [];
  readonly openings: Opening[] = [];
  readonly notes: Note[] = [];
  width = 0;
  height = 0;
}

/** Something that has been measured, and can be put anywhere. */
export interface Block extends Size {
  place(scene: Scene, x: number, y: number): void;
}

/** Measures a step of any type. */
export type Measure = (step: Part) => Block;

export const CARD: Size = { width: 224, height: 52 };
export const POLICY_HEIGHT = 24;
export const COUNTERS_HEIGHT = 26;
export const PADDING = 16;

export function sum(numbers: number[], gap = 0): number {
  return numbers.reduce((total, number) => total + number, gap * Math.max(0, numbers.length - 1));
}

export function centre({ x, y, width, height }: Rect): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

/** Labels are set in a fixed-width font, so their size is known without a browser. */
export function labelSize(text: string): Size {
  return text ? { width: Math.min(text.length * 6.7 + 18, 220), height: 22 } : { width: 0, height: 0 };
}

export function button(target: Target, label: string, size: Size = { width: CARD.width, height: 36 }): Block {
  return { ...size, place: (scene, x, y) => scene.openings.push({ ...size, x, y, target, label, form: "button" }) };
}

/** From the top down, centred. */
export function stack(blocks: Block[], gap: number): Block {
  const width = Math.max(0, ...blocks.map((block) => block.width));
  return {
    width,
    height: sum(
      blocks.map((block) => block.height),
      gap,
    ),
    place(scene, x, top) {
      let y = top;
      for (const block of blocks) {
        block.place(scene, x + (width - block.width) / 2, y);
        y += block.height + gap;
      }
    },
  };
}
