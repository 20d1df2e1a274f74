"""Whatever is asked, each fact follows from its operands."""

from operator import sub, truediv
from random import Random
from statistics import fmean, median

import pytest

from tests.writer.pipeline import Pipeline
from tests.writer.random_plans import RandomPlans

ARITHMETIC = {
    "change": sub,
    "change_pct": lambda new, old: new / old - 1,
    "median": lambda *rows: median(rows),
    **dict.fromkeys(["average", "rolling"], lambda *rows: fmean(rows)),
    **dict.fromkeys(["sum", "running"], lambda *rows: sum(rows)),
    **dict.fromkeys(["share", "ratio", "value", "total"], truediv),
}


async def assert_answers_pass(pipeline, seed, count):
    plans, random = RandomPlans(pipeline, Random(seed)), Random(seed)
    for _ in range(count):
        silent = {random.choice(list(pipeline.specialists)): None} if random.random() < 0.1 else {}
        reading = plans.reading()
        answer = (await pipeline.draft(reading, teams=silent)).answer
        for fact in (fact for fact in answer.facts if fact.of):
            assert fact.value == pytest.approx(ARITHMETIC[fact.kind](*(answer.facts[index].value for index in fact.of)))
        assert not {fact.team for fact in answer.facts} & silent.keys()


async def test_on_a_few_rows(shop):
    await assert_answers_pass(shop, 0, 60)


async def test_on_the_bundled_example(acme):
    pipeline = await Pipeline(acme, "marketing").start()
    try:
        await assert_answers_pass(pipeline, 0, 30)
    finally:
        pipeline.close()
