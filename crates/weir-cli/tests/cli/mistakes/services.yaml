steps:
  - {type: invoke, service: system.math:Ad}
  - {type: invoke, service: system.math:Add, input: {nun1: 1, num2: 2, b: 3}, output: {reslt: sum}}
  - {type: invoke, service: system.http:Get}
  - {type: invoke, service: Twin}
