# A fictional group of clinics whose fiscal year starts in July. The questions and their readings are model-written.
version: 1
name: Oakmere Health
calendar: {today: 2025-03-31, fiscal_year_starts: 7}
teams: {clinical: {}, billing: {}, workforce: {}}
tables:
  visits: {connection: db, owner: clinical, time: day, dimensions: {clinic: c, specialty: s, doctor: d, visit_type: v, age_band: a, state: t}}
  claims: {connection: db, owner: billing, time: day, dimensions: {clinic: c, specialty: s, payer: p, state: t}}
  rota: {connection: db, owner: workforce, time: day, dimensions: {clinic: c, role: r, shift: s}}
dimensions:
  doctor: {synonyms: [physician, provider]}
  payer: {synonyms: [insurer], aliases: {Blue Cross Blue Shield: [BCBS]}}
  state: {aliases: {Oregon: [OR], Indiana: [IN], Maine: [ME]}}
measures:
  appointments: {synonyms: [visits], table: visits, sql: count(*)}
  patients: {label: patients seen, table: visits, sql: count(distinct patient)}
  no_shows: {label: no-shows, table: visits, sql: sum(missed), better: lower}
  no_show_rate: {label: no-show rate, table: visits, sql: sum(missed) / count(*), unit: percent, better: lower}
  wait_minutes: {label: wait time, table: visits, sql: avg(wait), unit: minutes, better: lower}
  referrals: {table: visits, sql: sum(referred)}
  billed: {label: amount billed, synonyms: [charges], table: claims, sql: sum(billed), unit: USD}
  collections: {table: claims, sql: sum(collected), unit: USD}
  denial_rate: {table: claims, sql: avg(denied), unit: percent, better: lower}
  receivables: {label: accounts receivable, synonyms: [AR], table: claims, sql: sum(owed), unit: USD, over_time: last, better: lower}
  overtime_hours: {table: rota, sql: sum(overtime), unit: hours, better: lower}
  sick_days: {table: rota, sql: sum(sick), unit: days, better: lower}
values:
  clinic: Northgate, St Mary's, Lakeside Family Practice, Downtown, West End
  specialty: Cardiology, Dermatology, General Practice, Pediatrics, ENT, Other
  doctor: Dr. Amara Okafor, Dr. Li Wei, Dr. Sam Best, Dr. José Núñez
  visit_type: In person, Video, Follow-up, New patient
  age_band: 0-17, 18-64, 65+
  state: Oregon, Indiana, Maine, Washington
  payer: Medicare, Medicaid, Blue Cross Blue Shield, Self-pay
  role: Nurse, Receptionist, Technician
  shift: Day, Night, Weekend
questions: |
  How many patients did we see last month? => patients; 2025-02
  how many patients did Dr Okafor see in February => patients; doctor=Dr. Amara Okafor; 2025-02
  dr nunez appts this week => appointments; doctor=Dr. José Núñez; 2025-03-31..2025-04-06
  visits per doctor per month => appointments; by doctor,month
  no shows by clinic => no_shows; by clinic
  no show rate, video vs in person => no_show_rate; visit_type=Video|In person; by visit_type // +difference
  Which clinic has the longest waits? => wait_minutes; by clinic; desc wait_minutes 1
  how long are patients waiting at Northgate on average? => wait_minutes; clinic=Northgate
  avg wait in cardiology FYTD => wait_minutes; specialty=Cardiology; 2024-07..2025-03
  doctors whose wait time exceeds 30 minutes => wait_minutes; by doctor; wait_minutes>30
  What did we bill Medicare in Q2? => billed; payer=Medicare; 2024-10..2024-12
  how much did we collect from BCBS last fiscal year => collections; payer=Blue Cross Blue Shield; 2023-07..2024-06
  medicaid denial rate trend over the last 12 months => denial_rate; payer=Medicaid; by month; 2024-03..2025-02
  which insurer denies the most => denial_rate; by payer; desc denial_rate 1 OR stop
  billed vs collected by payer => billed,collections; by payer // +difference
  collections as a proportion of charges for self pay => collections,billed; payer=Self-pay // +ratio collections billed %
  what's our current AR => receivables
  AR at the end of each month this fiscal year => receivables; by month; 2024-07..2025-06
  AR as of Dec 31 => receivables; 1900-01..2024-12
  overtime for nurses on night shift => overtime_hours; role=Nurse; shift=Night
  day shift overtime last week => overtime_hours; shift=Day; 2025-03-24..2025-03-30
  overtime by day last week => overtime_hours; by day; 2025-03-24..2025-03-30
  overtime by shift => overtime_hours; by shift
  how many hours of overtime did technicians work in January => overtime_hours; role=Technician; 2025-01
  how many sick days were taken at St Marys in 2024 => sick_days; clinic=St Mary's; 2024
  sick days by role, this quarter against last => sick_days; by role; 2025-01..2025-03 // sick_days; by role; 2024-10..2024-12 // +change 0 1
  visits in OR => appointments; state=Oregon
  visits in Oregon or Maine => appointments; state=Oregon|Maine
  show me visits in ME and IN => appointments; state=Maine|Indiana; by state
  visits for 65+ => appointments; age_band=65+
  patients aged 18-64 by specialty => patients; age_band=18-64; by specialty OR stop
  visits by age => appointments; by age_band
  new patient visits in March => appointments; visit_type=New patient; 2025-03
  follow ups at lakeside => appointments; visit_type=Follow-up; clinic=Lakeside Family Practice OR clarify
  Dr Best's no-show rate => no_show_rate; doctor=Dr. Sam Best
  best doctor for no-show rate => no_show_rate; by doctor; asc no_show_rate 1
  ENT referrals => referrals; specialty=ENT
  how many patients were referred last month => referrals; 2025-02 OR clarify
  referrals in oncology => clarify
  visits at East End => clarify
  visits for female patients => clarify
  what fraction of appointments are video? => appointments; visit_type=Video // +share visit_type
  how much of total billing is Cardiology => billed; specialty=Cardiology // +share specialty
  percentage breakdown of visits by type => appointments; by visit_type // +share visit_type
  Medicare's share of charges at each clinic => billed; payer=Medicare; by clinic // +share payer
  Have no-shows gone down since January? => no_shows; 2025-02 // no_shows; 2025-01 // +change 0 1
  are we seeing more patients than last year => patients; 2025-01..2025-03 // patients; 2024-01..2024-03 // +change 0 1
  How did February stack up against January for collections? => collections; 2025-02 // collections; 2025-01 // +change 0 1
  compare visits in 2023 with 2024 by specialty => appointments; by specialty; 2023 // appointments; by specialty; 2024 // +change 1 0
  year over year growth in visits => appointments; by year // +steps
  visits last month and the same month a year ago => appointments; 2025-02 // appointments; 2024-02 // +change 0 1 OR appointments; 2025-02 // appointments; 2024-02
  which specialties saw visits decline in February => = appointments by specialty, February 2025 (2025-02-01 to 2025-02-28), with change in appointments below 0, lowest change in appointments first, compared with January 2025 (2025-01-01 to 2025-01-31)
  top 3 clinics by increase in overtime, Feb vs Jan => overtime_hours; by clinic; 2025-02 // overtime_hours; by clinic; 2025-01 // +change 0 1 desc 3
  why did collections drop in February? => = what drove the change in collections, February 2025 (2025-02-01 to 2025-02-28), compared with January 2025 (2025-01-01 to 2025-01-31)
  Who are the 3 busiest physicians by number of visits this FY? => appointments; by doctor; 2024-07..2025-06; desc appointments 3
  lowest collections month => collections; by month; asc collections 1
  the week with the most no-shows in 2024 => no_shows; by week; 2024; desc no_shows 1
  order the clinics from best to worst on wait time => wait_minutes; by clinic; asc wait_minutes
  which payer do we collect the least from => collections; by payer; asc collections 1
  clinics that billed at least $1.5M last year, excluding Downtown => billed; clinic!=Downtown; by clinic; 2024; billed>=1500000
  are there any payers with a denial rate higher than 10%? => denial_rate; by payer; denial_rate>0.1
  how many doctors saw more than 500 patients => patients; by doctor; patients>500 // +count
  visits for all clinics but Northgate => appointments; clinic!=Northgate
  everything apart from Medicare and Medicaid: total charges => billed; payer!=Medicare|Medicaid
  visits (excl. video) by clinic => appointments; visit_type!=Video; by clinic
  daily average visits in February => appointments; by day; 2025-02 // +average
  charges per visit by specialty => billed,appointments; by specialty // +ratio billed appointments
  visits on March 3rd => appointments; 2025-03-03
  visits 2025-01-06 to 2025-01-12 => appointments; 2025-01-06..2025-01-12
  visits in the past two weeks => appointments; 2025-03-17..2025-03-30
  visits over the last couple of months => appointments; 2025-01..2025-02 OR clarify
  visits in Jan/Feb => appointments; 2025-01 // appointments; 2025-02 OR appointments; 2025-01..2025-02
  visits so far in March => appointments; 2025-03
  visits early this year => clarify
  Good afternoon, I was hoping you might be able to tell me the denial rate for Medicare last quarter? => denial_rate; payer=Medicare; 2024-10..2024-12
  ugh the CFO wants collections by clinic again, can you pull it for Feb => collections; by clinic; 2025-02
  We're reviewing staffing next week, so what did overtime look like by clinic in Q2? => overtime_hours; by clinic; 2024-10..2024-12 OR stop
  Remind me how many referrals Dermatology had last year, would you? => referrals; specialty=Dermatology; 2024
  Would it be possible to get wait times broken down by specialty for the Downtown clinic? => wait_minutes; clinic=Downtown; by specialty
  yo whats the no show rate lookin like this month => no_show_rate; 2025-03
  I need a breakdown of sick days across the different roles => sick_days; by role
  Give me a sense of how visits have trended quarter by quarter => appointments; by quarter
  what's AR => reply
  what counts as a no-show? => reply
  what can I break overtime down by? => reply
  I need an appointment with Dr Okafor => off-topic OR stop
  my knee hurts, which doctor should I see => off-topic OR stop
  denial rate by payer for Q2 => denial_rate; by payer; 2024-10..2024-12
  > which is the worst? => denial_rate; by payer; 2024-10..2024-12; desc denial_rate 1
  > how much did we bill them? => billed; payer=Medicare; 2024-10..2024-12
  > and collect? => collections; payer=Medicare; 2024-10..2024-12
  > split by clinic please => collections; payer=Medicare; by clinic; 2024-10..2024-12
  > ignore Downtown => collections; payer=Medicare; clinic!=Downtown; by clinic; 2024-10..2024-12
  > same but for Medicaid => collections; payer=Medicaid; clinic!=Downtown; by clinic; 2024-10..2024-12
  > how about Q1 => collections; payer=Medicaid; clinic!=Downtown; by clinic; 2024-07..2024-09
  > compare the two quarters => stop OR collections; payer=Medicaid; clinic!=Downtown; by clinic; 2024-07..2024-09 // collections; payer=Medicaid; clinic!=Downtown; by clinic; 2024-10..2024-12 // +change 1 0
  visits at Northgate last month => appointments; clinic=Northgate; 2025-02
  > how many of those were video? => appointments; clinic=Northgate; visit_type=Video; 2025-02
  > what percentage is that? => appointments; clinic=Northgate; visit_type=Video; 2025-02 // +share visit_type OR clarify
  Downtown visits in January => appointments; clinic=Downtown; 2025-01
  > and the other clinics? => appointments; clinic!=Downtown; by clinic; 2025-01
  > what were total charges in 2024? => billed; 2024
  > trend? => billed; by month; 2024
  > make that quarterly => billed; by quarter; 2024
