connections:
  erp: {type: http, baseUrl: "https://erp.invalid"}
  post: {type: smtp, host: mail.invalid}
