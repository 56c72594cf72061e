a success is never retried, whatever it holds:
  steps: [{type: invoke, service: Call, input: {say: {error: null}}, retry: {count: 3}}]
  does: ['{"error":null}']

count is the attempts after the first, and the last error is the outcome:
  steps: [{name: once, call: a, fail: "e${$$.step.attempt}", retry: {count: 2}}]
  does: [a, a, a]
  fails: e3
  trace: [once failed]

pauses grow by the rate up to the longest, and none follows the last attempt:
  steps: [{call: a, fail: down, retry: {count: 4, initialInterval: 100, backoffRate: 2.5, maxInterval: 700}}]
  does: [a, a@100, a@350, a@975, a@1675]
  took: 1675
  fails: down

without a rate the pause stays the same:
  steps: [{call: a, fail: down, retry: {count: 2, initialInterval: 1s}}]
  does: [a, a@1000, a@2000]
  fails: down

only the codes in on are retried:
  input: {codes: [http.503, timeout, http.404]}
  steps: [{call: a, fail: "${codes[$$.step.attempt - 1]}", retry: {count: 9, on: [http.5xx, timeout]}}]
  does: [a, a, a]
  fails: http.404

tooLarge is retried only if it is listed:
  steps:
    - {type: try, steps: [{call: a, fail: tooLarge, retry: {count: 1}}]}
    - {type: try, steps: [{call: b, fail: tooLarge, retry: {count: 1, on: tooLarge}}]}
  does: [a, b, b]

a group is retried from its start, on the pipeline as the failure left it:
  input: {n: 0}
  steps:
    - {type: sequence, retry: {count: 5}, steps: [{type: map, set: {n: "${n + 1}"}}, {type: throw, code: down, condition: n < 3}]}
  output: {n: 3}

any error may ask for a longer pause:
  steps: [{type: throw, code: busy, data: {retryAfter: 2s}, retry: {count: 1, initialInterval: 5}}]
  took: 2000
  fails: busy

of several policies the first that covers the error decides, and each counts and pauses on its own:
  input: {codes: [busy, down, busy, down, busy]}
  steps:
    - call: a
      fail: "${codes[$$.step.attempt - 1]}"
      retry: [{count: 2, on: busy, initialInterval: 10, backoffRate: 2}, {count: 9, initialInterval: 1}]
  does: [a, a@10, a@11, a@31, a@32]
  fails: busy

a policy covers an error only if both on and when hold:
  steps:
    - {call: a, fail: "http.50${$$.step.attempt}", retry: [{count: 9, on: other, when: 1 / 0}, {count: 9, on: http.5xx, when: $$.error.code != 'http.503'}]}
  does: [a, a, a]
  fails: http.503

when sees the attempt that has failed:
  steps: [{call: a, fail: busy, retry: {count: 9, when: $$.step.attempt < 2}}]
  does: [a, a]
  fails: busy
