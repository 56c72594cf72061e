acl: admins
pipeline:
  input: {total: numbr}
  output: {totl: number}
steps:
  - {type: map, set: {zip: 01067, tax: "${totel * 0.19}"}}
  - {type: branch, switch: zip, cases: {}}
  - {type: exit, from: loop, condition: "'${zip}' == '1'"}
  - {type: invoke, service: system.utils:CleanupMetrics}
  - {type: repeat, steps: [{type: throw, code: down}]}
  - {type: repeat, count: -1, repeatOn: FAILURE, steps: [{type: throw, code: down}]}
  - {type: repeat, while: true, steps: [{type: throw, code: down}]}
  - {type: repeat, repeatOn: FAILURE, interval: 1s, steps: [{type: throw, code: down}]}
