"""A path works with its own team's rights, so the further kinds of query must not be reached through it."""

import time

import pytest

from postroom.errors import PostroomError
from postroom.services.specialists.paths.measures import Measures
from postroom.services.specialists.sql import SqlSpecialist
from tests.warehouse.parcels import MEASURES, RECORD, TABLES, WEIGHT
from tests.warehouse.shop import shop, task


@pytest.mark.parametrize("scope", [{"by": [RECORD]}, {"by": [WEIGHT]}, {"filters": {RECORD: ["P1"]}}])
async def test_a_path_s_model_cannot_list_records(scope):
    registry = shop({"engine": "duckdb", "database": "unopened.duckdb"}, TABLES, **MEASURES)
    measures = Measures(registry, "shop", SqlSpecialist(registry, "shop", time.time))
    with pytest.raises(PostroomError, match="The dimensions of items are region, boxes"):
        await measures.query_measures(task(home="depot"), "items", **scope)
