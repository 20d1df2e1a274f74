"""Whether two plans are one reading. They may differ in how they spell a figure, and in what they add to it."""

from dataclasses import replace

from postroom.plans.units import adds_up
from postroom.schemas.plan import Along, Arith, Field, Measure, Plan, rewritten
from postroom.services.extract.meaning.clause import Context
from postroom.services.extract.proposals.conversation import Conversation
from postroom.services.extract.proposals.parts import Part, parts_of


def agree(one: Plan, other: Plan, conversation: Conversation, context: Context) -> bool:
    ours, theirs = (parts_of(_plain(each, context), context) for each in (one, other))
    if any(map(conversation.picks_rows, ours)) != any(map(conversation.picks_rows, theirs)):
        # One names the last answer's rows, and the other picks them again as the last plan did.
        last = parts_of(_plain(context.last, context), context)
        picking = {part.senses for part in last if part.kind not in ("name", "period")}
        ours, theirs = (
            [part for part in parts if part.senses not in picking and not conversation.picks_rows(part)]
            for parts in (ours, theirs)
        )
    return _covers(ours, theirs) and _covers(theirs, ours)


def _covers(parts: list[Part], others: list[Part]) -> bool:
    senses = {part.senses for part in parts}
    return all(each.senses in senses for each in others if not each.is_free or each.kind == "period")


def _plain(plan: Plan, context: Context) -> Plan:
    vocabulary = context.vocabulary

    def spelled_out(node: object) -> object | None:
        if isinstance(node, Along) and node.course == "change":  # It shows the figure itself too.
            return rewritten(node.of, spelled_out)
        if not (isinstance(node, Measure) and node.name in vocabulary.answerable):
            return None
        if field := vocabulary.field_behind(node):
            return Field("sum" if adds_up(node, vocabulary.registry) else "mean", field.table, field.field)
        if table := vocabulary.counted_table(node):
            return Field("count", table) if table in vocabulary.records else None
        ratio = vocabulary.registry.measures[node.name].ratio
        return ratio and rewritten(Arith("/", Measure(ratio.numerator), Measure(ratio.denominator)), spelled_out)

    return tuple(rewritten(replace(show, whether=None), spelled_out) for show in plan)
