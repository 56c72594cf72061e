a failure ends one message, which leaves on each error wire as it entered:
  steps:
    - type: stream
      into: counts
      components:
        read: {source: 3}
        work: {type: sequence, steps: [{type: map, set: {seen: true}}, {type: throw, condition: n == 1, code: odd, message: no, data: 7}]}
        write: {sink: out}
        first: {sink: first}
        second: {sink: second}
      wires: [read -> work -> write, work.error -> first, work.error -> second]
    - {type: map, replace: "${counts.work}"}
  files:
    first: &errors [{value: {n: 1}, error: {code: odd, message: no, data: 7, step: work, via: work}}]
    out: [{n: 0, seen: true}, {n: 2, seen: true}]
    second: *errors
  output: {in: 3, out: 2, errors: 1}

an exit ends its message alone, as an error unless it succeeds:
  steps:
    - type: stream
      components:
        read: {source: 3}
        work:
          type: sequence
          steps: [{type: exit, condition: n == 0}, {type: exit, signal: SUCCESS, condition: n == 1}, {type: map, set: {whole: true}}]
        write: {sink: out}
        tell: {call: "${error.code} ${value.n}"}
      wires: [read -> work -> write, work.error -> tell]
    - {call: after}
  does: [exit 0, publish out, after]
  files: {out: [{n: 1}, {n: 2, whole: true}]}

an exit cannot leave a loop around the stream:
  steps:
    - type: loop
      in: [1, 2]
      item: n
      steps: [{type: stream, components: {leave: {type: exit, from: loop}}}, {call: "${n}"}]
  does: ["1", "2"]

timeout and retry apply to each message, and attempts are not counted:
  steps:
    - type: stream
      into: counts
      components:
        read: {source: [50, 5]}
        work: {call: "${$}", takes: "${$}", timeout: 10, retry: {count: 1, initialInterval: 5}}
        tell: {call: "${error.code}"}
      wires: [read -> work, work.error -> tell]
    - {type: map, replace: "${counts.work}"}
  does: ["50", stop 50@10, 50@15, stop 50@25, 5@25, timeout@25]
  output: {in: 2, out: 1, errors: 1}

every message of a batch that fails is an error of its own:
  steps:
    - type: stream
      into: counts
      components:
        read: {source: [1, 2, 3]}
        pack: {type: throw, code: down, batch: 2, condition: len(records) == 2}
        tell: {call: "${value}"}
      wires: [read -> pack, pack.error -> tell]
    - {type: map, replace: "${counts.pack}"}
  does: ["1", "2"]
  output: {in: 3, out: 0, errors: 2}

with nothing to take an error, the stream drains, keeps its counts and the old files, and fails with the first:
  steps:
    - type: try
      steps:
        - type: stream
          into: counts
          components:
            read: {source: [first, "", second, ""]}
            work: {call: work, takes: 10, fail: "${$}"}
            write: {sink: out}
          wires: [read -> work -> write]
      catch: [{call: "${$$.error.code} in ${$$.error.step}, ${counts.write.in} written"}]
  does: [work, work@10, work@20, work@30, "first in work, 2 written@40"]
  files: {}

an error wire takes care of its own component only:
  steps:
    - type: stream
      components: {one: {type: throw, code: down}, two: {type: throw, code: worse}}
      wires: [one.error -> two]
  fails: worse

a bad record is an error of the source, and the others go on:
  steps:
    - type: stream
      into: counts
      components: {read: {source: [1, bad, 3]}, pass: {type: map}, write: {sink: out}, tell: {call: "${error.code} ${value}"}}
      wires: [read -> pass -> write, read.error -> tell]
    - {type: map, replace: "${counts.read}"}
  does: [badRecord bad, publish out]
  files: {out: [1, 3]}
  output: {in: 1, out: 2, errors: 1}

a source that breaks off fails the message that it was reading for, and what it read goes on:
  input: {day: 7}
  steps:
    - type: stream
      components: {read: {source: [1, 2, 3], fail: gone}, write: {sink: out}, tell: {call: "${error.code} ${value.day}"}}
      wires: [read -> write, read.error -> tell]
  does: [gone 7, publish out]
  files: {out: [1, 2, 3]}

a source that must finish sets bad records aside, but stops the stream if it breaks off:
  steps:
    - type: stream
      components: {read: {source: [1, bad, 3], mustFinish: true}, write: {sink: whole}, rejects: {sink: bad}}
      wires: [read -> write, read.error -> rejects]
    - type: stream
      components: {read: {source: [1, 2], fail: gone, mustFinish: true}, write: {sink: half}, rejects: {sink: worse}}
      wires: [read -> write, read.error -> rejects]
  does: [publish whole, publish bad]
  fails: gone

a source reads once for each message that it gets:
  steps:
    - type: stream
      components: {sizes: {source: [2, 0, 1]}, read: {source: "${$}"}, write: {sink: out}}
      wires: [sizes -> read -> write]
  files: {out: [{n: 0}, {n: 1}, {n: 0}]}

a sink passes on what it has written, and a record that it rejects is an error:
  steps:
    - type: stream
      components:
        read: {source: [{n: 1}, {n: 2, reject: true}, {n: 3, skip: true}], chunk: 9}
        write: {sink: out, takes: 10, condition: "!skip"}
        wrote: {call: "wrote ${n}"}
        tell: {call: "${error.code} ${value.n}"}
      wires: [read -> write -> wrote, write.error -> tell]
  does: [wrote 1@10, rejected 2@10, publish out@10]
  files: {out: [{n: 1}]}

a file is replaced even by no records, unless messages choose it:
  input: {name: fixed}
  steps:
    - type: stream
      components: {read: {source: 0}, fixed: {sink: "${$$.parent.name}"}, chosen: {sink: "${name}"}}
      wires: [read -> fixed, read -> chosen]
  files: {fixed: []}

messages choose their files, and one that cannot is an error:
  steps:
    - type: stream
      components: {read: {source: [2, 3, 0, 2], chunk: 9}, write: {sink: "of${6 / $}"}, tell: {call: "${error.code}"}}
      wires: [read -> write, write.error -> tell]
  does: [expression, publish of3, publish of2]
  files: {of2: [3], of3: [2, 2]}

a write that fails as a whole stops the stream at once, past any error wire:
  steps:
    - type: stream
      components: {read: {source: 1}, slow: {call: slow, takes: 1h}, write: {sink: out, takes: 5, fail: full}, tell: {call: never}}
      wires: [read -> write, write.error -> tell]
  fails: full
  does: [slow, stop slow@5]
  files: {}

a timeout of the stream stops every component, waits for their cleanup, and publishes nothing:
  steps:
    - type: stream
      timeout: 10
      components:
        read: {source: 3}
        work: {type: try, steps: [{call: work, takes: 1h}], finally: [{call: close, takes: 5}, {type: emit}]}
        write: {sink: out, takes: 1h}
      wires: [read -> work -> write, read -> write]
  fails: timeout
  does: [work, stop out@10, stop work@10, close@10]
  took: 15
  files: {}

a cancellation does the same, and what the messages completed is undone:
  cancelAt: 25
  steps:
    - type: stream
      components: {read: {source: 9}, work: {call: "do ${n}", takes: 10, undo: [{call: "undo ${n}"}]}, write: {sink: out}}
      wires: [read -> work -> write]
  cancelled: true
  does: [do 0, do 1@10, do 2@20, stop do 2@25, undo 1@25, undo 0@25]
  files: {}

a timeout stops a component that computes for ever:
  steps:
    - type: stream
      timeout: 3
      components: {read: {source: 2}, spin: {type: script, code: "for (;;);"}, write: {sink: out}}
      wires: [read -> spin -> write]
  fails: timeout
  files: {}

a stream that is retried starts its files again:
  steps:
    - type: stream
      retry: {count: 1}
      components:
        read: {source: 2}
        work: {type: sequence, steps: [{type: throw, code: down, condition: n == 1 && $$.step.attempt == 1}]}
        write: {sink: out}
      wires: [read -> work -> write]
  files: {out: [{n: 0}, {n: 1}]}

what a chain does not read makes no difference to it:
  steps:
    - type: stream
      components:
        read: {source: [{a: {b: 1, c: 2}, d: [{e: 3}], f: 4, g: 5, odd key: 6}, {f: 0}]}
        keep: {type: map, condition: f > 0, set: {a.h: "${g}"}}
        shape: {type: map, replace: ["${a}", "${map(d, x => x.e)}", "${$['odd key']}"]}
        write: {sink: out}
      wires: [read -> keep -> shape -> write]
  files: {out: [[{b: 1, c: 2, h: 5}, [3], 6]]}

an error in a chain carries the whole record:
  steps:
    - type: stream
      components: {read: {source: [{n: 0, unread: 1}]}, shape: {type: map, replace: "${1 / n}"}, tell: {call: "${value}"}}
      wires: [read -> shape, shape.error -> tell]
  does: ['{"n":0,"unread":1}']

a sink takes no policy that would write a record twice:
  steps: [{type: stream, components: {write: {sink: out, retry: {count: 1}}}}]
  refused: "E0206: a component that writes records cannot have `retry`"
