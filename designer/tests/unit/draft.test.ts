import { expect, test } from "vitest";
import { ExactNumber, parseExactly } from "../../src/api/json";
import { type Draft, edit } from "../../src/text/draft";
import { forEditing, forStoring, positionsIn } from "../../src/text/encoding";
import { get, parse } from "../../src/text/tree";
import { readData, showData } from "../../src/text/typed";

function edited(text: string, change: (draft: Draft) => unknown): string {
  return edit(parse(text), change).tree.text;
}

const STEP = { type: "wait", for: "1s" };

test.each<[string, string, (draft: Draft) => unknown, string]>([
  [
    "a value keeps its neighbours",
    "a:   1   # one\nb: '007'\n",
    (it) => it.set(["a"], 2),
    "a:   2   # one\nb: '007'\n",
  ],
  ["text that looks like a number is quoted", "a: x\n", (it) => it.set(["a"], "007"), 'a: "007"\n'],
  ["text in brackets is quoted", "a: {b: x}\n", (it) => it.set(["a", "b"], "c, d"), 'a: {b: "c, d"}\n'],
  ["lines become a block", "a: x # why\nb: 1\n", (it) => it.set(["a"], "l1\nl2"), "a: |- # why\n  l1\n  l2\nb: 1\n"],
  ["a block becomes a line", "a: |\n  l1\n  l2\nb: 1\n", (it) => it.set(["a"], "x"), "a: x\nb: 1\n"],
  ["an absent value is filled", "a: # later\nb: 1\n", (it) => it.set(["a"], 1), "a: 1 # later\nb: 1\n"],
  ["missing keys are made", "a: 1\n# end\n", (it) => it.set(["b", "c"], 2), "a: 1\nb: {c: 2}\n# end\n"],
  [
    "an empty file gets keys",
    "# new\n",
    (it) => it.insert(["steps"], STEP),
    "# new\nsteps:\n  - type: wait\n    for: 1s\n",
  ],
  [
    "a first step opens the list",
    "s: [] # none\n",
    (it) => it.insert(["s"], STEP),
    "s: # none\n  - type: wait\n    for: 1s\n",
  ],
  [
    "a step unfolds its line",
    "- {s: [{a: 1}]}\n",
    (it) => it.insert([0, "s"], STEP),
    "- s:\n    - {a: 1}\n    - type: wait\n      for: 1s\n",
  ],
  [
    "an item goes above the next one's comment",
    "- a\n# of b\n- b\n",
    (it) => it.insert([], "x", 1),
    "- a\n- x\n# of b\n- b\n",
  ],
  ["blank lines between items go on", "- a\n\n- b\n", (it) => it.insert([], "c"), "- a\n\n- b\n\n- c\n"],
  ["a key goes before the first", "- type: map\n", (it) => it.set([0, "name"], "n", 0), "- name: n\n  type: map\n"],
  ["the first key goes", "- name: n\n  type: map\n", (it) => it.remove([0, "name"]), "- type: map\n"],
  [
    "the last item leaves brackets",
    "s:\n  # why\n  - a\nb: 1\n",
    (it) => it.remove(["s", 0]),
    "s: []\n  # why\nb: 1\n",
  ],
  ["a comma goes with its item", "s: [a, b, c]\n", (it) => it.remove(["s", 2]), "s: [a, b]\n"],
  ["a comment in brackets stays", "s: [\n  a, # x\n  b\n  ]\n", (it) => it.remove(["s", 0]), "s: [\n  # x\n  b\n  ]\n"],
  [
    "an item takes its comments along",
    "- a\n# of b\n- b # too\n",
    (it) => it.insert([], it.take([1]), 0),
    "# of b\n- b # too\n- a\n",
  ],
  [
    "JSON stays JSON",
    '{\n  "s": [],\n  "a": 1\n}\n',
    (it) => it.insert(["s"], STEP),
    '{\n  "s": [{"type": "wait", "for": "1s"}],\n  "a": 1\n}\n',
  ],
  ["JSON gets a line for a key", '{\n  "a": 1\n}\n', (it) => it.set(["b"], "x"), '{\n  "a": 1,\n  "b": "x"\n}\n'],
  [
    "an anchor stays",
    "a: &n {b: 1}\nc: *n\n",
    (it) => it.set(["a", "d"], STEP),
    "a: &n\n  b: 1\n  d:\n    type: wait\n    for: 1s\nc: *n\n",
  ],
])("%s", (_, before, change, after) => {
  expect(edited(before, change)).toBe(after);
});

test.each<[string, (draft: Draft) => unknown, string]>([
  ["a: &n {b: 1}\nc: *n\n", (it) => it.set(["c", "b"], 2), "Change it at its anchor"],
  ["a: &n {b: 1}\nc: *n\n", (it) => it.remove(["a"]), "without its anchor"],
  ["a: 1\nb: 2\n", (it) => it.rename(["a"], "b"), "already a `b`"],
  ["a: [\n", (it) => it.set(["b"], 1), "syntax error"],
  ["a: 1\n", (it) => it.insert(["a"], 1), "not a list"],
  ["a:\n  - b # why\nc: [\n  d\n  ]\n", (it) => it.insert(["c"], it.take(["a", 0])), "comments would be lost"],
])("an edit of %j is refused with its reason", (text, change, reason) => {
  expect(() => edited(text, change)).toThrow(reason);
});

test.each([
  "9007199254740993001",
  "1.10",
  '"007"',
  "true",
  "[1, two]",
  "{a: 1}",
  "a: b",
  "# no comment",
  "[open",
  "two\nlines",
])("what is typed as %j reads back the same", (typed) => {
  const text = edited("a: 0\n", (draft) => draft.set(["a"], readData(typed)));
  expect(showData(get(parse(text).root, "a"))).toBe(typed);
});

test.each(["a\nb", "\uFEFFa\r\nb\r\n", "a\rb\r", "a\r\nb\nc\r", ""])("%j is stored as it was read", (stored) => {
  expect(forStoring(forEditing(stored), stored)).toBe(stored);
});

test("offsets in bytes become positions", () => {
  expect([0, 2, 6, 7].map(positionsIn("é😀a"))).toEqual([0, 1, 3, 4]);
});

test("JSON keeps every digit", () => {
  const json = '{"id":9007199254740993001,"big":123456789012345678901234567890,"price":7.690,"n":1}';
  expect(parseExactly(json)).toMatchObject({ id: new ExactNumber("9007199254740993001"), n: 1 });
  expect(JSON.stringify(parseExactly(json))).toBe(json);
});
