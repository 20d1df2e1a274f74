# A fictional cinema chain whose fiscal year starts in April. The questions and their readings are model-written.
version: 1
name: Starlight Cinemas
calendar: {today: 2026-09-16, fiscal_year_starts: 4}
teams: {box_office: {}, estates: {}}
tables:
  shows: {connection: db, owner: box_office, time: day, dimensions: {cinema: c, area: a, film: f, genre: g, format: m}}
  repairs: {connection: db, owner: estates, time: day, dimensions: {cinema: c, fault: t}}
dimensions:
  cinema: {synonyms: [site]}
measures:
  tickets: {label: tickets sold, synonyms: [admissions], table: shows, sql: sum(sold), unit: tickets}
  takings: {synonyms: [revenue], table: shows, sql: sum(paid), unit: GBP}
  orders: {table: shows, sql: count(distinct basket)}
  occupancy: {table: shows, sql: sum(sold) / sum(seats), unit: percent}
  repair_cost: {table: repairs, sql: sum(cost), unit: GBP, better: lower}
  downtime: {table: repairs, sql: sum(hours), unit: hours, better: lower}
values:
  cinema: York, Bath, Reading, Leeds Docks
  area: North, South, Wales
  film: Up, Heat, 1917, Top Gun
  genre: Drama, Comedy
  format: IMAX, 3D
  fault: Projector, Sound, Other
questions: |
  May takings in 2024 => takings; 2024-05
  2024 takings for May and June => takings; 2024-05 // takings; 2024-06
  in 2024, what were takings in May? => takings; 2024-05
  last year's takings in March => takings; 2025-03
  FY2025 takings in Q2 => takings; 2024-07..2024-09
  takings in 2025 from March to May => takings; 2025-03..2025-05
  in 2024 how did takings change from March to May => takings; 2024-03 // takings; 2024-05 // +change 1 0
  2024 takings in May and downtime in June => takings; 2024-05 // downtime; 2024-06
  takings this month last year => takings; 2025-09
  takings in 2025 after June => clarify
  2025 takings on 29 February => stop
  takings in 2024 and downtime in May => takings; 2024 // downtime; 2026-05
  takings in 2024, downtime in May => takings; 2024 // downtime; 2026-05
  were takings in May up on last year => takings; 2026-05 // takings; 2025-05 // +change 0 1
  takings for the first half of 2025 => takings; 2025-01..2025-06
  takings in H1 FY2025 => takings; 2024-04..2024-09
  ytd revenue vs last ytd => takings; 2026-01-01..2026-09-16 // takings; 2025-01-01..2025-09-16 // +change 0 1
  has occupancy gone down since last month => occupancy; 2026-09-01..2026-09-16 // occupancy; 2026-08-01..2026-08-16 // +change 0 1
  which cinema's takings grew most since January => takings; by cinema; 2026-08 // takings; by cinema; 2026-01 // +change 0 1 desc 1
  tickets for Heat in May 2024 => tickets; film=Heat; 2024-05
  > and June? => tickets; film=Heat; 2024-06
  > and last month? => tickets; film=Heat; 2026-08
  takings in 2024 => takings; 2024
  > just March => takings; 2024-03
  takings in December => takings; 2025-12
  > and January? => takings; 2026-01
  occupancy in York last quarter => occupancy; cinema=York; 2026-04..2026-06
  > occupancy vs the quarter before => occupancy; cinema=York; 2026-04..2026-06 // occupancy; cinema=York; 2026-01..2026-03 // +change 0 1
  IMAX takings and total admissions in July => clarify
  > 2 => takings; format=IMAX; 2026-07 // tickets; 2026-07
  IMAX takings and total admissions in July => clarify
  > 1 => takings,tickets; format=IMAX; 2026-07
  total takings for York and total admissions => takings,tickets; cinema=York
  takings in York and overall in July => takings; cinema=York; 2026-07 // takings; 2026-07
  takings for York compared to all cinemas => takings; cinema=York // takings // +change 0 1
  takings in York and tickets in all cinemas => takings; cinema=York // tickets
  takings in York and downtime by cinema => takings; cinema=York // downtime; by cinema
  IMAX takings in York vs North => takings; format=IMAX; cinema=York // takings; format=IMAX; area=North // +change 0 1
  Bath's revenue last month and York's the month before => takings; cinema=Bath; 2026-08 // takings; cinema=York; 2026-07 OR stop
  Bath's revenue in May vs York's the month before => takings; cinema=Bath; 2026-05 // takings; cinema=York; 2026-04 // +change 0 1
  March takings, 2024 => takings; 2024-03
  takings in 2024 by film, May and June only => takings; by film; 2024-05 // takings; by film; 2024-06
  takings for York in 2024, Bath in May => takings; cinema=York; 2024 // takings; cinema=Bath; 2026-05
  takings for York and the total => takings; cinema=York // takings
  takings for York and Bath combined vs Reading => takings; cinema=York|Bath // takings; cinema=Reading // +change 0 1
  top 2 cinemas by takings in 2024 and their downtime in 2025 => = takings by cinema, 2024 (2024-01-01 to 2024-12-31), the 2 highest by takings; downtime by cinema, 2025 (2025-01-01 to 2025-12-31), the 2 highest by takings in 2024
  takings by cinema in 2024 and their downtime in 2025 => takings; by cinema; 2024 // downtime; by cinema; 2025
  takings with and without IMAX => clarify
  takings excluding IMAX in May and including it in June => clarify
  films with takings between 10 and 20k => takings; by film; takings>=10000; takings<=20000
  films with takings between 500 and 2k => takings; by film; takings>=500; takings<=2000
  revenue per order by area => takings,orders; by area // +ratio takings orders
  takings in South Wales => clarify
  takings in North York => clarify
  North IMAX takings => takings; area=North; format=IMAX
  northern takings in 2025 => takings; area=North; 2025
  takings for the North and Bath => cannot
  takings for York in the North => takings; cinema=York; area=North
  takings from other cinemas than York => takings; cinema!=York
  takings anywhere but York => takings; cinema!=York
  downtime without other => downtime; fault!=Other
  takings less repair cost in 2025 => takings,repair_cost; 2025 // +difference
  takings for 1917 in 2025 => takings; film=1917; 2025
  takings for 1917 => clarify
  > 2 => takings; film=1917
  which cinemas are not above 2m in takings => takings; by cinema; takings<=2000000
  was York above Bath on takings in July => takings; cinema=York|Bath; by cinema; 2026-07 // +difference
  cinemas with takings over 2m in 2025 and under 1m in 2024 => = takings by cinema, 2024 (2024-01-01 to 2024-12-31), with takings in 2025 above GBP 2,000,000, with takings below GBP 1,000,000
  York as a percent of Bath takings => = takings for cinema York as a percentage of takings for cinema Bath, all dates
  York's share of York and Bath takings => cannot
  what share of cinemas had takings over 1m => = number of cinemas with takings above GBP 1,000,000 as a percentage of number of cinemas with takings, all dates
