triggers:
  - {type: http, path: /a, auth: {connection: post}}
  - {type: http, path: /b, auth: {connection: github}}
steps:
  - {type: invoke, service: "system.http:Get", input: {connection: epr, url: /}}
  - {type: invoke, service: "system.mail:Send", input: {connection: erp, to: a@example.com, subject: a, text: a}}
  - {type: invoke, service: "system.http:Get", optional: true, input: {connection: later, url: /}}
  - {type: invoke, service: "system.http:Get", input: {connection: "${name}", url: /}}
  - {type: invoke, service: "system.http:Get", input: {connection: erp, url: /}}
