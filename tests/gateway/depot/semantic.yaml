# Parcels whose records are open to all, and wages that only the people team may see.
version: 1
name: Depot
calendar: {today: 2025-04-10}
teams:
  depot: {members: [dana]}
  people: {members: [pat]}
connections:
  files: {engine: duckdb, files: {parcels: parcels.csv, staff: staff.csv}}
tables:
  parcels:
    connection: files
    owner: depot
    time: sent
    dimensions: {region: region, carrier: carrier}
    records: {noun: parcel, key: code, fields: {weight: {sql: weight, unit: kg}}}
  staff:
    connection: files
    owner: people
    dimensions: {region: region, grade: grade}
    records: {noun: employee, fields: {wage: {sql: wage, unit: EUR}}}
measures:
  postage: {owner: depot, table: parcels, sql: sum(postage), unit: EUR}
  items: {owner: depot, table: parcels, sql: sum(items)}
  payroll: {owner: people, table: staff, sql: sum(wage), unit: EUR, visible_to: []}
