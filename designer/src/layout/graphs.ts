// The three shapes that are drawn as graphs.

import { ancestorsOf, descendantsOf, type Part, piecesOf } from "../flow/parts";
import { transitionsOf } from "../flow/transitions";
import { textAt } from "../text/tree";
import { type Connection, graph } from "./graph";
import { type Block, button, type Measure, stack } from "./scene";

function withButton(drawn: Block, adder: Block | false): Block {
  return drawn.height > 0 && adder ? stack([drawn, adder], 28) : adder || drawn;
}

export function states(machine: Part, measure: Measure, isEditable: boolean): Block {
  const all = piecesOf(machine, "state");
  const connections = all.flatMap((from, source) =>
    transitionsOf(from.node).flatMap(({ kind, to: name, label }): Connection[] => {
      const target = all.findIndex((state) => state.name === name);
      return target < 0 ? [] : [{ kind, ends: [source, target], from, to: all[target], owner: from, text: label }];
    }),
  );
  return withButton(
    graph(all.map(measure), connections, "down"),
    isEditable && button({ kind: "states", path: machine.path }, "Add a state"),
  );
}

export function parallel(step: Part, measure: Measure, isEditable: boolean): Block {
  const branches = step.lanes[0]?.steps ?? [];
  const inside = descendantsOf(step).filter(({ kind }) => kind === "step");
  const branchOf = (part: Part) => branches.findIndex((branch) => [part, ...ancestorsOf(part)].includes(branch));
  const connections = piecesOf(step, "link").flatMap((owner): Connection[] => {
    const [from, to] = ["from", "to"].map((end) => inside.find(({ name }) => name && name === textAt(owner.node, end)));
    if (!from || !to || branchOf(from) < 0 || branchOf(to) < 0) return [];
    const text = [owner.name, textAt(owner.node, "condition")].filter(Boolean).join(": ");
    return [{ kind: "link", ends: [branchOf(from), branchOf(to)], from, to, owner, text }];
  });
  const adder = button(
    { kind: "list", path: [...step.path, "steps"], index: branches.length },
    "Add a concurrent step",
  );
  return withButton(graph(branches.map(measure), connections, "down"), isEditable && adder);
}

export function stream(step: Part, measure: Measure, isEditable: boolean): Block {
  const components = piecesOf(step, "step");
  const connections = piecesOf(step, "wire").flatMap((owner): Connection[] => {
    const [source = -1, target = -1] = [owner.wire?.from, owner.wire?.to].map((end) =>
      components.findIndex(({ name }) => name === end),
    );
    if (source < 0 || target < 0) return [];
    const kind = owner.wire?.carriesErrors ? "errorWire" : "wire";
    return [{ kind, ends: [source, target], from: components[source], to: components[target], owner, text: "" }];
  });
  return withButton(
    graph(components.map(measure), connections, "right"),
    isEditable && button({ kind: "stream", path: step.path }, "Add a component"),
  );
}
