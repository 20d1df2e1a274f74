"""The same metrics and breakdowns give the same values as in MetricFlow, on its tutorial and on a project of ours."""

import json
import os
import shutil
import subprocess
from datetime import date, timedelta
from pathlib import Path

import pytest

from postroom.dbt.importing import import_project
from postroom.registry.document import Note
from postroom.registry.load import load_registry
from postroom.schemas.query import GRAINS
from postroom.warehouse.checking import data_problems
from tests.support.asking import asking, plan_for, values_in

pytestmark = [pytest.mark.system, pytest.mark.timeout(400)]

HERE = Path(__file__).parent
PROGRAMS = HERE.parents[1] / ".tools/metricflow/bin"

# For each table, MetricFlow's names for some of its dimensions.
NURSERY = {
    "lines": {"plant": "line__plant", "customer_status": "order_id__customer__status", "is_bulk": "line__is_bulk"},
    "orders": {
        "customer_status": "customer__status",
        "region": "customer__town__region",
        "order_status": "order_id__status",
        "customer_name": "customer__customer_name",
    },
    "customers": {"region": "town__region"},
    "stock": {"bed": "stock_count__bed"},
}
TUTORIAL = {
    "transactions": {
        "region": "customer__country__region",
        "customer_country": "customer__customer_country",
        "is_large": "transaction__is_large",
        "customer": "customer",
    },
    "customers": {"region": "country__region", "customer_country": "customer__customer_country"},
}


def run(program, *arguments, **options):
    if not PROGRAMS.exists():
        pytest.skip("MetricFlow is not installed: run `make .tools/metricflow/installed`")
    environment = {"PATH": os.environ["PATH"], "HOME": str(options["cwd"]), "DO_NOT_TRACK": "1", "TZ": "UTC"}
    done = subprocess.run([PROGRAMS / program, *arguments], env=environment, text=True, capture_output=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def cases(registry, names, days):
    """Each metric by time, by its dimensions, by both, and as a whole: wherever MetricFlow takes the question."""
    for metric in (name for name, measure in registry.measures.items() if not measure.hidden):
        parts = registry.derivations.parts(metric)
        first, *others = (names[registry.measure(part.name).table] for part in parts)
        shared = {axis: name for axis, name in first.items() if all(other.get(axis) == name for other in others)}
        steps = [step for part in parts for step in part.steps]
        for by in (["day"], ["month"], *([] if any(step.months for step in steps) else [["week"]])):
            if by != ["week"] or all(step.kind != "at_start" for step in steps):
                yield metric, by, [f"metric_time__{by[0]}"], days if steps else None
        for axis, name in list(shared.items())[: 2 if steps else 1]:
            yield metric, ["month", axis], ["metric_time__month", name], days if steps else None
        if not steps:
            yield from ((metric, [axis], [name], None) for axis, name in shared.items())
            yield metric, [], [], None
            yield metric, [], [], (days[0] + timedelta(days=3), days[1] - timedelta(days=4))


def text(key):
    return key if key is None else str(key).lower() if isinstance(key, bool) else str(key)


async def disagreements(project, names, days):
    """Windows and offsets are compared in the rows that lie within `days`, since ours end where the data does."""
    run("dbt", "build", cwd=project)
    notes = import_project(project, project / "semantic.yaml").notes
    registry = load_registry(project / "semantic.yaml")
    assert [each for each in data_problems(registry, None) if not isinstance(each, Note)] == []
    asked = list(cases(registry, names, days))
    queries = [
        [metric, group_by, *((period[0], period[1] - timedelta(days=1)) if period and not by else (None, None))]
        for metric, by, group_by, period in asked
    ]
    run("python", HERE / "ask_metricflow.py", cwd=project, input=json.dumps(queries, default=str))
    found, compared = [], 0
    async with asking(registry) as ask:
        for (metric, by, _, period), rows in zip(
            asked, json.loads((project / "answers.json").read_text()), strict=True
        ):
            assert isinstance(rows, list), rows
            answer = await ask(plan=plan_for(metric, by, *(period if period and not by else ())))
            ours, theirs = values_in(answer, metric), {tuple(map(text, keys)): value for *keys, value in rows}
            for key in {*ours, *theirs}:
                if not (period and by and by[0] in GRAINS) or is_within(by[0], key[0], period):
                    compared += key in ours
                    # Where a sum has no rows, MetricFlow may write a zero that is no fact of ours.
                    if ours.get(key) != pytest.approx(theirs.get(key)) and (key in ours or theirs[key] != 0):
                        found.append((metric, by, key, ours.get(key), theirs.get(key)))
    print(f"{len(asked)} queries, {compared} figures")
    assert compared > 3 * len(asked)
    return found, notes


def is_within(grain, first_day, period):
    length = {"day": 1, "week": 7, "month": 31}[grain]
    return period[0] <= date.fromisoformat(first_day) <= period[1] - timedelta(days=length)


async def test_the_tutorial(tmp_path):
    run("mf", "tutorial", "--yes", cwd=tmp_path)
    found, notes = await disagreements(tmp_path / "mf_tutorial_project", TUTORIAL, (date(2022, 3, 1), date(2022, 4, 5)))
    assert not found, "\n".join(map(str, found))
    assert [note for note in notes if "the metric" in note] == []


async def test_a_project_with_two_hops_and_every_kind_of_metric(tmp_path):
    project = shutil.copytree(HERE / "nursery", tmp_path / "nursery")
    found, notes = await disagreements(project, NURSERY, (date(2024, 11, 1), date(2025, 4, 10)))
    assert not found, "\n".join(map(str, found))
    left_out = {note.split()[4].rstrip(":") for note in notes if note.startswith("Left out the metric")}
    assert left_out == {"first_purchase_rate", "first_purchase_percent", "regulars_orders"}
