import { FileWarning, Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef } from "react";
import { createPortal } from "react-dom";
import { useShallow } from "zustand/react/shallow";
import { ancestorsOf, MOST_PARTS, type Part } from "../flow/parts";
import { layOut } from "../layout/flow";
import { CARD, type Scene } from "../layout/scene";
import { Glyph } from "../ui/Glyph";
import { IconButton } from "../ui/IconButton";
import { Empty, Notice } from "../ui/states";
import { isEditable, useWorkspace } from "../workspace/store";
import { BoxView } from "./BoxView";
import { dragCanvas, useDrag } from "./drag";
import { EdgeLabels, Edges } from "./Edges";
import { NoteView, OpeningView } from "./marks";
import { fitTo, localPoint, nearby, overlaps, panBy, resize, reveal, surface, useViewport, zoomBy } from "./viewport";

export function Canvas() {
  const flow = useWorkspace((workspace) => workspace.outline?.root);
  const error = useWorkspace((workspace) => workspace.tree.error?.message);
  return (
    <section className="canvas-area" aria-label="Diagram">
      {flow ? (
        <Diagram flow={flow} />
      ) : (
        <Empty icon={FileWarning} title="There is no diagram to draw">
          <p>
            {error
              ? "The text has a syntax error."
              : `The flow has more than ${MOST_PARTS.toLocaleString("en")} parts.`}{" "}
            Use the Code view.
          </p>
        </Empty>
      )}
      {flow && error && (
        <Notice tone="warning" text="The text has a syntax error, so this is the diagram from before it." />
      )}
    </section>
  );
}

function onWheel(event: WheelEvent): void {
  event.preventDefault();
  if (event.ctrlKey || event.metaKey)
    zoomBy(2 ** (-Math.max(-50, Math.min(50, event.deltaY)) / 200), localPoint(event));
  else panBy(-event.deltaX, -event.deltaY);
}

function mount(element: HTMLElement | null) {
  if (!element) return;
  const observer = new ResizeObserver(() => resize(element.getBoundingClientRect()));
  surface.element = element;
  resize(element.getBoundingClientRect());
  observer.observe(element);
  element.addEventListener("wheel", onWheel, { passive: false });
  return () => observer.disconnect();
}

function Diagram({ flow }: { flow: Part }) {
  const folded = useWorkspace((workspace) => workspace.folded);
  const editable = useWorkspace(isEditable);
  const scene = useMemo(() => layOut(flow, folded, editable), [flow, folded, editable]);
  const isDragging = useDrag((drag) => drag.cargo !== undefined);
  useSteadyView(scene);
  return (
    <>
      <div ref={mount} className="canvas" data-dragging={isDragging || undefined} onPointerDown={dragCanvas}>
        <Paper>
          <Contents scene={scene} />
        </Paper>
      </div>
      <div className="zoom">
        <IconButton icon={ZoomOut} label="Zoom out" onClick={() => zoomBy(0.8)} />
        <IconButton icon={ZoomIn} label="Zoom in" onClick={() => zoomBy(1.25)} />
        <IconButton icon={Maximize} label="Fit to the screen" onClick={() => fitTo(scene, true)} />
      </div>
      <Ghost />
    </>
  );
}

/** Fits a new flow, holds the middle still through edits, and keeps what is selected in sight. */
function useSteadyView(scene: Scene): void {
  const selected = useWorkspace((workspace) => workspace.selected);
  const width = useRef<number>(undefined);

  useLayoutEffect(() => {
    surface.scene = scene;
    if (width.current === undefined) fitTo(scene, false);
    else panBy(((width.current - scene.width) / 2) * useViewport.getState().zoom, 0);
    width.current = scene.width;
  }, [scene]);

  useEffect(() => {
    const part = useWorkspace.getState().outline?.parts.get(selected);
    const box =
      part?.parent && [part, ...ancestorsOf(part)].map(({ id }) => surface.scene?.boxes.get(id)).find(Boolean);
    if (box && part.kind !== "link" && part.kind !== "wire")
      reveal({ ...box, width: Math.min(box.width, CARD.width + 32), height: box.headHeight });
  }, [selected]);
}

/** Apart from what is on it, so that panning renders nothing else. */
function Paper({ children }: { children: ReactNode }) {
  const { x, y, zoom } = useViewport();
  return (
    <div className="paper" style={{ transform: `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${zoom})` }}>
      {children}
    </div>
  );
}

function Contents({ scene }: { scene: Scene }) {
  const near = useViewport(useShallow(nearby));
  const builds = useWorkspace(isEditable);
  const boxes = [...scene.boxes.values()].filter((box) => overlaps(box, near));
  const openings = scene.openings.filter((opening) => overlaps(opening, near));
  return (
    <>
      {boxes.map((box) => (
        <BoxView key={box.part.id} box={box} />
      ))}
      <Edges scene={scene} near={near} />
      {scene.notes
        .filter((note) => overlaps(note, near))
        .map((note) => (
          <NoteView key={`${note.x} ${note.y}`} note={note} />
        ))}
      {openings.map((opening) => (
        <OpeningView key={`${opening.x} ${opening.y}`} opening={opening} builds={builds} />
      ))}
      <EdgeLabels scene={scene} />
    </>
  );
}

function Ghost() {
  const { cargo, pointer } = useDrag();
  if (!cargo || !pointer) return null;
  return createPortal(
    <div className="ghost" style={{ transform: `translate(${pointer.x + 12}px, ${pointer.y + 10}px)` }}>
      <Glyph type={cargo.type} service={cargo.service} />
      {cargo.title}
    </div>,
    document.body,
  );
}
