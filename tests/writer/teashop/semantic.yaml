# A fictional shop, small enough for every figure to be worked out from the files by eye.
version: 1
name: Teashop
calendar: {today: 2025-03-10, fiscal_year_starts: 7}

teams:
  sales: {members: [ana], contact: "#sales"}
  shipping: {members: [omar], contact: "#shipping"}
  finance: {members: [fay]}
  research: {specialist: external}

connections:
  shop: {engine: duckdb, files: {sales: sales.csv, stock: stock.csv}}
  depot: {engine: duckdb, files: {parcels: parcels.csv}}
  ledger: {engine: duckdb, files: {fines: fines.csv}}

tables:
  sales:
    connection: shop
    owner: sales
    time: day
    dimensions: {product: product, country: country}
    records: {noun: sale, key: order_id, fields: {price: {sql: revenue, unit: USD}, views: {sql: views}}}
  stock: {connection: shop, owner: sales, time: day, dimensions: {product: product}}
  accounts:
    connection: shop
    owner: sales
    sql: select 'Client ' || n as client, n as points from range(1, 601) numbers(n)
    dimensions: {client: client}
  visits:
    connection: shop
    owner: sales
    sql: select 'Page ' || n as page, 1 as hits from range(10001) numbers(n)
    dimensions: {page: page}
  parcels:
    connection: depot
    owner: shipping
    shared_with: [sales]
    time: day
    dimensions: {product: product, country: country}
  fines: {connection: ledger, owner: finance, time: day, dimensions: {product: product, country: country}}

dimensions:
  country: {aliases: {UK: [GB]}}

measures:
  revenue: {owner: sales, table: sales, sql: sum(revenue), unit: USD}
  orders: {owner: sales, table: sales, sql: count(distinct order_id)}
  click_rate: {owner: sales, table: sales, sql: sum(clicks) / sum(views), unit: percent}
  best_sale: {owner: sales, table: sales, sql: max(revenue), unit: USD}
  rating: {owner: sales, table: sales, sql: avg(clicks) - 1.1, unit: points}
  stock: {owner: sales, table: stock, sql: sum(tins), unit: tins, over_time: last}
  loyalty_points: {owner: sales, table: accounts, sql: sum(points)}
  hits: {owner: sales, table: visits, sql: sum(hits)}
  late_parcels: {owner: shipping, table: parcels, sql: sum(late), better: lower, published_formula: true}
  freight: {owner: shipping, table: parcels, sql: sum(freight + 0 * 4711), where: late < 999, unit: USD, better: lower}
  fines: {owner: finance, table: fines, sql: sum(fine), unit: USD, better: lower, published_formula: true}
  duty: {owner: finance, table: fines, sql: sum(duty), unit: GBP}
  reserves: {owner: finance, table: fines, sql: sum(fine) * 3, unit: USD, visible_to: [shipping]}
  freight_rate: {owner: sales, ratio: {numerator: freight, denominator: revenue}, unit: percent}
  survey_spend: {owner: research, dimensions: [product, country], unit: USD}
  mood: {}
