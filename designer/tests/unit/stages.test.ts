import { expect, test } from "vitest";
import * as stages from "../../src/actions/stages";
import { levelsOf } from "../../src/flow/levels";
import { type Draft, edit } from "../../src/text/draft";
import { get, itemsAt, type Path, parse, textAt } from "../../src/text/tree";

/** `A | B C | D<B` is three levels, in which D follows B alone. */
function flowOf(sketch: string): string {
  const stage = (word: string) => {
    const [name, after] = word.split("<");
    return `{name: ${name}, ${after ? `after: [${after}], ` : ""}steps: [{type: map, name: in${name}}]}`;
  };
  return `levels:\n${sketch
    .split(" | ")
    .map((level) => `  - - ${level.split(" ").map(stage).join("\n    - ")}\n`)
    .join("")}`;
}

function sketchOf(text: string): string {
  const short = ({ name = "" }) => name.replace("Stage ", "");
  return levelsOf(parse(text).root)
    .map((level, index, all) =>
      level
        .map(
          (stage) =>
            short(stage) + (stage.parents.length < (all[index - 1]?.length ?? 0) ? `<${stage.parents.map(short)}` : ""),
        )
        .join(" "),
    )
    .join(" | ");
}

type Action = (draft: Draft, stage: Path) => unknown;

function act(text: string, action: Action, name: string): string {
  const levels = levelsOf(parse(text).root);
  const level = levels.findIndex((level) => level.some((stage) => stage.name === name));
  const path = ["levels", level, levels[level].findIndex((stage) => stage.name === name)];
  return edit(parse(text), (draft) => action(draft, path)).tree.text;
}

const ACTIONS: Record<string, Action> = {
  append: (draft) => stages.appendStage(draft, []),
  before: (draft, path) => stages.insertStage(draft, path, "before"),
  after: (draft, path) => stages.insertStage(draft, path, "after"),
  split: stages.splitStage,
  merge: stages.mergeStages,
  delete: stages.deleteStage,
  deleteLevel: stages.deleteLevel,
  else: stages.toggleElse,
  rename: (draft, path) => stages.renameStage(draft, path, "Z"),
};

test.each([
  ["A | B C", "append", "A", "A | B C | 4"],
  ["A | B", "before", "A", "3 | A | B"],
  ["A | B", "after", "A", "A | 3 | B"],
  ["A | B C | D<B E<C", "after", "B", "A | B C | 6<B 7<C | D<6 E<7"],
  ["A | B C | D<B E<C", "before", "E", "A | B C | 6<B 7<C | D<6 E<7"],
  ["A | B C | D", "before", "D", "A | B C | 5 | D"],
  ["A | B", "split", "B", "A | B 3"],
  ["A | B | C", "split", "B", "A | B 4 | C"],
  ["A | B C D E | F", "split", "F", "A | B C D E | F<B 7<C 8<D 9<E"],
  ["A | B C | D | E", "split", "D", "A | B C | D<B 6<C | E"],
  ["A | B C | D<B E<C", "split", "D", "A | B C | D<B 6<B E<C"],
  ["A | B C | D<B E<C | F", "split", "B", "A | B 7 C | D<B 8<7 E<C | F"],
  ["A | B | C D E | F", "merge", "D", "A | B | C | F"],
  ["A | B C | D<B E<B F<C | G<E H<F", "merge", "E", "A | B C | D<B F<C | G<D H<F"],
  ["A | B C | D<B E<C | F", "delete", "B", "A | C | E | F"],
  ["A | B C D | E<B,C F<D", "delete", "B", "A | C D | E<C F<D"],
  ["A | B | C D", "delete", "B", "A"],
  ["A | B C | D | E F", "deleteLevel", "D", "A | B C | E F"],
  ["A | B C", "deleteLevel", "A", "B C"],
  ["A | B C | D<B", "rename", "B", "A | Z C | D<Z"],
])("%s: %s at %s gives %s", (before, action, stage, after) => {
  expect(sketchOf(act(flowOf(before), ACTIONS[action], stage))).toBe(after);
});

test.each([
  ["A | B", "split", "A", "the root, cannot be split"],
  ["A | B C", "merge", "B", "parent is the root"],
  ["A | B C | D<B E<C", "merge", "D", "same parent"],
  ["A | B", "else", "B", "another stage on its level"],
  ["A | Z", "rename", "A", "already a stage"],
])("%s: %s at %s is refused", (before, action, stage, reason) => {
  expect(() => act(flowOf(before), ACTIONS[action], stage)).toThrow(reason);
});

test("a merge puts the steps together from the top down", () => {
  const { root } = parse(act(flowOf("A | B | C D E"), stages.mergeStages, "E"));
  expect(itemsAt(root, "levels", 2, 0, "steps").map((step) => textAt(step, "name"))).toEqual(["inC", "inD", "inE"]);
});

test("a loop outlives a stage that it names, but not its last level", () => {
  const looped = `${flowOf("A | B C | D")}loops: [{from: B, to: D, in: [], item: i}]\n`;
  const shrunk = act(act(looped, stages.deleteStage, "B"), stages.deleteStage, "D");
  expect(["from", "to"].map((end) => textAt(parse(shrunk).root, "loops", 0, end))).toEqual(["C", "C"]);
  expect(get(parse(act(shrunk, stages.deleteStage, "C")).root, "loops", 0)).toBeUndefined();
});
