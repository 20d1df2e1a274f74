# A fictional chain of bookshops that opens its single orders to questions. The questions are model-written.
version: 1
name: Quillfeather Books
calendar: {today: 2025-08-20}
teams: {retail: {contact: "#retail-data"}, finance: {contact: "#finance"}}
tables:
  orders:
    connection: db
    owner: retail
    time: day
    dimensions: {shop: s, region: r, genre: g, customer: c, channel: h}
    records:
      noun: order
      key: order_id
      fields:
        amount: {sql: amount, unit: GBP}
        weight: {sql: weight_kg, unit: kg}
  payroll: {connection: db, owner: finance, time: day, dimensions: {shop: s, region: r}}
measures:
  revenue: {synonyms: [sales], table: orders, sql: sum(amount), unit: GBP}
  orders: {table: orders, sql: count(*)}
  customers: {table: orders, sql: count(distinct c)}
  refunds: {table: orders, sql: sum(refunded), unit: GBP, better: lower}
  wages: {table: payroll, sql: sum(paid), unit: GBP, better: lower}
values:
  shop: Ludlow, Whitby, Totnes, Hexham
  region: North, South
  genre: Crime, Poetry, Travel, Cookery
  customer: Ada Finch, Bram Okafor, Cleo Marsh, Best Sellers Club
  channel: counter, web
questions: |
  June revenue for the top shop by orders in May => = revenue by shop, June 2025 (2025-06-01 to 2025-06-30), the highest by orders in May 2025
  revenue in the month when refunds were highest => revenue; by month; desc refunds 1
  revenue by genre for the top 2 shops by orders => = revenue for the 2 shops with the highest orders together by shop and genre, all dates
  revenue for all shops except the top 2 by orders => = revenue excluding the 2 shops with the highest orders, all dates
  Ludlow revenue minus Whitby revenue => revenue; shop=Ludlow|Whitby; by shop // +difference
  revenue minus wages by shop => revenue,wages; by shop // +difference
  which shop has the highest refunds as a percentage of revenue => = refunds as a percentage of revenue by shop, all dates, the highest by refunds as a percentage of revenue
  top 2 genres by revenue per order => = revenue divided by orders by genre, all dates, the 2 highest by revenue divided by orders
  which genres grew more than 10% in revenue in July vs June => = revenue by genre, July 2025 (2025-07-01 to 2025-07-31), with percentage change in revenue above 10%, compared with June 2025 (2025-06-01 to 2025-06-30)
  how many shops grew revenue in July => = number of shops with change in revenue against June 2025 (2025-06-01 to 2025-06-30) above GBP 0, July 2025 (2025-07-01 to 2025-07-31)
  which shops' revenue fell in July => = revenue by shop, July 2025 (2025-07-01 to 2025-07-31), with change in revenue below GBP 0, lowest change in revenue first, compared with June 2025 (2025-06-01 to 2025-06-30)
  second highest shop by revenue => revenue; by shop; desc revenue 2 // +place
  shops with above average revenue in July => = revenue by shop, July 2025 (2025-07-01 to 2025-07-31), with revenue above the average revenue per shop
  median monthly revenue in 2024 => = median revenue per month, 2024 (2024-01-01 to 2024-12-31)
  running total of revenue by month this year => = running total of revenue by month, 2025 (2025-01-01 to 2025-12-31)
  3 month rolling average of revenue => = 3-month rolling average of revenue by month, all dates
  revenue by day of the week => = revenue by day of the week, all dates
  orders on weekends in July => = orders on weekends, July 2025 (2025-07-01 to 2025-07-31)
  customers with no orders in July => orders; by customer; 2025-07; orders=0
  customers with orders in June but not in July => = orders by customer, June 2025 (2025-06-01 to 2025-06-30), with orders above 0, with no orders in July 2025
  how many genres had refunds in July => refunds; by genre; 2025-07; refunds>0 // +count
  was revenue above 50k in July? => revenue; 2025-07; revenue>50000
  revenue YTD vs last year => revenue; 2025-01-01..2025-08-20 // revenue; 2024-01-01..2024-08-20 // +change 0 1
  revenue this month vs last month => revenue; 2025-08-01..2025-08-20 // revenue; 2025-07-01..2025-07-20 // +change 0 1
  revenue by quarter for the last 2 years => revenue; by quarter; 2023-07..2025-06
  how many orders over 100 pounds were there in July => = orders with amount above GBP 100, July 2025 (2025-07-01 to 2025-07-31)
  orders with weight above 5 kg by shop => = orders with weight above 5 kg by shop, all dates
  what was the largest order in July => = highest amount by order and day, July 2025 (2025-07-01 to 2025-07-31), the highest by highest amount
  list the 5 largest orders by amount => = highest amount by order and day, all dates, the 5 highest by highest amount
  when was the last order for Ada Finch => = orders for customer Ada Finch by day, all dates, the last
  average weight by region => = average weight by region, all dates
  median order amount => = median amount, all dates
  avg(amount) by genre => = average amount by genre, all dates
  max weight in June => = highest weight by order and day, June 2025 (2025-06-01 to 2025-06-30), the highest by highest weight
  histogram of weight => = orders by weight, all dates, as a histogram
  largest single wages payment => stop
  break revenue down by genre => revenue; by genre
  split refunds up by channel => refunds; by channel
  bar chart of revenue by shop => revenue; by shop
  scatter plot of revenue against refunds => cannot
  customers by shop => customers; by shop
  top 3 customers by revenue => revenue; by customer; desc revenue 3
  Morning! I'm preparing for the board meeting. What was revenue in July? Thanks a lot. => revenue; 2025-07
  Sorry to bother you, but could you show me refunds by shop? => refunds; by shop
  Quick one: orders in June => orders; 2025-06
  What was revenue in July? Leave out Whitby. => revenue; shop!=Whitby; 2025-07
  What was revenue in July? I only care about the Oslo shop. => stop
  How much revenue is left? => stop
  Ludlow revenue in Q2 => revenue; shop=Ludlow; 2025-04..2025-06
  > which genres sold the most revenue there? => revenue; shop=Ludlow; by genre; 2025-04..2025-06; desc revenue
  revenue by channel in July => revenue; by channel; 2025-07
  > by shop instead of channel => revenue; by shop; 2025-07
  > go back => revenue; by channel; 2025-07
  revenue in July vs June => revenue; 2025-07 // revenue; 2025-06 // +change 0 1
  > split that by genre => revenue; by genre; 2025-07 // revenue; by genre; 2025-06 // +change 0 1
  > drill into Crime => revenue; genre=Crime; 2025-07 // revenue; genre=Crime; 2025-06 // +change 0 1
  top 3 shops by revenue in July => revenue; by shop; 2025-07; desc revenue 3
  > which of those had the most refunds? => refunds; shop=Ludlow|Whitby|Totnes; by shop; 2025-07; desc refunds 1
  Whitby revenue in June => revenue; shop=Whitby; 2025-06
  > refunds by genre => refunds; by genre
  > 1 => refunds; shop=Whitby; by genre; 2025-06
  revenue in June => revenue; 2025-06
  > revenue for Oslo in July => clarify
  > by genre => stop
  Ludlow orders in May => orders; shop=Ludlow; 2025-05
  > what will revenue be next year => cannot
  > and Whitby? => clarify
  Totnes refunds in May => refunds; shop=Totnes; 2025-05
  > what was our footfall in July => clarify
  > and in June? => clarify
  Hexham revenue in July => revenue; shop=Hexham; 2025-07
  > in July => revenue; shop=Hexham; 2025-07
  > for Hexham => revenue; shop=Hexham; 2025-07
  > by genre => revenue; shop=Hexham; by genre; 2025-07
  > by genre => revenue; shop=Hexham; by genre; 2025-07
  revenue by shop => revenue; by shop
  > excluding Whitby => revenue; shop!=Whitby; by shop
  > without Whitby => revenue; shop!=Whitby; by shop
  which shop had the most refunds there? => clarify
  what did they spend then? => stop OR off-topic
  shops with no Crime orders in July => orders; genre=Crime; by shop; 2025-07; orders=0
  average order value for the top 2 shops by orders => = average amount by shop, all dates, the 2 highest by orders
  revenue in July => revenue; 2025-07
  > was it any lower in May? => revenue; 2025-07 // revenue; 2025-05 // +change 0 1
  revenue by shop in July => revenue; by shop; 2025-07
  > revenue for just Ludlow => revenue; shop=Ludlow; 2025-07
  top 3 shops by revenue in July => revenue; by shop; 2025-07; desc revenue 3
  > top genre for each of them => revenue; shop=Ludlow|Whitby|Totnes; by genre,shop; 2025-07; desc revenue 1 shop
  refunds in July => refunds; 2025-07
  > what percentage of revenue is that? => refunds,revenue; 2025-07 // +ratio refunds revenue %
  revenue for Ludlow in July => revenue; shop=Ludlow; 2025-07
  > how does Whitby compare? => revenue; shop=Whitby|Ludlow; by shop; 2025-07 // +difference
  revenue by genre for the shop with the highest refunds in May => = revenue for the shop with the highest refunds in May 2025 by genre, May 2025 (2025-05-01 to 2025-05-31)
  revenue in each of the last three months => revenue; by month; 2025-05..2025-07
  which shop grew its revenue most between the first quarter and the second? => revenue; by shop; 2025-04..2025-06 // revenue; by shop; 2025-01..2025-03 // +change 0 1 desc 1
  I met Ludlow's manager, so how many orders did they take in July? => orders; shop=Ludlow; 2025-07
  refunds per 1,000 orders by shop => = (refunds divided by orders) times 1,000 by shop, all dates
  I'm visiting Ludlow. What was revenue in July? => stop
  average weight per order => = average weight, all dates
  orders by day of the week => = orders by day of the week, all dates
  > what share of that is weekends? => = orders on weekends, all dates, as a share of all parts of the week
  revenue by shop in June vs May => revenue; by shop; 2025-06 // revenue; by shop; 2025-05 // +change 0 1
  > which of them went down? => = revenue by shop, June 2025 (2025-06-01 to 2025-06-30), with change in revenue below GBP 0, lowest change in revenue first, compared with May 2025 (2025-05-01 to 2025-05-31)
  list orders over £100 => = highest amount with amount above GBP 100 by order and day, all dates, the 20 highest by highest amount
  > count them by shop => = orders with amount above GBP 100 by shop, all dates
