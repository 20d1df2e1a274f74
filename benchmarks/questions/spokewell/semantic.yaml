version: 1
name: Spokewell Cycles
calendar: {timezone: Europe/London, fiscal_year_starts: 4, today: 2025-11-13}

teams:
  retail: {members: [helen, marcus], contact: "#retail-data"}
  workshop: {members: [dee], contact: "#workshop"}

connections:
  files:
    engine: duckdb
    files: {sales: sales.parquet, jobs: jobs.parquet, stock: stock.parquet}

tables:
  sales:
    connection: files
    owner: retail
    shared_with: [workshop]
    time: sold_on
    dimensions: {shop: shop, category: category, brand: brand, channel: channel}
    records:
      noun: sale
      key: sale_id
      fields:
        amount: {sql: amount, unit: GBP, synonyms: [value, price]}
        discount: {sql: discount, unit: GBP}
        quantity: {sql: quantity, unit: items}
  jobs:
    connection: files
    owner: workshop
    shared_with: [retail]
    time: finished_on
    dimensions: {shop: shop, job_type: job_type, mechanic: mechanic}
    records:
      noun: job
      key: job_id
      fields:
        bill: {sql: labour + parts, unit: GBP, synonyms: [value, charge, invoice]}
        hours: {sql: hours, unit: hours, synonyms: [labour time]}
        turnaround: {sql: turnaround_days, unit: days, synonyms: [wait]}
  stock:
    connection: files
    owner: retail
    time: counted_on
    dimensions: {shop: shop, category: category}

dimensions:
  shop:
    synonyms: [store, branch, site]
    aliases: {Cheltenham: [Chelt]}
  category:
    synonyms: [product category, product type, department]
    aliases:
      E-Bikes: [ebikes, electric bikes]
      Mountain Bikes: [MTB]
      Kids Bikes: ["children's bikes"]
      Folding Bikes: [folders]
      Clothing: [apparel]
  brand:
    synonyms: [make, manufacturer]
    aliases: {Specialized: [Specialised]}
  channel:
    synonyms: [sales channel]
    aliases:
      Online: [web, website]
      In Store: [walk-in]
      Click and Collect: ["C&C"]
      Cycle to Work: [C2W]
  job_type:
    label: job type
    synonyms: [repair type, service type]
    aliases: {Puncture Repair: [puncture, flat tyre]}
  mechanic:
    synonyms: [technician, tech]

measures:
  revenue: {label: retail revenue, table: sales, sql: sum(amount), unit: GBP, synonyms: [sales, turnover, takings], description: "Goods sold, after discounts and before returns. Excludes the workshop.", published_formula: true}
  gross_profit: {label: gross profit, table: sales, sql: sum(amount - cost), unit: GBP, synonyms: [GP, profit]}
  gross_margin: {label: gross margin, ratio: {numerator: gross_profit, denominator: revenue}, unit: percent, synonyms: [margin]}
  units_sold: {label: units sold, table: sales, sql: sum(quantity), unit: units, synonyms: [units, items sold, volume]}
  transactions: {table: sales, sql: count(*), synonyms: [orders, number of sales]}
  customers: {table: sales, sql: count(distinct customer_id), synonyms: [shoppers, buyers]}
  discounts: {table: sales, sql: sum(discount), unit: GBP, better: lower, synonyms: [markdowns]}
  refunds: {table: sales, sql: sum(amount), where: returned, unit: GBP, better: lower, synonyms: [returns]}
  bikes_in_stock: {label: bikes in stock, table: stock, sql: sum(bikes), over_time: last, unit: bikes, synonyms: [stock, inventory]}
  workshop_revenue: {label: workshop revenue, table: jobs, sql: sum(labour + parts), unit: GBP, synonyms: [workshop income, repair revenue, workshop takings], published_formula: true}
  jobs: {label: workshop jobs, table: jobs, sql: count(*), synonyms: [repairs, jobs completed], published_formula: true}
  avg_turnaround: {label: average turnaround, table: jobs, sql: avg(turnaround_days), unit: days, better: lower, synonyms: [turnaround time, TAT]}
  reworks: {table: jobs, sql: count(*), where: rework, better: lower, synonyms: [comebacks]}
  rework_rate: {label: rework rate, ratio: {numerator: reworks, denominator: jobs}, unit: percent, better: lower, synonyms: [comeback rate]}
