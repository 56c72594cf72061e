// Every editing action, on flows in any style of YAML with comments all over.

import * as fc from "fast-check";
import { expect, inject, test } from "vitest";
import { Document, isScalar, isCollection as isYamlCollection, parse as load, visit } from "yaml";
import { connectionsFrom } from "../../src/actions/connections";
import { add, move, remove, rename } from "../../src/actions/parts";
import * as stages from "../../src/actions/stages";
import { addBranch, makeStart } from "../../src/actions/states";
import { offersOf } from "../../src/flow/palette";
import { descendantsOf, idOf, outline, type Part } from "../../src/flow/parts";
import { layOut } from "../../src/layout/flow";
import { type Draft, edit, Refusal } from "../../src/text/draft";
import { commentsStart, lineStart } from "../../src/text/lines";
import {
  get,
  isCollection,
  type Path,
  parse,
  slotAt,
  slotsOf,
  splitLast,
  type Tree,
  textAt,
} from "../../src/text/tree";
import { flows } from "../flows";

const catalog = inject("catalog");
const offers = offersOf(catalog, []);
const sources = Object.values(await flows());
const SETTINGS = { seed: 7, numRuns: Number(process.env.PROPERTY_RUNS ?? 400) };

type Pick = <T>(choices: T[]) => T;

const evenly = () => fc.noBias(fc.nat(999));

function picker(generate: fc.GeneratorValue): Pick {
  return (choices) => choices[generate(evenly) % choices.length];
}

function restyled(source: string, pick: Pick): string {
  const document = new Document(load(source), { aliasDuplicateObjects: false });
  let comments = 0;
  visit(document, (key, node, path) => {
    if (!isYamlCollection(node) && !isScalar(node)) return;
    const isInBrackets = path.some((outer) => isYamlCollection(outer) && outer.flow);
    if (isYamlCollection(node))
      node.flow = node.items.length === 0 || (path.length > 1 && pick([false, false, false, false, true]));
    if (isInBrackets || pick([true, true, true, false])) return;
    if (key === "value" && isScalar(node)) node.comment = ` note ${comments++}.`;
    else if (key !== "value")
      Object.assign(node, { commentBefore: ` note ${comments++}.`, spaceBefore: pick([true, false]) });
  });
  return document.toString({ indent: pick([2, 4]), indentSeq: pick([true, false]), lineWidth: pick([0, 0, 60]) });
}

interface Action {
  run(draft: Draft): unknown;
  /** Whose lines it may change. */
  touches: Path[];
  /** Whose comments may go. */
  removes?: Path[];
  /** What takes the comments above it elsewhere. */
  carries?: Path;
}

/** A place that gets something new changes only if it is written in brackets. */
function opened({ root }: Tree, path: Path): Path[] {
  const node = get(root, ...path);
  return node ? (isCollection(node) && !node.isInline ? [] : [path]) : opened({ root } as Tree, path.slice(0, -1));
}

/** The values that name a part or anything in it, with the link or branch that has them. */
function mentions({ root }: Tree, parts: Part[]): Path[] {
  const names = parts.flatMap((part) => [part, ...descendantsOf(part)]).flatMap(({ name }) => name ?? []);
  const search = (path: Path): Path[] => {
    const words = textAt(root, ...path)?.split(/ -> |\.error/) ?? [];
    const isWhole = ["from", "to"].includes(String(path.at(-1))) || path.at(-3) === "branches";
    if (words.some((word) => names.includes(word))) return [isWhole ? path.slice(0, -1) : path];
    return slotsOf(get(root, ...path)).flatMap(({ key }) => search([...path, key]));
  };
  return search([]);
}

function stageActions(tree: Tree, part: Part, all: Part[]): Action[] {
  const { path } = part;
  const peers = all.filter(({ kind, parent }) => kind === "stage" && parent === part.parent);
  const wiring = peers.flatMap((peer) => [
    [...peer.path, "after"],
    ...opened(tree, peer.path),
    ...opened(tree, peer.path.slice(0, -1)),
  ]);
  const doomed = stages.deletedWith(tree.root, path);
  const level = path.slice(0, -1);
  return [
    { run: (draft) => stages.insertStage(draft, path, "before"), touches: wiring, removes: wiring },
    { run: (draft) => stages.insertStage(draft, path, "after"), touches: wiring, removes: wiring },
    { run: (draft) => stages.splitStage(draft, path), touches: wiring, removes: wiring },
    { run: (draft) => stages.mergeStages(draft, path), touches: [level, ...wiring], removes: [level, ...wiring] },
    {
      run: (draft) => stages.deleteStage(draft, path),
      touches: [...doomed, ...wiring],
      removes: [...doomed, ...wiring],
    },
    {
      run: (draft) => stages.toggleElse(draft, path),
      touches: [[...path, "else"], ...opened(tree, path)],
      removes: [[...path, "else"]],
    },
  ];
}

function actionsOn(tree: Tree, pick: Pick): Action[] {
  const { root, parts } = outline(tree.root, catalog);
  const all = [...parts.values()];
  const kind = pick([...new Set(all.map(({ kind }) => kind))]);
  const part = pick(all.filter((part) => part.kind === kind));
  const { path } = part;
  const { target } = pick(layOut(root, new Set()).openings);
  const holder = { list: [], states: ["states"], stream: ["components"], stages: ["levels"] }[target.kind];
  const landing = opened(tree, [...target.path, ...holder]);
  const references = mentions(tree, [part]);
  const field = pick(["description", "condition"]);
  const text = pick(["plain", "007", "a: b # c", "two\nlines\n", "", "é, {x}"]);
  const own = part.wire ? path.slice(0, -1) : path;
  const offer = pick(offers);
  const actions: Action[] = [{ run: (draft) => add(draft, target, offer), touches: landing }];
  if (!part.wire) {
    const key = [...path, field];
    actions.push(
      { run: (draft) => draft.set(key, text), touches: [key, ...opened(tree, path)], removes: [key] },
      {
        run: (draft) => rename(draft, part, "New name"),
        touches: [
          path.concat(part.kind === "state" || part.role === "component" ? [] : ["name"]),
          ...opened(tree, path),
          ...references,
        ],
      },
    );
  }
  if (kind === "stage") actions.push(...stageActions(tree, part, all));
  else if (kind !== "flow")
    actions.push({ run: (draft) => remove(draft, part), touches: [own, ...references], removes: [own, ...references] });
  if (kind === "step")
    actions.push({
      run: (draft) => move(draft, part, target),
      carries: path,
      touches: [path, ...landing, ...references],
      removes: references.filter((it) => !it.includes("steps", path.length)),
    });
  if (kind === "state") {
    actions.push(
      { run: (draft) => addBranch(draft, path, "Next"), touches: opened(tree, [...path, "branches"]) },
      { run: (draft) => makeStart(draft, path), touches: opened(tree, part.parent.path) },
    );
  }
  for (const { accepts, connect } of connectionsFrom(part)) {
    const to = pick([...all.filter(accepts)]);
    const lists = ["links", "wires"].flatMap((key) =>
      all.filter(({ node }) => get(node, key)).map(({ path }) => [...path, key]),
    );
    if (to)
      actions.push({
        run: (draft) => connect(draft, to),
        touches: [
          ...lists.flatMap((list) => opened(tree, list)),
          ...references,
          ...opened(tree, [...path, "branches"]),
          ...opened(tree, to.path),
        ],
      });
  }
  return actions;
}

/** The text without the lines of these paths. What is in brackets counts whole, and so does a collection that is emptied. */
function without({ text, root }: Tree, paths: Path[], carried?: Path): string {
  const kept = [...text];
  const isCovered = (path: Path): boolean => {
    const slots = slotsOf(get(root, ...path));
    return (
      paths.some((it) => idOf(it) === idOf(path)) ||
      (slots.length > 0 && slots.every(({ key }) => isCovered([...path, key])))
    );
  };
  const goesWhole = (path: Path) => path.length > 0 && (get(root, ...path).isInline || isCovered(path));
  for (let path of paths.filter((path) => get(root, ...path))) {
    while (goesWhole(path.slice(0, -1))) path = path.slice(0, -1);
    const [outer, key] = splitLast(path);
    const { start, end } = slotAt(get(root, ...outer), key);
    kept.fill("", lineStart(text, path === carried ? commentsStart(text, start) : start), text.indexOf("\n", end));
  }
  return kept.join("");
}

/** A dash belongs to whichever line comes first in its item. */
function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.replace(/^[ -]+/, (lead) => " ".repeat(lead.length)))
    .filter((line) => line.trim());
}

test("an action leaves all other lines and comments as they were", async () => {
  const outcomes = { changed: 0, refused: 0 };
  const property = fc.property(fc.gen(), fc.context(), (generate, context) => {
    const pick = picker(generate);
    const before = parse(restyled(pick(sources), pick));
    const action = pick(actionsOn(before, pick));
    context.log(`${action.run} on ${JSON.stringify(action.touches[0])}\n${before.text}`);
    let after: string;
    try {
      const { tree } = edit(before, action.run);
      after = tree.text;
      layOut(outline(tree.root, catalog).root, new Set());
    } catch (error) {
      if (!(error instanceof Refusal) || error.message.includes("rules out")) throw error;
      outcomes.refused++;
      return;
    }
    context.log(after);
    outcomes.changed += Number(after !== before.text);
    const remaining = linesOf(after).values();
    for (const line of linesOf(without(before, action.touches, action.carries)))
      expect(
        remaining.some((found) => found === line),
        line,
      ).toBe(true);
    for (const comment of without(before, action.removes ?? []).match(/# note \d+\./g) ?? [])
      expect(after).toContain(comment);
  });
  await fc.assert(property, { ...SETTINGS, endOnFailure: true });
  expect(outcomes.changed).toBeGreaterThan(5 * outcomes.refused);
});

test("setting, inserting, removing and moving mean what they do to plain data", async () => {
  const value = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("a\nb", " a\n", "- a", "null", "1e3"),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const property = fc.property(fc.gen(), value, fc.context(), (generate, given, context) => {
    const pick = picker(generate);
    const before = parse(restyled(pick(sources), pick));
    const data = load(before.text);
    const paths = (path: Path): Path[] =>
      slotsOf(get(before.root, ...path)).flatMap(({ key }) => [[...path, key], ...paths([...path, key])]);
    const path = pick(paths([]));
    const [outerPath, key] = splitLast(path);
    const outer = outerPath.reduce((node, key) => node[key], data);
    const plain = JSON.parse(JSON.stringify(given));
    const changes: [(draft: Draft) => unknown, () => unknown][] = [
      [(draft) => draft.set(path, plain), () => Reflect.set(outer, key, plain)],
    ];
    if (typeof key === "number") {
      changes.push(
        [(draft) => draft.insert(outerPath, plain, key), () => outer.splice(key, 0, plain)],
        [(draft) => draft.remove(path), () => outer.splice(key, 1)],
        [(draft) => draft.insert(outerPath, draft.take(path)), () => outer.push(...outer.splice(key, 1))],
      );
    } else {
      changes.push(
        [(draft) => draft.set([...outerPath, "new"], plain), () => Reflect.set(outer, "new", plain)],
        [(draft) => draft.remove(path), () => Reflect.deleteProperty(outer, key)],
      );
    }
    const [change, model] = pick(changes);
    context.log(`${change} at ${JSON.stringify(path)}\n${before.text}`);
    model();
    expect(load(edit(before, change).tree.text)).toEqual(data);
  });
  await fc.assert(property, { ...SETTINGS, endOnFailure: true });
});
