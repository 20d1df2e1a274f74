# A plant nursery: lines belong to orders, orders to customers, and customers to towns. Its rows are made by arithmetic.
name: nursery
profile: nursery
flags: {send_anonymous_usage_stats: false}
models:
  +materialized: table
