// Creating, renaming, converting and deleting the files of flows.

import { ArrowRightLeft, Pencil, Trash2 } from "lucide-react";
import { navigate } from "wouter/use-hash-location";
import { api } from "../api/client";
import { queries } from "../api/queries";
import { printText } from "../text/print";
import { FormDialog, showDialog } from "../ui/Dialog";
import type { Action } from "../ui/Menu";
import { complain, tell } from "../ui/Toasts";
import { forgetUnsaved } from "../workspace/file";
import { editorAddress } from "./addresses";

function changed(file: string): Promise<void> {
  forgetUnsaved(file);
  return queries.invalidateQueries({ queryKey: ["flows"] });
}

export function NewFlow({ folder }: { folder: string }) {
  async function create(form: FormData) {
    const given = String(form.get("name"))
      .trim()
      .replace(/\.ya?ml$/, "");
    const name = printText(given.split("/").at(-1) ?? given, "block");
    const { file } = await api.writeFile(`${folder}${given}.yaml`, `name: ${name}\n\nsteps: []\n`);
    await changed(file);
    navigate(editorAddress(file));
  }
  return (
    <FormDialog title="New flow" verb="Create" onSubmit={create}>
      <label className="labelled">
        Name
        <input name="name" required pattern=".*\S.*" autoComplete="off" placeholder="Onboarding" />
      </label>
      <p className="hint">
        It becomes the file <code>{folder}NAME.yaml</code> in the project.
      </p>
    </FormDialog>
  );
}

function Rename({ file }: { file: string }) {
  async function rename(form: FormData) {
    await api.moveFile(file, String(form.get("file")).trim());
    await changed(file);
  }
  return (
    <FormDialog title="Rename the file" verb="Rename" onSubmit={rename}>
      <label className="labelled">
        File
        <input name="file" required defaultValue={file} autoComplete="off" />
      </label>
      <p className="hint">
        Other flows call this one by its <code>name</code>, which you change in its panel. Without one, they use the
        file's.
      </p>
    </FormDialog>
  );
}

function Delete({ file }: { file: string }) {
  return (
    <FormDialog
      title="Delete this flow?"
      verb="Delete"
      isDangerous
      onSubmit={() => api.deleteFile(file).then(() => changed(file))}
    >
      <p>
        <code>{file}</code> is removed from the disk. Its runs are kept.
      </p>
    </FormDialog>
  );
}

export async function convert(original: string): Promise<void> {
  const { file } = await api.convertFile(original);
  await changed(original);
  navigate(editorAddress(file));
  tell(`Converted. The original is kept as \`${original}.original\`.`);
}

export function fileActions(file: string): Action[] {
  const conversion = {
    label: "Convert to a Weir flow",
    icon: ArrowRightLeft,
    run: () => convert(file).catch(complain),
  };
  return [
    { label: "Rename", icon: Pencil, run: () => showDialog(<Rename file={file} />) },
    ...(/\.ya?ml$/i.test(file) ? [] : [conversion]),
    { label: "Delete", icon: Trash2, isDangerous: true, run: () => showDialog(<Delete file={file} />) },
  ];
}
