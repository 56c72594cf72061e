import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useId } from "react";
import { create } from "zustand";
import { IconButton } from "./IconButton";
import { Notice } from "./states";

const useDialog = create<{ shown: ReactNode }>(() => ({ shown: null }));

export function showDialog(dialog: ReactNode): void {
  useDialog.setState({ shown: dialog });
}

export function closeDialog(): void {
  document.querySelector("dialog")?.close();
  showDialog(null);
}

export function Dialogs() {
  return useDialog().shown;
}

function open(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
  dialog?.querySelector<HTMLElement>("input, .cm-content, [type=submit]")?.focus();
}

export function Dialog({
  title,
  className,
  children,
}: {
  title: string;
  className?: string | undefined;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <dialog ref={open} className={className} aria-labelledby={id} closedby="any" onCancel={closeDialog}>
      <header>
        <h2 id={id}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={closeDialog} />
      </header>
      {children}
    </dialog>
  );
}

interface FormProps {
  title: string;
  verb: string;
  isDangerous?: boolean;
  className?: string;
  /** Another way to submit, which `onSubmit` is told of. */
  alternative?: string | undefined;
  onSubmit(form: FormData, isAlternative: boolean): unknown;
  children: ReactNode;
}

/** Stays open, and shows why, if `onSubmit` fails. */
export function FormDialog({ title, verb, isDangerous, className, alternative, onSubmit, children }: FormProps) {
  const { mutate, error, isPending } = useMutation({
    async mutationFn(form: FormData) {
      const { shown } = useDialog.getState();
      await onSubmit(form, form.has("alternative"));
      if (useDialog.getState().shown === shown) closeDialog();
    },
  });
  return (
    <Dialog title={title} className={className}>
      <form
        onKeyDown={(event) =>
          event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
        }
        onSubmit={(event) => {
          event.preventDefault();
          mutate(new FormData(event.currentTarget, event.nativeEvent.submitter));
        }}
      >
        <div className="dialog-body">
          {children}
          {error && <Notice tone="bad" text={error.message} />}
        </div>
        <footer>
          <button type="submit" className={isDangerous ? "button danger" : "button primary"} disabled={isPending}>
            {verb}
          </button>
          {alternative && (
            <button type="submit" name="alternative" className="button" disabled={isPending}>
              {alternative}
            </button>
          )}
          <button type="button" className="button quiet" onClick={closeDialog}>
            Cancel
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
