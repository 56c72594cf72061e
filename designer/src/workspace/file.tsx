// The open flow and its file on the server: opening, checking, following and saving.

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, Problem } from "../api/client";
import { flowsQuery, queries, REFRESH } from "../api/queries";
import type { Catalog, Diagnostic, File, Flow } from "../api/schema";
import { forEditing, forStoring } from "../text/encoding";
import { FormDialog, showDialog } from "../ui/Dialog";
import { hasFile, isDirty, noteChecked, open, reload, useWorkspace } from "./store";

const CHECK_DELAY = 250;

/** Edits that are not saved outlast a visit to another screen, and a reload of the page. */
interface Unsaved {
  stored: File;
  text: string;
}

const unsavedKey = (file: string) => `weir.unsaved.${file}`;

export function forgetUnsaved(file: string): void {
  sessionStorage.removeItem(unsavedKey(file));
}

function keepUnsaved(): void {
  const workspace = useWorkspace.getState();
  const { stored, text } = workspace;
  if (isDirty(workspace)) sessionStorage.setItem(unsavedKey(stored.file), JSON.stringify({ stored, text }));
  else forgetUnsaved(stored.file);
}

function unlessMissing(error: unknown): undefined {
  if (!(error instanceof Problem && error.status === 404)) throw error;
}

/** A version of a flow as the server holds it, which cannot be edited. */
export function openServed(catalog: Catalog, flow: Flow, diagnostics: Diagnostic[]): void {
  const { id, file, source: text, translation } = flow;
  open(catalog, { file, text, revision: "" }, { flow: id, text, translation, diagnostics }, true);
}

/** A flow of a zipped or uploaded package has no file of its own. */
async function openPacked(catalog: Catalog, file: string, signal: AbortSignal): Promise<null> {
  const served = (await api.flows()).flows.find((flow) => flow.file === file);
  if (!served) throw new Error(`There is no flow file \`${file}\`.`);
  const flow = await api.flow(served.id);
  signal.throwIfAborted();
  openServed(catalog, flow, flow.diagnostics);
  return null;
}

export async function openFile(catalog: Catalog, file: string, signal: AbortSignal): Promise<File | null> {
  const unsaved: Unsaved | null = JSON.parse(sessionStorage.getItem(unsavedKey(file)) ?? "null");
  const stored = unsaved?.stored ?? (await api.readFile(file).catch(unlessMissing));
  if (!stored) return openPacked(catalog, file, signal);
  const text = unsaved?.text ?? forEditing(stored.text);
  const checked = await api.check(file, text);
  signal.throwIfAborted();
  open(catalog, stored, { ...checked, text }, !catalog.editing);
  return stored;
}

/** Keeps the findings up to date with the text, and a text without edits up to date with the file. */
export function useFile(file: string): void {
  const text = useWorkspace((workspace) => workspace.text);

  useEffect(() => {
    if (text === useWorkspace.getState().checked.text) return;
    // A failure shows as the offline notice, and the next edit tries again.
    const check = () =>
      api.check(file, text).then(
        (checked) => noteChecked({ ...checked, text }),
        () => {},
      );
    const timer = setTimeout(check, CHECK_DELAY);
    return () => clearTimeout(timer);
  }, [file, text]);

  useQuery({
    queryKey: ["follow", file],
    enabled: useWorkspace(hasFile),
    refetchInterval: REFRESH,
    async queryFn({ signal }) {
      const known = useWorkspace.getState().stored;
      const found = await api.readFile(file);
      const workspace = useWorkspace.getState();
      const isCurrent = !signal.aborted && workspace.stored === known && known.file === found.file;
      if (isCurrent && found.revision !== known.revision && !isDirty(workspace)) reload(found);
      return null;
    },
  });

  useEffect(() => {
    const warn = (event: Event) => {
      if (isDirty(useWorkspace.getState())) event.preventDefault();
    };
    addEventListener("beforeunload", warn);
    addEventListener("pagehide", keepUnsaved);
    return () => {
      removeEventListener("beforeunload", warn);
      removeEventListener("pagehide", keepUnsaved);
      keepUnsaved();
    };
  }, []);
}

async function write(revision: string | undefined): Promise<void> {
  const { stored, text } = useWorkspace.getState();
  useWorkspace.setState({ stored: await api.writeFile(stored.file, forStoring(text, stored.text), revision) });
  await queries.invalidateQueries({ queryKey: flowsQuery.queryKey });
}

/** A field commits when it loses focus. */
export function commitField(): void {
  const field = document.activeElement;
  if (!(field instanceof HTMLElement) || !field.closest(".inspector")) return;
  field.blur();
  field.focus();
}

/** Says whether the file now has the text. If it has changed meanwhile, the user is asked what to do. */
export async function save(): Promise<boolean> {
  commitField();
  const workspace = useWorkspace.getState();
  try {
    if (isDirty(workspace)) await write(workspace.stored.revision);
    return true;
  } catch (error) {
    if (!(error instanceof Problem && error.status === 409)) throw error;

    showDialog(<Conflict theirs={await api.readFile(workspace.stored.file).catch(unlessMissing)} />);
    return false;
  }
}

function Conflict({ theirs }: { theirs: File | undefined }) {
  return (
    <FormDialog
      title={theirs ? "The file has changed" : "The file has gone"}
      verb={theirs ? "Load the newer file" : "Save it again"}
      alternative={theirs && "Overwrite it"}
      onSubmit={(_, overwrites) => (theirs && !overwrites ? reload(theirs) : write(theirs?.revision))}
    >
      {theirs ? (
        <p>
          Somebody has saved this file since you opened it, so nothing was written. If you load theirs, Undo brings
          yours back.
        </p>
      ) : (
        <p>Somebody has moved or deleted this file since you opened it, so nothing was written.</p>
      )}
    </FormDialog>
  );
}
