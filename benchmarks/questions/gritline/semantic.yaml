version: 1
name: Gritline Climbing
calendar: {timezone: Europe/London, fiscal_year_starts: 1, today: 2026-09-15}

teams:
  operations: {members: [maya, rob], contact: "#ops-data"}
  commercial: {members: [elena, sam], contact: "#commercial"}

connections:
  files:
    engine: duckdb
    files: {door: door.parquet, memberships: memberships.parquet, bookings: bookings.parquet, incidents: incidents.parquet}

tables:
  door:
    connection: files
    owner: operations
    shared_with: [commercial]
    time: visit_date
    dimensions: {centre: centre, region: region, entry_type: entry_type}
  memberships:
    connection: files
    owner: commercial
    shared_with: [operations]
    time: count_date
    dimensions: {centre: centre, region: region, plan: plan}
  bookings:
    connection: files
    owner: commercial
    time: session_date
    dimensions: {centre: centre, region: region, course: course, instructor: instructor, channel: channel}
    records:
      noun: booking
      key: booking_ref
      fields:
        amount: {sql: amount, unit: GBP, synonyms: [value, price]}
        participants: {sql: participants, unit: people, synonyms: [group size]}
        lead_time: {sql: lead_days, unit: days, synonyms: [days in advance]}
  incidents:
    connection: files
    owner: operations
    time: occurred_on
    dimensions: {centre: centre, region: region, incident_type: incident_type, zone: zone}
    records:
      noun: incident
      key: incident_ref
      fields:
        cost: {sql: cost, unit: GBP}
        days_to_close: {sql: days_to_close, unit: days}

dimensions:
  centre: {synonyms: [site, gym, location]}
  entry_type: {label: Entry type, synonyms: [ticket type]}
  plan: {label: Membership plan, synonyms: [membership type]}
  course: {synonyms: [class]}
  instructor: {synonyms: [coach]}
  channel: {label: Booking channel}
  incident_type: {label: Incident type}
  zone: {synonyms: [area]}

measures:
  visits: {label: Visits, table: door, sql: sum(visits), unit: visits, synonyms: [footfall, check-ins], published_formula: true}
  door_takings: {label: Door takings, table: door, sql: sum(takings), unit: GBP, synonyms: [entry revenue, admissions income], description: Entry fees. Members pay nothing at the door.}
  takings_per_visit: {label: Takings per visit, ratio: {numerator: door_takings, denominator: visits}, unit: GBP, synonyms: [yield]}
  active_members: {label: Active members, table: memberships, sql: sum(active), over_time: last, unit: members, synonyms: [members, membership base], published_formula: true}
  joiners: {label: New joiners, table: memberships, sql: sum(joined), unit: members, synonyms: [sign-ups, new members]}
  cancellations: {label: Membership cancellations, table: memberships, sql: sum(cancelled), unit: members, better: lower, synonyms: [leavers, cancellations]}
  course_revenue: {label: Course revenue, table: bookings, sql: sum(amount), unit: GBP, synonyms: [course sales, booking revenue]}
  bookings: {label: Bookings, table: bookings, sql: count(*), unit: count, synonyms: [course bookings]}
  avg_booking_value: {label: Average booking value, ratio: {numerator: course_revenue, denominator: bookings}, unit: GBP, synonyms: [ABV]}
  active_instructors: {label: Active instructors, table: bookings, sql: count(distinct instructor), unit: count, description: Instructors who taught at least one booking.}
  incidents: {label: Incidents, table: incidents, sql: count(*), unit: count, better: lower, synonyms: [accidents]}
