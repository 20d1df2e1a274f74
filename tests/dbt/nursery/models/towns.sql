select * from (values (1, 'Ely', 'East'), (2, 'Diss', 'East'), (3, 'Bude', 'West')) as towns(id, town_name, region)
