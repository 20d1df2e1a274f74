# A fictional energy supplier. The questions and their readings are model-written.
version: 1
name: Tidewater Energy
calendar: {today: 2023-10-24}
teams: {generation: {}, retail: {}, field: {}}
tables:
  metering: {connection: db, owner: generation, time: day, dimensions: {site: s, technology: t, country: c}}
  accounts: {connection: db, owner: retail, time: day, dimensions: {tariff: t, customer_segment: s, country: c, sales_channel: h}}
  jobs: {connection: db, owner: field, time: day, dimensions: {engineer: e, job_type: j, country: c, contractor: o}}
dimensions:
  site: {synonyms: [plant, asset]}
  country: {aliases: {Netherlands: [Holland, NL], Belgium: [BE]}}
measures:
  generation_mwh: {label: generation, synonyms: [energy generated, output], table: metering, sql: sum(mwh), unit: MWh}
  availability: {table: metering, sql: avg(up), unit: percent}
  outages: {table: metering, sql: sum(outages), better: lower}
  emissions: {label: CO2 emissions, synonyms: [emissions, carbon], table: metering, sql: sum(co2), unit: tonnes, better: lower}
  consumption: {synonyms: [usage], table: accounts, sql: sum(kwh), unit: kWh}
  revenue: {table: accounts, sql: sum(billed), unit: EUR}
  gross_margin: {table: accounts, sql: sum(margin) / sum(billed), unit: percent}
  customers: {table: accounts, sql: sum(active), over_time: last}
  overdue_debt: {synonyms: [arrears], table: accounts, sql: sum(overdue), unit: EUR, over_time: last, better: lower}
  jobs_completed: {table: jobs, sql: count(done_at)}
  first_time_fix_rate: {synonyms: [FTF], table: jobs, sql: avg(fixed), unit: percent}
  travel_time: {table: jobs, sql: avg(minutes), unit: minutes, better: lower}
values:
  site: North Sea One, Maasvlakte, Sol Real, Ardennes Hydro, Zeeland II
  technology: Offshore Wind, Onshore Wind, Solar, Gas, Hydro
  country: Netherlands, Belgium, Spain, Portugal
  tariff: Fixed, Variable, Green Plus, Off-Peak
  customer_segment: Residential, Small Business, Industrial
  sales_channel: Web, Phone, Broker, Door to Door
  engineer: Joost Bakker, Inés Ferrer, Luc Peeters, Rui Costa
  job_type: Meter Install, Repair, Inspection
  contractor: VoltWorks, Ampere & Co, In-house
questions: |
  generation last month => generation_mwh; 2023-09
  How much energy did we generate in Spain in Q3? => generation_mwh; country=Spain; 2023-07..2023-09
  how many MWh did Maasvlakte produce yesterday => generation_mwh; site=Maasvlakte; 2023-10-23
  solar output by month this year => generation_mwh; technology=Solar; by month; 2023
  wind generation => clarify
  > offshore => generation_mwh; technology=Offshore Wind
  availability at North Sea One for the past 30 days => availability; site=North Sea One; 2023-09-24..2023-10-23
  Which asset had the worst availability in September? => availability; by site; 2023-09; asc availability 1
  were there any outages at Zeeland last week => outages; site=Zeeland II; 2023-10-16..2023-10-22
  outages by technology and country, 2022 => outages; by technology,country; 2022
  nuclear output => clarify
  what were our carbon emissions from gas last year => emissions; technology=Gas; 2022
  how many tonnes of CO2 did we emit in H1 => emissions; 2023-01..2023-06 OR stop
  emissions per MWh by site => emissions,generation_mwh; by site // +ratio emissions generation_mwh
  how much did industrial customers consume in August => consumption; customer_segment=Industrial; 2023-08
  residential usage in Holland, weekly, since July => consumption; customer_segment=Residential; country=Netherlands; by week; 2023-07-01..2023-10-24
  revenue by tariff => revenue; by tariff
  revenue from small business in BE => revenue; customer_segment=Small Business; country=Belgium
  what's the margin on Green Plus => gross_margin; tariff=Green Plus OR clarify
  gross margin fixed vs variable => gross_margin; tariff=Fixed|Variable; by tariff // +difference
  How many customers do we have in Portugal? => customers; country=Portugal
  how many customers are on the off peak tariff => customers; tariff=Off-Peak
  customers by segment => customers; by customer_segment
  customer numbers by month over the last two years => customers; by month; 2021-10..2023-09
  revenue per customer by channel => revenue,customers; by sales_channel // +ratio revenue customers
  how much are we owed in arrears right now => overdue_debt
  which segment has the most overdue debt => overdue_debt; by customer_segment; desc overdue_debt 1
  How many jobs did Joost complete last week? => jobs_completed; engineer=Joost Bakker; 2023-10-16..2023-10-22
  completed meter installs in October => jobs_completed; job_type=Meter Install; 2023-10
  > and in September => jobs_completed; job_type=Meter Install; 2023-09
  jobs completed per engineer per week in September => jobs_completed; by engineer,week; 2023-09
  FTF for ampere and co => first_time_fix_rate; contractor=Ampere & Co
  first time fix by contractor, worst first => first_time_fix_rate; by contractor; asc first_time_fix_rate
  what's Ines's average travel time => travel_time; engineer=Inés Ferrer
  engineers with travel time above 45 minutes => travel_time; by engineer; travel_time>45
  sites with availability less than 95% and at least 3 outages => availability,outages; by site; availability<0.95; outages>=3
  How many sites generated more than 10,000 MWh last month? => generation_mwh; by site; 2023-09; generation_mwh>10000 // +count
  top three engineers by jobs completed in Q3 => jobs_completed; by engineer; 2023-07..2023-09; desc jobs_completed 3
  the 2 least available sites => availability; by site; asc availability 2
  which day last month had the highest consumption => consumption; by day; 2023-09; desc consumption 1
  biggest site by output in each country => generation_mwh; by site,country; desc generation_mwh 1 country
  Sort the tariffs by gross margin => gross_margin; by tariff; desc gross_margin
  Has revenue grown compared with the same quarter last year? => revenue; 2023-10-01..2023-10-24 // revenue; 2022-10-01..2022-10-24 // +change 0 1 OR stop
  Q3 revenue vs Q2 by country => revenue; by country; 2023-07..2023-09 // revenue; by country; 2023-04..2023-06 // +change 0 1
  how much did emissions fall from 2021 to 2022? => emissions; 2021 // emissions; 2022 // +change 1 0
  September consumption, year on year => consumption; 2023-09 // consumption; 2022-09 // +change 0 1
  which tariff grew fastest by customers last quarter => customers; by tariff; 2023-07..2023-09 // customers; by tariff; 2023-04..2023-06 // +change 0 1 desc 1 %
  Is availability improving at Sol Real? => availability; site=Sol Real; by month // +steps
  did Spain generate more than Portugal last month => generation_mwh; country=Spain|Portugal; by country; 2023-09 // +difference
  How do the contractors compare on first time fix rate? => first_time_fix_rate; by contractor
  generation vs consumption by country => generation_mwh,consumption; by country
  What percentage of our generation is solar? => generation_mwh; technology=Solar // +share technology
  generation mix by technology in 2022 => generation_mwh; by technology; 2022 // +share technology
  how much of Spain's revenue comes from brokers => revenue; country=Spain; sales_channel=Broker // +share sales_channel
  arrears as a share of revenue by segment => overdue_debt,revenue; by customer_segment // +ratio overdue_debt revenue %
  average daily generation in September => generation_mwh; by day; 2023-09 // +average
  on average how many jobs does an engineer complete => jobs_completed; by engineer // +average OR stop
  output excluding gas => generation_mwh; technology!=Gas
  revenue for all channels except door to door => revenue; sales_channel!=Door to Door
  renewable output => clarify
  consumption at night => clarify
  revenue in Luxembourg => clarify
  outages between 1 and 10 October => outages; 2023-10-01..2023-10-10
  revenue Jan-Jun => revenue; 2023-01..2023-06
  revenue QTD => revenue; 2023-10-01..2023-10-24
  output on 2023-08-15 => generation_mwh; 2023-08-15
  output and emissions for gas in July and August => generation_mwh,emissions; technology=Gas; 2023-07 // generation_mwh,emissions; technology=Gas; 2023-08
  Spain revenue in Q2 and Belgium customers in Q3 => revenue; country=Spain; 2023-04..2023-06 // customers; country=Belgium; 2023-07..2023-09
  Good morning! Could you kindly share the outage count by site for last month? => outages; by site; 2023-09
  I'm doing some analysis and it would help to know revenue by segment for 2022 => revenue; by customer_segment; 2022
  hey so my boss wants to know how much solar we generated in July lol => generation_mwh; technology=Solar; 2023-07
  Before I forget, what was FTF last week? => first_time_fix_rate; 2023-10-16..2023-10-22
  Can I have a table of availability for each site, by month, for this year? => availability; by site,month; 2023
  Any chance of getting last quarter's emissions by country? Thanks in advance => emissions; by country; 2023-07..2023-09
  Tell me about revenue in Portugal => revenue; country=Portugal
  where are we at with jobs completed this month => jobs_completed; 2023-10
  consumtion by segmnt in septmber => consumption; by customer_segment; 2023-09
  what does FTF mean? => reply
  how is gross margin worked out => reply
  which tariffs do we offer => reply
  who should I contact about arrears => reply
  predict consumption for December => cannot
  switch me to the green tariff => off-topic OR stop
  is Spain nice in October => off-topic OR stop
  generation by site in September => generation_mwh; by site; 2023-09
  > solar only => generation_mwh; technology=Solar; by site; 2023-09
  > and August => generation_mwh; technology=Solar; by site; 2023-08
  > availability too => generation_mwh,availability; technology=Solar; by site; 2023-08
  > any technology => generation_mwh,availability; by site; 2023-08
  > which had the lowest availability? => availability; by site; 2023-08; asc availability 1
  > how many outages did it have? => outages; site=North Sea One; 2023-08
  > show that daily => outages; site=North Sea One; by day; 2023-08
  > revenue by country for 2022 => revenue; by country; 2022
  > how about the year before => revenue; by country; 2021
  > leave out Spain => revenue; country!=Spain; by country; 2021
  > what's the total? => revenue; country!=Spain; 2021
  jobs completed by VoltWorks in Q3 => jobs_completed; contractor=VoltWorks; 2023-07..2023-09
  > compare with in-house => jobs_completed; contractor=VoltWorks|In-house; by contractor; 2023-07..2023-09 // +difference
  > and FTF? => first_time_fix_rate; contractor=VoltWorks|In-house; by contractor; 2023-07..2023-09 // +difference
  > no, for repairs only => first_time_fix_rate; contractor=VoltWorks|In-house; job_type=Repair; by contractor; 2023-07..2023-09 // +difference
  > start again => reply
  > by engineer => clarify
