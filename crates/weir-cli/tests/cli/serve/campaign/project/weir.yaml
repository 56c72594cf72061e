connections:
  partner: {type: http, baseUrl: {env: PARTNER}}
