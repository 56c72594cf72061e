import { titleOf } from "../flow/describe";
import type { Edge, Rect, Scene } from "../layout/scene";
import { fateOf } from "../run/marks";
import { useWatch } from "../run/watch";
import { select, useWorkspace } from "../workspace/store";
import { useDrag } from "./drag";
import { styleOf } from "./marks";
import { overlaps } from "./viewport";

export function Edges({ scene, near }: { scene: Scene; near: Rect }) {
  const isNear = ({ kind, from, to }: Edge) =>
    kind !== "order" || [from, to].some((part) => !part || overlaps(scene.boxes.get(part.id) ?? near, near));
  return (
    <svg className="edges" width={scene.width} height={scene.height} aria-hidden="true">
      <marker
        id="arrow"
        viewBox="0 0 10 10"
        refX="9"
        refY="5"
        markerWidth="9"
        markerHeight="9"
        markerUnits="userSpaceOnUse"
        orient="auto"
      >
        <path d="M0 0.5L10 5L0 9.5z" />
      </marker>
      {[...scene.edges.entries()]
        .filter(([, edge]) => isNear(edge))
        .map(([position, edge]) => (
          <EdgeView key={position} edge={edge} />
        ))}
      <Thread />
    </svg>
  );
}

function EdgeView({ edge }: { edge: Edge }) {
  const { kind, line, owner, from, to } = edge;
  const fate = useWatch((watch) => fateOf(watch, edge));
  const isSelected = useWorkspace(({ selected }) => selected === owner?.id);
  return (
    <g
      className={`edge ${kind}`}
      data-fate={fate}
      data-selected={isSelected || undefined}
      data-ends={owner && from && to && `${titleOf(from)} → ${titleOf(to)}`}
    >
      <path d={line} markerEnd="url(#arrow)" />
      {owner && <path className="grip" d={line} onPointerDown={() => select(owner.id)} />}
    </g>
  );
}

function Thread() {
  const thread = useDrag((drag) => drag.thread);
  return (
    thread && (
      <g className="edge" data-selected>
        <path d={`M${thread.map(({ x, y }) => `${x} ${y}`).join("L")}`} markerEnd="url(#arrow)" />
      </g>
    )
  );
}

export function EdgeLabels({ scene }: { scene: Scene }) {
  return scene.edges.map(
    ({ label, owner, kind }) =>
      label && (
        <button
          key={`${label.x} ${label.y}`}
          type="button"
          className={`edge-label ${kind}`}
          style={styleOf(label)}
          title={label.text}
          tabIndex={-1}
          onClick={() => owner && select(owner.id)}
        >
          {label.text}
        </button>
      ),
  );
}
