// Flows for tests: the examples, and one with what those lack.

import { example } from "./server";

export const STREAM = `name: Import
steps:
  - name: load
    type: stream
    components:
      numbers:
        type: loop
        in: \${range(1, 41)}
        item: n
        steps: [{type: emit, value: {n: "\${n}"}}]
      check: {type: throw, condition: n == 13, code: unlucky}
      slow: {type: wait, for: 40ms}
      rejects: {type: map, set: {seen: true}}
      drained: {type: control, constraint: complete}
      report: {type: map, set: {done: true}}
    wires:
      - numbers -> slow -> drained -> report
      - numbers -> check.error -> rejects
`;

export async function flows(): Promise<Record<string, string>> {
  const names = ["booking", "carrier", "customers", "hiring", "invoice", "parcel", "paths"].map(
    (name) => `${name}.yaml`,
  );
  const texts = await Promise.all(names.map(example));
  return { ...Object.fromEntries(names.map((name, index) => [name, texts[index]])), "import.yaml": STREAM };
}
