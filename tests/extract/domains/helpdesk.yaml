# A fictional software company's support desk. The questions and their readings are model-written.
version: 1
name: Fernhill Software
calendar: {today: 2025-08-20}
teams: {support: {contact: "#support-data"}, finance: {contact: "#finance"}}
tables:
  tickets: {connection: db, owner: support, time: day, dimensions: {customer: c, agent: a, priority: p, product: r, country: n, channel: h}}
  billing: {connection: db, owner: finance, time: day, dimensions: {customer: c, product: r, country: n, plan: p}}
dimensions:
  customer: {synonyms: [account, client]}
  country: {aliases: {United States: [US, USA], United Kingdom: [UK]}}
measures:
  tickets_opened: {synonyms: [tickets, new tickets, ticket volume], table: tickets, sql: count(*), better: lower}
  tickets_resolved: {table: tickets, sql: count(resolved_at)}
  escalations: {table: tickets, sql: sum(escalated), better: lower}
  resolution_hours: {label: average resolution time, synonyms: [time to resolve], table: tickets, sql: avg(hours), unit: hours, better: lower}
  csat: {label: CSAT, synonyms: [satisfaction, customer satisfaction], table: tickets, sql: avg(happy), unit: percent}
  backlog: {table: tickets, sql: sum(waiting), over_time: last, better: lower}
  revenue: {synonyms: [billings, sales], table: billing, sql: sum(amount), unit: USD}
  refunds: {table: billing, sql: sum(refunded), unit: USD, better: lower}
  churn_rate: {table: billing, sql: sum(left) / count(*), unit: percent, better: lower}
  nps: {label: NPS}
values:
  customer: Globex, Initech, Umbrella Health, Stark Logistics, Wayne & Sons, Müller GmbH, May, O'Neill Partners
  agent: Priya Nair, Tom Becker, Ana Souza, Tom Hardy
  priority: Low, Medium, High, Urgent
  product: Live, Ledger, Payroll Pro, Insights
  country: United States, United Kingdom, Germany, France, Brazil, South Africa
  channel: email, chat, phone
  plan: Free, Starter, Business, Enterprise
questions: |
  How many tickets did we get last month? => tickets_opened; 2025-07
  tickets by priority => tickets_opened; by priority
  how many tickets were resolved in June => tickets_resolved; 2025-06
  How many tickets did Priya resolve last week? => tickets_resolved; agent=Priya Nair; 2025-08-11..2025-08-17
  resolved tickets per agent in Q2 => tickets_resolved; by agent; 2025-04..2025-06
  tickets opened and resolved by month this year => tickets_opened,tickets_resolved; by month; 2025
  csat ytd => csat; 2025-01-01..2025-08-20
  What's our CSAT on chat vs phone? => csat; channel=chat|phone; by channel // +difference
  Which agent has the best CSAT? => csat; by agent; desc csat 1
  who resolved the most tickets in July => clarify
  which agents have the slowest resolution time => resolution_hours; by agent; desc resolution_hours
  avg resolution time for urgent tickets => resolution_hours; priority=Urgent
  high priority tickets last quarter => tickets_opened; priority=High; 2025-04..2025-06
  top 5 customers by revenue in 2024 => revenue; by customer; 2024; desc revenue 5
  Who are our ten biggest customers by sales? => revenue; by customer; desc revenue 10
  bottom three products on csat => csat; by product; asc csat 3
  revenue in the US last year => revenue; country=United States; 2024
  revenue UK vs Germany H1 => revenue; country=United Kingdom|Germany; by country; 2025-01..2025-06 // +difference
  Hi! Could you please tell me how much revenue we made from Enterprise customers in March? Thanks => revenue; plan=Enterprise; 2025-03
  I'm putting together a deck for the board and need monthly revenue for 2024 => revenue; by month; 2024
  refunds as a percentage of revenue last quarter => refunds,revenue; 2025-04..2025-06 // +ratio refunds revenue %
  escalations per ticket by product => escalations,tickets_opened; by product // +ratio escalations tickets_opened
  what share of revenue comes from Germany? => revenue; country=Germany // +share country
  What percentage of tickets came in via email in July? => tickets_opened; channel=email; 2025-07 // +share channel
  revenue mix by plan => revenue; by plan // +share plan
  how did revenue change from Q1 to Q2 => revenue; 2025-01..2025-03 // revenue; 2025-04..2025-06 // +change 1 0
  revenue growth in 2024 => revenue; 2024 // revenue; 2023 // +change 0 1
  July tickets vs June => tickets_opened; 2025-07 // tickets_opened; 2025-06 // +change 0 1
  did refunds go up last month? => refunds; 2025-07 // refunds; 2025-06 // +change 0 1
  revenue in July compared to the same month last year => revenue; 2025-07 // revenue; 2024-07 // +change 0 1
  Q2 revenue yoy => revenue; 2025-04..2025-06 // revenue; 2024-04..2024-06 // +change 0 1
  month over month tickets this year => tickets_opened; by month; 2025 // +steps
  which product grew the most in revenue last quarter => revenue; by product; 2025-04..2025-06 // revenue; by product; 2025-01..2025-03 // +change 0 1 desc 1
  which country had the biggest drop in csat in July => csat; by country; 2025-07 // csat; by country; 2025-06 // +change 0 1 asc 1
  churn trend => churn_rate; by month
  show me the backlog over the last 6 months => backlog; 2025-02..2025-07 OR backlog; by month; 2025-02..2025-07
  what is the backlog right now => backlog
  weekly escalations since June => escalations; by week; 2025-06-01..2025-08-20
  customers with more than 100 tickets this year => tickets_opened; by customer; 2025; tickets_opened>100
  which agents have csat below 80% => csat; by agent; csat<0.8
  how many customers had revenue over $50k in 2024 => revenue; by customer; 2024; revenue>50000 // +count
  top 3 agents by csat with at least 200 tickets => csat; by agent; desc csat 3; tickets_opened>=200
  revenue excluding the Free plan => revenue; plan!=Free
  tickets not from Germany or France => tickets_opened; country!=Germany|France
  non-urgent tickets in May 2025 => tickets_opened; priority!=Urgent; 2025-05
  revenue by country and plan => revenue; by country,plan
  break down escalations by agent for Ledger => escalations; product=Ledger; by agent
  top 2 customers in each country by revenue => revenue; by customer,country; desc revenue 2 country
  best month for revenue in 2024 => revenue; by month; 2024; desc revenue 1
  what day had the most tickets last month => tickets_opened; by day; 2025-07; desc tickets_opened 1
  average monthly revenue in 2024 => revenue; by month; 2024 // +average
  average number of tickets per day in July => tickets_opened; by day; 2025-07 // +average
  average revenue per customer => revenue; by customer // +average
  muller revenue => revenue; customer=Müller GmbH
  Wayne and Sons' refunds last year => refunds; customer=Wayne & Sons; 2024
  o'neill tickets => tickets_opened; customer=O'Neill Partners
  revnue for initehc last mnth => revenue; customer=Initech; 2025-07
  tickets for Tom => clarify
  > Becker => tickets_opened; agent=Tom Becker
  revenue in May => revenue; 2025-05
  revenue for customer May => revenue; customer=May
  revenue for May => clarify
  > 1 => revenue; 2025-05
  how many tickets are live => clarify
  tickets for Live in June => tickets_opened; product=Live; 2025-06
  revenue in Spain => clarify
  revenue in Africa => clarify
  tickets from angry customers => clarify
  how many refunds did we have in June => clarify
  what's our gross margin this year => stop
  what was revenue between 1 March and 15 April => revenue; 2025-03-01..2025-04-15
  revenue and refunds for Payroll Pro in the last 90 days => revenue,refunds; product=Payroll Pro; 2025-05-22..2025-08-19
  Ledger revenue in June and Insights refunds in July => revenue; product=Ledger; 2025-06 // refunds; product=Insights; 2025-07
  total revenue for France and Germany combined => revenue; country=France|Germany
  Is CSAT higher on chat or email? => csat; channel=chat|email; by channel // +difference
  was revenue above 1m last quarter? => revenue; 2025-04..2025-06; revenue>1000000
  rank countries by churn => churn_rate; by country; desc churn_rate
  where do we get the most escalations => escalations; by country; desc escalations 1
  how are we doing on satisfaction this quarter => csat; 2025-07..2025-09
  how long does it take to resolve a ticket on average => resolution_hours OR clarify
  how much did we refund Globex => refunds; customer=Globex
  how many tickets got escalated last week => escalations; 2025-08-11..2025-08-17
  give me revenue, refunds and churn for Q1 => revenue,refunds,churn_rate; 2025-01..2025-03
  which plans are there => reply
  what does CSAT stand for => reply
  who owns revenue => reply
  forecast revenue for next quarter => cannot
  tell me a joke about tickets => off-topic
  book me two tickets to Paris => off-topic
  revenue by product last quarter => revenue; by product; 2025-04..2025-06
  > only Germany => revenue; country=Germany; by product; 2025-04..2025-06
  > what about France? => revenue; country=France; by product; 2025-04..2025-06
  > add refunds => revenue,refunds; country=France; by product; 2025-04..2025-06
  > by plan instead => revenue,refunds; country=France; by plan; 2025-04..2025-06
  > drop the country filter => revenue,refunds; by plan; 2025-04..2025-06
  > and the quarter before? => revenue,refunds; by plan; 2025-01..2025-03
  > tickets in June => tickets_opened; 2025-06
  top 3 customers by tickets => tickets_opened; by customer; desc tickets_opened 3
  > make it top 5 => tickets_opened; by customer; desc tickets_opened 5
  > and the bottom? => tickets_opened; by customer; asc tickets_opened 5
  > what's their revenue? => revenue; customer=Globex|Initech|Umbrella Health|Stark Logistics|Wayne & Sons; by customer
  which product had the most escalations in July? => escalations; by product; 2025-07; desc escalations 1
  > what was its csat? => csat; product=Live; 2025-07
  > how does that compare with June? => csat; product=Live; 2025-07 // csat; product=Live; 2025-06 // +change 0 1
  > why is it lower? => = what drove the change in CSAT for product Live, July 2025 (2025-07-01 to 2025-07-31), compared with June 2025 (2025-06-01 to 2025-06-30)
  Globex revenue this year => revenue; customer=Globex; 2025
  > vs Initech => revenue; customer=Globex|Initech; by customer; 2025 // +difference
  > monthly => revenue; customer=Globex|Initech; by month,customer; 2025 // +difference
  our best customer => clarify
  > revenue => revenue; by customer; desc revenue 1
  what share of 2024 revenue fell on weekends? => = revenue on weekends, 2024 (2024-01-01 to 2024-12-31), as a share of all parts of the week
  revenue in January 2024 => revenue; 2024-01
  > how does that compare with July of that year? => revenue; 2024-07 // revenue; 2024-01 // +change 0 1
  rank the countries by churn rate => churn_rate; by country; asc churn_rate OR churn_rate; by country; desc churn_rate
  > break the rate down by plan => churn_rate; by plan
  churn rate by country => churn_rate; by country
  > for the worst of them, break the rate down by plan => = churn rate for the country with the highest churn rate by plan, all dates
  revenue for Globex, Initech and Stark Logistics => revenue; customer=Globex|Initech|Stark Logistics; by customer
  > now the bottom 3 => revenue; by customer; asc revenue 3
  revenue for the 12 months to 30 June 2025 => revenue; 2024-07..2025-06
  revenue for Globex in May => revenue; customer=Globex; 2025-05
  > wow, is that more than Initech? => revenue; customer=Globex|Initech; by customer; 2025-05 // +difference
