# A fictional charity whose fiscal year starts in September. The questions and their readings are model-written.
version: 1
name: Wellspring Trust
calendar: {today: 2026-05-19, fiscal_year_starts: 9}
teams: {fundraising: {}, programmes: {}, retail: {}}
tables:
  gifts: {connection: db, owner: fundraising, time: day, dimensions: {appeal: a, donor_type: d, region: r, giving_method: m, fundraiser: f}}
  projects: {connection: db, owner: programmes, time: day, dimensions: {programme: p, region: r, partner: n}}
  tills: {connection: db, owner: retail, time: day, dimensions: {shop: s, region: r, category: c}}
dimensions:
  programme: {synonyms: [program]}
  shop: {synonyms: [store]}
measures:
  donations: {synonyms: [money raised, raised, donation income], table: gifts, sql: sum(amount), unit: GBP}
  gifts: {label: number of gifts, table: gifts, sql: count(*)}
  average_gift: {table: gifts, sql: avg(amount), unit: GBP}
  new_donors: {table: gifts, sql: sum(is_first)}
  response_rate: {table: gifts, sql: sum(replied) / sum(asked), unit: percent}
  grants: {label: grants paid, table: projects, sql: sum(paid), unit: GBP}
  meals: {label: meals served, table: projects, sql: sum(meals)}
  volunteer_hours: {table: projects, sql: sum(hours), unit: hours}
  shop_sales: {synonyms: [sales, takings], table: tills, sql: sum(sales), unit: GBP}
  footfall: {synonyms: [visitors], table: tills, sql: sum(visitors)}
  items_sold: {table: tills, sql: sum(items)}
  reserves: {owner: fundraising}
values:
  appeal: Winter Warmth 2025, Spring Raffle, Big Give, Emergency Flood Appeal
  donor_type: Individual, Corporate, Trust, Legacy
  region: North East, North West, Wales, Scotland, London
  giving_method: Online, Direct Debit, Cash, Cheque
  fundraiser: Siobhán Kelly, Raj Patel, Anita Patel
  programme: Food Banks, Youth Mentoring, Housing First
  partner: Shelterline, St John's Kitchen, Bridge Project
  shop: Leeds Central, Cardiff Bay, Bath, High Street Perth
  category: Books, Clothing, Furniture, Toys & Games
questions: |
  How much have we raised so far this year? => donations; 2026-01-01..2026-05-19
  donations by appeal => donations; by appeal
  How much did the Spring Raffle raise? => donations; appeal=Spring Raffle
  winter warmth donations in wales => donations; appeal=Winter Warmth 2025; region=Wales
  how much was donated online last month => donations; giving_method=Online; 2026-04
  How many gifts came in by cheque in April? => gifts; giving_method=Cheque; 2026-04
  what's the average gift from corporate donors => average_gift; donor_type=Corporate
  how many new donors did the flood appeal bring in => new_donors; appeal=Emergency Flood Appeal
  response rate per appeal, best first => response_rate; by appeal; desc response_rate
  Which fundraiser raised the most last quarter? => donations; by fundraiser; 2025-12..2026-02; desc donations 1
  siobhan's donations FY25 => donations; fundraiser=Siobhán Kelly; 2024-09..2025-08
  Patel donations => clarify
  > Raj => donations; fundraiser=Raj Patel
  donations in the north => clarify
  donations in Northern Ireland => clarify
  recurring donations => clarify
  how many meals did we serve in March => meals; 2026-03
  meals by partner for food banks, last 6 months => meals; programme=Food Banks; by partner; 2025-11..2026-04
  How much did we pay out in grants to Shelterline in 2025? => grants; partner=Shelterline; 2025
  grants for Housing First vs Youth Mentoring => grants; programme=Housing First|Youth Mentoring; by programme // +difference
  total volunteer hours in Scotland this fiscal year => volunteer_hours; region=Scotland; 2025-09..2026-08
  how many hours did volunteers put in last week => volunteer_hours; 2026-05-11..2026-05-17
  sales at the Bath shop yesterday => shop_sales; shop=Bath; 2026-05-18
  cardiff takings w/c 4 May => shop_sales; shop=Cardiff Bay; 2026-05-04..2026-05-10
  book sales by store => shop_sales; category=Books; by shop OR stop
  how many items did Leeds sell in Q2 => items_sold; shop=Leeds Central; 2025-12..2026-02
  toys and games items sold in December => items_sold; category=Toys & Games; 2025-12
  which shop gets the most visitors => footfall; by shop; desc footfall 1
  quietest month for footfall last year => footfall; by month; 2025; asc footfall 1
  top two categories by sales in each shop => shop_sales; by category,shop; desc shop_sales 2 shop
  the three regions with the fewest new donors => new_donors; by region; asc new_donors 3
  Which appeals had the lowest response rates? => response_rate; by appeal; asc response_rate
  appeals that raised more than £100,000 => donations; by appeal; donations>100000
  shops with sales below 5k last month => shop_sales; by shop; 2026-04; shop_sales<5000
  how many partners served at least 1,000 meals => meals; by partner; meals>=1000 // +count
  donations each month for the past year => donations; by month; 2025-05..2026-04
  what's the trend in average gift => average_gift; by month
  yearly grants by programme => grants; by year,programme
  footfall per day, 1 to 14 May => footfall; by day; 2026-05-01..2026-05-14
  Are donations down this year compared to last year? => donations; 2026-01-01..2026-05-19 // donations; 2025-01-01..2025-05-19 // +change 0 1
  april sales v april 2025 => shop_sales; 2026-04 // shop_sales; 2025-04 // +change 0 1
  How did new donors in Q2 compare to Q1? => new_donors; 2025-12..2026-02 // new_donors; 2025-09..2025-11 // +change 0 1
  year-on-year change in meals for April => meals; 2026-04 // meals; 2025-04 // +change 0 1
  Which region saw the biggest increase in donations in 2025? => donations; by region; 2025 // donations; by region; 2024 // +change 0 1 desc 1
  did footfall pick up in April? => footfall; 2026-04 // footfall; 2026-03 // +change 0 1
  Do we raise more online or by direct debit? => donations; giving_method=Online|Direct Debit; by giving_method // +difference
  donations versus grants by region => donations,grants; by region // +difference
  gap between London and Wales on average gift => average_gift; region=London|Wales; by region // +difference
  What proportion of donations comes from legacies? => donations; donor_type=Legacy // +share donor_type
  clothing's share of sales at Bath => shop_sales; category=Clothing; shop=Bath // +share category
  how are donations split between donor types => donations; by donor_type
  grants as a % of donations last FY => grants,donations; 2024-09..2025-08 // +ratio grants donations %
  sales per visitor by shop => shop_sales,footfall; by shop // +ratio shop_sales footfall
  what do we take in sales on an average day => shop_sales; by day // +average
  average weekly meals in 2025 => meals; by week; 2025 // +average
  donations without legacies and trusts => donations; donor_type!=Legacy|Trust
  sales everywhere except London, by category => shop_sales; region!=London; by category
  non-cash gifts this month => gifts; giving_method!=Cash; 2026-05
  gifts, donations and new donors by method for the Big Give => gifts,donations,new_donors; appeal=Big Give; by giving_method
  donations in March and sales in April => donations; 2026-03 // shop_sales; 2026-04
  what are our reserves => reserves
  largest single gift last year => stop
  donor retention by region => stop
  meals since the 1st of February => meals; 2026-02-01..2026-05-19
  sales two weeks ago => shop_sales; 2026-05-04..2026-05-10
  donations for calendar year 2024 => donations; 2024
  Hello! I'm new here - could you show me how much each region raised last year? => donations; by region; 2025
  The trustees have asked for meals served by programme for 2025 => meals; by programme; 2025
  Apologies for the bother, but what were the takings in Perth last week? => shop_sales; shop=High Street Perth; 2026-05-11..2026-05-17
  Is there a way to see volunteer hours per partner? => volunteer_hours; by partner
  I'm curious whether the Big Give had a better response rate than the Spring Raffle => response_rate; appeal=Big Give|Spring Raffle; by appeal // +difference
  Right, next one: grants to St Johns Kitchen this FY => grants; partner=St John's Kitchen; 2025-09..2026-08
  could do with the footfall figures for April when you have a mo => footfall; 2026-04
  How are we getting on with new donors this quarter? => new_donors; 2026-03..2026-05
  donatoins by regoin last yaer => donations; by region; 2025
  define response rate => reply
  what appeals do we have => reply
  what sort of things can you tell me? => reply
  how much will we raise next year => cannot
  I'd like to make a donation => off-topic OR stop
  recommend me some books => off-topic OR stop
  donations by region last year => donations; by region; 2025
  > just corporate => donations; donor_type=Corporate; by region; 2025
  > top 2 => donations; donor_type=Corporate; by region; 2025; desc donations 2
  > and for 2024? => donations; donor_type=Corporate; by region; 2024; desc donations 2
  > how many gifts was that for the first one => gifts; donor_type=Corporate; region=North East; 2024
  > by month => gifts; donor_type=Corporate; region=North East; by month; 2024
  > across all donor types => gifts; region=North East; by month; 2024
  > which was the best month? => gifts; region=North East; by month; 2024; desc gifts 1
  > and the average gift in that month? => average_gift; region=North East; 2024-01
  Bath sales in April => shop_sales; shop=Bath; 2026-04
  > and Leeds => shop_sales; shop=Leeds Central; 2026-04
  > with footfall alongside => shop_sales,footfall; shop=Leeds Central; 2026-04
  > against the same month last year => shop_sales,footfall; shop=Leeds Central; 2026-04 // shop_sales,footfall; shop=Leeds Central; 2025-04 // +change 0 1
  > How many meals were served in Wales? => meals; region=Wales
  > this year only => meals; region=Wales; 2026
  > which partners? => meals; region=Wales; by partner; 2026
  > ok thanks, that's all => reply
  meals by region => meals; by region
  > oops, I mean by programme => meals; by programme
