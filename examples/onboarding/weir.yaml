connections:
  portal: {type: webhook, scheme: bearer, secret: {env: PORTAL_TOKEN}}
  records: {type: http, baseUrl: {env: RECORDS_URL}, auth: {type: bearer, token: {env: RECORDS_TOKEN}}}
  accounts: {type: http, baseUrl: {env: ACCOUNTS_URL}, auth: {type: bearer, token: {env: ACCOUNTS_TOKEN}}}
  mail: {type: smtp, host: {env: SMTP_HOST}, from: People team <people@example.com>}

vars:
  remindAfter: 2d
  patience: 3d
