# A fictional subscription video service. The questions and their readings are model-written.
version: 1
name: Moonrow
calendar: {today: 2027-01-06}
teams: {growth: {}, content: {}, finance: {}}
tables:
  subscriptions: {connection: db, owner: growth, time: day, dimensions: {plan: p, country: c, acquisition_source: a, platform: f}}
  plays: {connection: db, owner: content, time: day, dimensions: {title: t, genre: g, country: c, platform: f}}
  ledger: {connection: db, owner: finance, time: day, dimensions: {plan: p, country: c, payment_method: m}}
dimensions:
  title: {synonyms: [show, film]}
  platform: {synonyms: [device]}
  country: {synonyms: [market], aliases: {South Korea: [Korea], United States: [US]}}
measures:
  signups: {label: sign-ups, synonyms: [new subscribers], table: subscriptions, sql: sum(joined)}
  cancellations: {table: subscriptions, sql: sum(cancelled), better: lower}
  subscribers: {label: active subscribers, synonyms: [subscribers, subs], table: subscriptions, sql: sum(active), over_time: last}
  trial_conversion: {label: trial conversion rate, table: subscriptions, sql: sum(paid) / sum(trials), unit: percent}
  acquisition_spend: {table: subscriptions, sql: sum(spend), unit: USD, better: lower}
  views: {synonyms: [streams], table: plays, sql: count(*)}
  watch_hours: {label: hours watched, synonyms: [watch time], table: plays, sql: sum(hours), unit: hours}
  completion_rate: {table: plays, sql: avg(finished), unit: percent}
  net_revenue: {table: ledger, sql: sum(net), unit: USD}
  gross_revenue: {table: ledger, sql: sum(gross), unit: USD}
  failed_payments: {table: ledger, sql: sum(failed), better: lower}
  cac: {label: CAC, ratio: {numerator: acquisition_spend, denominator: signups}, better: lower}
values:
  plan: Basic, Premium, Family, Student, Annual
  country: United States, Canada, Mexico, South Korea, India, Côte d'Ivoire
  acquisition_source: Organic, Paid Search, Referral, TV
  platform: iOS, Android, Web, Smart TV
  title: The Last Winter, Up North, 1999, Night & Day, Top Dog, Love in March
  genre: Drama, Comedy, Documentary, Kids, Sci-Fi
  payment_method: Credit card, PayPal, Gift card
questions: |
  signups yesterday => signups; 2027-01-05
  How many people signed up in December? => signups; 2026-12 OR clarify
  sign ups by source, last quarter => signups; by acquisition_source; 2026-10..2026-12
  how many subscribers do we have => subscribers
  how many subs cancelled in Nov => cancellations; 2026-11 OR clarify
  How many Premium subscribers did we have in Canada at the end of Q3? => subscribers; plan=Premium; country=Canada; 1900-01..2026-09
  subscriber count by plan => subscribers; by plan
  subscriber growth last year => subscribers; 2026 // subscribers; 2025 // +change 0 1
  what's the trial conversion on iOS => trial_conversion; platform=iOS
  conversion rate by platform for December => trial_conversion; by platform; 2026-12 OR clarify
  What's our CAC for paid search versus referral? => cac; acquisition_source=Paid Search|Referral; by acquisition_source // +difference
  cheapest source by CAC => cac; by acquisition_source; asc cac 1
  how much did we spend on acquisition in Mexico in H2 => acquisition_spend; country=Mexico; 2026-07..2026-12
  most watched titles last week => watch_hours; by title; 2026-12-28..2027-01-03; desc watch_hours OR clarify
  top 10 shows by views => views; by title; desc views 10
  show me views by genre => views; by genre
  which film was streamed the most in December => views; by title; 2026-12; desc views 1
  how many views did The Last Winter get => views; title=The Last Winter
  views for love in march in april => views; title=Love in March; 2026-04
  Top Dog completion rate => completion_rate; title=Top Dog
  hours watched for Night and Day, by country => watch_hours; title=Night & Day; by country
  how many hours of drama were watched on Android => watch_hours; genre=Drama; platform=Android
  watch time on smart tvs => watch_hours; platform=Smart TV
  scifi streams in Korea => views; genre=Sci-Fi; country=South Korea
  documentaries' completion rate vs comedies => completion_rate; genre=Documentary|Comedy; by genre // +difference
  views in cote divoire => views; country=Côte d'Ivoire
  views in North Korea => clarify OR off-topic
  horror views => clarify
  mobile views => clarify
  revenue in 2026 => clarify
  > net => net_revenue; 2026
  gross vs net revenue by month for 2026 => gross_revenue,net_revenue; by month; 2026 // +difference
  net revenue from students => net_revenue; plan=Student
  net revenue from the annual plan => net_revenue; plan=Annual
  net rev, US only, Q4 => net_revenue; country=United States; 2026-10..2026-12
  How much net revenue came from outside the US last year? => net_revenue; country!=United States; 2026
  how many payments failed on PayPal last month => failed_payments; payment_method=PayPal; 2026-12
  failed payments by method => failed_payments; by payment_method
  net revenue per subscriber by plan => net_revenue,subscribers; by plan // +ratio net_revenue subscribers
  ratio of cancellations to signups in December => cancellations,signups; 2026-12 // +ratio cancellations signups
  signups minus cancellations by month => signups,cancellations; by month // +difference
  What portion of signups is organic? => signups; acquisition_source=Organic // +share acquisition_source
  % of views by device last month => views; by platform; 2026-12 // +share platform
  How big is India as a share of subscribers? => subscribers; country=India // +share country
  what share of Android views are Kids => views; platform=Android; genre=Kids // +share genre
  which market contributes the largest share of net revenue => net_revenue; by country; desc net_revenue 1 // +share country
  Did cancellations rise in December compared with November? => cancellations; 2026-12 // cancellations; 2026-11 // +change 0 1
  Dec 2026 vs Dec 2025 signups by country => signups; by country; 2026-12 // signups; by country; 2025-12 // +change 0 1
  how have views changed month to month since September => views; by month; 2026-09-01..2027-01-06 // +steps OR views; by month; 2026-09-01..2027-01-06
  QoQ net revenue => net_revenue; by quarter // +steps
  were signups higher this week than last week => signups; 2027-01-04..2027-01-06 // signups; 2026-12-28..2026-12-30 // +change 0 1
  by what percent did net revenue grow from 2025 to 2026 => net_revenue; 2025 // net_revenue; 2026 // +change 1 0
  where did we lose the most subscribers last quarter => stop OR subscribers; by country; 2026-10..2026-12 // subscribers; by country; 2026-07..2026-09 // +change 0 1 asc 1
  which genre's watch time fell the most last month => watch_hours; by genre; 2026-12 // watch_hours; by genre; 2026-11 // +change 0 1 asc 1
  titles with a completion rate under 40% and more than 10k views => completion_rate,views; by title; completion_rate<0.4; views>10000
  which countries have fewer than a thousand subscribers => subscribers; by country; subscribers<1000
  number of titles with over a million views => views; by title; views>1000000 // +count
  months where cancellations topped 5,000 => cancellations; by month; cancellations>5000
  worst 3 plans for cancellations => cancellations; by plan; desc cancellations 3
  what was the peak day for signups in 2026 => signups; by day; 2026; desc signups 1
  for each country, the most viewed genre => views; by country,genre; desc views 1 country
  rank the platforms by hours watched, ascending => watch_hours; by platform; asc watch_hours
  what do signups average per week => signups; by week // +average
  mean daily views in December => views; by day; 2026-12 // +average
  signups and cancellations for Basic, Premium and Family in Q4 => signups,cancellations; plan=Basic|Premium|Family; by plan; 2026-10..2026-12
  signups in Canada and views in Mexico => signups; country=Canada // views; country=Mexico
  US signups in November vs Canada signups in December => signups; country=United States; 2026-11 // signups; country=Canada; 2026-12 // +change 0 1
  views between Dec 24 and Jan 2 => views; 2026-12-24..2027-01-02
  views in the 30 days to 15 December => views; 2026-11-16..2026-12-15 OR stop
  signups on Black Friday => clarify
  signups up until the end of June => signups; 1900-01..2026-06
  signups over the trailing twelve months => signups; 2026
  Hiya, hope you had a nice break! Could you let me know how many cancellations we had over the last 14 days? => cancellations; 2026-12-23..2027-01-05
  I'm trying to figure out which platform brings in the most signups => signups; by platform; desc signups 1
  For the investor update I need net revenue by quarter for last year, thanks so much => net_revenue; by quarter; 2026
  Can you walk me through the views trend for Comedy? => views; genre=Comedy; by month
  any idea what completion looked like for Up North? => completion_rate; title=Up North
  pls send subs by country asap => subscribers; by country
  So how are signups tracking this month? => signups; 2027-01
  I'd be grateful if you could provide the total gross revenue for Mexico for the year 2025. => gross_revenue; country=Mexico; 2025
  ok what did we do in net revenue last month => net_revenue; 2026-12
  what exactly is CAC => reply
  which genres do you have => reply
  how many subscribers will we have by June => cannot
  cancel my subscription => off-topic OR stop
  what's a good comedy to watch tonight => off-topic OR stop
  views by genre last month => views; by genre; 2026-12
  > now by platform => views; by platform; 2026-12
  > Canada only please => views; country=Canada; by platform; 2026-12
  > and Mexico as well => views; country=Canada|Mexico; by platform; 2026-12
  > hours watched rather than views => watch_hours; country=Canada|Mexico; by platform; 2026-12
  > take out web => watch_hours; country=Canada|Mexico; platform!=Web; by platform; 2026-12
  > go back a month => watch_hours; country=Canada|Mexico; platform!=Web; by platform; 2026-11 OR stop
  top 3 countries by signups in 2026 => signups; by country; 2026; desc signups 3
  > how many cancellations did the third one have? => cancellations; country=Mexico; 2026
  > and the first? => cancellations; country=United States; 2026
  > how does it compare to 2025 => cancellations; country=United States; 2026 // cancellations; country=United States; 2025 // +change 0 1
  > Which genre has the best completion rate? => completion_rate; by genre; desc completion_rate 1
  > and the worst? => completion_rate; by genre; asc completion_rate 1
  > show me the top 5 instead => completion_rate; by genre; desc completion_rate 5
