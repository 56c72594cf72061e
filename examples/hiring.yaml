# weir run examples/hiring.yaml --input '{"name": "Asha", "verification": "success"}'
name: Hiring
description: Decides on a new colleague by how the check of their documents went.

pipeline:
  input: {name: string, verification: string?}
  output: {status: string}

steps:
  - type: states
    states:
      Decide:
        branches:
          - {condition: $.verification == 'success', next: Approved}
          - {condition: $.verification == 'failure', next: Rejected}
        next: Review

      Approved:
        steps: [{type: map, set: {status: "${name} starts on Monday"}}]

      Rejected:
        steps: [{type: throw, code: rejected, message: "the documents of ${name} did not pass"}]

      Review:
        steps: [{type: map, set: {status: "somebody has to look at the documents of ${name}"}}]
