name: Keys
name: Again
pipline: {}
steps:
  - type: invoke
    service: system.math:Add
    retyr: {count: 3}
  - type: sequense
  - type: loop
    in: items
  - {type: sequence, exitOn: success, steps: {type: map}}
  - {type: wait, for: soon, timeout: -1}
  - {type: wait, for: 1s, at: "2030-01-31T09:00:00Z"}
  - {type: repeat, count: 1.5, retry: {count: 1, jitter: 2}, steps: [map]}
  - type: compensate
  - type: throw
  - type: map
    set: {day: !date 2030-01-31, hash: 12e34567}
