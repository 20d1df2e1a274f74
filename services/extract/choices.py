"""Puts a doubt to the asker as numbered plans, and recognises the ones that she picks."""

import re
from collections.abc import Iterator
from itertools import islice

from postroom.language.words import number_forms, plain_words
from postroom.plans.describe import describe
from postroom.schemas.memory import Offer, Open
from postroom.schemas.plan import Plan, leaves_of
from postroom.schemas.plan_json import decode, encode
from postroom.services.extract.grammar.chart import Match
from postroom.services.extract.grammar.phrases import Amount, Ref, Term, When
from postroom.services.extract.lattice.remarks import REMARK
from postroom.services.extract.lattice.tokens import Lattice
from postroom.services.extract.meaning.clause import MOST_CHOICES, Clause, Context, Doubt, Unfit
from postroom.services.extract.readings import Candidate, candidates_of

_YES = re.compile(r"(?:y|yes|yeah|yep|yup|sure|ok|okay|correct|right|exactly|go ahead|do that|that one)(?: please)?")
_NO = re.compile(r"no|nope|neither|none|none of (?:them|these|those)|cancel|no thanks")
_ALL = re.compile(r"(?:show |give )?(?:me )?(?:both|all)(?: of (?:them|these|those))?(?: please)?")
_AROUND_A_CHOICE = frozenset(
    plain_words("option choice number no one the please pls thanks i mean meant want by per for ok yes sorry")
)


def between(candidates: list[Candidate], context: Context) -> Open:
    """Several complete readings, each in its own description."""
    plans = [each.meaning.plan for each in candidates][:MOST_CHOICES]
    offers = [Offer(label=describe(plan, context.vocabulary.registry), plan=encode(plan)) for plan in plans]
    notes = [
        note
        for each in candidates
        for note in each.parse.notes
        if note.is_doubtful or (len(plans) > 1 and note.meant != REMARK)
    ]
    question = f'Which do you mean by "{notes[0].typed}"?' if notes else "Which do you mean?"
    differs_in_measure = len({frozenset(leaves_of(plan)) for plan in plans}) > 1
    return Open(
        question=question, offers=offers, rest=offers[0].plan, lacks=["measure" if differs_in_measure else "name"]
    )


def about(doubt: Doubt, parse: Match, context: Context) -> Open:
    offers = list(islice(_offers(doubt, context), MOST_CHOICES))
    rest = offers[0].plan if offers else None
    if rest is None and doubt.lacks:
        sure = Clause(
            tuple(
                each
                for each in parse.values
                if not isinstance(each, Ref) and not (isinstance(each, When) and "period" in doubt.lacks)
            )
        )
        rest = next((encode(plan) for plan in _plans(sure, context)), None)
    return Open(question=str(doubt), offers=offers, rest=rest, lacks=doubt.lacks)


def _offers(doubt: Doubt, context: Context) -> Iterator[Offer]:
    for label, clause in doubt.ways[: 2 * MOST_CHOICES]:
        plans = _plans(clause, context)
        for plan in plans:
            yield Offer(
                label=label if len(plans) == 1 else describe(plan, context.vocabulary.registry), plan=encode(plan)
            )


def _plans(clause: Clause, context: Context, *, may_ask: bool = True) -> list[Plan]:
    """A way that raises a second doubt stands for the first way out of that one."""
    try:
        return [each.meaning.plan for each in candidates_of(clause.phrases, Match(0, ()), context) if not each.has_gaps]
    except Doubt as doubt:
        return [plan for _, way in doubt.ways[:2] for plan in _plans(way, context, may_ask=False)] if may_ask else []
    except Unfit:
        return []


def declines(reply: str) -> bool:
    return bool(_NO.fullmatch(" ".join(plain_words(reply))))


def number_in(lattice: Lattice) -> int | None:
    """The n of "2", "the second one" or "option 2"; the last is -1."""
    found = lattice.outline("ORDINAL", "NUMBER")
    found = found[:1] if len(found) == 2 and lattice.word(found[1].start) == "one" else found
    others = (
        word.text
        for at, word in enumerate(lattice.words)
        if word.text.isalnum() and not (found and found[0].start <= at < found[0].end)
    )
    if len(found) != 1 or not _AROUND_A_CHOICE.issuperset(others):
        return None
    [number] = found[0].values
    if isinstance(number, Amount):
        return int(number.value) if number == Amount(int(number.value)) and 0 < number.value < 100 else None
    return number if isinstance(number, int) else None


def pick(waiting: Open, lattice: Lattice) -> list[Offer]:
    """None when the reply is something else. Beside an answer, only a choice's own number or label picks it."""
    offers, reply = waiting.offers, lattice.text.strip()
    words = plain_words(reply)
    same = [
        offer for number, offer in enumerate(offers, 1) if reply.casefold() in (offer.label.casefold(), str(number))
    ]
    if same or (len(offers) == 1 and (_YES.fullmatch(" ".join(words)) if waiting.question else words == ["yes"])):
        return (same or offers)[:1]
    if not waiting.question:
        return []
    if len(offers) > 1 and _ALL.fullmatch(" ".join(words)):
        return offers
    if (number := number_in(lattice)) and number <= len(offers):
        return [offers[number - 1 if number > 0 else -1]]
    said = [word for word in words if word not in _AROUND_A_CHOICE]
    named = {
        term.item
        for token in lattice.of("MEASURE")
        if (token.start, token.end) == (0, len(lattice.words))
        for term in token.values
        if isinstance(term, Term)
    }
    by_name = [offer for offer in offers if offer.plan and named.intersection(leaves_of(decode(offer.plan)))]
    by_words = [
        offer
        for offer in offers
        if said and all(not set(number_forms(word)).isdisjoint(plain_words(offer.label)) for word in said)
    ]
    return next((fitting for fitting in (by_name, by_words) if len(fitting) == 1), [])
