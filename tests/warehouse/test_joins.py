"""Joins and keyed dimensions, with the same right figures on every engine."""

import time
from datetime import date

import duckdb
import pytest

from postroom.registry.document import Note
from postroom.registry.join_rules import ambiguities
from postroom.registry.ownership import decide
from postroom.registry.rules import Rules
from postroom.schemas.query import Query
from postroom.schemas.registry import Registry
from postroom.services.specialists.sql import SqlSpecialist
from postroom.warehouse.access import Warehouse
from postroom.warehouse.checking import data_problems
from postroom.warehouse.compile import Compiler
from postroom.warehouse.engine import Statement
from postroom.warehouse.readable import readable_sql
from tests.warehouse.shop import figures, reply_to, rows

MAY, JUNE = date(2025, 5, 2), date(2025, 6, 2)
TABLES = {
    "items": {
        "sql": rows("id bill name", (1, 1, 10), (2, 1, 20), (3, 2, 300), (4, 3, 4000), (5, 9, 50000), (6, None, 7)),
        "joins": {"bills": "bill"},
        "time": "bills.placed",
        "records": {"noun": "item", "fields": {"rated": {"sql": "name * bills.rate"}}},
    },
    "bills": {
        "sql": rows("id buyer seller placed rate", (1, 1, 3, MAY, 2), (2, 2, 3, MAY, 1), (3, 3, 1, JUNE, 1)),
        "key": "id",
        "joins": {"buyer": {"table": "people", "by": "buyer"}},
    },
    "people": {
        "sql": rows(
            "id name town land boss",
            *[(1, "Ann", "Perth", "AU", 3), (2, "ANN", "Perth", "GB", 3), (3, "Bo", "Ely", "GB", None)],
            *[(4, "Cy", "Ely", "GB", 1), (5, None, "Ely", "GB", 1)],
        ),
        "key": "id",
        "joins": {"towns": ["town", "land"], "boss": {"table": "people", "by": "boss"}},
        "dimensions": {
            "person": {"key": "id", "label": "name"},
            "boss": {"key": "boss", "label": "boss.name"},
            "name": "name",
        },
    },
    "towns": {
        "sql": rows("name land zone", ("Perth", "AU", "South"), ("Perth", "GB", "North"), ("Ely", "GB", "North")),
        "key": ["name", "land"],
        "dimensions": {"zone": "zone"},
    },
}
MEASURES = {
    "sales": {"table": "items", "sql": "sum(name)", "published_formula": True},
    "rated": {"table": "items", "sql": "sum(name * bills.rate)"},
    "british": {"table": "items", "sql": "sum(name)", "where": "bills.buyer.towns.land = 'GB'"},
}
ON_FILE = {"engine": "duckdb", "database": "unopened.duckdb"}


def company(connection=ON_FILE, hierarchies=None, **changes):
    owned = {"connection": "main", "owner": "shop"}
    return Registry(
        version=1,
        name="Shop",
        teams={"shop": {}, "depot": {}},
        connections={"main": connection, "other": ON_FILE},
        tables={name: owned | table | changes.get(name, {}) for name, table in TABLES.items()},
        hierarchies=hierarchies,
        measures=MEASURES,
    )


@pytest.fixture(
    scope="module",
    params=[
        "duckdb",
        *(pytest.param(name, marks=pytest.mark.system) for name in ("postgres", "bigquery", "databricks")),
    ],
)
def registry(request):
    return company(request.getfixturevalue(f"on_{request.param}"))


@pytest.fixture(scope="module")
def specialist(registry):
    specialist = SqlSpecialist(registry, "shop", time.time)
    yield specialist
    specialist.close()


@pytest.mark.parametrize(
    ("measure", "scope", "expected"),
    [
        ("sales", {"by": ["zone"]}, {(None, 50007), ("North", 4300), ("South", 30)}),
        ("sales", {"by": ["person"]}, {(None, 50007), ("Bo", 4000), ("ANN (2)", 300), ("Ann (1)", 30)}),
        ("sales", {"by": ["person"], "filters": {"zone": ["South"]}}, {("Ann (1)", 30)}),
        ("sales", {"by": ["boss"]}, {(None, 54007), ("Bo", 330)}),
        ("sales", {"exclude": {"person": ["ANN (2)"]}}, {(54037,)}),
        ("sales", {"period": {"start": "2025-05-01", "end": "2025-06-01"}}, {(330,)}),
        ("rated", {"by": ["month"]}, {("2025-05-01", 360), ("2025-06-01", 4000)}),
        ("british", {}, {(4300,)}),
        ("max:items.rated", {"by": ["record:items."], "filters": {"zone": ["South"]}}, {("1", 20), ("2", 40)}),
    ],
)
async def test_figures_and_their_readable_sql(registry, specialist, measure, scope, expected):
    assert set(figures(await reply_to(specialist, measure, **scope))) == expected
    warehouse = Warehouse(registry, ["items"])
    pasted = warehouse.run("items", Statement(readable_sql(registry, Query(measures=[measure], **scope))))
    warehouse.close()
    assert {(*(key and str(key) for key in keys), figure) for *keys, figure in pasted} == expected


async def test_the_catalog_lists_members_that_have_no_rows_yet(specialist):
    [items] = [each for each in await specialist.catalog() if each.table == "items"]
    assert items.values["person"] == ["5", "ANN (2)", "Ann (1)", "Bo", "Cy"]
    assert "name" not in items.values
    assert (items.first_date, items.last_date) == (MAY, JUNE)


@pytest.mark.system
def test_check_counts_the_rows_that_match_nothing(registry):
    found = {each.at[1:]: each for each in data_problems(registry, None)}
    assert all(isinstance(each, Note) for each in found.values())
    assert found["items", "joins", "bills"].message.startswith('2 of 6 rows match nothing in bills (id), such as "9"')
    assert {at for at in found if "joins" in at} == {("items", "joins", "bills"), ("people", "joins", "boss")}


@pytest.mark.parametrize(
    ("scope", "joined"), [({}, set()), ({"by": ["month"]}, {"bills"}), ({"by": ["zone"]}, {"bills", "people", "towns"})]
)
def test_a_query_joins_only_what_it_needs(scope, joined):
    statement = Compiler(company(), "items").figures(Query(measures=["sales"], **scope))
    assert {key.table for key in statement.keys} == joined
    assert statement.sql.count("JOIN") == len(joined)


@pytest.mark.parametrize(
    ("changes", "at", "message"),
    [
        ({"towns": {"key": "name"}, "people": {"joins": {"towns": "town"}}}, "towns.key", '2 rows have "Perth"'),
        (
            {"bills": {"joins": {"buyer": {"table": "people", "by": "buyer", "to": "boss"}}}},
            "bills.joins",
            "not unique",
        ),
        ({"people": {"joins": {"towns": ["land", "town"]}}}, "people.joins.towns", "matches no row of towns"),
        ({"items": {"joins": {"bills": "bil"}}}, "items.joins.bills", '"bil" not found'),
    ],
)
@pytest.mark.system
def test_a_fault_in_the_data_is_one_problem(on_duckdb, changes, at, message):
    [problem] = [each for each in data_problems(company(on_duckdb, **changes), None) if not isinstance(each, Note)]
    assert ".".join(problem.at).startswith(f"tables.{at}")
    assert message in problem.message


async def test_a_key_that_has_since_been_repeated_gives_no_figure(tmp_path, specialist_for):
    def store(sql):
        with duckdb.connect(tmp_path / "new.duckdb") as database:
            database.execute(f"create table towns as {sql}")
        (tmp_path / "new.duckdb").replace(tmp_path / "shop.duckdb")

    store(TABLES["towns"]["sql"])
    connection = {"engine": "duckdb", "database": str(tmp_path / "shop.duckdb")}
    specialist = specialist_for(company(connection, towns={"sql": None}))
    assert figures(await reply_to(specialist, "british")) == [(4300,)]
    store(TABLES["towns"]["sql"] + " union all select 'Ely', 'GB', 'East'")
    await specialist.catalog()
    assert (await reply_to(specialist, "british")).failure
    assert figures(await reply_to(specialist, "rated")) == [(4360,)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"items": {"joins": {"bill": "bill"}}}, "unknown table bill. Did you mean bills?"),
        ({"bills": {"key": []}}, "bills has no `key`"),
        ({"towns": {"key": "name"}}, "cannot match town, land with name"),
        ({"towns": {"connection": "other"}}, "A join stays within one connection"),
        ({"items": {"owner": "depot", "joins": {"towns": ["a", "b"]}}}, "depot cannot read towns"),
        ({"hierarchies": {"place": ["zone", "persn"]}}, "Did you mean person?"),
        ({"hierarchies": {"place": ["zone", "zone"]}}, "each once"),
    ],
)
def test_a_fault_in_the_registry_is_one_problem(changes, message):
    [problem] = Rules(company(**changes)).problems()
    assert message in problem.message


def test_a_dimension_that_two_joins_offer_is_taken_from_neither():
    joins = {role: {"table": "people", "by": role} for role in ("buyer", "seller")}
    registry = company(bills={"joins": joins, "dimensions": {"seller_zone": "seller.towns.zone"}})
    assert registry.dimensions_of("sales") == ["seller_zone"]
    assert "person is not taken, as it is both buyer.name and seller.name" in next(ambiguities(registry)).message


def test_a_team_computes_a_formula_only_if_it_can_read_every_joined_table():
    shared = {name: {"shared_with": ["depot"]} for name in TABLES}
    assert decide(company(**shared), "sales", "depot").case == "federated"
    assert decide(company(**shared | {"towns": {}}), "sales", "depot").case == "delegate"


def test_the_levels_below_a_dimension_come_nearest_first():
    registry = company(hierarchies={"place": ["zone", "town", "person"], "chain": ["zone", "boss", "person"]})
    assert registry.levels_below("zone") == ["town", "boss", "person"]
    assert registry.levels_below("person") == []
