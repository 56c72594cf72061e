import type { ReactNode } from "react";

/** The first column takes the room that the others leave. One without a heading is for actions. */
export function Table({ columns, children }: { columns: string[]; children: ReactNode }) {
  return (
    <table className="panel">
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column} aria-label={column ? undefined : "Actions"}>
              {column}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
