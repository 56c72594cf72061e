// Run data. It is only ever text on the page, and only what is unfolded is rendered.

import { Copy } from "lucide-react";
import { useState } from "react";
import { ExactNumber, isRecord } from "../api/json";
import { counted } from "../flow/describe";
import { IconButton } from "./IconButton";
import { complain, tell } from "./Toasts";

const PAGE = 100;
const LONGEST_TEXT = 2000;

export function Json({ value, label }: { value: unknown; label: string }) {
  const copy = async () => {
    await navigator.clipboard.writeText(JSON.stringify(value, null, 2));
    tell("Copied.");
  };
  return (
    <section className="json" aria-label={label}>
      <IconButton icon={Copy} label={`Copy the ${label.toLowerCase()}`} onClick={() => copy().catch(complain)} />
      {isFilled(value) ? <Members value={value} depth={0} /> : <Leaf value={value} />}
    </section>
  );
}

function isFilled(value: unknown): value is object {
  return (Array.isArray(value) || isRecord(value)) && Object.keys(value).length > 0;
}

function Members({ value, depth }: { value: object; depth: number }) {
  const [shown, setShown] = useState(PAGE);
  const keys = Object.keys(value);
  const unfolds = depth < 2 && keys.length <= 12;
  return (
    <>
      {keys.slice(0, shown).map((key) => (
        <Member key={key} name={key} value={Reflect.get(value, key)} depth={depth} unfolds={unfolds} />
      ))}
      {keys.length > shown && (
        <button type="button" className="text-button" onClick={() => setShown(shown + PAGE)}>
          Show more of {counted(keys.length, "item")}
        </button>
      )}
    </>
  );
}

function Member({ name, value, depth, unfolds }: { name: string; value: unknown; depth: number; unfolds: boolean }) {
  const [isOpen, setOpen] = useState(unfolds);
  const key = <span className="json-key">{name}: </span>;
  if (!isFilled(value)) {
    return (
      <div className="json-row">
        {key}
        <Leaf value={value} />
      </div>
    );
  }
  const size = Object.keys(value).length;
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {key}
        <span className="json-size">{Array.isArray(value) ? `[${size}]` : `{${size}}`}</span>
      </summary>
      {isOpen && <Members value={value} depth={depth + 1} />}
    </details>
  );
}

function Leaf({ value }: { value: unknown }) {
  const text = JSON.stringify(value) ?? "null";
  const type = value instanceof ExactNumber ? "number" : typeof value;
  return (
    <span className={`json-${type}`}>
      {type === "string" && text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text}
    </span>
  );
}
