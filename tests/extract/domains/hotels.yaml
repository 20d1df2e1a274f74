# A fictional hotel group whose fiscal year starts in April. The questions and their readings are model-written.
version: 1
name: Harbourlight Hotels
calendar: {today: 2026-02-11, fiscal_year_starts: 4}
teams: {commercial: {}, operations: {contact: ops@example.com}, people: {}}
tables:
  stays: {connection: db, owner: commercial, time: night, dimensions: {hotel: h, city: c, room_type: r, booking_channel: b, segment: s, guest_country: g}}
  upkeep: {connection: db, owner: operations, time: day, dimensions: {hotel: h, city: c, department: d}}
  staff: {connection: db, owner: people, time: day, dimensions: {hotel: h, department: d}}
dimensions:
  hotel: {synonyms: [property]}
  booking_channel: {synonyms: [channel, source], aliases: {OTA: [online travel agents]}}
  city: {aliases: {New York: [NYC]}}
measures:
  room_revenue: {table: stays, sql: sum(room), unit: GBP}
  fb_revenue: {label: F&B revenue, synonyms: [food and beverage revenue], table: stays, sql: sum(fb), unit: GBP}
  bookings: {synonyms: [reservations], table: stays, sql: count(distinct booking)}
  cancellations: {table: stays, sql: count(*), where: cancelled, better: lower}
  nights: {label: room nights, synonyms: [nights sold], table: stays, sql: sum(nights), unit: nights}
  occupancy: {label: occupancy rate, table: stays, sql: sum(sold) / sum(rooms), unit: percent}
  adr: {label: ADR, synonyms: [average daily rate], table: stays, sql: sum(room) / sum(nights), unit: GBP}
  revpar: {label: RevPAR, synonyms: [revenue per available room], table: stays, sql: sum(room) / sum(rooms), unit: GBP}
  complaints: {table: upkeep, sql: sum(complaints), better: lower}
  energy: {label: energy use, synonyms: [energy consumption, electricity], table: upkeep, sql: sum(kwh), unit: kWh, better: lower}
  maintenance_cost: {synonyms: [repairs], table: upkeep, sql: sum(cost), unit: GBP, better: lower}
  headcount: {synonyms: [staff, employees], table: staff, sql: sum(people), over_time: last}
  payroll: {table: staff, sql: sum(pay), unit: GBP, visible_to: [people]}
values:
  hotel: The Grand Brighton, Riverside Inn, Park View, Harbourlight Soho, Hotel 41, Château Lumière, Airport Express
  city: London, Brighton, Paris, New York, York, Reading, Nice
  room_type: Single, Double, Suite, Family
  booking_channel: Direct, OTA, Travel Agent, Walk-in
  segment: Business, Leisure, Group
  guest_country: France, Germany, Japan, Ireland, Turkey
  department: Housekeeping, Front Office, Kitchen, IT, Spa
questions: |
  What was occupancy like in London over Christmas? => clarify
  occupancy by property, last 4 wks => occupancy; by hotel; 2026-01-12..2026-02-08
  revpar fy25 v fy24 => revpar; 2024-04..2025-03 // revpar; 2023-04..2024-03 // +change 0 1
  Q1 bookings => bookings; 2025-04..2025-06
  Morning! Any chance you could dig out the ADR for Park View for January? => adr; hotel=Park View; 2026-01
  I'd love to see how cancellations have been trending over the past year => cancellations; by month; 2025-02..2026-01
  how many bookings were cancelled in December => cancellations; 2025-12
  how many people cancelled last week => cancellations; 2026-02-02..2026-02-08 OR clarify
  How many nights did we sell in Paris in 2025? => nights; city=Paris; 2025
  what was revenue last month => clarify
  > room => room_revenue; 2026-01
  room and F&B revenue by hotel => room_revenue,fb_revenue; by hotel
  which of our hotels gets the most complaints? => complaints; by hotel; desc complaints 1 OR complaints; by hotel; desc complaints
  Which hotel is doing worst on complaints this year => complaints; by hotel; 2026; desc complaints 1
  what are the five least occupied hotels => occupancy; by hotel; asc occupancy 5
  list hotels by revpar, highest first => revpar; by hotel; desc revpar
  give me a league table of cities on ADR => adr; by city; desc adr
  Suite ADR in NYC, Nov-Jan => adr; room_type=Suite; city=New York; 2025-11..2026-01
  adr for double rooms => adr; room_type=Double
  bookings in York => bookings; city=York
  bookings in nice last summer => clarify
  occupancy in reading => occupancy; city=Reading
  business bookings in January => bookings; segment=Business; 2026-01
  group vs leisure room nights => nights; segment=Group|Leisure; by segment // +difference
  headcount in IT => headcount; department=IT
  how many staff work in housekeeping => headcount; department=Housekeeping
  how many employees did we have at the end of 2025 => headcount; 1900-01..2025-12 OR headcount; 2025
  what proportion of our reservations are made direct? => bookings; booking_channel=Direct // +share booking_channel
  OTA share of room revenue in London => room_revenue; booking_channel=OTA; city=London // +share booking_channel
  what % of London's room revenue comes through OTAs => room_revenue; booking_channel=OTA; city=London // +share booking_channel
  each channel's share of bookings last quarter => bookings; by booking_channel; 2025-10..2025-12 // +share booking_channel
  direct share of bookings by month => bookings; booking_channel=Direct; by month // +share booking_channel
  cancellations as a share of bookings, by channel => cancellations,bookings; by booking_channel // +ratio cancellations bookings %
  what's the cancellation rate => stop
  energy use per room night by city => energy,nights; by city // +ratio energy nights
  how much electricity did Riverside use in week 3 => energy; hotel=Riverside Inn; 2026-01-12..2026-01-18
  how much have we spent on repairs so far this year => maintenance_cost; 2026-01-01..2026-02-11
  maintenance costs at chateau lumiere since October => maintenance_cost; hotel=Château Lumière; 2025-10-01..2026-02-11
  hotel 41 revpar yesterday => revpar; hotel=Hotel 41; 2026-02-10
  hotel 42 revpar => clarify
  Are bookings up or down on last year? => bookings; 2026 // bookings; 2025 // +change 0 1 OR bookings; 2026-01-01..2026-02-11 // bookings; 2025-01-01..2025-02-11 // +change 0 1
  is January's occupancy better than December's => occupancy; 2026-01 // occupancy; 2025-12 // +change 0 1
  January ADR against last January => adr; 2026-01 // adr; 2025-01 // +change 0 1
  how much higher was ADR in Paris than in London? => adr; city=Paris|London; by city // +difference
  What's the difference in occupancy between Paris and Nice? => occupancy; city=Paris|Nice; by city // +difference
  by how much did complaints fall between November and December => complaints; 2025-11 // complaints; 2025-12 // +change 1 0
  % change in bookings 2024 to 2025 => bookings; 2024 // bookings; 2025 // +change 1 0
  last 3 months' bookings vs the previous 3 months => bookings; 2025-11..2026-01 // bookings; 2025-08..2025-10 // +change 0 1
  most improved hotel on occupancy, January vs December => occupancy; by hotel; 2026-01 // occupancy; by hotel; 2025-12 // +change 0 1 desc 1
  fastest growing channels by bookings in 2025 => bookings; by booking_channel; 2025 // bookings; by booking_channel; 2024 // +change 0 1 desc %
  hotels where occupancy was under 60 percent in January => occupancy; by hotel; 2026-01; occupancy<0.6
  any hotels with 50+ complaints? => complaints; by hotel; complaints>=50
  cities with ADR between £100 and £150 => adr; by city; adr>=100; adr<=150
  days with occupancy above 95% last month => occupancy; by day; 2026-01; occupancy>0.95
  which hotels have above average ADR => = ADR by hotel, all dates, with ADR above the overall ADR
  hotels with no complaints => complaints; by hotel; complaints=0
  bookings over £500 => stop
  room revenue for everything except London and Paris => room_revenue; city!=London|Paris
  room revenue outside London excluding OTA bookings => room_revenue; city!=London; booking_channel!=OTA
  bookings from Japanese guests => clarify OR bookings; guest_country=Japan
  bookings from guests from Ireland or Germany => bookings; guest_country=Ireland|Germany
  bookings from Iceland => clarify
  bookings by day of week => = bookings by day of the week, all dates
  weekend occupancy => = occupancy rate on weekends, all dates
  occupancy on Fridays => = occupancy rate on Friday, all dates
  daily bookings for the first week of January => bookings; by day; 2026-01-01..2026-01-07
  bookings 1-15 Jan => bookings; 2026-01-01..2026-01-15
  complaints on 03/04/2025 => clarify
  > 3 April 2025 => complaints; 2025-04-03
  quarterly revpar for the last two fiscal years => revpar; by quarter; 2023-04..2025-03
  revpar in 2023, 2024 and 2025 => revpar; 2023 // revpar; 2024 // revpar; 2025
  when was occupancy at its highest => clarify
  > month => occupancy; by month; desc occupancy 1
  what was our busiest month for bookings last year => bookings; by month; 2025; desc bookings 1
  best and worst hotel by revpar => revpar; by hotel; desc revpar 1 // revpar; by hotel; asc revpar 1
  the best room type for ADR in every city => adr; by room_type,city; desc adr 1 city
  ADR and occupancy for the top 3 hotels by room revenue => adr,occupancy; by hotel; desc room_revenue 3
  on average, how many bookings do we take a week? => bookings; by week // +average
  total bookings to date => bookings
  bookings split by segment and room type for Soho => bookings; hotel=Harbourlight Soho; by segment,room_type
  city-wise complaints => complaints; by city
  Brighton complaints => complaints; city=Brighton
  the Grand's complaints => complaints; hotel=The Grand Brighton
  walk in bookings mtd => bookings; booking_channel=Walk-in; 2026-02-01..2026-02-11
  My manager is asking what our RevPAR was last week. Can you help? => revpar; 2026-02-02..2026-02-08
  need the occupancy numbers for Paris for tomorrow's meeting => occupancy; city=Paris
  Could I get a month-by-month view of F&B revenue, London only, for 2025? => fb_revenue; city=London; by month; 2025
  just wondering how London did last month in terms of revpar => revpar; city=London; 2026-01
  Park View? => clarify
  > occupancy => occupancy; hotel=Park View
  payroll by hotel => payroll; by hotel
  how is RevPAR calculated => reply
  what's the difference between ADR and RevPAR => reply
  raise the ADR in London by 10% => cannot
  can you recommend a nice hotel in Paris => off-topic OR cannot
  what's the capital of Turkey => off-topic
  occupancy in London in January => occupancy; city=London; 2026-01
  > Paris? => occupancy; city=Paris; 2026-01
  > and how about the month before that => occupancy; city=Paris; 2025-12
  > can you break that down by room type => occupancy; city=Paris; by room_type; 2025-12
  > without suites => occupancy; city=Paris; room_type!=Suite; by room_type; 2025-12
  > sort it lowest to highest => occupancy; city=Paris; room_type!=Suite; by room_type; 2025-12; asc occupancy
  > put suites back in => occupancy; city=Paris; by room_type; 2025-12; asc occupancy
  > no, I wanted ADR => adr; city=Paris; by room_type; 2025-12; asc adr
  > thanks! => reply
  > same for all cities => adr; by room_type; 2025-12; asc adr
  bookings by channel in 2025 => bookings; by booking_channel; 2025
  > as percentages => bookings; by booking_channel; 2025 // +share booking_channel
  > which one's biggest? => bookings; by booking_channel; 2025; desc bookings 1 // +share booking_channel
  > show me that one by month => bookings; booking_channel=Direct; by month; 2025 // +share booking_channel OR bookings; booking_channel=Direct; by month; 2025
  complaints last month => complaints; 2026-01
  > is that more than usual? => stop
  > and the year before? => complaints; 2025-01 OR stop
  > which department was that mostly? => complaints; by department; 2025-01; desc complaints 1 OR complaints; by department; 2025-01 OR stop
  > what time is it => off-topic
