metrics:
  - name: revenue
    label: Revenue
    description: What the plants sold for, before postage.
    type: simple
    type_params: {measure: revenue}
    config: {meta: {unit: GBP, synonyms: [takings]}}
  - {name: orders, label: Orders, type: simple, type_params: {measure: orders}}
  - name: returns
    label: Returns
    type: simple
    type_params: {measure: orders}
    filter: "{{ Dimension('order_id__status') }} = 'returned'"
  - name: returns_or_zero
    label: Returns or zero
    type: simple
    type_params: {measure: {name: orders, fill_nulls_with: 0}}
    filter: "{{ Dimension('order_id__status') }} = 'returned'"
  - name: western_orders
    label: Western orders
    type: simple
    type_params: {measure: orders}
    filter:
      - "{{ Dimension('town__region', entity_path=['customer']) }} = 'West' or {{ Entity('customer') }} = 1"
      - "{{ TimeDimension('metric_time', 'month') }} >= '2024-12-15'"
  - name: trade_revenue
    label: Trade revenue
    type: simple
    type_params:
      measure: {name: revenue, filter: "{{ Dimension('customer__status', entity_path=['order_id']) }} = 'trade'"}

  - {name: order_value, label: Order value, type: ratio, type_params: {numerator: revenue, denominator: orders}}
  - name: rose_share
    label: Rose share
    type: ratio
    type_params:
      numerator: {name: revenue, filter: "{{ Dimension('line__plant') }} = 'rose'", alias: roses}
      denominator: revenue
  - name: trade_order_value
    label: Trade order value
    type: ratio
    type_params: {numerator: postage, denominator: orders}
    filter: "{{ Dimension('customer__status') }} = 'trade'"

  - name: kept_orders
    label: Kept orders
    type: derived
    type_params: {expr: orders - returns, metrics: [orders, returns]}
  - name: net_orders
    label: Net orders
    type: derived
    type_params: {expr: orders - returns_or_zero, metrics: [orders, returns_or_zero]}
  - name: income_per_unit
    label: Income per unit
    type: derived
    type_params:
      expr: round(cast(revenue + coalesce(postage, 0) as double) / nullif(units, 0), 2)
      metrics: [revenue, postage, units]

  - name: revenue_growth
    label: Revenue growth
    type: derived
    type_params:
      expr: (revenue - before) * 100 / before
      metrics: [revenue, {name: revenue, offset_window: 1 month, alias: before}]
  - name: buyers_before
    label: Buyers a fortnight before
    type: derived
    type_params: {expr: buyers, metrics: [{name: buyers, offset_window: 14 days}]}
  - name: order_value_before
    label: Order value a month before
    type: derived
    type_params: {expr: order_value, metrics: [{name: order_value, offset_window: 1 month}]}
  - name: opening_orders
    label: Opening orders
    type: derived
    type_params: {expr: orders, metrics: [{name: orders, offset_to_grain: month}]}
  - name: pots_before
    label: Pots a month before
    type: derived
    type_params: {expr: pots, metrics: [{name: pots, offset_window: 1 month}]}

  - {name: customer_base, label: Customer base, type: cumulative, type_params: {measure: signups}}
  - name: revenue_mtd
    label: Revenue MTD
    type: cumulative
    type_params: {measure: revenue, cumulative_type_params: {grain_to_date: month, period_agg: last}}
  - name: active_buyers
    label: Active buyers
    type: cumulative
    type_params: {measure: buyers, cumulative_type_params: {window: 7 days, period_agg: average}}
  - name: recent_units
    label: Recent units
    type: cumulative
    type_params: {measure: units, cumulative_type_params: {window: 1 month}}
  - name: revenue_mtd_before
    label: Revenue MTD a month before
    type: derived
    type_params: {expr: revenue_mtd, metrics: [{name: revenue_mtd, offset_window: 1 month}]}

  # These cannot be carried over.
  - name: first_purchase_rate
    label: First purchase rate
    type: conversion
    type_params:
      conversion_type_params: {entity: customer, base_measure: signups, conversion_measure: orders, window: 30 days}
  - name: first_purchase_percent
    label: First purchase percent
    type: derived
    type_params: {expr: first_purchase_rate * 100, metrics: [first_purchase_rate]}
  - name: regulars_orders
    label: Orders of regulars
    type: simple
    type_params: {measure: orders}
    filter: "{{ Metric('orders', group_by=['customer']) }} > 18"
