"""`postroom init --dbt` on artifacts that are written here. test_metricflow.py has those of dbt itself."""

import json
from pathlib import Path

import duckdb
import pytest
import yaml
from typer.testing import CliRunner

from postroom.cli.main import app
from postroom.dbt.importing import import_project
from postroom.errors import PostroomError
from postroom.registry.load import load_registry

REGISTRY, FOLDER = Path("semantic.yaml"), Path("shop")
LOCAL = {"type": "duckdb", "path": "shop.duckdb"}
POSTGRES = {"type": "postgres", "host": "127.0.0.1", "port": 5432, "user": "ana", "dbname": "shop"}


def model(name, entities, dimensions=(), **keys):
    return {
        "name": name,
        "node_relation": {
            "relation_name": f"shop.main.{name}",
            "database": "shop",
            "schema_name": "main",
            "alias": name,
        },
        "entities": [dict(zip(("name", "type", "expr"), each.split(), strict=True)) for each in entities],
        "dimensions": [{"name": each, "type": "categorical"} if isinstance(each, str) else each for each in dimensions],
        **keys,
    }


def metric(name, kind="simple", where=None, **params):
    filters = {"where_filters": [{"where_sql_template": where}]} if where else None
    params = params or {"measure": {"name": "amount"}}
    return {"name": name, "type": kind, "type_params": params, "filter": filters}


def derived(expr, **offset):
    return metric("odd", "derived", expr=expr, metrics=[{"name": "revenue", "alias": "r", **offset}])


SALES = model(
    "sales",
    ["sale primary id", "buyer foreign buyer_id"],
    [{"name": "sold", "type": "time"}],
    defaults={"agg_time_dimension": "sold"},
    measures=[{"name": "amount", "agg": "sum"}],
)
PEOPLE = model("people", ["buyer primary id"], ["land"])


def build(*metrics, models=(SALES, PEOPLE), output=POSTGRES, groups=None):
    (FOLDER / "target").mkdir(parents=True, exist_ok=True)
    files = {
        "dbt_project.yml": {"profile": "shop"},
        "profiles.yml": {"shop": {"target": "dev", "outputs": {"dev": output}}},
        "target/semantic_manifest.json": {"semantic_models": models, "metrics": [metric("revenue"), *metrics]},
        "target/manifest.json": {
            "metadata": {"project_name": "shop", "adapter_type": output["type"]},
            "semantic_models": {name: {"name": name, "group": group} for name, group in (groups or {}).items()},
        },
    }
    for name, content in files.items():
        (FOLDER / name).write_text(json.dumps(content))


def imported():
    result = import_project(FOLDER, REGISTRY)
    return load_registry(REGISTRY), result


def postroom(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def edit(old, new):
    assert old in REGISTRY.read_text()
    REGISTRY.write_text(REGISTRY.read_text().replace(old, new, 1))


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("DBT_PROFILES_DIR", "DBT_TARGET_PATH"):
        monkeypatch.delenv(name, raising=False)


def test_a_draft_answers_from_views_that_name_their_database():
    build(output=LOCAL)
    with duckdb.connect(FOLDER / "shop.duckdb") as database:
        database.execute("""
            create table raw as select 1 id, 7 buyer_id, date '2025-01-05' sold, 40 amount;
            create view sales as from shop.main.raw;
            create view people as select 7 id, 'NO' land""")
    assert "postroom ask 'revenue by month'" in postroom("init", "--dbt", "shop").stdout
    assert "came to 40" in postroom("ask", "revenue for land NO by month").stdout
    assert postroom("init", "--dbt", "shop").stdout == "semantic.yaml is up to date.\n"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (POSTGRES | {"password": "hunter2"}, "password='${POSTROOM_DBT_PASSWORD}'"),
        (POSTGRES | {"pass": "{{ env_var('PG', 'hunter2') }}"}, "password='${PG}'"),
        (POSTGRES | {"password": "hunter2{{ env_var('PG') }}"}, "password='${POSTROOM_DBT_PASSWORD}'"),
        (
            POSTGRES | {"port": "{{ env_var('UNSET', 5433) | int }}", "user": '{{ env_var("WHO") }}'},
            "'5433' user='${WHO}'",
        ),
        ({"type": "databricks", "host": "h", "http_path": "/p", "token": "hunter2"}, "token: ${POSTROOM_DBT_TOKEN}"),
        ({"type": "databricks", "host": "h", "http_path": "/p", "client_secret": "hunter2"}, "${POSTROOM_DBT_TOKEN}"),
        ({"type": "bigquery", "database": "p", "keyfile_json": {"private_key": "hunter2"}}, "project: p"),
    ],
)
def test_no_secret_is_copied(output, expected):
    build(output=output)
    _, result = imported()
    assert expected in REGISTRY.read_text()
    assert "hunter2" not in REGISTRY.read_text() + Path("semantic.dbt.json").read_text() + str(result)


@pytest.mark.parametrize(
    ("output", "damage", "message"),
    [
        (POSTGRES, {"dbt_project.yml": None}, "shop is no dbt project"),
        (POSTGRES, {"target/manifest.json": None}, "not built: there is no shop/target/manifest.json. Run `dbt build`"),
        (POSTGRES, {"target/semantic_manifest.json": '{"metrics": ['}, "is not as dbt writes it"),
        (POSTGRES, {"target/semantic_manifest.json": "{}"}, "defines no metrics"),
        (POSTGRES, {"profiles.yml": None}, "Set DBT_PROFILES_DIR"),
        (POSTGRES, {"profiles.yml": "shop:\n  password: {{ hunter2 }} x"}, "profiles.yml, line 2: not valid YAML"),
        (POSTGRES | {"host": "{{ var('x') }}"}, {}, "`host` has Jinja that only dbt can run"),
        ({"type": "snowflake"}, {}, "snowflake adapter, and Postroom has no such engine. It has duckdb, postgres"),
        (LOCAL, {}, "not built: there is no shop/shop.duckdb"),
        (LOCAL | {"path": "md:shop?motherduck_token=hunter2"}, {}, "opens only a local file"),
    ],
)
def test_what_cannot_be_read_gets_one_message_and_writes_nothing(output, damage, message):
    build(output=output)
    for name, text in damage.items():
        (FOLDER / name).write_text(text) if text else (FOLDER / name).unlink()
    with pytest.raises(PostroomError, match=message) as caught:
        imported()
    assert "hunter2" not in str(caught.value)
    assert list(Path().iterdir()) == [FOLDER]


def test_a_project_that_was_only_compiled_is_not_built():
    build(output=LOCAL)
    duckdb.connect(FOLDER / "shop.duckdb").close()
    with pytest.raises(PostroomError, match=r"not built: .* lacks sales, people"):
        imported()


@pytest.mark.parametrize(
    ("odd", "keys"),
    [
        (derived("case when r > 0 then 1 / r::float else null end"), {"derived": "if(revenue > 0, 1 / revenue)"}),
        (derived("2 * cast(r - 1 as decimal(9, 2)) -- note"), {"derived": "2 * round(revenue - 1, 2)"}),
        (metric("odd") | {"label": "Takings (NOK)"}, {"label": "Takings (NOK)", "synonyms": ["takings"]}),
        (derived("2 * cast(r - 1 as float)"), {"derived": "2 * (revenue - 1)"}),
        (metric("odd", where="{{Dimension(name='Buyer__Land')}} = 'NO' -- note"), {"where": "people.land = 'NO'"}),
        (
            metric("odd", metric_aggregation_params={"semantic_model": "sales", "agg": "max"}, expr="amount + 1"),
            {"sql": "MAX(amount + 1)"},
        ),
        (
            metric("odd", "cumulative", cumulative_type_params={"metric": {"name": "revenue"}, "period_agg": "last"}),
            {"derived": "cumulative(revenue)"},
        ),
    ],
)
def test_what_is_carried_over(odd, keys):
    build(odd)
    assert imported()[0].measures["odd"].model_dump(include=set(keys)) == keys


@pytest.mark.parametrize(
    ("odd", "why"),
    [
        (derived("ln(r)"), "a formula has nothing like LN(r)"),
        (derived("cast(r as int)"), "a formula has nothing like CAST(r AS INT)"),
        (derived("r", offset_window={"count": 3, "granularity": "hour"}), "it goes by hour"),
        (derived("r", offset_window={"count": 11, "granularity": "year"}), "its formula spans more than ten years"),
        (metric("odd", where="{{ Dimension('shop__land') }} = 'NO'"), "no one chain of joins leads to shop__land"),
        (metric("odd", where="{{ var('land') }} = 'NO'"), "its filter has Jinja that only dbt can run"),
        (metric("odd", "cumulative", where="{{ TimeDimension('metric_time') }} > '2025-01-01'"), "it accumulates"),
    ],
)
def test_what_is_not_is_listed_with_all_that_is_made_of_it(odd, why):
    build(odd, metric("twice", "derived", expr="odd * 2", metrics=[{"name": "odd"}]))
    registry, result = imported()
    assert list(registry.measures) == ["revenue"]
    assert result.notes[0].startswith(f"Left out the metric odd: {why}")
    assert result.notes[1].startswith("Left out the metric twice: ")


def test_a_model_that_is_joined_twice_lends_its_dimensions_to_each_role():
    sales = SALES | {"entities": [*SALES["entities"], {"name": "seller", "type": "foreign"}]}
    build(models=[sales, model("people", ["buyer primary id", "seller unique badge"], ["land"])])
    registry, _ = imported()
    assert registry.joins.dimensions("sales")["seller_land"] == "seller_people.land"
    assert [key.columns for key in registry.joins.targets("sales").values()] == [("id",), ("badge",)]


def test_a_model_with_validity_dates_is_not_joined():
    valid = {"name": "since", "type": "time", "type_params": {"validity_params": {"is_start": True}}}
    build(models=[SALES, model("people", ["buyer natural id"], ["land", valid])])
    registry, result = imported()
    assert registry.dimensions_of("revenue") == ["buyer"]
    assert result.notes[0].startswith("Left out the join from sales to people: it matches by dates of validity")


def test_an_update_takes_dbt_s_definitions_and_keeps_the_owner_s_words():
    build(metric("old"), metric("unwanted"), groups={"sales": "till"})
    imported()
    edit("  revenue:\n", "  revenue: # Ask Ana.\n    synonyms: [takings]\n    unit: NOK\n    label: income\n")
    edit("SUM(amount)", "SUM(amount) * 1")
    edit("  old:\n", "  mine: {derived: revenue / 2}\n  old:\n    synonyms: [former]\n")
    edit("  unwanted:\n    table: sales\n    sql: SUM(amount)\n", "")
    REGISTRY.write_text(REGISTRY.read_text().replace("till", "finance").replace("[me]", "[ana, NO]"))

    sales = SALES | {"measures": [{"name": "amount", "agg": "sum", "expr": "net"}]}
    people = model("people", ["buyer primary id", "town foreign town_id"], ["land"])
    models = [sales, people, model("towns", ["town primary id"], ["zone"])]
    build(metric("unwanted"), metric("new"), models=models, groups={"sales": "till", "towns": "maps"})
    registry, result = imported()

    revenue = registry.measures["revenue"]
    assert (revenue.sql, revenue.synonyms, revenue.unit, revenue.label) == ("SUM(net)", ["takings"], "NOK", "income")
    assert list(registry.measures) == ["revenue", "mine", "new"]
    assert {name: team.members for name, team in registry.teams.items()} == {
        "finance": ["ana", "NO"],
        "shop": [],
        "maps": [],
    }
    assert (registry.owner_of("new"), registry.tables["towns"].shared_with) == ("finance", ["finance", "shop"])
    assert "zone" in registry.dimensions_of("revenue")
    assert "# Ask Ana." in REGISTRY.read_text()
    assert {"Overwrote your measures.revenue.sql.", "Removed measures.old."} <= set(result.changes)
    assert imported()[1].changes == []


def test_an_update_that_would_break_the_registry_changes_nothing():
    build(metric("old"))
    imported()
    edit("  old:\n", "  mine: {derived: old / 2}\n  old:\n")
    before = REGISTRY.read_text(), Path("semantic.dbt.json").read_text()
    build()
    with pytest.raises(PostroomError, match=r"semantic.yaml.new, line \d+: measures.mine.derived: unknown measure old"):
        imported()
    assert (REGISTRY.read_text(), Path("semantic.dbt.json").read_text()) == before


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: yaml.safe_dump(yaml.safe_load(text) | {"dimensions": None}, default_flow_style=True),
    ],
)
def test_an_update_takes_the_registry_however_it_was_saved(saved):
    build()
    imported()
    REGISTRY.write_bytes(saved(REGISTRY.read_text()).encode())
    build(
        models=[
            SALES,
            model("people", ["buyer primary id"], [{"name": "land", "type": "categorical", "label": "État"}]),
        ]
    )
    assert imported()[0].dimension_label("land") == "État"


def test_a_registry_of_another_origin_is_never_overwritten():
    build()
    REGISTRY.write_text("version: 1")
    with pytest.raises(PostroomError, match="cannot be brought up to date"):
        imported()
    assert REGISTRY.read_text() == "version: 1"
