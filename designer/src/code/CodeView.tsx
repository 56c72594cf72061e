import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { indentWithTab } from "@codemirror/commands";
import { xml } from "@codemirror/lang-xml";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, foldGutter } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";
import { useEffect, useState } from "react";
import { partAt } from "../flow/parts";
import type { Extent } from "../text/tree";
import { messageOf } from "../workspace/Problems";
import { isTranslated, select, selectedPart, travel, type, useWorkspace } from "../workspace/store";
import { completeFlow } from "./completion";
import { Editor, editingKeys } from "./Editor";

/** The history is the workspace's, so that it is one for the text and the diagram. */
function travelling(key: string, direction: "past" | "future") {
  const run = () => {
    travel(direction);
    return true;
  };
  return { key, run };
}

function followCursor({ transactions, state }: ViewUpdate): void {
  const workspace = useWorkspace.getState();
  const isDrawn = !isTranslated(workspace) && !workspace.tree.error;
  if (isDrawn && workspace.outline && transactions.some((change) => change.isUserEvent("select"))) {
    select(partAt(workspace.outline, state.selection.main.head).id);
  }
}

function setUp(): Extension {
  const workspace = useWorkspace.getState();
  return [
    workspace.text.trimStart().startsWith("<") ? xml() : yaml(),
    [lineNumbers(), lintGutter(), foldGutter(), highlightActiveLine(), bracketMatching()],
    isTranslated(workspace) ? [] : autocompletion({ override: [completeFlow] }),
    EditorState.readOnly.of(workspace.isReadOnly),
    EditorView.updateListener.of(followCursor),
    keymap.of([
      travelling("Mod-z", "past"),
      travelling("Mod-Shift-z", "future"),
      travelling("Mod-y", "future"),
      { key: "Tab", run: acceptCompletion },
      indentWithTab,
      ...editingKeys,
      ...searchKeymap,
    ]),
  ];
}

function show(view: EditorView, { start }: Extent): void {
  const anchor = Math.min(start, view.state.doc.length);
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
}

export function CodeView() {
  const text = useWorkspace((workspace) => workspace.text);
  const findings = useWorkspace((workspace) => workspace.findings);
  const selected = useWorkspace((workspace) => workspace.selected);
  const pointedAt = useWorkspace((workspace) => workspace.pointedAt);
  const [view, setView] = useState<EditorView | null>();

  useEffect(() => {
    if (!view) return;
    const within = (position: number) => Math.min(position, view.state.doc.length);
    const marks = findings.map((found) => ({
      ...found,
      from: within(found.start),
      to: within(found.end),
      message: messageOf(found),
    }));
    view.dispatch(setDiagnostics(view.state, marks));
  }, [view, findings]);

  useEffect(() => {
    const workspace = useWorkspace.getState();
    const part = selectedPart(workspace);
    if (view && !view.hasFocus && part?.id === selected && !isTranslated(workspace)) show(view, part.node);
  }, [view, selected]);

  useEffect(() => {
    if (!view || !pointedAt) return;
    show(view, pointedAt);
    view.focus();
    useWorkspace.setState({ pointedAt: undefined });
  }, [view, pointedAt]);

  return <Editor ref={setView} label="Source" className="source" text={text} setUp={setUp} onChange={type} />;
}
