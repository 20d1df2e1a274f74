"""What becomes of the model's reply: an answer, a choice for the asker, or what code alone had said."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from postroom.language.display import listing
from postroom.plans.describe import describe
from postroom.schemas.memory import Offer, Open
from postroom.schemas.plan import Measure
from postroom.schemas.plan_json import decode, encode
from postroom.schemas.reading import Reading
from postroom.schemas.review import Meaning
from postroom.services.extract.meaning.clause import MOST_CHOICES, Context
from postroom.services.extract.proposals import dates
from postroom.services.extract.proposals.agreement import agree
from postroom.services.extract.proposals.audit import audit
from postroom.services.extract.proposals.conversation import Conversation
from postroom.services.extract.proposals.prompt import Proposals
from postroom.services.extract.proposals.vetting import Audited, audited
from postroom.services.extract.reader import Outcome, Reader
from postroom.services.extract.readings import checked

_MOST_READINGS = 4


@dataclass(frozen=True)
class Verdict:
    event: Literal["accepted", "offered", "rejected", "declined"]
    outcome: Outcome
    reasons: tuple[str, ...] = ()
    """Why it was not accepted. They quote the question, so they are not for traces."""


def is_unsure(reader: Reader, first: Outcome) -> bool:
    """Whether the grammar's own plan rests on a guess, or would not pass the audit as a model's."""
    assert first.lattice and first.parsed
    context, plan = reader.context.noting_apart(), first.parsed
    if any(show.explain for show in plan):  # Code chooses most of such a plan, and says so.
        return False
    found = audit(dates.uncut(plan, context.calendar), [], first.lattice, context)
    return bool(found.faults or found.doubts or found.taken)


def judge(reader: Reader, first: Outcome, proposals: Proposals, *, always_asks: bool = False) -> Verdict:
    """`first` is what code made of the question by itself, and what stands unless a proposal passes."""
    assert first.lattice, "only a text is put to the model"
    if not proposals.readings:
        return Verdict("declined", first)
    found = [audited(each, first.lattice, reader.context) for each in proposals.readings[:_MOST_READINGS]]
    reasons = tuple(reason for each in found for reason in (*each.audit.faults, *each.audit.doubts))
    if not (sound := [each for each in found if not each.audit.faults]):
        return Verdict("rejected", first, reasons)
    if first.reading.plan:
        return _second_opinion(reader, first, sound)
    [best, *_] = sound
    follows_a_stop = reader.waiting and best.audit.carried
    if len(found) > 1 or reasons or follows_a_stop or always_asks:
        return Verdict("offered", _offering(reader, first, sound), reasons)
    reading = Reading(kind="figures", read_by="model", assumption=_opening(best, reader.context), notes=[*best.notes])
    reading = reading.model_copy(update={"taken": list(_meanings(best))})
    follows, is_about_everything = bool(best.audit.carried), first.lattice.has("WHOLE", "ALL_DATES")
    plan = checked(best.plan, reader.context)
    return Verdict("accepted", reader.answer(plan, reading, follows=follows, names_a_scope=is_about_everything))


def _meanings(reading: Audited) -> Iterator[Meaning]:
    """Those that a synonym or an alias could teach to code."""
    for words, part in reading.audit.taken.items():
        match next(iter(part.senses), ()):
            case ("measure", Measure(name=name)):
                yield Meaning(words=words, kind="measure", name=name)
            case ("axis", str(name)) if part.kind == "axis":
                yield Meaning(words=words, kind="dimension", name=name)
            case (_, str(name), str(value)) if part.kind == "name":
                yield Meaning(words=words, kind="value", name=name, value=value)


def _opening(reading: Audited, context: Context) -> str:
    found = reading.audit
    meanings = [f'"{words}" to mean {part.label}' for words, part in found.taken.items()]
    meanings = meanings or [f"this to ask for {describe(reading.plan, context.vocabulary.registry)}"]
    kept = f", and kept {listing(found.carried)} from before" if found.carried and found.taken else ""
    remarks = "".join(f' I took "{each}" as a remark.' for each in found.remarks)
    return f"I took {listing(meanings)}{kept}.{remarks}"


def _offers(readings: list[Audited], context: Context) -> list[Offer]:
    plans = dict.fromkeys(each.plan for each in readings)
    return [
        Offer(label=describe(plan, context.vocabulary.registry), plan=encode(plan), read_by="model") for plan in plans
    ]


def _offering(reader: Reader, first: Outcome, readings: list[Audited]) -> Outcome:
    """The model's readings come before any choices that code had."""
    offers, own = _offers(readings, reader.context), first.memory.open if first.reading.choices else None
    others = [each for each in (own.offers if own else []) if each.plan not in [offer.plan for offer in offers]]
    question = "Which do you mean?" if len(offers + others) > 1 else "Do you mean this?"
    if first.reading.unread:
        quoted = listing([f'"{phrase}"' for phrase in first.reading.unread], "or")
        question = own.question if own else f"I am not sure about {quoted}. {question}"
    waiting = Open(
        question=question, offers=(offers + others)[:MOST_CHOICES], rest=offers[0].plan, lacks=own.lacks if own else []
    )
    asking = reader.asking(waiting, first.reading.unread)
    taken = [meaning for each in readings for meaning in _meanings(each)]
    return replace(asking, reading=asking.reading.model_copy(update={"taken": taken}))


def _second_opinion(reader: Reader, first: Outcome, readings: list[Audited]) -> Verdict:
    """Code had a reading of its own. Where the two readers differ, she is asked."""
    context, plan = reader.context, decode(first.reading.plan or {})
    assert first.lattice
    if any(agree(each.plan, plan, Conversation(first.lattice, context), context) for each in readings):
        return Verdict("accepted", first)
    own = Offer(label=describe(plan, context.vocabulary.registry), plan=first.reading.plan)
    waiting = Open(question="Which do you mean?", offers=[own, *_offers(readings, context)], rest=own.plan)
    return Verdict("offered", reader.asking(waiting))
