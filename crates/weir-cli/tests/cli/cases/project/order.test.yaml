mocks:
  - {service: "system.http:Request", gives: {json: {echo: "${data.id}"}}}

cases:
  - name: a mock sees the call's input, and every digit is kept
    input: &small {id: 9007199254740993001, total: 20}
    state: {seen: 4}
    now: 2031-05-06T07:00:00+02:00
    expect:
      output: {answer: {echo: 9007199254740993001}, risk: 2, at: "2031-05-06T06:00:00.000Z", missing: null}
      reply: {status: 202, headers: {x-order: "9007199254740993001"}}
      state: {seen: 5}
      path: [cursor, rate, score, send, rest]
      steps: {review: skipped}

  - name: answers come in sequence, and a retry waits
    input: *small
    mocks:
      - {step: send, answers: [{fails: http.503}, {hangs: true}, {gives: {json: done}, after: 2s}]}
    expect:
      output: {answer: done}
      calls: [{step: send, times: 3, input: {method: POST}, at: [0s, 1s, 13s]}]
      took: 1h 15s

  - name: a mock that is used up, or does not fit, gives way to the next
    input: *small
    mocks:
      - {step: send, input: {method: GET}, fails: never}
      - {step: send, when: data.id < 5, fails: never}
      - {step: send, fails: connection, times: 2}
    expect:
      calls: [{service: "system.http:Request", times: "${it > 2}"}, {step: send, when: data.id < 5, times: 0}]

  - name: the last answer is repeated
    input: *small
    mocks: [{step: send, fails: {code: http.502, message: down, data: {url: "${url}"}}}]
    expect:
      error: {code: http.502, message: down, step: send, data: {url: "${startsWith(it, 'https://erp')}"}}

  - name: an HTTP answer is judged as a real one
    input: *small
    mocks:
      - {step: send, answers: [{gives: {status: 429, headers: {Retry-After: 30}}}, {gives: {body: "[1]"}}]}
    expect: {output: {answer: [1]}, calls: [{step: send, at: [0s, 30s]}]}

  - name: a mock takes the place of a called flow
    input: *small
    mocks: [{service: Risk, input: {total: 20}, gives: {risk: 99}}]
    expect: {output: {risk: 99}, never: [rate], calls: [{step: score, times: 1}]}

  - name: a signal comes when the run waits for it
    input: &large {id: 1, total: 500}
    signals: [{signal: approved, data: {by: Ada}}]
    expect: {output: {approval: {by: Ada}}, took: 1h}

  - name: a signal goes only to its key
    input: *large
    signals:
      - {signal: approved, key: order 2, data: wrong, after: 1d}
      - {signal: approved, key: order 1, data: right, after: 2d}
    expect: {output: {approval: right}, took: 2d 1h}

  - name: a signal can come too late
    input: *large
    signals: [{signal: approved, after: 4d}]
    expect: {error: timeout, took: 3d}

  - name: the clock can be stopped
    input: *large
    stopAfter: 1d
    expect: {status: waiting, took: 1d, never: [send]}

  - name: vars can be replaced
    input: *large
    vars: {limit: 1000}
    expect: {never: [approval]}

  - name: a cancelled run is undone
    input: *small
    cancelAfter: 5m
    expect: {status: cancelled, steps: {rest: cancelled, takeBack: 1}, logs: taking back, calls: [{step: send, times: 1}]}

  - name: a trigger brings its input
    trigger: {type: cron}
    input: {id: 3}
    expect: {output: {id: 3, total: 1, trigger: {type: cron, time: "2030-01-01T00:00:00.000Z"}}}

  - name: a request is that of the flow's route
    input: {id: 1, total: 2}
    request: {headers: {X-Event: 7}}
    expect:
      output:
        trigger: {type: http}
        request: {method: PUT, path: /orders, headers: {x-event: "7"}, body: '{"id":1,"total":2}'}
