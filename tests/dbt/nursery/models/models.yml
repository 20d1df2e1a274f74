groups:
  - {name: sales, owner: {name: Sales, email: sales@example.com}}
  - {name: dispatch, owner: {name: Dispatch}}

models:
  - name: days
    time_spine: {standard_granularity_column: date_day}
    columns: [{name: date_day, granularity: day}]
  - {name: lines, config: {group: sales}}
  - {name: customers, config: {group: sales}}
  - {name: orders, config: {group: dispatch}}
  - {name: stock, config: {meta: {owner: Plant Growers}}}

semantic_models:
  - name: lines
    model: ref('lines')
    defaults: {agg_time_dimension: placed_at}
    entities:
      - {name: line, type: primary, expr: id}
      - {name: order_id, type: foreign}
    dimensions:
      - {name: placed_at, type: time, type_params: {time_granularity: day}}
      - {name: plant, type: categorical, label: Variety}
      - {name: is_bulk, type: categorical, expr: units > 2}
    measures:
      - {name: revenue, agg: sum, expr: units * price}
      - {name: units, agg: sum, create_metric: true}
      - {name: mean_price, agg: average, expr: price, create_metric: true}
      - {name: median_price, agg: median, expr: price, create_metric: true}
      - {name: top_price, agg: max, expr: price, create_metric: true}
      - {name: high_price, agg: percentile, expr: price, agg_params: {percentile: 0.9}, create_metric: true}
      - {name: bulk_lines, agg: sum_boolean, expr: units > 2, create_metric: true}

  - name: orders
    model: ref('orders')
    defaults: {agg_time_dimension: placed_on}
    entities:
      - {name: order_id, type: primary, expr: id}
      - {name: customer, type: foreign, expr: customer_id}
    dimensions:
      - {name: placed_on, type: time, expr: cast(placed_at as date), type_params: {time_granularity: day}}
      - {name: delivered_on, type: time, type_params: {time_granularity: day}}
      - {name: status, type: categorical}
    measures:
      - {name: orders, agg: sum, expr: "1"}
      - {name: postage, agg: sum, create_metric: true}
      - {name: posted_orders, agg: count, expr: postage, create_metric: true}
      - {name: buyers, agg: count_distinct, expr: customer_id, create_metric: true}
      - {name: deliveries, agg: count, expr: id, agg_time_dimension: delivered_on, create_metric: true}

  - name: customers
    model: ref('customers')
    defaults: {agg_time_dimension: joined_on}
    entities:
      - {name: customer, type: primary, expr: id}
      - {name: town, type: foreign, expr: town_id}
    dimensions:
      - {name: joined_on, type: time, type_params: {time_granularity: day}}
      - {name: customer_name, type: categorical, expr: name}
      - {name: status, type: categorical}
    measures:
      - {name: signups, agg: count, expr: id}

  - name: towns
    model: ref('towns')
    entities: [{name: town, type: primary, expr: id}]
    dimensions:
      - {name: town_name, type: categorical}
      - {name: region, type: categorical}

  - name: stock
    model: ref('stock')
    primary_entity: stock_count
    defaults: {agg_time_dimension: counted_on}
    dimensions:
      - {name: counted_on, type: time, type_params: {time_granularity: day}}
      - {name: bed, type: categorical}
    measures:
      - {name: pots, agg: sum, non_additive_dimension: {name: counted_on, window_choice: max}, create_metric: true}
