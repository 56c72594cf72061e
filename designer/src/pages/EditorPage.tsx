import { useQuery } from "@tanstack/react-query";
import { ArrowRightLeft, ChevronRight, Play, Redo2, Undo2, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-hash-location";
import { useCatalog } from "../api/queries";
import { offerRun } from "../run/StartRun";
import { useWatching } from "../run/watch";
import { IconButton } from "../ui/IconButton";
import { Await, Notice } from "../ui/states";
import { Tabs } from "../ui/Tabs";
import { complain } from "../ui/Toasts";
import { openFile, save, useFile } from "../workspace/file";
import { useKeyboard } from "../workspace/keyboard";
import { hasFile, isDirty, isTranslated, travel, useWorkspace } from "../workspace/store";
import { VIEWS, type View, Workbench } from "../workspace/Workbench";
import { editorAddress } from "./addresses";
import { convert } from "./files";

/** For what is put into the workspace: it is fetched anew at each visit, and never again during one. */
export const ONCE = { gcTime: 0, staleTime: Number.POSITIVE_INFINITY };

export function EditorPage({ file, run }: { file: string; run: string | undefined }) {
  const catalog = useCatalog();
  const query = useQuery({
    queryKey: ["open", file],
    queryFn: ({ signal }) => openFile(catalog, file, signal),
    ...ONCE,
  });
  return <Await query={query}>{() => <FlowEditor file={file} run={run} />}</Await>;
}

function FlowEditor({ file, run }: { file: string; run: string | undefined }) {
  const hasDiagram = useWorkspace((workspace) => workspace.outline !== undefined);
  const [view, setView] = useState<View>(hasDiagram ? "Builder" : "Code");
  const flow = useWorkspace((workspace) => workspace.checked.flow);
  const isReadOnly = useWorkspace((workspace) => workspace.isReadOnly);
  const isForeign = useWorkspace(isTranslated);
  const isPacked = !useWorkspace(hasFile);
  const hasEdits = useWorkspace(isDirty);
  const showRun = (id?: string) => navigate(editorAddress(file, id), { replace: true });
  const start = () => offerRun(showRun).catch(complain);
  const saveAndConvert = async () => (await save()) && convert(file);
  useFile(file);
  useWatching(run);
  useKeyboard({ "Mod-s": () => save().catch(complain), "Mod-Enter": start });

  return (
    <div className="screen">
      <title>{`${hasEdits ? "• " : ""}${flow} · Weir`}</title>
      <header className="toolbar">
        <div className="crumbs">
          <Link href="/flows">Flows</Link>
          <ChevronRight />
          <h1>{flow}</h1>
          <span className="mono muted">{file}</span>
        </div>
        <Tabs label="View" form="segments" tabs={VIEWS} current={view} onChange={setView} />
        <div className="tools">
          {isReadOnly ? (
            <span className="tag">{isPacked ? "In a package" : "Editing is off"}</span>
          ) : (
            <Editing hasEdits={hasEdits} />
          )}
          <button type="button" className="button primary" title="Save and run (Ctrl Enter)" onClick={start}>
            <Play />
            Run
          </button>
        </div>
      </header>
      {isForeign && !isReadOnly && (
        <Notice
          tone="info"
          text="This is another product's file. It runs as it is, and the diagram follows its text in the Code view."
        >
          <button type="button" className="button small" onClick={() => saveAndConvert().catch(complain)}>
            <ArrowRightLeft />
            Convert to an editable flow
          </button>
        </Notice>
      )}
      <Workbench view={view} onView={setView}>
        <IconButton icon={X} label="Close the run" onClick={() => showRun()} />
      </Workbench>
    </div>
  );
}

function Editing({ hasEdits }: { hasEdits: boolean }) {
  const canUndo = useWorkspace((workspace) => workspace.past.length > 0);
  const canRedo = useWorkspace((workspace) => workspace.future.length > 0);
  return (
    <>
      <IconButton icon={Undo2} label="Undo" disabled={!canUndo} onClick={() => travel("past")} />
      <IconButton icon={Redo2} label="Redo" disabled={!canRedo} onClick={() => travel("future")} />
      <button
        type="button"
        className={hasEdits ? "button save" : "button save quiet"}
        title="Ctrl S"
        onClick={() => save().catch(complain)}
      >
        {hasEdits ? "Save" : "Saved"}
      </button>
    </>
  );
}
