import { expect, inject, test } from "vitest";
import { overlaps } from "../../src/canvas/viewport";
import { ancestorsOf, MOST_PARTS, outline } from "../../src/flow/parts";
import { watchedBy } from "../../src/flow/wires";
import { layOut } from "../../src/layout/flow";
import { parse } from "../../src/text/tree";
import { flows } from "../flows";

const catalog = inject("catalog");
const sources = await flows();

function boxesOf(text: string, folded = new Set<string>()) {
  return [...layOut(outline(parse(text).root, catalog).root, folded).boxes.values()];
}

test.each(Object.entries(sources))("in %s, a box overlaps only those around it, and lies inside them", (_, text) => {
  const boxes = boxesOf(text);
  for (const [index, box] of boxes.entries()) {
    for (const earlier of boxes.slice(0, index)) {
      const isInside = earlier.part.kind !== "flow" && ancestorsOf(box.part).includes(earlier.part);
      expect(overlaps(earlier, box), `${earlier.part.id} and ${box.part.id}`).toBe(isInside);
      if (isInside)
        expect(box.x + box.width <= earlier.x + earlier.width && box.y + box.height <= earlier.y + earlier.height).toBe(
          true,
        );
    }
  }
});

test("a stage is as tall as its children together", () => {
  const stages = boxesOf(sources["carrier.yaml"]).filter(({ part }) => part.kind === "stage");
  const [start, home, abroad, letter, van, air, sea, merge] = stages.map(({ y, height }) => [y, y + height]);
  expect([home, abroad, start, merge]).toEqual([
    [letter[0], van[1]],
    [air[0], sea[1]],
    [letter[0], sea[1]],
    [letter[0], sea[1]],
  ]);
});

test("states of one rank stand in the order of the text", () => {
  const states = boxesOf(sources["hiring.yaml"])
    .filter(({ part }) => part.kind === "state")
    .slice(1);
  expect(states.toSorted((one, other) => one.x - other.x).map(({ part }) => part.name)).toEqual([
    "Approved",
    "Rejected",
    "Review",
  ]);
});

test("a folded step hides what is inside it", () => {
  expect(boxesOf(sources["paths.yaml"], new Set(['["steps",1]'])).map(({ part }) => part.type)).toEqual([
    "flow",
    "map",
    "parallel",
  ]);
});

test.each([
  "",
  "steps: 3",
  "steps: [3, [], {type: states, states: [a]}, {type: stages, levels: [a, [], [b]]}, {type: stream, wires: a -> b}, {type: constructor}]",
])("the unsound flow %j can be drawn", (text) => {
  for (const { x, y, width, height } of boxesOf(text)) expect(x + y + width + height).toBeGreaterThan(0);
});

test("aliases that multiply are not followed for ever", () => {
  const levels = Array.from({ length: 30 }, (_, at) => `  - &s${at + 1} {type: sequence, steps: [*s${at}, *s${at}]}`);
  expect(2 ** levels.length).toBeGreaterThan(MOST_PARTS);
  expect(outline(parse(`steps:\n  - &s0 {type: map}\n${levels.join("\n")}`).root, catalog)).toBeUndefined();
});

test.each([
  ["", "c"],
  ["inspectFullGraph: true", "a first c"],
  ["inspectFullGraph: true, ignore: [a]", "first c"],
])("a Control with {%s} watches %s", (keys, watched) => {
  const stream = `components: {a: {}, first: {type: control}, c: {}, last: {type: control, ${keys}}, z: {}}\nwires: [a -> first -> c -> last -> z]`;
  expect([...watchedBy(parse(stream).root, "last")].join(" ")).toBe(watched);
});
