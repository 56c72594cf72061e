// One step, state or stage.

import { ChevronDown, ChevronRight, Ellipsis, Filter, Layers, Merge, RotateCw, Timer } from "lucide-react";
import { memo, type PointerEvent, useEffect, useRef } from "react";
import { move } from "../actions/parts";
import { policiesOf, summaryOf, titleOf } from "../flow/describe";
import type { Part } from "../flow/parts";
import { startOf } from "../flow/transitions";
import { watchedBy } from "../flow/wires";
import type { Box } from "../layout/scene";
import { Counters, RunBadge } from "../run/badges";
import { statusOf } from "../run/marks";
import { useWatch } from "../run/watch";
import { get, textAt } from "../text/tree";
import { Glyph } from "../ui/Glyph";
import { IconButton } from "../ui/IconButton";
import { showMenu } from "../ui/Menu";
import { actionsFor, canPauseAt } from "../workspace/actions";
import { messageOf, SeverityIcon } from "../workspace/Problems";
import {
  apply,
  canBuild,
  isEditable,
  select,
  selectedPart,
  toggle,
  useWorkspace,
  type Workspace,
} from "../workspace/store";
import { dragToOpening, useDrag } from "./drag";
import { styleOf } from "./marks";
import { Ports } from "./Ports";

const POLICY_ICONS = { join: Merge, condition: Filter, retry: RotateCw, timeout: Timer, batch: Layers };

export function glyphOf({ type, node, kind }: Part) {
  return { type: kind === "state" && get(node, "branches") ? "branch" : type, service: textAt(node, "service") };
}

function isWatched(workspace: Workspace, { role, parent, name = "" }: Part): boolean {
  const control = role === "component" ? selectedPart(workspace) : undefined;
  return (
    control?.type === "control" &&
    !!parent &&
    control.parent === parent &&
    watchedBy(parent.node, control.name ?? "").has(name)
  );
}

function grab(event: PointerEvent, part: Part): void {
  if (part.kind !== "step" || !canBuild(useWorkspace.getState())) return;
  event.stopPropagation();
  dragToOpening(event, { ...glyphOf(part), title: titleOf(part), part }, (target) =>
    apply((draft) => move(draft, part, target)),
  );
}

export const BoxView = memo(function BoxView({ box }: { box: Box }) {
  const { part, form } = box;
  const isSelected = useWorkspace(({ selected }) => selected === part.id);
  const isDoomed = useWorkspace(({ doomed }) => doomed.has(part.id));
  const watched = useWorkspace((workspace) => isWatched(workspace, part));
  const finding = useWorkspace(({ findings }) => findings.find((finding) => finding.part === part.id));
  const hasBreakpoint = useWorkspace(({ breakpoints }) => breakpoints.has(part.place));
  const dragRole = useDrag(({ cargo, candidate }) =>
    cargo?.part === part ? "cargo" : candidate === part ? "candidate" : undefined,
  );
  const hasActions = useWorkspace((workspace) => (isEditable(workspace) ? part.kind !== "flow" : canPauseAt(part)));
  const status = useWatch((watch) => statusOf(watch, part));
  const title = part.kind === "flow" ? "Start" : titleOf(part);
  const isStart = part.kind === "state" && startOf(part.parent?.node) === part.name;
  const summary = part.kind === "state" || part.kind === "stage" ? "" : summaryOf(part);

  const face = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (isSelected && document.activeElement?.matches("body, .canvas *")) face.current?.focus({ preventScroll: true });
  }, [isSelected]);

  return (
    <div
      className={`box ${form} ${part.kind}`}
      style={styleOf(box)}
      data-title={title}
      data-role={part.role}
      data-selected={isSelected || undefined}
      data-doomed={isDoomed || undefined}
      data-watched={watched || undefined}
      data-finding={finding?.severity}
      data-drag={dragRole}
      data-status={status}
    >
      <div className="box-head">
        {box.canFold && (
          <IconButton
            className="fold"
            icon={form === "card" ? ChevronRight : ChevronDown}
            label={`${form === "card" ? "Unfold" : "Fold"} ${title}`}
            tabIndex={-1}
            onClick={() => toggle("folded", part.id)}
          />
        )}
        <button
          ref={face}
          type="button"
          className="box-face"
          aria-pressed={isSelected}
          tabIndex={isSelected ? 0 : -1}
          onClick={() => select(part.id)}
          onPointerDown={(event) => grab(event, part)}
          onContextMenu={(event) => {
            select(part.id);
            showMenu(event, actionsFor(part));
          }}
        >
          {part.kind !== "stage" && <Glyph {...glyphOf(part)} />}
          <span className="box-text" title={summary || title}>
            <b>{title}</b>
            {summary && <small>{summary}</small>}
          </span>
          {isStart && <span className="tag">start</span>}
          {finding && (
            <span className="box-finding" title={messageOf(finding)}>
              <SeverityIcon severity={finding.severity} />
            </span>
          )}
        </button>
        {hasActions && (
          <IconButton
            className="more"
            icon={Ellipsis}
            label={`Actions for ${title}`}
            tabIndex={isSelected ? 0 : -1}
            onClick={(event) => showMenu(event, actionsFor(part))}
          />
        )}
      </div>
      <Policies part={part} />
      {part.role === "component" && <Counters component={part} />}
      {hasBreakpoint && <span className="breakpoint" title="Breakpoint" />}
      <RunBadge part={part} />
      <Ports part={part} />
    </div>
  );
});

function Policies({ part }: { part: Part }) {
  const policies = policiesOf(part);
  if (policies.length === 0) return null;
  return (
    <div className="policies">
      {policies.map(({ key, text }) => {
        const Icon = POLICY_ICONS[key];
        return (
          <span key={key} className={`policy ${key}`} title={`${key}: ${text}`}>
            <Icon />
            <span>{text}</span>
          </span>
        );
      })}
    </div>
  );
}
