connections:
  supplier:
    type: sftp
    host: {env: SUPPLIER_HOST}
    hostKey: {env: SUPPLIER_HOST_KEY}
    username: shop
    privateKey: {env: SUPPLIER_PRIVATE_KEY}
  archive:
    type: s3
    bucket: {env: ARCHIVE_BUCKET}
    prefix: supplier
    accessKeyId: {env: AWS_ACCESS_KEY_ID}
    secretAccessKey: {env: AWS_SECRET_ACCESS_KEY}
  shop: {type: sql, url: {env: DATABASE_URL}}
  mail: {type: smtp, host: {env: MAIL_HOST}, from: weir@example.com}

vars: {team: purchasing@example.com, pause: 15m}
