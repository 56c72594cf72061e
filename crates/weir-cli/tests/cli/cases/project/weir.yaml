vars: {limit: 100}
