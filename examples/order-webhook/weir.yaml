connections:
  shop: {type: webhook, scheme: standard, secret: {env: SHOP_SECRET}}
  orders: {type: sql, url: {env: ORDERS_URL}}
  erp: {type: http, baseUrl: {env: ERP_URL}, auth: {type: bearer, token: {env: ERP_TOKEN}}}
  mail: {type: smtp, host: {env: SMTP_HOST}, from: Weir <weir@example.com>}

vars:
  operators: operators@example.com
  firstPause: 30s
