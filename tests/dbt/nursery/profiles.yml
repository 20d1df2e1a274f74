nursery:
  target: dev
  outputs:
    dev: {type: duckdb, path: nursery.duckdb}
