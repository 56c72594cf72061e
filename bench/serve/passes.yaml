name: Passes
description: Commits after each pass, with `data` lying in the pipeline, and notes when in milliseconds.
triggers:
  - {type: http, method: POST, path: /passes}
pipeline:
  input: {data: array, count: int}
  output: {times: array}
steps:
  - {type: map, set: {times: []}}
  - type: repeat
    while: len(times) < count
    steps:
      - {type: map, checkpoint: true, set: {times: "${append(times, epochMillis(now()))}"}}
