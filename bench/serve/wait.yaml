name: Wait
description: Waits for a signal, for up to 90 days.
triggers:
  - {type: http, method: POST, path: /wait, auth: none, respond: accepted}
pipeline: {input: {}, output: {}}
steps:
  - {type: receive, signal: go, timeout: 90d}
