import type { LucideIcon } from "lucide-react";
import type { KeyboardEvent, MouseEvent } from "react";
import { create } from "zustand";
import { Prose } from "./Prose";

export interface Action {
  label: string;
  icon: LucideIcon;
  keys?: string;
  /** Why it cannot be done now. */
  refusal?: string | undefined;
  isDangerous?: boolean;
  run(): void;
}

interface Shown {
  actions: Action[];
  x: number;
  y: number;
  opener: Element | null;
}

const useMenu = create<{ shown: Shown | undefined }>(() => ({ shown: undefined }));

/** At the pointer for a context menu, and otherwise under the element. */
export function showMenu(event: MouseEvent, actions: Action[]): void {
  event.preventDefault();
  event.stopPropagation();
  const { left, bottom } = event.currentTarget.getBoundingClientRect();
  const at = event.type === "contextmenu" ? { x: event.clientX, y: event.clientY } : { x: left, y: bottom + 4 };
  if (actions.length > 0) useMenu.setState({ shown: { ...at, actions, opener: document.activeElement } });
}

function close(): void {
  const opener = useMenu.getState().shown?.opener;
  useMenu.setState({ shown: undefined });
  if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
}

function navigate(event: KeyboardEvent<HTMLElement>): void {
  event.stopPropagation();
  const items = [...event.currentTarget.querySelectorAll("button")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) items.at((items.indexOf(event.target as HTMLButtonElement) + step) % items.length)?.focus();
  if (event.key === "Escape" || event.key === "Tab") close();
}

export function Menus() {
  const { shown } = useMenu();
  if (!shown) return null;

  const place = (menu: HTMLElement | null) => {
    if (!menu) return;
    menu.style.left = `${Math.min(shown.x, innerWidth - menu.offsetWidth - 8)}px`;
    menu.style.top = `${Math.min(shown.y, innerHeight - menu.offsetHeight - 8)}px`;
    menu.querySelector("button")?.focus();
  };
  return (
    <div className="menu-backdrop" onPointerDown={(event) => event.target === event.currentTarget && close()}>
      <div ref={place} className="menu" role="menu" onKeyDown={navigate}>
        {shown.actions.map(({ label, icon: Icon, keys, refusal, isDangerous, run }) => (
          <button
            key={label}
            type="button"
            role="menuitem"
            className={isDangerous ? "dangerous" : undefined}
            aria-disabled={refusal !== undefined}
            onClick={() => {
              if (refusal !== undefined) return;
              close();
              run();
            }}
          >
            <Icon />
            <span>{label}</span>
            {keys && <kbd aria-hidden>{keys}</kbd>}
            {refusal && (
              <small>
                <Prose text={refusal} />
              </small>
            )}
          </button>
        ))}
      </div>
    </div>
  );
}
