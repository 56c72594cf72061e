// The panel for what is selected.

import { Ellipsis, Trash2 } from "lucide-react";
import { Fragment, useState } from "react";
import { isLinkable } from "../actions/links";
import { rename } from "../actions/parts";
import { useCatalog } from "../api/queries";
import type { Member } from "../api/schema";
import { glyphOf } from "../canvas/BoxView";
import { capitalized, titleOf } from "../flow/describe";
import { firstParagraph } from "../flow/palette";
import type { Part } from "../flow/parts";
import { StepData } from "../run/RunPanels";
import { useWatch } from "../run/watch";
import { get, textAt } from "../text/tree";
import { Glyph } from "../ui/Glyph";
import { IconButton } from "../ui/IconButton";
import { showMenu } from "../ui/Menu";
import { Prose } from "../ui/Prose";
import { Notice } from "../ui/states";
import { Tabs } from "../ui/Tabs";
import { actionsFor, deletePart } from "../workspace/actions";
import { messageOf } from "../workspace/Problems";
import { apply, canBuild, isEditable, selectedPart, useWorkspace } from "../workspace/store";
import { Labelled, Members } from "./Field";
import { Input } from "./Input";
import { Arguments, Connectors, Ways } from "./sections";

/** These are on the diagram, or have a section of their own. */
const ELSEWHERE = ["type", "name", "steps", "states", "levels", "components", "wires", "links", "branches", "next"];

/** A key that would do nothing is shown only where a file has it. */
function isOfUse(part: Part, { key }: Member): boolean {
  if (key === "join") return isLinkable(part);
  if (key === "suppressJoinFailure") return isLinkable(part) || part.type === "parallel";
  return !["acl", "logTarget", "$schema"].includes(key);
}

export function Inspector() {
  const part = useWorkspace(selectedPart);
  const run = useWatch((watch) => watch.run);
  const isReadOnly = useWorkspace((workspace) => workspace.isReadOnly);
  const editable = useWorkspace(isEditable);
  const [tab, setTab] = useState<"Configuration" | "Run">(isReadOnly ? "Run" : "Configuration");
  if (!part) return null;
  return (
    <aside className="inspector" aria-label="Selection">
      <header>
        <Glyph {...glyphOf(part)} />
        <h2 className="grow">{titleOf(part)}</h2>
        {part.kind !== "flow" && editable && (
          <>
            <IconButton icon={Trash2} label="Delete" onClick={() => deletePart(part)} />
            <IconButton icon={Ellipsis} label="Actions" onClick={(event) => showMenu(event, actionsFor(part))} />
          </>
        )}
      </header>
      {run && <Tabs label="Panel" tabs={["Configuration", "Run"]} current={tab} onChange={setTab} />}
      <div className="inspector-body" key={`${part.id} ${part.type}`}>
        {run && tab === "Run" ? <StepData run={run} part={part} /> : <Configuration part={part} />}
      </div>
    </aside>
  );
}

function Configuration({ part }: { part: Part }) {
  const catalog = useCatalog();
  const builds = useWorkspace(canBuild);
  const findings = useWorkspace((workspace) => workspace.findings).filter((finding) => finding.part === part.id);
  const about =
    catalog.services.find(({ name }) => name === textAt(part.node, "service"))?.summary ??
    catalog.steps.find(({ type }) => type === part.type)?.description;

  const isSet = ({ key }: Member) => get(part.node, key) !== undefined;
  const members = part.members.filter(
    (member) => !ELSEWHERE.includes(member.key) && (isSet(member) || (builds && isOfUse(part, member))),
  );
  const isOption = ({ key, required }: Member) =>
    part.kind === "step" &&
    !required &&
    (["optional", "repeatable"].includes(key) || catalog.common.some((common) => common.key === key));
  const options = members.filter(isOption);

  return (
    <>
      {about && (
        <p className="hint">
          <Prose text={firstParagraph(about)} />
        </p>
      )}
      {part.kind === "flow" && !builds && <p className="hint">Select a step to see how it is set up.</p>}
      {part.wire && (
        <p className="hint">
          It carries the {part.wire.carriesErrors ? "failures" : "messages"} of {part.wire.from} to {part.wire.to}.
        </p>
      )}
      {findings.map((finding) => (
        <Notice
          key={`${finding.start} ${finding.message}`}
          tone={finding.severity === "error" ? "bad" : "warning"}
          text={capitalized(messageOf(finding))}
        />
      ))}
      <fieldset disabled={!builds}>
        {!part.wire && (builds || part.name) && (
          <Labelled label="Name">
            <Input
              label="Name"
              text={part.name ?? ""}
              language="prose"
              onCommit={(name) => apply((draft) => rename(draft, part, name.trim()))}
            />
          </Labelled>
        )}
        {part.kind === "state" && <Ways state={part} />}
        {members
          .filter((member) => !isOption(member))
          .map((member) => (
            <Fragment key={member.key}>
              {part.type === "invoke" && member.key === "input" ? (
                <Arguments step={part} />
              ) : (
                <Members part={part} path={part.path} members={[member]} />
              )}
            </Fragment>
          ))}
        {builds && <Connectors part={part} />}
        {options.length > 0 && (
          <details className="options" open={options.some(isSet) || undefined}>
            <summary>Condition, retry and other options</summary>
            <Members part={part} path={part.path} members={options} />
          </details>
        )}
      </fieldset>
    </>
  );
}
