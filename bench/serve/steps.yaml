name: Steps
description: Makes three UUIDs, each of which is on the disk before the next step starts.
triggers:
  - {type: http, method: POST, path: /steps, auth: none}
pipeline:
  input: {order_id: string}
  output: {order_id: string, steps: array}
steps:
  - {type: map, checkpoint: true, set: {steps: ["${uuid()}"]}}
  - {type: map, checkpoint: true, set: {steps: "${append(steps, uuid())}"}}
  - {type: map, checkpoint: true, set: {steps: "${append(steps, uuid())}"}}
