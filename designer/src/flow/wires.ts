// The wires of a stream, which its text has as chains such as `read -> shape.error -> rejects`.

import { get, isTrue, keysAt, type Node, namesAt, textAt } from "../text/tree";

export interface Wire {
  from: string;
  to: string;
  carriesErrors: boolean;
  /** Which chain has it, and after which stop. */
  chain: number;
  hop: number;
}

export const ERROR_PORT = ".error";

export function chainsOf(stream: Node | undefined): string[][] {
  return namesAt(stream, "wires").map((chain) => chain.split("->").map((stop) => stop.trim()));
}

/** The component that a stop of a chain names. */
export function componentAt(stream: Node | undefined, stop: string): string {
  const isPort = stop.endsWith(ERROR_PORT) && !get(stream, "components", stop);
  return isPort ? stop.slice(0, -ERROR_PORT.length) : stop;
}

export function wiresOf(stream: Node | undefined): Wire[] {
  return chainsOf(stream).flatMap((stops, chain) =>
    stops.slice(1).map((next, hop) => {
      const stop = stops[hop] ?? "";
      const from = componentAt(stream, stop);
      return { from, to: componentAt(stream, next), carriesErrors: from !== stop, chain, hop };
    }),
  );
}

/** The components whose messages a Control waits for. */
export function watchedBy(stream: Node, control: string): Set<string> {
  const isControl = (name: string) => textAt(stream, "components", name, "type") === "control";
  const looksBeyond = isTrue(stream, "components", control, "inspectFullGraph");
  const wires = wiresOf(stream);
  const reached = new Set([control]);
  for (const name of reached) {
    for (const { from } of wires.filter(({ to }) => to === name)) {
      if (looksBeyond || !isControl(from)) reached.add(from);
    }
  }
  const ignored = [control, ...namesAt(stream, "components", control, "ignore")];
  return new Set(keysAt(stream, "components").filter((name) => reached.has(name) && !ignored.includes(name)));
}
