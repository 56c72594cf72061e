connections:
  crm:
    type: http
    baseUrl: {env: CRM_URL}
    auth: {type: oauth2, tokenUrl: {env: CRM_TOKEN_URL}, clientId: weir, clientSecret: {env: CRM_SECRET}}
    rateLimit: 10/s
  warehouse: {type: sql, url: {env: DATABASE_URL}}
