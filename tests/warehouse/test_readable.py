"""How the SQL that is shown reads. That it gives the specialist's figures is tested with the queries themselves."""

import gc
import weakref

import duckdb
import pytest
from sqlglot import exp

from postroom.examples.acme import REGISTRY
from postroom.registry.load import load_registry
from postroom.schemas.query import Query
from postroom.warehouse.engine import WarehouseError
from postroom.warehouse.literals import plainly
from postroom.warehouse.readable import readable_sql
from tests.warehouse.shop import shop


def test_a_plain_question_is_plain_sql():
    period = {"start": "2026-06-01", "end": "2026-07-01"}
    query = Query(measures=["spend_eur"], filters={"brand": ["Lumo"]}, by=["campaign"], period=period, limit=3)
    assert readable_sql(load_registry(REGISTRY), query) == (
        "SELECT campaign, SUM(spend_eur) AS spend_eur FROM media WHERE brand = 'Lumo' AND date >= DATE '2026-06-01' "
        "AND date < DATE '2026-07-01' GROUP BY 1 /* in the time zone Europe/Amsterdam */"
    )


def test_other_values_are_not_rendered_again_and_no_registry_is_kept(on_duckdb, monkeypatch):
    registry = shop(on_duckdb)
    readable_sql(registry, Query(measures=["revenue"], filters={"product": ["tea"]}))
    monkeypatch.delattr(exp.Expression, "sql")
    monkeypatch.setattr(exp.Expr, "sql", None, raising=False)
    sql = readable_sql(registry, Query(measures=["revenue"], filters={"product": ["jam", "O'Neil"]}))
    assert sql == "SELECT SUM(amount) AS revenue FROM sales WHERE product IN ('jam', 'O''Neil')"
    kept = weakref.ref(registry)
    del registry
    gc.collect()
    assert kept() is None


def test_a_measure_without_sql_has_none_to_show(on_duckdb):
    registry = shop(on_duckdb, basket={"ratio": {"numerator": "revenue", "denominator": "orders"}})
    with pytest.raises(WarehouseError, match="no SQL of its own"):
        readable_sql(registry, Query(measures=["basket"]))


def bare(words, dialect):
    return [word for (word,) in words if plainly(exp.to_identifier(word, quoted=True), dialect) == word]


def test_every_word_that_duckdb_reserves_keeps_its_quotes():
    words = "select keyword_name from duckdb_keywords() where keyword_category in ('reserved', 'type_function')"
    assert bare(duckdb.connect().execute(words).fetchall(), "duckdb") == []


@pytest.mark.system
def test_every_word_that_postgres_reserves_keeps_its_quotes(postgres):
    assert bare(postgres.execute("select word from pg_get_keywords() where catcode in ('R', 'T')"), "postgres") == []
