select date_day as counted_on, bed, (dayofyear(date_day) * length(bed)) % 50 as pots
from {{ ref('days') }}, (values ('north'), ('glasshouse')) as beds(bed)
where date_day between '2025-01-01' and '2025-04-19' and (bed = 'north' or day(date_day) % 5 <> 1)
