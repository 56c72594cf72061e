# The project that the server is timed on, with every setting at its default.
connections:
  shop: {type: webhook, scheme: standard, secret: whsec_YSBrZXkgZm9yIGJlbmNobWFya3Mgb25seQ==}
