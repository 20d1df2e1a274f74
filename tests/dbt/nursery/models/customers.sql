-- Customer 12 lives in a town that is not listed, and customers 1 and 11 share a name.
select
    n as id,
    'Gardener ' || chr(65 + (n % 10)::int) as name,
    case when n = 12 then 9 else n % 3 + 1 end as town_id,
    case when n % 4 = 0 then 'trade' else 'retail' end as status,
    date '2024-10-01' + (n * 16)::int as joined_on
from range(1, 13) as numbers(n)
