version: 1
name: Duinhaven Holiday Parks
calendar: {timezone: Europe/Amsterdam, fiscal_year_starts: 1, today: 2026-06-17}

teams:
  commercial: {members: [femke, jonas], contact: "#commercial"}
  operations: {members: [ruud], contact: "#park-ops"}

connections:
  files:
    engine: duckdb
    files: {bookings: bookings.parquet, nights: nights.parquet, onsite: onsite.parquet}

tables:
  bookings:
    connection: files
    owner: commercial
    shared_with: [operations]
    time: arrival
    dimensions: {park: park, region: region, accommodation: accommodation, channel: channel, country: country}
    records:
      noun: booking
      key: booking_id
      fields:
        price: {sql: price, unit: EUR, synonyms: [value, amount]}
        length: {sql: nights, unit: nights, synonyms: [length of stay, duration]}
        party_size: {sql: party, unit: people, synonyms: [group size]}
        lead_time: {sql: lead_days, unit: days, synonyms: [days in advance]}
        score: {sql: score, unit: points, synonyms: [rating]}
  nights:
    connection: files
    owner: operations
    shared_with: [commercial]
    time: night
    dimensions: {park: park, region: region, accommodation: accommodation}
  onsite:
    connection: files
    owner: operations
    time: traded_on
    dimensions: {park: park, region: region, outlet: outlet}

dimensions:
  park:
    synonyms: [site, resort, location]
  region:
    synonyms: [area]
    aliases: {Coast: [coastal, seaside], Forest: [woodland], Lakes: [lakeside]}
  accommodation:
    label: accommodation type
    synonyms: [unit type, lodging]
    aliases: {Camping Pitch: [camping, pitch], Safari Tent: [glamping]}
  channel:
    synonyms: [booking channel, source]
    aliases: {Website: [web, own site], Booking.com: [bcom], Phone: [call centre, telephone]}
  country:
    label: guest country
    synonyms: [market, nationality]
    aliases:
      Netherlands: [NL, Holland, Dutch]
      Germany: [DE, German]
      Belgium: [Belgian]
      United Kingdom: [UK, Britain, British]
      France: [French]
  outlet:
    synonyms: [facility, venue]
    aliases: {Bike Hire: [bike rental], Spa: [wellness]}

measures:
  revenue: {label: rental revenue, table: bookings, sql: sum(price), where: status = 'stayed', unit: EUR, synonyms: [accommodation revenue, turnover, sales], description: "Rent from bookings that were not cancelled, by arrival date.", published_formula: true}
  bookings: {table: bookings, sql: count(*), synonyms: [reservations], description: "All bookings, cancelled ones included, by arrival date.", published_formula: true}
  cancellations: {table: bookings, sql: count(*), where: status = 'cancelled', better: lower, synonyms: [cancelled bookings, cancels]}
  cancellation_rate: {label: cancellation rate, ratio: {numerator: cancellations, denominator: bookings}, unit: percent, better: lower, synonyms: [cancel rate]}
  guests: {table: bookings, sql: sum(party), where: status = 'stayed', unit: guests, synonyms: [visitors, holidaymakers, pax]}
  customers: {table: bookings, sql: count(distinct customer_id), synonyms: [bookers, unique customers]}
  avg_stay: {label: average length of stay, table: bookings, sql: avg(nights), where: status = 'stayed', unit: nights, synonyms: [average stay, ALOS]}
  review_score: {label: review score, table: bookings, sql: avg(score), unit: points, synonyms: [guest rating, satisfaction], description: "Mean review, from 1 to 10."}
  occupied_nights: {label: occupied nights, table: nights, sql: sum(occupied), unit: nights, synonyms: [nights sold], published_formula: true}
  available_nights: {label: available nights, table: nights, sql: sum(available), unit: nights, synonyms: [capacity], published_formula: true}
  occupancy: {ratio: {numerator: occupied_nights, denominator: available_nights}, unit: percent, synonyms: [occupancy rate, occ]}
  adr: {label: average daily rate, ratio: {numerator: revenue, denominator: occupied_nights}, unit: EUR, synonyms: [ADR, nightly rate]}
  onsite_spend: {label: on-site spend, table: onsite, sql: sum(takings), unit: EUR, synonyms: [takings, ancillary revenue, on-site revenue]}
