// The form for one value, made from the shape that the engine declares for it.

import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { useConnections } from "../api/queries";
import type { Member, Shape } from "../api/schema";
import { capitalized, counted } from "../flow/describe";
import { blankOf } from "../flow/palette";
import { holdsSteps, type Part } from "../flow/parts";
import type { Value } from "../text/print";
import { get, isCollection, type Path, slotsOf, textAt } from "../text/tree";
import { readData, showData } from "../text/typed";
import { IconButton } from "../ui/IconButton";
import { Prose } from "../ui/Prose";
import { amend, isEditable, useWorkspace } from "../workspace/store";
import { choiceOf, choicesAt } from "./choices";
import { Input, type Language } from "./Input";

export interface FieldProps {
  part: Part;
  /** From the root of the flow. */
  path: Path;
  shape: Shape;
  label: string;
  /** Whether an empty value is written, where otherwise its key is removed. */
  isRequired: boolean;
  placeholder?: string | undefined;
}

export function nodeAt(path: Path) {
  return get(useWorkspace.getState().outline?.root.node, ...path);
}

/** `initialInterval` reads as "Initial interval". */
export function labelOf(key: string): string {
  return capitalized(key.replaceAll(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));
}

export function Labelled({ label, help, children }: { label: string; help?: string | undefined; children: ReactNode }) {
  return (
    <div className="labelled">
      {label}
      {children}
      {help && (
        <small className="help" title={help.replaceAll("`", "")}>
          <Prose text={help} />
        </small>
      )}
    </div>
  );
}

/** A key that only some types of trigger take names them at the start of its description. */
function isShown(path: Path, { key, description }: Member): boolean {
  if (nodeAt([...path, key])) return true;
  const isForOtherTypes =
    path[0] === "triggers" &&
    /^`\w+`[,:]/.test(description) &&
    !description.includes(`\`${textAt(nodeAt(path), "type")}\``);
  return !isForOtherTypes && isEditable(useWorkspace.getState());
}

export function Members({ part, path, members }: { part: Part; path: Path; members: Member[] }) {
  return members
    .filter((member) => isShown(path, member))
    .map(({ key, shape, required, description }) => (
      <Labelled
        key={key}
        label={labelOf(key)}
        help={shape.kind === "record" && nodeAt([...path, key]) ? undefined : description}
      >
        <Field part={part} path={[...path, key]} shape={shape} label={labelOf(key)} isRequired={required} />
      </Labelled>
    ));
}

export function AddButton({ label, onClick }: { label: string; onClick(): unknown }) {
  return (
    <button type="button" className="button small dashed" onClick={onClick}>
      <Plus />
      {label}
    </button>
  );
}

function Removable({ label, path, children }: { label: string; path: Path; children: ReactNode }) {
  return (
    <div className="removable">
      <div className="grow">{children}</div>
      <IconButton icon={X} label={`Remove ${label}`} onClick={() => amend((draft) => draft.remove(path))} />
    </div>
  );
}

const BODIES = ["steps", "cases", "states", "levels", "components"];
const DATA: Shape = { kind: "data" };

export function Field(props: FieldProps): ReactNode {
  const { part, path, shape, label, isRequired } = props;
  const node = nodeAt(path);
  if (path[0] === "triggers" && path.at(-1) === "connection") return <ConnectionName {...props} />;
  const adder = <AddButton label="Add" onClick={() => amend((draft) => draft.set(path, blankOf(shape)))} />;
  const optional = (content: ReactNode) =>
    isRequired ? (
      content
    ) : (
      <Removable label={label} path={path}>
        {content}
      </Removable>
    );
  if (holdsSteps(shape))
    return node ? optional(<p className="hint">{counted(slotsOf(node).length, "step")} on the diagram</p>) : adder;
  switch (shape.kind) {
    case "either": {
      const fits = ({ kind }: Shape) =>
        (kind === "list" ? "list" : kind === "record" || kind === "step" ? "mapping" : "scalar") === node?.kind;
      return <Field {...props} shape={shape.shapes?.find(fits) ?? shape.shapes?.[0] ?? DATA} />;
    }
    case "step":
      return optional(<p className="hint">A step on the diagram</p>);
    case "record":
      return !node
        ? adder
        : optional(
            <div className="nested">
              <Members part={part} path={path} members={shape.members ?? []} />
            </div>,
          );
    case "list":
      return node?.kind === "scalar" ? (
        <Scalar {...props} shape={shape.item ?? DATA} />
      ) : (
        <Items {...props} shape={shape.item ?? DATA} />
      );
    case "entries":
      return <Entries {...props} shape={shape.item ?? DATA} />;
    default:
      if (shape.kind !== "data" || !isCollection(node) || node.slots.length === 0) return <Scalar {...props} />;
      return <div className="nested">{node.kind === "mapping" ? <Entries {...props} /> : <Items {...props} />}</div>;
  }
}

function ConnectionName(props: FieldProps) {
  return <Scalar {...props} shape={choiceOf(useConnections()) ?? props.shape} />;
}

/** `shape` is that of an item. */
function Items({ part, path, shape, label }: FieldProps) {
  const first = choicesAt(part, [...path, 0])?.[0];
  return (
    <div className="rows-of-fields">
      {slotsOf(nodeAt(path)).map(({ key }) => (
        <Removable key={key} label={`${label} ${Number(key) + 1}`} path={[...path, key]}>
          <Field part={part} path={[...path, key]} shape={shape} label={`${label} ${Number(key) + 1}`} isRequired />
        </Removable>
      ))}
      <AddButton label="Add an item" onClick={() => amend((draft) => draft.insert(path, first ?? blankOf(shape)))} />
    </div>
  );
}

/** `shape` is that of a value. */
export function Entries({ part, path, shape, label, except = [] }: FieldProps & { except?: string[] }) {
  const add = (key: string) => {
    const rows = document.activeElement?.closest(".new-entry")?.parentElement;
    requestAnimationFrame(() => rows?.querySelector<HTMLElement>(`[aria-label="${CSS.escape(key)}"]`)?.focus());
    amend((draft) => {
      // A `$default` case reads best at the end.
      const keys = slotsOf(draft.get(path)).map(({ key }) => key);
      if (!keys.includes(key))
        draft.set([...path, key], blankOf(shape), keys.at(-1) === "$default" ? keys.length - 1 : undefined);
    });
  };
  const slots = [...slotsOf(nodeAt(path)).entries()].filter(([, { key }]) => !except.includes(String(key)));
  return (
    <div className="rows-of-fields">
      {slots.map(([position, { key }]) => (
        <Removable key={position} label={String(key)} path={[...path, key]}>
          <div className="entry">
            <Input
              label={`Name of ${key}`}
              text={String(key)}
              language="text"
              onCommit={(name) => amend((draft) => draft.rename([...path, key], name))}
            />
            <Field part={part} path={[...path, key]} shape={shape} label={String(key)} isRequired placeholder="value" />
          </div>
        </Removable>
      ))}
      <div className="new-entry">
        <Input label={`New name in ${label}`} text="" language="text" placeholder="+ Add a name" onCommit={add} />
      </div>
    </div>
  );
}

/** A new setting goes above the steps that it is about, where it is seen. */
function beforeBody(path: Path): number | undefined {
  const index = slotsOf(nodeAt(path.slice(0, -1))).findIndex(({ key }) => BODIES.includes(String(key)));
  return index < 0 ? undefined : index;
}

function languageOf({ shape, path, part }: FieldProps): Language {
  const key = path.length === part.path.length + 1 ? path.at(-1) : undefined;
  if (key === "code" && part.type === "script") return "script";
  if (key === "service") return "service";
  if (key === "description") return "prose";
  return shape.kind === "text" || shape.kind === "expression" ? shape.kind : "template";
}

function Scalar(props: FieldProps) {
  const { part, path, shape, label, isRequired, placeholder } = props;
  const node = nodeAt(path);
  const write = (value: Value) =>
    amend((draft) => (value === "" && !isRequired ? draft.remove(path) : draft.set(path, value, beforeBody(path))));
  const choices = shape.kind === "flag" ? ["true", "false"] : (shape.words ?? choicesAt(part, path));
  if (choices) {
    const chosen = textAt(node) ?? "";
    return (
      <select
        aria-label={label}
        value={chosen}
        onChange={({ target: { value } }) => write(shape.kind === "flag" && value ? value === "true" : value)}
      >
        {!isRequired && <option value="">{shape.kind === "text" ? "None" : "Default"}</option>}
        {[...new Set([...choices, chosen])]
          .filter((choice) => choice !== "" || isRequired)
          .map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
      </select>
    );
  }
  const isText = ["text", "template", "expression"].includes(shape.kind);
  const text = isText || textAt(node) === "" ? (textAt(node) ?? "") : showData(node);
  return (
    <Input
      label={label}
      text={text}
      language={languageOf(props)}
      placeholder={placeholder}
      onCommit={(typed) => write(isText ? typed : readData(typed))}
    />
  );
}
