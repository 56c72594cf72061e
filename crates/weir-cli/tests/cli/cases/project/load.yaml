steps:
  - type: stream
    into: counts
    components:
      read: {type: invoke, service: "system.file:ReadRecords", input: {path: in.csv}}
      double: {type: map, set: {n: "${n * 2}"}}
      write: {type: invoke, service: "system.file:WriteRecords", input: {path: out.csv}}
      rejects: {type: invoke, service: "system.file:WriteRecords", input: {path: rejects.jsonl}}
      done: {type: control, constraint: success}
      again: {type: invoke, service: "system.file:Exists", input: {path: out.csv}}
    wires: [read -> double -> write -> done -> again, write.error -> rejects]
