a component runs for each message, and sends the pipeline that results, in order:
  steps:
    - type: stream
      into: counts
      components:
        read: {source: 3}
        double: {type: map, set: {twice: "${n * 2}"}}
        write: {sink: out}
      wires: [read -> double -> write]
  files: {out: [{n: 0, twice: 0}, {n: 1, twice: 2}, {n: 2, twice: 4}]}
  output: {counts: {read: {in: 1, out: 3, errors: 0}, double: {in: 3, out: 3, errors: 0}, write: {in: 3, out: 3, errors: 0}}}

a component that no wire enters gets the enclosing pipeline, and cannot change it:
  input: {a: 1}
  steps:
    - type: stream
      components: {one: {type: map, set: {a: 2}}, two: {type: map, set: {b: 2}}, write: {sink: out}}
      wires: [one -> write, two -> write]
  files: {out: [{a: 2}, {a: 1, b: 2}]}
  output: {a: 1}

a stream with no components ends at once:
  steps: [{type: stream, into: counts, components: {}}]
  output: {counts: {}}

a message hides the enclosing pipeline, which is $$.parent:
  input: {rate: 3}
  steps:
    - type: stream
      components: {read: {source: 1}, look: {type: map, replace: "${[rate, $$.parent.rate]}"}, write: {sink: out}}
      wires: [read -> look -> write]
  files: {out: [[null, 3]]}

the variables of a scope are shared by all components:
  steps:
    - type: scope
      variables: {total: 0}
      steps:
        - type: stream
          components: {read: {source: 5}, add: {type: map, set: {total: "${total + n}"}}}
          wires: [read -> add]
        - {call: "${total}"}
  does: ["10"]

a false condition sends nothing, but a group whose last step is skipped has run:
  steps:
    - type: stream
      components:
        read: {source: 4}
        odd: {type: map, condition: n % 2 == 1}
        group: {type: sequence, steps: [{type: map, condition: "false"}]}
        write: {sink: out}
      wires: [read -> odd -> group -> write]
  files: {out: [{n: 1}, {n: 3}]}

each wire gets a copy of its own, and the message counts once:
  steps:
    - type: stream
      into: counts
      components:
        one: {type: map, replace: {n: 1}}
        change: {type: map, set: {n: 2}}
        changed: {sink: changed}
        kept: {sink: kept}
      wires: [one -> change -> changed, one -> kept]
    - {type: map, replace: "${counts.one}"}
  files: {changed: [{n: 2}], kept: [{n: 1}]}
  output: {in: 1, out: 1, errors: 0}

wires into one component interleave, each in its own order:
  steps:
    - type: stream
      components:
        left: {source: [10, 10, 10]}
        right: {source: [15, 1]}
        slowLeft: &slow {type: wait, for: "${$}"}
        slowRight: *slow
        write: {sink: out}
      wires: [left -> slowLeft -> write, right -> slowRight -> write]
  files: {out: [10, 15, 1, 10, 10]}

a stretch that two chains share is one wire:
  steps:
    - type: stream
      components: {read: {source: 1}, pass: {type: map}, write: {sink: out}}
      wires: [read -> pass -> write, read -> pass]
  files: {out: [{n: 0}]}

a component takes one message at a time, while the next works on an earlier one:
  steps:
    - type: stream
      components: {read: {source: 2}, a: {call: "a${n}", takes: 10}, b: {call: "b${n}", takes: 15}}
      wires: [read -> a -> b]
  does: [a0, a1@10, b0@10, b1@25]
  took: 40

concurrency works on so many at once, and sends each as it ends:
  steps:
    - type: stream
      components:
        read: {source: [30, 10, 5]}
        work: {call: "${$}", takes: "${$}", concurrency: 2}
        write: {sink: out}
      wires: [read -> work -> write]
  does: ["30", "10", 5@10, publish out@30]
  files: {out: [10, 5, 30]}

a rate limit spaces the starts evenly, and saves nothing up:
  steps:
    - type: stream
      components:
        read: {source: [0, 0, 100, 0, 0]}
        pause: {type: wait, for: "${$}"}
        work: {call: go, takes: 25, rateLimit: 2/20ms, concurrency: 9}
      wires: [read -> pause -> work]
  does: [go, go@10, go@100, go@110, go@120]

a component that holds an emit sends only what it emits, by default its pipeline:
  steps:
    - type: stream
      components:
        read: {source: 3}
        split:
          type: sequence
          steps: [{type: emit, condition: n > 0, value: "${n}"}, {type: emit, condition: n > 1}, {type: map, set: {n: never}}]
        write: {sink: out}
      wires: [read -> split -> write]
  files: {out: [1, 2, {n: 2}]}

what is emitted goes on at once, from any depth, and stays sent if the message then fails:
  steps:
    - type: stream
      components:
        talk:
          type: parallel
          steps: [{type: emit, value: early}, {call: slow, takes: 10, fail: down}]
        hear: {call: "${$}"}
        mourn: {call: "${error.code}"}
      wires: [talk -> hear, talk.error -> mourn]
  does: [slow, early, down@10]

a script that sends sends nothing else, and one that does not sends its pipeline:
  steps:
    - type: stream
      components:
        read: {source: 3}
        split: {type: script, code: "for (let i = 0; i < n; i++) send({i})"}
        add: {type: script, code: i + 1}
        write: {sink: out}
      wires: [read -> split -> add -> write]
  files: {out: [{i: 0, result: 1}, {i: 0, result: 1}, {i: 1, result: 2}]}

an emit belongs to the nearest stream, whose counts are part of the outer message:
  steps:
    - type: stream
      components:
        read: {source: 2}
        inner: {type: stream, into: counts, components: {talk: {type: emit, condition: n > 0}}}
        write: {sink: out}
      wires: [read -> inner -> write]
  files: {out: [{n: 0, counts: {talk: {in: 1, out: 0, errors: 0}}}, {n: 1, counts: {talk: {in: 1, out: 1, errors: 0}}}]}

each message has a key of its own, which its retries keep:
  steps:
    - type: scope
      variables: {keys: []}
      steps:
        - type: stream
          components:
            read: {source: [same, same, same]}
            note:
              type: sequence
              retry: {count: 1}
              steps: [{type: map, set: {keys: "${append(keys, $$.step.key)}"}}, {type: throw, code: down, condition: $$.step.attempt == 1}]
          wires: [read -> note]
        - {call: "${len(unique(keys))} of ${len(keys)}"}
  does: [3 of 6]

a batch gets records, and counts the messages in it:
  steps:
    - type: stream
      into: counts
      components: {read: {source: [1, 2, 3, 4, 5]}, pack: {type: map, batch: 2}, write: {sink: out}}
      wires: [read -> pack -> write]
    - {type: map, replace: "${counts.pack}"}
  files: {out: [{records: [1, 2]}, {records: [3, 4]}, {records: [5]}]}
  output: {in: 5, out: 3, errors: 0}

a part batch waits for as long as anything upstream could add to it:
  steps:
    - type: stream
      components:
        read: {source: [1, 2, 3]}
        slow: {type: wait, for: 10}
        early: {type: map, condition: $ < 3}
        pack: {call: "${records}", batch: 5}
      wires: [read -> slow -> early -> pack]
  does: ["[1,2]@30"]

a batch that gets no message never runs:
  steps: [{type: stream, components: {read: {source: 0}, pack: {call: never, batch: 2}}, wires: [read -> pack]}]
  does: []

part batches on one cycle do not wait for each other:
  steps:
    - type: stream
      components:
        start: {type: map, replace: 0}
        ping: {type: map, batch: 9, replace: "${records[0] + 1}"}
        pong: {type: map, batch: 9, condition: "records[0] < 3", replace: "${records[0]}"}
        write: {sink: out}
      wires: [start -> ping -> pong -> ping -> write]
  files: {out: [1, 2, 3]}

batch and concurrency may be computed, once, from the enclosing pipeline:
  input: {size: 2}
  steps:
    - type: stream
      components: {read: {source: [1, 2, 3, 4, 5]}, pack: {call: "${records}", takes: 10, batch: "${size}", concurrency: "${size}"}}
      wires: [read -> pack]
  does: ["[1,2]", "[3,4]", "[5]@10"]

a batch below one fails the stream before anything runs:
  input: {size: 0}
  steps: [{type: stream, components: {first: {call: never}, pack: {type: map, batch: "${size}"}}}]
  fails: "expression: expected at least 1, not 0"
  does: []

a cycle walks a tree, level by level:
  steps:
    - type: stream
      components:
        root: {type: map, replace: ""}
        grow: {type: loop, condition: len($) < 2, in: [a, b], item: twig, steps: [{type: emit, value: "${$}${twig}"}]}
        write: {sink: out}
      wires: [root -> grow -> grow -> write]
  files: {out: [a, b, aa, ab, ba, bb]}

a cycle whose message grows without end fails the stream, past any error wire:
  steps:
    - type: stream
      components: {start: {type: map}, wrap: {type: throw, code: down}}
      wires: [start -> wrap, wrap.error -> wrap]
  fails: "tooLarge: the cycle through `wrap` runs away"

a stream starts afresh in each pass, and sees its item:
  steps:
    - type: loop
      in: [2, 1]
      item: size
      collect: {value: "${counts.read.out}", into: sent}
      steps: [{type: stream, into: counts, components: {read: {source: "${size}"}, write: {sink: "of${size}"}}, wires: [read -> write]}]
    - {type: map, replace: "${sent}"}
  files: {of1: [{n: 0}], of2: [{n: 0}, {n: 1}]}
  output: [2, 1]

each message is traced at each component:
  steps:
    - name: all
      type: stream
      components:
        read: {name: read, source: 3, chunk: 9}
        work: {name: work, call: x, takes: 1, condition: n > 0, fail: "${n == 1 ? 'down' : ''}"}
        write: {name: write, sink: out}
        failed: {name: failed, type: control, constraint: failure}
        passed: {name: passed, type: control}
      wires: [read -> work -> write -> failed, write -> passed]
  trace: [read succeeded, work skipped, work failed, work succeeded, write succeeded, failed succeeded, passed skipped, all succeeded]

a wire names components:
  steps: [{type: stream, components: {read: {type: map}, write: {type: map}}, wires: [raed -> write, read, "read -> ", read -> write.error]}]
  refused: |-
    E0501: no component named `raed`; did you mean `read`?
    E0203: expected names with `->` between them, such as `read -> write`
    E0203: expected names with `->` between them, such as `read -> write`
    E0203: wires leave `write.error`, and never end there

a rate is a count and a period:
  steps: [{type: stream, components: {a: {type: map, rateLimit: fast}, b: {type: map, rateLimit: 0/s}}}]
  refused: |-
    E0203: expected a rate, such as `10/s`, `100/m` or `5/200ms`
    E0203: expected a rate

an emit stands in a component, and not in a flow that one calls:
  flows: [{name: Talk, steps: [{type: emit}]}]
  steps: [{type: stream, components: {talk: {type: invoke, service: Talk}}}]
  refused: "E0206: `emit` belongs in a component of a `stream`"

a link may not leave a stream:
  steps:
    - type: parallel
      steps: [{type: stream, components: {a: {name: a, type: map}}}, {name: b, type: map}]
      links: [{from: a, to: b}]
  refused: "E0503: the link from `a` to `b` leaves a `stream`"
