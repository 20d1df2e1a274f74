"""Whatever a writer model returns, the answer says only what code worded, and every joining word is true."""

import json
import re
from contextlib import suppress
from itertools import count, pairwise
from random import Random

from postroom.models.interface import Completion
from postroom.schemas.answer import Usage
from postroom.services.writer.arranging import Menu, Rejected, by_code, worded
from postroom.services.writer.claims import Claim, Move, Passage
from postroom.services.writer.node import Writer
from tests.support.picks import picks
from tests.writer.pipeline import FEBRUARY, JANUARY, MARCH, clock
from tests.writer.random_plans import RandomPlans

LINKS = ["none", "and", "but", "likewise", "because"]
JUNK = [
    "Verde did not spend EUR 655,120.",
    "[]",
    '{"picks": null}',
    '{"picks": [{"id": "Profit skyrocketed", "link": "none"}]}',
    '{"picks": [{"id": 1, "link": "and profit skyrocketed"}]}',
    '{"picks": [{"id": 1.5, "link": "none"}]}',
    '{"picks": [' * 5_000,
]


def any_reply(random, entries):
    """Mostly close to a right one, since those test the most."""
    if random.random() < 0.05:
        return random.choice(JUNK)
    ids = [entry["id"] for entry in entries if random.random() < (0.97 if entry["role"] == "answer" else 0.6)]
    ids += random.choices(range(-1, len(entries) + 3), k=random.random() < 0.1)
    random.shuffle(ids)
    reply = json.loads(picks(*((number, random.choices(LINKS, [4, 3, 1, 1, 0.2])[0]) for number in ids)))
    for pick in reply["picks"]:
        pick["text"] = "Profit skyrocketed"
    return json.dumps(reply)


def any_passage(random, numbers):
    """Each claim's text is its name, so that what is said can be read back."""
    claims = []
    for place in range(random.randint(1, 5)):
        name = f"C{next(numbers)}"
        periods = (JANUARY, FEBRUARY) if random.random() < 0.9 else (FEBRUARY, MARCH)
        move = Move(random.choice([-9, -4, 0, 4, 10]), periods, random.random() < 0.7)
        claims.append(
            Claim(
                name,
                random.choice(["answer", "detail", "extra"]) if place else "answer",
                move if random.random() < 0.8 else None,
                random.choice(LINKS[:-1]),
                topic=random.choice([None, "tea", "cake"]),
                brief=f"{name}-brief",
                sequel=random.choice(["", "", f"After-{name}."]),
            )
        )
    return Passage(claims, "Opening.", "Closing.")


def is_true(words, before, claim):
    """What the words between two claims assert, worked out apart from the product."""
    if words in (". ", ", and "):
        return True
    one, other = before.move, claim.move
    if not (one and other and one.periods == other.periods and one.amount and other.amount):
        return False
    same_way = (one.amount > 0) == (other.amount > 0)
    same_news = same_way == (one.is_better_higher == other.is_better_higher)
    return {", but ": not same_news, ". However, ": not same_news, ". Likewise, ": same_way and same_news}[words]


def assert_is_sound(passage, text):
    """Returns the joining words that it met."""
    by_name = {claim.text: claim for claim in passage.claims}
    for claim in passage.claims:
        if claim.sequel and re.search(rf"\b{claim.text}\b", text):
            text, found = re.subn(rf"\b({claim.text}(?:-brief)?\.) {claim.sequel}", r"\1", text)
            assert found == 1
    opening, *said, closing = re.split(r"(C\d+(?:-brief)?)", text)
    claims = [by_name[each.removesuffix("-brief")] for each in said[::2]]
    assert (opening, closing, claims[0].role, said[0]) == ("Opening. ", ". Closing.", "answer", claims[0].text)
    assert len(set(claims)) == len(claims)
    assert {claim for claim in passage.claims if claim.role == "answer"} <= set(claims)
    for (before, claim), words, form in zip(pairwise(claims), said[1::2], said[2::2], strict=True):
        assert is_true(words, before, claim), text
        assert form == claim.text or (claim.topic and claim.topic == before.topic), text
    return said[1::2]


def test_with_any_claims():
    random, numbers, met, accepted = Random(0), count(), set(), 0
    for _ in range(2_000):
        passages = [any_passage(random, numbers) for _ in range(random.choice([1, 1, 2]))]
        menu, arrangements = Menu(passages), {}
        with suppress(Rejected):
            arrangements = menu.arranged(any_reply(random, menu.entries()))
        accepted += bool(arrangements)
        for place, passage in enumerate(passages):
            met.update(assert_is_sound(passage, worded(passage, arrangements.get(place) or by_code(passage))))
    assert (accepted > 300, len(met)) == (True, 5)


class Erratic:
    name = provider = "erratic"

    def __init__(self, random):
        self.random, self.entries = random, []

    async def complete(self, prompt, timeout_s):
        self.entries = json.loads(prompt.content)["claims"]
        return Completion(any_reply(self.random, self.entries), Usage(model_calls=1))


def words_of(text):
    return set(re.findall(r"-?\w+(?:[.,]\d+)*", text.lower()))


async def assert_adds_and_drops_nothing(pipeline, seed, plans):
    """Returns how often the model's choice was used."""
    model, asked, used = Erratic(Random(seed)), RandomPlans(pipeline, Random(seed)), 0
    writers = [Writer(pipeline.registry, pipeline.catalogs, each, clock) for each in (None, model)]
    for _ in range(plans):
        findings = await pipeline.findings(asked.reading())
        alone = (await writers[0](findings))[0].answer
        for _ in range(6):
            answer = (await writers[1](findings))[0].answer
            if answer.written_by == "code":
                assert answer.text == alone.text
                if not answer.usage.model_calls:
                    break
                continue
            used += 1
            offered = " ".join(entry["text"] for entry in model.entries)
            assert words_of(answer.text) <= words_of(f"{offered} {alone.text} and but however likewise")
            blocks, own = answer.text.split("\n\n"), alone.text.split("\n\n")
            arranged = {entry["paragraph"] for entry in model.entries}
            assert sum(one != other for one, other in zip(blocks, own, strict=True)) <= len(arranged)
            assert all(each in answer.text for each in re.findall(r"There is no data on [^.]+\.", alone.text))
            assert answer.facts == alone.facts
    return used


async def test_with_any_plan(shop):
    assert await assert_adds_and_drops_nothing(shop, 0, 30) > 3
