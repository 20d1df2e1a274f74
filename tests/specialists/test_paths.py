"""A path works with its own team's rights, so the further kinds of query must not be reached through it."""

import time

import pytest

from postroom.deployment.plan_runner import InProcessRunner
from postroom.errors import PostroomError
from postroom.services.specialists.paths.measures import Measures
from postroom.services.specialists.sql import SqlSpecialist
from tests.warehouse.parcels import MEASURES, RECORD, TABLES, WEIGHT
from tests.warehouse.shop import shop, task


@pytest.mark.parametrize("home", ["depot", "shop"])
@pytest.mark.parametrize("scope", [{"by": [RECORD]}, {"by": [WEIGHT]}, {"filters": {RECORD: ["P1"]}}])
async def test_a_path_s_model_cannot_list_records(scope, home):
    registry = shop({"engine": "duckdb", "database": "unopened.duckdb"}, TABLES, **MEASURES)
    specialist, runner = SqlSpecialist(registry, "shop", time.time), InProcessRunner(registry, "shop", time.time)
    with pytest.raises(PostroomError, match=r"no single records|no field"):
        await Measures(registry, "shop", specialist, runner)({"measure": "items", **scope}, task(home=home))
