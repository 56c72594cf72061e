a Control absorbs its messages, and signals once with the counts of what it watches:
  steps:
    - type: stream
      into: counts
      components: {read: {source: 3}, odd: {type: map, condition: n % 2 == 1}, drained: {type: control}, write: {sink: out}}
      wires: [read -> odd -> drained -> write]
    - {type: map, replace: "${counts.drained}"}
  files: {out: [{hit: success, counts: {read: {in: 1, out: 3, errors: 0}, odd: {in: 3, out: 1, errors: 0}}}]}
  output: {in: 1, out: 1, errors: 0}

it signals for an empty source, when no message has reached it:
  steps:
    - type: stream
      components: {read: {source: 0, takes: 10}, drained: {type: control, timeout: 1h}, tell: &tell {call: "${hit}"}}
      wires: [read -> drained -> tell]
  does: [success@10]

with nothing upstream it gets the first message itself:
  steps: [{type: stream, components: {alone: {type: control, timeout: 5}, tell: *tell}, wires: [alone -> tell]}]
  does: [success@5]

no error is success, one is failure, and either is complete:
  steps:
    - type: loop
      in: [0, 1, 2]
      item: errors
      steps:
        - type: stream
          components:
            read: {source: 3}
            work: {type: throw, code: down, condition: n < errors}
            success: {type: control, constraint: success}
            failure: {type: control, constraint: failure}
            complete: {type: control, constraint: complete}
            tell: {call: "${errors} ${hit}"}
          wires: [read -> work -> success -> tell, work -> failure -> tell, work -> complete -> tell]
  does: [0 success, 0 complete, 1 failure, 1 complete, 2 failure, 2 complete]

an error that has a wire is still no success:
  steps:
    - type: stream
      components: {work: {type: throw, code: down}, mend: {type: map}, drained: {type: control}, tell: *tell}
      wires: [work -> drained -> tell, work.error -> mend]
  does: []

an attempt that is retried with success is no error, and is waited for:
  steps:
    - type: stream
      components:
        flaky: {type: sequence, retry: {count: 2, initialInterval: 1h}, steps: [{type: throw, code: down, condition: $$.step.attempt < 3}]}
        drained: {type: control}
        tell: *tell
      wires: [flaky -> drained -> tell]
  does: [success@7200000]

a complete Control signals, but does not take care of the error:
  steps:
    - type: stream
      components: {work: {type: throw, code: down}, drained: {type: control, constraint: complete}, tell: *tell}
      wires: [work -> drained -> tell]
  does: [complete]
  fails: down

a failure Control takes care only of what it watches:
  steps:
    - type: stream
      components:
        work: {type: throw, code: down}
        failed: {type: control, constraint: failure}
        mourn: {type: throw, code: worse}
      wires: [work -> failed -> mourn]
  fails: worse

it waits for a part batch, and for messages that a rate limit holds back:
  steps:
    - type: stream
      components:
        read: {source: 3}
        pace: {type: map, rateLimit: 1/10ms}
        pack: {call: "${len(records)}", takes: 5, batch: 2}
        drained: {type: control}
        tell: *tell
      wires: [read -> pace -> pack -> drained -> tell]
  does: [2@10, 1@20, success@25]

it waits for a cycle to run dry:
  steps:
    - type: stream
      components:
        start: {type: map, replace: 3}
        down: {type: sequence, condition: $ > 0, steps: [{type: wait, for: 10}, {type: map, replace: "${$ - 1}"}]}
        drained: {type: control}
        tell: *tell
      wires: [start -> down -> down -> drained -> tell]
  does: [success@30]

it watches along error wires, and not what merely branches off:
  steps:
    - type: stream
      components:
        work: {type: throw, code: down}
        mend: {type: wait, for: 10}
        aside: {type: wait, for: 1h}
        drained: {type: control, constraint: complete}
        tell: {call: "${keys(counts)}"}
      wires: [work.error -> mend -> drained -> tell, mend -> aside]
  does: ['["work","mend"]@10']

timeout is a delay after the last message that it got:
  steps:
    - type: stream
      components: {read: {source: 3}, work: {type: wait, for: 10}, drained: {type: control, timeout: 25}, tell: *tell}
      wires: [read -> work -> drained -> tell]
  does: [success@55]

timeout is never a deadline, and the signal is not lost if the last message is filtered out:
  steps:
    - type: stream
      components:
        read: {source: 3}
        work: {type: wait, for: 100}
        first: {type: map, condition: n == 0}
        drained: {type: control, timeout: 5}
        tell: *tell
      wires: [read -> work -> first -> drained -> tell]
  does: [success@300]

it looks no further than another Control, unless it inspects the full graph:
  steps:
    - type: stream
      components:
        crawl: {source: [1, bad]}
        one: {type: control, constraint: failure}
        store: {type: map}
        near: {type: control, constraint: success}
        far: {type: control, constraint: failure, inspectFullGraph: true}
        tell: {call: "${hit} ${join(keys(counts), ' ')}"}
      wires: [crawl -> one -> store -> near -> tell, store -> far -> tell]
  does: [success store, failure crawl one store]

a phase that never starts has no round:
  steps:
    - type: stream
      components:
        load: {type: map}
        failed: {type: control, constraint: failure}
        mend: {call: never}
        mended: {type: control, constraint: complete}
        tell: *tell
      wires: [load -> failed -> mend -> mended -> tell]
  does: []

in the full graph, a Control that has yet to decide is pending:
  steps:
    - type: stream
      components:
        far: {type: control, inspectFullGraph: true}
        load: {type: map}
        one: {type: control, timeout: 20}
        store: {type: wait, for: 5}
        tell: *tell
      wires: [load -> one -> store -> far -> tell]
  does: [success@25]

ignore leaves out pending messages, and a later one begins another round:
  steps:
    - type: stream
      components: {start: {type: wait, for: 5}, slow: {type: wait, for: 100}, drained: {type: control, ignore: [slow]}, tell: *tell}
      wires: [start -> slow -> drained -> tell]
  does: [success@5, success@105]

the errors of an ignored component count, and those under ignoreErrors do not:
  steps:
    - type: stream
      components:
        work: {type: throw, code: down}
        slow: {type: wait, for: 10}
        ignoring: {type: control, constraint: failure, ignore: [work]}
        forgiving: {type: control, constraint: success, ignoreErrors: [work]}
        tell: *tell
      wires: [work -> ignoring -> tell, work -> forgiving -> tell, slow -> ignoring, slow -> forgiving]
  does: [failure@10, success@10]

each round has its own counts and errors:
  steps:
    - type: stream
      components:
        clock: {type: loop, in: [down, "", ""], item: code, steps: [{type: emit, value: "${code}"}, {type: wait, for: 10}]}
        work: {type: sequence, steps: [{type: throw, code: down, condition: $}]}
        passed: {type: control, constraint: success, ignore: [clock]}
        failed: {type: control, constraint: failure, ignore: [clock]}
        tell: {call: "${hit} ${counts.work.in}"}
      wires: [clock -> work -> passed -> tell, work -> failed -> tell]
  does: [success 0, failure 1, success 1@10, success 1@20]

on a cycle, a signal begins the next round, until the constraint no longer holds:
  steps:
    - type: scope
      variables: {page: 0}
      steps:
        - type: stream
          components:
            start: {type: map}
            turn: {type: map, set: {page: "${page + 1}"}}
            fetch: {call: "${page}", takes: 10}
            drained: {type: control, inspectFullGraph: true}
            more: {type: sequence, steps: [{type: throw, code: last, condition: page == 3}]}
            done: {call: "${error.code}"}
          wires: [start -> turn -> fetch -> drained -> more -> turn, more.error -> done]
  does: ["1", 2@10, 3@20, last@30]

two Controls on one cycle that both inspect the full graph do not wait for each other:
  steps:
    - type: stream
      components:
        start: {type: map}
        work: {call: work, takes: 10, fail: down}
        one: &both {type: control, inspectFullGraph: true}
        two: *both
        done: {call: done}
      wires: [start -> work -> one -> two -> work, work.error -> done]
  does: [work, done@10]

files upstream are whole before it signals, and stay so if the stream then fails:
  steps:
    - type: stream
      components:
        read: {source: 2}
        write: {sink: out, takes: 10}
        drained: {type: control}
        upload: {call: upload, fail: down}
        later: {sink: later}
      wires: [read -> write -> drained -> upload -> later]
  does: [publish out@10, upload@10]
  files: {out: [{n: 0}, {n: 1}]}
  fails: down

a Control that does not signal publishes nothing:
  steps:
    - type: stream
      components: {read: {source: [1, bad]}, write: {sink: out}, drained: {type: control}}
      wires: [read -> write -> drained]
  files: {}
  fails: badRecord

a file may grow after a Control has signalled:
  steps:
    - type: stream
      components:
        early: {type: map, replace: 1}
        late: {type: sequence, steps: [{type: wait, for: 10}, {type: map, replace: 2}]}
        write: {sink: out}
        drained: {type: control, ignore: [late]}
      wires: [early -> write -> drained, late -> write]
  does: [publish out, publish out@10]
  files: {out: [1, 2]}

a Control is a component and nothing else:
  steps: [{type: control}]
  refused: "E0206: a `control` can only be a component of a `stream`"

it takes no policies, and ignores only what there is:
  steps: [{type: stream, components: {work: {type: map}, drained: {type: control, batch: 2, ignore: [wrok]}}, wires: [work -> drained]}]
  refused: |-
    E0206: a Control cannot have `batch`
    E0501: no component named `wrok`; did you mean `work`?
