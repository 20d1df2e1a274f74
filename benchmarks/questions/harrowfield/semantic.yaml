version: 1
name: Harrowfield Feed and Seed
calendar: {timezone: Europe/Dublin, fiscal_year_starts: 1, today: 2026-09-15}

teams:
  sales: {members: [orla, declan], contact: "#sales-data"}
  logistics: {members: [marek], contact: "#transport"}
  stores: {members: [breda]}

connections:
  files:
    engine: duckdb
    files: {orders: orders.parquet, deliveries: deliveries.parquet, stock: stock.parquet}

tables:
  orders:
    connection: files
    owner: sales
    shared_with: [stores]
    time: order_date
    dimensions: {customer: customer, farm_type: farm_type, depot: depot, rep: rep, product: product, category: category}
    records:
      noun: order
      key: order_no
      fields:
        value: {sql: net_value, unit: EUR, synonyms: [amount]}
        weight: {sql: tonnes, unit: tonnes, synonyms: [quantity]}
        discount: {sql: discount, unit: percent}
  deliveries:
    connection: files
    owner: logistics
    time: delivered_on
    dimensions: {depot: depot, haulier: haulier}
    records:
      noun: delivery
      key: docket_no
      fields:
        distance: {sql: distance_km, unit: km}
        cost: {sql: haulage_cost, unit: EUR}
  stock:
    connection: files
    owner: stores
    shared_with: [sales, logistics]
    time: counted_on
    dimensions: {depot: depot, category: category}

dimensions:
  customer: {synonyms: [account, client]}
  farm_type: {label: Farm type, synonyms: [sector]}
  depot: {synonyms: [branch, yard]}
  rep: {label: Sales rep, synonyms: [salesperson]}
  category: {label: Product category, synonyms: [range]}
  haulier:
    synonyms: [carrier]
    aliases: {Own Fleet: [our own lorries]}

measures:
  sales: {label: Sales, table: orders, sql: sum(net_value), unit: EUR, synonyms: [revenue, turnover], published_formula: true}
  tonnes_sold: {label: Tonnes sold, table: orders, sql: sum(tonnes), unit: tonnes, synonyms: [volume, tonnage]}
  gross_profit: {label: Gross profit, table: orders, sql: sum(net_value - cost), unit: EUR, synonyms: [GP, profit]}
  gross_margin: {label: Gross margin, ratio: {numerator: gross_profit, denominator: sales}, unit: percent, synonyms: [margin]}
  price_per_tonne: {label: Price per tonne, ratio: {numerator: sales, denominator: tonnes_sold}, unit: EUR, synonyms: [average selling price]}
  orders: {label: Orders, table: orders, sql: count(*), unit: count}
  active_customers: {label: Active customers, table: orders, sql: count(distinct customer), unit: count, synonyms: [buying accounts]}
  deliveries: {label: Deliveries, table: deliveries, sql: count(*), unit: count, synonyms: [drops]}
  late_deliveries: {label: Late deliveries, table: deliveries, sql: sum(1 - on_time), unit: count, better: lower}
  on_time_rate: {label: On-time rate, table: deliveries, sql: sum(on_time) / count(*), unit: percent, synonyms: [punctuality]}
  haulage_cost: {label: Haulage cost, table: deliveries, sql: sum(haulage_cost), unit: EUR, better: lower, synonyms: [transport cost, freight]}
  stock: {label: Stock on hand, table: stock, sql: sum(tonnes), over_time: last, unit: tonnes, synonyms: [inventory], published_formula: true}
