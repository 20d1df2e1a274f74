"""Whatever is asked, each fact follows from its operands, and what the text says of the facts is so."""

import re
from operator import sub, truediv
from random import Random
from statistics import fmean, median

import pytest

from postroom.language.display import PERCENTAGE_POINTS, display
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


FIGURE = r"-?(?:[A-Z]{3} \d+(?:,\d+)*(?:\.\d+)?|\d[\d,]*(?:\.\d+)?(?:%| points?| tins))"


def assert_text_holds(answer, registry):
    """Each figure with a unit is a fact's or the question's. Moves have their signs, and rows their own figures."""

    def written(facts, size=float):
        def unit(fact):
            is_a_score = registry.measure(fact.measure).unit == "points"
            return PERCENTAGE_POINTS if fact.unit == "points" and not is_a_score else fact.unit

        return {display(size(fact.value), unit(fact)) for fact in facts}

    prose = " ".join(block for block in answer.text.split("\n\n") if not block.startswith("|"))
    changes = [fact for fact in answer.facts if fact.kind in ("change", "change_pct")]
    known = written(answer.facts) | written(changes, abs) | set(re.findall(FIGURE, answer.understood))
    assert set(re.findall(FIGURE, prose)) <= known, prose
    for ways, sign in (("up", 1), ("down", -1)):
        sizes = written([fact for fact in changes if fact.value * sign > 0], abs)
        assert set(re.findall(rf"(?<!made )\b{ways} ({FIGURE})", prose)) <= sizes, prose
    for word, sign in (("higher", 1), ("lower", -1)):
        sizes = written([fact for fact in changes if fact.value * sign > 0], abs)
        assert set(re.findall(rf"({FIGURE})(?: \([^()]+\))? {word} than", prose)) <= sizes, prose
    for name in {name for fact in answer.facts for name in fact.by.values() if name}:
        own = written([fact for fact in answer.facts if name in fact.by.values()])
        said = re.findall(rf"{re.escape(name)}(?: had the [^.]+, at | \()({FIGURE})", prose)
        assert set(said) <= own, prose
    assert answer.text[0].isalnum(), "it opens with a sentence"


async def assert_answers_pass(pipeline, seed, count):
    plans, random = RandomPlans(pipeline, Random(seed)), Random(seed)
    for _ in range(count):
        silent = {random.choice(list(pipeline.specialists)): None} if random.random() < 0.1 else {}
        reading = plans.reading()
        answer = (await pipeline.draft(reading, teams=silent)).answer
        assert_text_holds(answer, pipeline.registry)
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
