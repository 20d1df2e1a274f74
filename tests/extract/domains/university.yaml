# A fictional university whose fiscal year starts in August. The questions and their readings are model-written.
version: 1
name: Marlow University
calendar: {today: 2025-12-03, fiscal_year_starts: 8}
teams: {admissions: {}, library: {}, research: {}}
tables:
  intake: {connection: db, owner: admissions, time: day, dimensions: {faculty: f, course: c, study_level: l, campus: p, nationality: n}}
  desk: {connection: db, owner: library, time: day, dimensions: {campus: p, faculty: f, format: m}}
  awards: {connection: db, owner: research, time: day, dimensions: {faculty: f, funder: u, researcher: r}}
dimensions:
  faculty: {synonyms: [school]}
  nationality: {synonyms: [country]}
  study_level: {aliases: {Undergraduate: [UG, undergrad], Postgraduate: [PG]}}
measures:
  applications: {table: intake, sql: count(*)}
  offers: {label: offers made, synonyms: [offers], table: intake, sql: sum(offered)}
  enrolments: {synonyms: [enrollments], table: intake, sql: sum(enrolled)}
  acceptance_rate: {table: intake, sql: sum(accepted) / sum(offered), unit: percent}
  withdrawals: {synonyms: [dropouts], table: intake, sql: sum(withdrew), better: lower}
  tuition_income: {synonyms: [tuition, fees], table: intake, sql: sum(fee), unit: GBP}
  loans: {synonyms: [checkouts], table: desk, sql: sum(loans)}
  library_visits: {table: desk, sql: sum(visits)}
  late_fines: {synonyms: [fines], table: desk, sql: sum(fines), unit: GBP}
  funding: {label: research funding, synonyms: [funding, grant income], table: awards, sql: sum(amount), unit: GBP}
  publications: {synonyms: [papers], table: awards, sql: sum(papers)}
  ranking: {label: league position}
values:
  faculty: Engineering, Law, Medicine, Arts & Humanities, Business School
  course: BSc Computer Science, MSc Data Science, LLB Law, History, MBA
  study_level: Undergraduate, Postgraduate, Doctoral
  campus: City, Parkside, Online
  nationality: China, India, Nigeria, United Kingdom, Jordan
  format: Print, E-book, DVD
  funder: Hartley Foundation, National Science Council, Industry
  researcher: Prof. Nadia Haddad, Dr. Owen Pryce, Dr. Mei Lin
questions: |
  applications this year => applications; 2025
  How many applications did we receive from India in October? => applications; nationality=India; 2025-10
  how many offers did Engineering make last month => offers; faculty=Engineering; 2025-11
  PG enrolments by campus => enrolments; study_level=Postgraduate; by campus
  How many enrolled on the MBA in September? => enrolments; course=MBA; 2025-09
  acceptance rate for data science => acceptance_rate; course=MSc Data Science
  science applications => clarify
  > computer science => applications; course=BSc Computer Science
  applications for History => applications; course=History
  undergrad dropouts by school last FY => withdrawals; study_level=Undergraduate; by faculty; 2024-08..2025-07
  what was our tuition income in FY2024 => tuition_income; 2023-08..2024-07
  How much did we collect in fines last quarter? => late_fines; 2025-08..2025-10
  ebook loans per month in 2025 => loans; format=E-book; by month; 2025
  how many visits did the Parkside library get last week => library_visits; campus=Parkside; 2025-11-24..2025-11-30
  library visits on 1 Dec => library_visits; 2025-12-01
  How much funding has Prof Haddad won? => funding; researcher=Prof. Nadia Haddad
  funding from the Hartley Foundation by faculty => funding; funder=Hartley Foundation; by faculty
  how many papers did Medicine publish in 2024 => publications; faculty=Medicine; 2024
  arts and humanities publications by year => publications; faculty=Arts & Humanities; by year
  applications from Niger => clarify
  part-time enrolments => clarify
  international applications => clarify
  Which course gets the most applications? => applications; by course; desc applications 1
  which faculty has the worst withdrawals => withdrawals; by faculty; desc withdrawals 1
  top 5 countries for postgraduate applications this year => applications; study_level=Postgraduate; by nationality; 2025; desc applications 5
  who brought in the most research funding last year => funding; by researcher; 2024; desc funding 1 OR clarify
  bottom 3 courses by acceptance rate with more than 50 offers => acceptance_rate; by course; asc acceptance_rate 3; offers>50
  what's the busiest week for loans => loans; by week; desc loans 1
  largest funder for each faculty by funding => funding; by funder,faculty; desc funding 1 faculty
  faculties ranked by publications => publications; by faculty; desc publications
  courses with fewer than 20 enrolments this FY => enrolments; by course; 2025-08..2026-07; enrolments<20
  Which researchers have over £1m in funding? => funding; by researcher; funding>1000000
  how many courses have an acceptance rate above 60% => acceptance_rate; by course; acceptance_rate>0.6 // +count
  applications by week since 1 September => applications; by week; 2025-09-01..2025-12-03
  How have withdrawals changed over time? => withdrawals; by month // +steps OR withdrawals; by month
  quarterly funding for the last 2 years => funding; by quarter; 2023-11..2025-10
  applications in November vs November 2024 => applications; 2025-11 // applications; 2024-11 // +change 0 1
  Are applications ytd ahead of the same point last year? => applications; 2025-01-01..2025-12-03 // applications; 2024-01-01..2024-12-03 // +change 0 1
  enrolments 2024 vs 2023 by level => enrolments; by study_level; 2024 // enrolments; by study_level; 2023 // +change 0 1
  did loans decrease last month => loans; 2025-11 // loans; 2025-10 // +change 0 1
  which nationality had the largest fall in applications in 2024 => applications; by nationality; 2024 // applications; by nationality; 2023 // +change 0 1 asc 1
  China vs India applications, last 12 months => applications; nationality=China|India; by nationality; 2024-12..2025-11 // +difference
  Does Engineering get more funding than Medicine? => funding; faculty=Engineering|Medicine; by faculty // +difference
  print and ebook loans side by side => loans; format=Print|E-book; by format // +difference
  what share of enrolments are online? => enrolments; campus=Online // +share campus
  percent of Engineering's funding from industry => funding; faculty=Engineering; funder=Industry // +share funder
  each faculty's share of tuition => tuition_income; by faculty // +share faculty
  offers as a % of applications by course => offers,applications; by course // +ratio offers applications %
  funding per publication => funding,publications // +ratio funding publications
  average monthly loans last year => loans; by month; 2024 // +average
  applications from everywhere but the United Kingdom => applications; nationality!=United Kingdom
  enrolments excl. doctoral and online => enrolments; study_level!=Doctoral; campus!=Online
  applications, offers and enrolments by faculty for Q1 => applications,offers,enrolments; by faculty; 2025-08..2025-10
  total funding for Engineering and Medicine together => funding; faculty=Engineering|Medicine
  loans in October and fines in November => loans; 2025-10 // late_fines; 2025-11
  what's our league position => ranking
  applications during clearing => clarify
  applications in the autumn term => clarify
  loans for the week ending 16 November => loans; 2025-11-10..2025-11-16
  offers made in the last 90 days => offers; 2025-09-04..2025-12-02
  Hi, could you find out for me how many applications Nigeria sent us last year? => applications; nationality=Nigeria; 2024
  I'm writing the annual report and I need publications per faculty for 2024 => publications; by faculty; 2024
  The dean would like to see the acceptance rate by campus => acceptance_rate; by campus
  quick one: fines last month? => late_fines; 2025-11
  Would you mind checking what enrolments were at City in September? => enrolments; campus=City; 2025-09
  I was wondering which format has the most loans => loans; by format; desc loans 1
  Show me a chart of applications by month please => applications; by month
  just need the total funding number for this fiscal year => funding; 2025-08..2026-07
  aplications by facutly => applications; by faculty
  what is the acceptance rate? => acceptance_rate
  what is acceptance rate => reply
  what courses are available => reply
  help => reply
  how many applications do you expect next month => cannot
  how do I apply for the MBA => off-topic OR stop
  who wrote the history of India => off-topic OR stop
  applications by faculty last month => applications; by faculty; 2025-11
  > undergraduates only => applications; study_level=Undergraduate; by faculty; 2025-11
  > and offers? => offers; study_level=Undergraduate; by faculty; 2025-11
  > what about by campus => offers; study_level=Undergraduate; by campus; 2025-11
  > minus online => offers; study_level=Undergraduate; campus!=Online; by campus; 2025-11
  > vs last year => offers; study_level=Undergraduate; campus!=Online; by campus; 2025-11 // offers; study_level=Undergraduate; campus!=Online; by campus; 2024-11 // +change 0 1
  > How much funding did we get in 2023? => funding; 2023
  > from whom? => funding; by funder; 2023 OR clarify
  top 2 funders by funding => funding; by funder; desc funding 2
  > papers for the top one => publications; funder=Hartley Foundation OR publications; by funder; desc funding 1
  loans at City => loans; campus=City
  > for October => loans; campus=City; 2025-10
  > break it down by format => loans; campus=City; by format; 2025-10
  > as a share => loans; campus=City; by format; 2025-10 // +share format
  > sorry, Parkside not City => loans; campus=Parkside; by format; 2025-10 // +share format
  > what does that measure mean => reply
  > and last month => loans; campus=Parkside; by format; 2025-11 // +share format
  enrolments in 2024 => enrolments; 2024
  > which course had the fewest => enrolments; by course; 2024; asc enrolments 1
  > and its tuition income? => tuition_income; course=BSc Computer Science; 2024
  > over time => tuition_income; course=BSc Computer Science; by month; 2024
  > all years => tuition_income; course=BSc Computer Science; by month OR tuition_income; course=BSc Computer Science; by year
  > reset => reply
  withdrawals by level and campus, 2024 => withdrawals; by study_level,campus; 2024
