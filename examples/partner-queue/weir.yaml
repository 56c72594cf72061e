connections:
  events: {type: nats, url: {env: NATS_URL}}
  customers: {type: sql, url: {env: CUSTOMERS_URL}}
  partner: {type: http, baseUrl: {env: PARTNER_URL}, auth: {type: bearer, token: {env: PARTNER_TOKEN}}}

vars:
  firstPause: 5s
  longestPause: 1m
