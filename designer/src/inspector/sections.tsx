// The parts of the panel that say more than a declaration can.

import { Trash2 } from "lucide-react";
import { connectionsFrom } from "../actions/connections";
import { addBranch, addState, deleteBranch } from "../actions/states";
import { useCatalog, useConnections, useFlows } from "../api/queries";
import { titleOf } from "../flow/describe";
import { type Part, piecesOf } from "../flow/parts";
import { type Path, slotsOf, textAt } from "../text/tree";
import { IconButton } from "../ui/IconButton";
import { amend, apply, useWorkspace } from "../workspace/store";
import { choiceOf } from "./choices";
import { AddButton, Entries, Field, Labelled, nodeAt } from "./Field";

const NEW_STATE = "\n";

function GoTo({ state, path, label, none }: { state: Part; path: Path; label: string; none?: string }) {
  const machine = state.parent ?? state;
  const chosen = textAt(nodeAt(path)) ?? "";
  const names = new Set([...piecesOf(machine, "state").map(({ name }) => name), chosen]);
  const choose = (name: string) =>
    amend((draft) => {
      if (name === "") draft.remove(path);
      else draft.set(path, name === NEW_STATE ? String(addState(draft, machine.path, "State", {}).at(-1)) : name);
    });
  return (
    <select aria-label={label} value={chosen} onChange={(event) => choose(event.target.value)}>
      <option value="" disabled={!none}>
        {none ?? "Choose a state"}
      </option>
      {[...names].filter(Boolean).map((name) => (
        <option key={name}>{name}</option>
      ))}
      <option value={NEW_STATE}>A new state…</option>
    </select>
  );
}

export function Ways({ state }: { state: Part }) {
  const branches = [...state.path, "branches"];
  const slots = slotsOf(nodeAt(branches));
  return (
    <>
      <Labelled label="Conditions" help="They are tested in order, and the first true one decides where to go.">
        {slots.map(({ key }) => {
          const number = Number(key) + 1;
          return (
            <div key={key} className="removable">
              <div className="nested grow">
                <Labelled label="Condition">
                  <Field
                    part={state}
                    path={[...branches, key, "condition"]}
                    shape={{ kind: "expression" }}
                    label={`Condition ${number}`}
                    placeholder="$.status == 'done'"
                    isRequired
                  />
                </Labelled>
                <Labelled label="Go To">
                  <GoTo state={state} path={[...branches, key, "next"]} label={`Go To ${number}`} />
                </Labelled>
              </div>
              <IconButton
                icon={Trash2}
                label={`Remove condition ${number}`}
                onClick={() => amend((draft) => deleteBranch(draft, [...branches, key]))}
              />
            </div>
          );
        })}
        <AddButton label="Add Condition" onClick={() => apply((draft) => addBranch(draft, state.path, ""))} />
      </Labelled>
      <Labelled label={slots.length > 0 ? "Default way" : "Next"}>
        <GoTo
          state={state}
          path={[...state.path, "next"]}
          label="Default way"
          none={slots.length > 0 ? "None: fail if nothing is true" : "None: the machine ends"}
        />
      </Labelled>
    </>
  );
}

const EXAMPLES: Record<string, string> = { object: "{name: value}", array: "[one, two]", any: "" };

/** The inputs that the service or flow declares, and then any others that the step gives. */
export function Arguments({ step }: { step: Part }) {
  const callee = textAt(step.node, "service");
  const service = useCatalog().services.find(({ name }) => name === callee);
  const flow = useFlows().find(({ id }) => id === callee);
  const declared = useConnections();
  const plain = { summary: "", automatic: true, connections: [] as string[] };
  const inputs = service?.inputs ?? flow?.input?.map((field) => ({ ...field, ...plain })) ?? [];
  const common = { part: step, shape: { kind: "data" }, isRequired: false } as const;
  const path = [...step.path, "input"];
  return (
    <Labelled label="Input">
      <div className="nested">
        {inputs.map(({ name, type, summary, optional, automatic, connections }) => (
          <Labelled key={name} label={optional ? name : `${name} *`} help={summary}>
            <Field
              {...common}
              shape={choiceOf(declared.filter((known) => connections.includes(known.type))) ?? common.shape}
              path={[...path, name]}
              label={name}
              placeholder={automatic && !optional ? "from the pipeline" : (EXAMPLES[type] ?? type)}
            />
          </Labelled>
        ))}
        <Entries {...common} path={path} label="Input" except={inputs.map(({ name }) => name)} />
      </div>
    </Labelled>
  );
}

const CONNECTORS = { link: "Link to", wire: "Wire to", errorWire: "Wire its errors to" };

export function Connectors({ part }: { part: Part }) {
  const parts = useWorkspace((workspace) => workspace.outline?.parts);
  return connectionsFrom(part).map(({ kind, accepts, connect }) => {
    if (kind === "transition") return null;
    const choose = (to: Part | undefined) => to && apply((draft) => connect(draft, to));
    return (
      <Labelled key={kind} label={CONNECTORS[kind]}>
        <select aria-label={CONNECTORS[kind]} value="" onChange={(event) => choose(parts?.get(event.target.value))}>
          <option value="">Choose…</option>
          {[...(parts?.values() ?? [])].filter(accepts).map((to) => (
            <option key={to.id} value={to.id}>
              {titleOf(to)}
            </option>
          ))}
        </select>
      </Labelled>
    );
  });
}
