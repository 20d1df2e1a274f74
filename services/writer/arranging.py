"""Which claims are said, in what order and with which joining words: code's choice, or a model's once it is checked."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from pydantic import BaseModel, Field, ValidationError, create_model

from postroom.plans.describe import join
from postroom.services.writer.claims import Claim, Link, Passage
from postroom.services.writer.links import JOININGS, holds
from postroom.services.writer.words import capital, paragraph

Arrangement = list[tuple[Link, Claim]]
"""One passage's claims as they are said, each with its link to the one before."""

# Past this many characters, two claims read better as two sentences.
_LONGEST_SENTENCE = 170


class Pick(BaseModel):
    id: int
    link: Link


class Picks(BaseModel):
    """All that a model can say."""

    picks: list[Pick]


@cache
def _picks_among(count: int) -> type[BaseModel]:
    """The limits only guide a service that keeps to a schema. `Menu.arranged` names what any other gets wrong."""
    pick = create_model("Pick", __base__=Pick, id=(int, Field(json_schema_extra={"minimum": 1, "maximum": count})))
    picks = Field(json_schema_extra={"minItems": 1, "maxItems": count})
    return create_model("Picks", picks=(list[pick], picks))


class Rejected(Exception):
    """Its argument is the kind of miss, which holds nothing that the model wrote."""


class Menu:
    """The claims among which there is something to choose, numbered from 1."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        offered = [
            (place, claim)
            for place, passage in enumerate(passages)
            if passage.leaves_a_choice
            for claim in passage.claims
        ]
        self._claims = dict(enumerate(offered, 1))

    def __bool__(self) -> bool:
        return bool(self._claims)

    @property
    def schema(self) -> type[BaseModel]:
        return _picks_among(len(self._claims))

    def entries(self) -> list[dict[str, object]]:
        return [
            {"id": number, "paragraph": place + 1, "role": claim.role, "text": claim.text, **self._may_follow(number)}
            for number, (place, claim) in self._claims.items()
        ]

    def arranged(self, reply: str) -> dict[int, Arrangement]:
        """A model's picks, by the passage's place. One miss rejects them all."""
        try:
            picks = Picks.model_validate_json(reply).picks
        except ValidationError:
            raise Rejected("shape") from None
        chosen = {pick.id for pick in picks}
        if chosen - self._claims.keys():
            raise Rejected("unknown")
        if len(chosen) < len(picks):
            raise Rejected("repeated")
        if any(claim.role == "answer" and number not in chosen for number, (_, claim) in self._claims.items()):
            raise Rejected("omitted")
        arrangements: dict[int, Arrangement] = {}
        for pick in picks:
            place, claim = self._claims[pick.id]
            arrangements.setdefault(place, []).append((pick.link, claim))
        for arrangement in arrangements.values():
            if arrangement[0][1].role != "answer":
                raise Rejected("buried")
            if not all(holds(link, before, claim) for (_, before), (link, claim) in pairwise(arrangement)):
                raise Rejected("link")
        return arrangements

    def _may_follow(self, number: int) -> dict[str, list[int]]:
        """For each link that asserts something, the claims after which it is true of this one."""
        place, claim = self._claims[number]
        others = {other: before for other, (at, before) in self._claims.items() if at == place and other != number}
        found = {
            f"{link}_after": [other for other, before in others.items() if holds(link, before, claim)]
            for link, joining in JOININGS.items()
            if joining.test
        }
        return {name: numbers for name, numbers in found.items() if numbers}


def by_code(passage: Passage) -> Arrangement:
    said = [claim for claim in passage.claims if claim.role != "extra"]
    return [
        (claim.link if place and holds(claim.link, said[place - 1], claim) else "none", claim)
        for place, claim in enumerate(said)
    ]


def worded(passage: Passage, arrangement: Arrangement) -> str:
    return paragraph(join(passage.opening, *_sentences(arrangement), passage.closing))


def _sentences(arrangement: Arrangement) -> Iterator[str]:
    """A sentence holds two claims at most, so that it is plain what a link joins, and one if it has a sequel."""
    sentence, has_room, before = "", False, None
    for link, claim in arrangement:
        is_on_topic = before is not None and claim.topic is not None and claim.topic == before.topic
        text, joining = (is_on_topic and claim.brief) or claim.text, JOININGS[link if before else "none"]
        fits = has_room and not claim.sequel and len(sentence) + len(text) <= _LONGEST_SENTENCE
        if joining.within and fits:
            sentence, has_room = f"{sentence}{joining.within} {text}", False
        else:
            yield from _ended(sentence, before)
            sentence, has_room = capital(join(joining.opening, text)), not (claim.sequel or joining.opening)
        before = claim
    yield from _ended(sentence, before)


def _ended(sentence: str, last: Claim | None) -> list[str]:
    return [f"{sentence}.", last.sequel] if last else []
