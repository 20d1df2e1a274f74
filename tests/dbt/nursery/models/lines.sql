select
    n as id,
    orders.id as order_id,
    orders.placed_at,
    ['rose', 'fern', 'ivy', 'yew'][n * n % 7 % 4 + 1] as plant,
    n % 4 + 1 as units,
    n * 13 % 40 + 4.5 as price
from range(1, 601) as numbers(n) join {{ ref('orders') }} as orders on orders.id = n * 11 % 240 + 1
