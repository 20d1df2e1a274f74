"""What is true of a plan as a whole. A trait needs no words, but shows that some were heeded, as "how many" is."""

from collections.abc import Iterator

from postroom.language.display import RATES
from postroom.schemas.axes import TIMELINES, RecordAxis
from postroom.schemas.plan import (
    All,
    Along,
    Arith,
    Change,
    Field,
    Measure,
    Number,
    Plan,
    Scope,
    Test,
    Top,
    leaves_of,
    walk,
)
from postroom.services.extract.grammar.phrases import Attribute
from postroom.services.extract.proposals.parts import MIRRORED, Sense
from postroom.services.extract.vocabulary import Target, Vocabulary


def targets_of(plan: Plan) -> list[Target]:
    """The measures, fields and records that it uses."""
    targets: list[Target] = []
    for node in walk(plan):
        if isinstance(node, Measure | Field):
            targets.append(node if isinstance(node, Measure) else Attribute(node.table, node.field))
        elif isinstance(node, Scope):
            targets += [Attribute(each.table, each.field) for each in node.where]
        elif isinstance(node, All):
            targets += [Attribute(each.table, each.field) for each in map(RecordAxis.named, node.axes) if each]
    return list(dict.fromkeys(targets))


def traits_of(plan: Plan, vocabulary: Vocabulary) -> set[Sense]:
    traits = {trait for node in walk(plan) for trait in _of_node(node)}
    traits.update(trait for target in targets_of(plan) for trait in _of_target(target, vocabulary))
    traits.update(("rows", len(vocabulary.values_of(axis))) for show in plan for axis in show.axes)
    if len(plan) > 1 or len(leaves_of(plan)) > 1 or plan[0].rows or len(plan[0].columns) > 1:
        traits.add(("side by side",))
    return traits


def _of_node(node: object) -> Iterator[Sense]:
    match node:
        case Scope():
            yield from (("on axis", names.axis) for names in (*node.keep, *node.drop))
            yield from (("comparator", each.op) for each in node.where)
        case All() if not set(node.axes).isdisjoint(TIMELINES):
            yield ("a trend",)
        case Change() | Along():
            yield ("a change",)
        case Test():
            yield from (("any test",), ("comparator", node.comparator), ("comparator", MIRRORED[node.comparator]))
            yield from [("move", "down" if node.right.value < 0 else "up")] if isinstance(node.right, Number) else []
        case Top(limit=int(limit)):
            yield from (("rows", limit), ("place", node.skip + 1))
        case Arith(operator="/"):
            yield from (("gauge", "money"), ("a count",))


def _of_target(target: Target, vocabulary: Vocabulary) -> Iterator[Sense]:
    gauge = vocabulary.gauge(target)
    yield from (("gauge", gauge), ("table", vocabulary.table_of(target)))
    if gauge != "money":
        yield ("a count",)
    if vocabulary.unit(target) in RATES:
        yield ("a rate",)
    if isinstance(target, Measure):
        yield from (("on axis", each) for each in vocabulary.counted_dimensions(target))
        yield from [("a mean",)] if vocabulary.is_mean(target) else []
