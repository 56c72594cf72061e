// Keys whose value names something else in the flow, or in its project.

import type { Connection, Shape } from "../api/schema";
import { descendantsOf, type Part, piecesOf } from "../flow/parts";
import type { Path } from "../text/tree";

function candidates(part: Part, key: string): Part[] | undefined {
  const outer = part.parent ?? part;
  switch (`${part.type} ${key}`) {
    case "states start":
      return piecesOf(part, "state");
    case "state next":
      return piecesOf(outer, "state");
    case "stage after":
      return piecesOf(outer, "stage").filter(({ path }) => Number(path.at(-2)) + 1 === part.path.at(-2));
    case "stages from":
    case "stages to":
      return piecesOf(part, "stage");
    case "link from":
    case "link to":
      return descendantsOf(outer).filter(({ kind }) => kind === "step");
    case "control ignore":
    case "control ignoreErrors":
      return piecesOf(outer, "step").filter((component) => component !== part);
    default:
      return undefined;
  }
}

export function choicesAt(part: Part, path: Path): string[] | undefined {
  const key = path.findLast((key) => typeof key === "string");
  return candidates(part, key ?? "")?.flatMap(({ name }) => name ?? []);
}

/** A choice of the `connections`, if there are any to choose from. */
export function choiceOf(connections: Connection[]): Shape | undefined {
  return connections.length > 0 ? { kind: "text", words: connections.map(({ name }) => name) } : undefined;
}
