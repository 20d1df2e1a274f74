# A fictional haulier, with few synonyms, as in a first draft of a registry. Questions and readings are model-written.
version: 1
name: Kestrel Freight
calendar: {today: 2024-11-05}
teams: {dispatch: {}, fleet: {}, finance: {}}
tables:
  loads: {connection: db, owner: dispatch, time: day, dimensions: {origin: o, destination: d, customer_name: c, service_type: s, driver: r, status: t, depot_id: i}}
  trucks: {connection: db, owner: fleet, time: day, dimensions: {vehicle: v, driver: r, depot_id: i}}
  invoices: {connection: db, owner: finance, time: day, dimensions: {customer_name: c, service_type: s}}
measures:
  shipments: {table: loads, sql: count(*)}
  late_shipments: {table: loads, sql: count(*), where: late, better: lower}
  weight_kg: {table: loads, sql: sum(weight), unit: kg}
  avg_transit_days: {label: transit time, table: loads, sql: avg(days), unit: days, better: lower}
  on_time_pct: {label: on-time delivery rate, synonyms: [OTD], table: loads, sql: avg(on_time), unit: percent}
  distance_km: {label: distance, table: trucks, sql: sum(km), unit: km}
  fuel_cost: {table: trucks, sql: sum(fuel), unit: EUR, better: lower}
  toll_cost: {table: trucks, sql: sum(tolls), unit: EUR, better: lower}
  accidents: {table: trucks, sql: sum(accidents), better: lower}
  total_invoiced: {table: invoices, sql: sum(amount), unit: EUR}
  damage_claims: {table: invoices, sql: sum(claims), unit: EUR, better: lower}
  cost_per_km: {ratio: {numerator: fuel_cost, denominator: distance_km}, better: lower}
values:
  origin: Rotterdam, Hamburg, Lyon, Gdańsk, Milan
  destination: Rotterdam, Madrid, Lyon, Vienna, St. Gallen
  customer_name: Alder Foods B.V., Brightwell Ltd, C&M Steel, Nova Retail, Nova Pharma, 3 Rivers Paper
  service_type: Express, Standard, Next Day, Refrigerated
  driver: Jan de Vries, Marta Kowalska, Will Turner, April Jones
  status: delivered, in transit, cancelled, returned
  depot_id: 101, 102, 2020
  vehicle: TRK-014, TRK-015, VAN-7
questions: |
  shipments last wk => shipments; 2024-10-28..2024-11-03
  # of shipments by service in Oct => shipments; by service_type; 2024-10
  How many loads did we ship out of Hamburg in September? => shipments; origin=Hamburg; 2024-09
  shipments from Rotterdam to Madrid => shipments; origin=Rotterdam; destination=Madrid
  shipments to Lyon in Q3 => shipments; destination=Lyon; 2024-07..2024-09
  Lyon shipments => clarify
  > destination => shipments; destination=Lyon
  how many shipments were late last month? => late_shipments; 2024-10
  what percentage of shipments were late in October => late_shipments,shipments; 2024-10 // +ratio late_shipments shipments %
  what percent of deliveries were on time? => on_time_pct
  on time rate for express => on_time_pct; service_type=Express
  how many shipments are in transit => shipments; status=in transit
  cancelled shipments by customer => shipments; status=cancelled; by customer_name
  shipments that were not delivered => shipments; status!=delivered
  how many shipments haven't been delivered => shipments; status!=delivered
  total weight shipped to Vienna this year => weight_kg; destination=Vienna; 2024
  how many kg did we move for Brightwell => weight_kg; customer_name=Brightwell Ltd
  how many km did TRK-014 do in October => distance_km; vehicle=TRK-014; 2024-10
  fuel for trk 015 => fuel_cost; vehicle=TRK-015
  fuel cost for TRK-016 => clarify
  what did we spend on tolls in H1 => toll_cost; 2024-01..2024-06
  what were our costs last month => clarify
  fuel and toll costs per vehicle => fuel_cost,toll_cost; by vehicle
  cost per km by driver, cheapest first => cost_per_km; by driver; asc cost_per_km
  Which truck is the most expensive on fuel? => fuel_cost; by vehicle; desc fuel_cost 1 OR clarify
  which driver drove the furthest last month => distance_km; by driver; 2024-10; desc distance_km 1 OR stop
  who had the most accidents this year => accidents; by driver; 2024; desc accidents 1
  did Marta have any accidents in 2023 => accidents; driver=Marta Kowalska; 2023
  Will Turner's distance in April => distance_km; driver=Will Turner; 2024-04
  April Jones accidents => accidents; driver=April Jones
  de Vries OTD => on_time_pct; driver=Jan de Vries
  shipments for depot 101 => shipments; depot_id=101
  depot 2020 shipments in 2023 => shipments; depot_id=2020; 2023
  compare depots 101 and 102 on OTD => on_time_pct; depot_id=101|102; by depot_id // +difference
  how much did we invoice Nova last quarter => clarify
  > pharma => total_invoiced; customer_name=Nova Pharma; 2024-07..2024-09
  how much have we invoiced C&M Steel year to date => total_invoiced; customer_name=C&M Steel; 2024-01-01..2024-11-05
  invoiced amount for 3 rivers => total_invoiced; customer_name=3 Rivers Paper
  alder foods claims => clarify
  > yes => damage_claims; customer_name=Alder Foods B.V.
  gdansk weight by month, last 6 months => weight_kg; origin=Gdańsk; by month; 2024-05..2024-10
  next day shipments to st gallen => shipments; service_type=Next Day; destination=St. Gallen
  How long does Express take on average, in transit time? => avg_transit_days; service_type=Express
  average transit days by destination => avg_transit_days; by destination
  destinations where transit time is more than 3 days => avg_transit_days; by destination; avg_transit_days>3
  destinations where transit time is more than 2 weeks => stop
  customers we shipped over 10,000 kg for => weight_kg; by customer_name; weight_kg>10000
  drivers with fewer than 2 accidents and over 50k km => distance_km; by driver; accidents<2; distance_km>50000
  which customers account for the most weight => weight_kg; by customer_name; desc weight_kg
  5 worst destinations for OTD => on_time_pct; by destination; asc on_time_pct 5
  top ten origin destination pairs by shipments => shipments; by origin,destination; desc shipments 10
  second biggest customer by weight => weight_kg; by customer_name; desc weight_kg 2 // +place
  Our largest customer by amount invoiced? => total_invoiced; by customer_name; desc total_invoiced 1
  has OTD improved since last year? => on_time_pct; 2024-01-01..2024-11-05 // on_time_pct; 2023-01-01..2023-11-05 // +change 0 1
  is fuel cost going up? => fuel_cost; by month // +steps
  this week vs last week shipments => shipments; 2024-11-04..2024-11-05 // shipments; 2024-10-28..2024-10-29 // +change 0 1
  week on week change in late shipments for the last 8 weeks => late_shipments; by week; 2024-09-09..2024-11-03 // +steps
  ytd weight vs same period last year => weight_kg; 2024-01-01..2024-11-05 // weight_kg; 2023-01-01..2023-11-05 // +change 0 1
  Q3 this year vs Q3 last year, fuel cost => fuel_cost; 2024-07..2024-09 // fuel_cost; 2023-07..2023-09 // +change 0 1
  how does Express compare to Standard on transit time => avg_transit_days; service_type=Express|Standard; by service_type // +difference
  how does Express stack up against the other services for OTD => on_time_pct; by service_type
  Express OTD vs overall => on_time_pct; service_type=Express // on_time_pct // +change 0 1
  which customers shipped less this quarter than last quarter by weight => weight_kg; by customer_name; 2024-10..2024-12 // weight_kg; by customer_name; 2024-07..2024-09 // +change 0 1 asc OR stop
  how much of our weight is refrigerated? => weight_kg; service_type=Refrigerated // +share service_type OR weight_kg; service_type=Refrigerated
  claims as % of invoiced by customer => clarify
  > 1 => damage_claims,total_invoiced; by customer_name // +ratio damage_claims total_invoiced %
  average weight per shipment => weight_kg,shipments // +ratio weight_kg shipments
  average shipment weight => weight_kg,shipments // +ratio weight_kg shipments OR clarify
  median transit time => clarify
  cumulative shipments this year => = running total of shipments by month, 2024 (2024-01-01 to 2024-12-31)
  how many drivers had an accident in 2024 => accidents; by driver; 2024; accidents>0 // +count
  how many different customers did we invoice in October => total_invoiced; by customer_name; 2024-10; total_invoiced>0 // +count
  shipments before 2023 => shipments; 1900-01..2022-12
  shipments from March through June excluding June => shipments; 2024-03..2024-05
  shipments in 2023 except August => = shipments excluding August 2023, 2023 (2023-01-01 to 2023-12-31)
  shipments in the last 48 hours => stop
  the last 10 shipments => stop
  Hey team, quick q - what's our OTD looking like for Nova Retail this month? Cheers => on_time_pct; customer_name=Nova Retail; 2024-11
  Sorry if this is obvious but how many late shipments did we end up with in Q2? => late_shipments; 2024-04..2024-06
  I have a call with Brightwell at 3. What's their OTD for the past 3 months? => on_time_pct; customer_name=Brightwell Ltd; 2024-08..2024-10 OR clarify
  Do you happen to have fuel costs broken out by depot for last year => fuel_cost; by depot_id; 2023
  I'm interested in how the weight splits across destinations => weight_kg; by destination
  can I get shipments, weight and OTD for each driver for October please => shipments,weight_kg,on_time_pct; by driver; 2024-10
  SHIPMENTS BY STATUS YESTERDAY => shipments; by status; 2024-11-04
  shipments where status = returned and service = express => shipments; status=returned; service_type=Express
  shipmnets by destinaton => shipments; by destination
  what do you mean by OTD => reply
  what drivers do we have? => reply
  fuel cost by vehicle in October => fuel_cost; by vehicle; 2024-10
  > just the top 2 => fuel_cost; by vehicle; 2024-10; desc fuel_cost 2
  > and their distance too => fuel_cost,distance_km; by vehicle; 2024-10; desc fuel_cost 2
  > what about September => fuel_cost,distance_km; by vehicle; 2024-09; desc fuel_cost 2
  > show all of them => fuel_cost,distance_km; by vehicle; 2024-09; desc fuel_cost OR fuel_cost,distance_km; by vehicle; 2024-09
  > remove distance => fuel_cost; by vehicle; 2024-09; desc fuel_cost OR fuel_cost; by vehicle; 2024-09
  > and in total? => fuel_cost; 2024-09
  > for the whole year => fuel_cost; 2024
  OTD for Express last month => on_time_pct; service_type=Express; 2024-10
  > is that up or down? => on_time_pct; service_type=Express; 2024-10 // on_time_pct; service_type=Express; 2024-09 // +change 0 1
  > ok and Standard => on_time_pct; service_type=Standard; 2024-10 // on_time_pct; service_type=Standard; 2024-09 // +change 0 1
  > which driver was worst => on_time_pct; service_type=Standard; by driver; 2024-10; asc on_time_pct 1 // on_time_pct; service_type=Standard; by driver; 2024-09; asc on_time_pct 1 // +change 0 1 OR on_time_pct; service_type=Standard; by driver; 2024-10; asc on_time_pct 1
  > How many accidents did we have in 2023? => accidents; 2023
  > by quarter => accidents; by quarter; 2023
  > not 2023, 2022 => accidents; by quarter; 2022
  > weight by origin => weight_kg; by origin
