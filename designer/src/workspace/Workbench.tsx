// The body of the screens that show a flow: its diagram or text, with the panels around it.

import { ChevronDown, ChevronUp, PanelLeftClose, PanelLeftOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Canvas } from "../canvas/Canvas";
import { CodeView } from "../code/CodeView";
import { Inspector } from "../inspector/Inspector";
import { RunControls } from "../run/RunControls";
import { History, Result } from "../run/RunPanels";
import { useWatch } from "../run/watch";
import { Boundary } from "../ui/Boundary";
import { IconButton } from "../ui/IconButton";
import { Json } from "../ui/Json";
import { Tabs } from "../ui/Tabs";
import { Palette } from "./Palette";
import { countFindings, Health, Problems } from "./Problems";
import { isEditable, useWorkspace } from "./store";

export const VIEWS = ["Builder", "Split", "Code"] as const;
export type View = (typeof VIEWS)[number];

interface Props {
  view: View;
  onView(view: View): void;
  /** Further controls of the run. */
  children?: ReactNode;
}

export function Workbench({ view, onView, children }: Props) {
  const hasPalette = useWorkspace(isEditable);
  const [isPaletteOpen, setPaletteOpen] = useState(true);
  const run = useWatch((watch) => watch.run?.id);
  return (
    <div className="workbench">
      {view === "Builder" && hasPalette && isPaletteOpen && <Palette />}
      <div className="stage-area">
        <div className="views">
          {view !== "Code" && (
            <Boundary>
              <Canvas />
            </Boundary>
          )}
          {view !== "Builder" && <CodeView />}
          {view === "Builder" && hasPalette && (
            <IconButton
              className="palette-toggle"
              icon={isPaletteOpen ? PanelLeftClose : PanelLeftOpen}
              label={isPaletteOpen ? "Hide the palette" : "Show the palette"}
              onClick={() => setPaletteOpen(!isPaletteOpen)}
            />
          )}
        </div>
        <Dock key={run} onShowInCode={() => onView(view === "Code" ? view : "Split")}>
          {children}
        </Dock>
      </div>
      {view === "Builder" && (
        <Boundary>
          <Inspector />
        </Boundary>
      )}
    </div>
  );
}

const RUN_TABS = ["Result", "Steps", "Input"] as const;

function Dock({ onShowInCode, children }: { onShowInCode(): void; children: ReactNode }) {
  const run = useWatch((watch) => watch.run);
  const findings = useWorkspace((workspace) => workspace.findings);
  const [tab, setTab] = useState<(typeof RUN_TABS)[number] | "Problems">(run ? "Result" : "Problems");
  const [isOpen, setOpen] = useState(run !== undefined);
  const show = (wanted: typeof tab) => {
    setTab(wanted);
    setOpen(!isOpen || wanted !== tab);
  };
  return (
    <section className="dock" aria-label={run ? "Run" : "Problems"}>
      {run && <RunControls run={run}>{children}</RunControls>}
      <div className="dock-bar">
        {run && (
          <Tabs
            label="Run data"
            tabs={RUN_TABS}
            current={isOpen && tab !== "Problems" ? tab : undefined}
            onChange={show}
          />
        )}
        <button
          type="button"
          className="button quiet"
          aria-expanded={isOpen && tab === "Problems"}
          onClick={() => show("Problems")}
        >
          <Health {...countFindings(findings)} />
        </button>
        <span className="grow" />
        <IconButton
          icon={isOpen ? ChevronDown : ChevronUp}
          label={isOpen ? "Hide the panel" : "Show the panel"}
          onClick={() => setOpen(!isOpen)}
        />
      </div>
      {isOpen && (
        <div className="dock-body">
          {tab === "Problems" && <Problems onShowInCode={onShowInCode} />}
          {run && tab === "Result" && <Result run={run} />}
          {run && tab === "Steps" && <History run={run} />}
          {run && tab === "Input" && <Json label="Input" value={run.input} />}
        </div>
      )}
    </section>
  );
}
