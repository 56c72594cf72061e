import type { ReactNode } from "react";

export function Page({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <div className="page">
      <title>{`${title} · Weir`}</title>
      <header>
        <h1 className="grow">{title}</h1>
        {actions}
      </header>
      {children}
    </div>
  );
}
