-- Some days have no order, and customer 13 is not listed.
select
    n as id,
    n * 7 % 13 + 1 as customer_id,
    timestamp '2024-11-20 09:30' + to_days((n * n % 151)::int) + to_hours((n % 11)::int) as placed_at,
    date '2024-11-23' + (n * n % 151)::int as delivered_on,
    case when n % 9 = 0 then 'returned' when n % 31 = 0 then null else 'kept' end as status,
    case when n % 17 <> 0 then n % 5 * 2.5 end as postage
from range(1, 241) as numbers(n)
