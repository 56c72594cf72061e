import { connectionsFrom } from "../actions/connections";
import type { Part } from "../flow/parts";
import { apply, canBuild, useWorkspace } from "../workspace/store";
import { dragEdge } from "./drag";

/** Handles to drag an edge from. The panel has lists that do the same from the keyboard. */
export function Ports({ part }: { part: Part }) {
  const builds = useWorkspace(canBuild);
  return (builds ? connectionsFrom(part) : []).map(({ kind, accepts, connect }) => (
    <span
      key={kind}
      className={`port ${kind}`}
      title="Drag to connect"
      onPointerDown={(event) => dragEdge(event, accepts, (to) => apply((draft) => connect(draft, to)))}
    />
  ));
}
