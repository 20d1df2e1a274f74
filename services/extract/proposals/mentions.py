"""What code makes of the question's words with no parse: the senses that each could have in a plan."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from postroom.schemas.axes import TIMELINES, RecordAxis
from postroom.schemas.plan import Measure, Test, walk
from postroom.schemas.query import Comparator, Condition, Period
from postroom.services.extract.grammar.chart import Chart, TooManyReadings
from postroom.services.extract.grammar.phrases import Amount, Attribute, Group, Hint, Named, Term
from postroom.services.extract.lattice.tokens import Lattice, Token
from postroom.services.extract.lattice.wordings import stems
from postroom.services.extract.meaning.clause import Context
from postroom.services.extract.proposals.dates import DATED, Dates
from postroom.services.extract.proposals.parts import MIRRORED, Sense

CERTAIN = ("VALUE", "DAY", "CLOCK", "PERIOD", "MEASURE", "NUMBER")
_COMPARISONS: list[Sense] = [("change",), ("minus",), ("ratio",), ("side by side",)]
_STEPS: dict[str, list[Sense]] = {
    "SHARE": [("share",), ("ratio",), ("a rate",)],
    "AS_SHARE": [("share",), ("ratio",), ("a rate",)],
    "RUNNING": [("running",)],
    "ROLLING": [("rolling",)],
    "COUNT": [("count",), ("a count",)],
    "VERSUS": [*_COMPARISONS, ("any test",)],
    "COMPARE": _COMPARISONS,
    "LOSS": [("loss",)],
    "NONE": [("none",), ("without",)],
    "NOT": [("none",), ("without",)],
    "NOT_AUX": [("none",), ("without",)],
    "EXCLUDE": [("none",), ("without",)],
    "TOGETHER": [("plus",)],
    **{kind: [("why",)] for kind in ("WHY", "CAUSE", "CAUSED", "DRIVE", "SHARP", "SHARPLY", "NOTABLE")},
    **{kind: [("overview",)] for kind in ("OVERVIEW", "SUM_UP", "UNUSUAL")},
    "HAPPENED": [("why",), ("overview",)],
    "EARN": [("gauge", "money")],
    "TOTAL": [("plus",)],
}
_WORDS: dict[str, list[Sense]] = {
    "%": [("a change",)], "percent": [("a change",)], "percentage": [("a change",)], "pct": [("a change",)],
    "much": [("share",)], "any": [("count",)], "net": [("minus",)], "last": [], "before": [],
    "per": [("ratio",), ("mean",), ("times",)], "/": [("ratio",)], "ratio": [("ratio",)], "divided": [("ratio",)],
    "rate": [("ratio",), ("share",)], "minus": [("minus",)], "-": [("minus",)], "subtract": [("minus",)],
    "plus": [("plus",)], "+": [("plus",)], "times": [("times",), ("ratio",)], "*": [("times",)],
    "rest": [("without",)], "other": [("without",)], "others": [("without",)], "else": [("without",)],
}  # fmt: skip
"""Words that the grammar spells out in its rules, and so has no class for."""
_BEFORE_A_NAME = frozenset(
    {"the", "our", "in", "for", "from", "at", "on", "and", "or", ",", "any", "all", "of", "counting"}
)


class Mention(NamedTuple):
    token: Token
    senses: frozenset[Sense]
    is_negated: bool = False
    """Whether it follows "not", "instead of" or such, and so may be meant to go."""

    @property
    def places(self) -> range:
        return range(self.token.start, self.token.end)

    @property
    def is_certain(self) -> bool:
        """A name, a period or a number, as it is written and with no likelier sense."""
        return self.token.kind in CERTAIN and not self.token.cost and not self.token.notes


def negators_in(lattice: Lattice) -> list[Token]:
    verbs = [Token("word", at, at + 1) for at, word in enumerate(lattice.words) if word.text in ("replace", "swap")]
    return [*lattice.of("EXCLUDE", "NOT", "REMOVE", "REPLACING"), *verbs]


def phrases_in(chart: Chart, symbol: str) -> Iterator[Token]:
    """What one of the grammar's symbols matches anywhere, though the whole may have no parse."""
    with suppress(TooManyReadings):
        for start, match in chart.anywhere(symbol):
            yield Token(symbol, start, match.end, match.values)


def mentions_in(
    lattice: Lattice, chart: Chart, context: Context, own: Sequence[Period], last: Sequence[Period]
) -> list[Mention]:
    """A period such as "the month before" may be counted from the plan's `own` periods, or from the `last` plan's."""
    reader = _Senses(lattice, context, Dates(lattice, context, own, last))
    words = [Token("word", at, at + 1) for at, word in enumerate(lattice.words) if word.text in _WORDS]
    meaningful = [token for token in lattice.tokens if token.values or token.kind in _STEPS]
    tokens = [*meaningful, *phrases_in(chart, "earlier"), *words]
    mentions = [Mention(token, frozenset(reader.of(token)), reader.is_negated(token)) for token in tokens]
    return [each for each in mentions if each.senses or each.is_certain]


class _Senses:
    def __init__(self, lattice: Lattice, context: Context, dates: Dates) -> None:
        self._lattice, self._context, self._dates, self._vocabulary = lattice, context, dates, context.vocabulary
        self._moves = {each.values[0] for each in lattice.outline("MOVE", "MOVERS", "BEATS", "VERB") if each.values}
        self._after_a_negation = {each.end for each in negators_in(lattice)}
        self._starts = {each.end: each.start for each in lattice.of("VALUE", "DAY", "DIMENSION", "LABEL", "PERIOD")}

    def of(self, token: Token) -> Iterator[Sense]:
        yield from _STEPS.get(token.kind, ())
        match token.kind, token.values:
            case "word", _:
                yield from self._word(token.start)
            case "VALUE" | "CLOCK", (Named() as named,):
                yield from self._name(token, named.axis, named.values[0])
            case "DAY", (str(axis), str(day)):
                yield from self._name(token, axis, day)
            case _, (Term(item=item),):
                yield from self._term(item)
            case "HINT", (Hint(stem=stem),):
                yield from (("measure", each) for each in self._vocabulary.echoed_by.get(stem, ()))
            case _, (Group(axis=axis),):
                yield from (("axis", axis), ("on axis", axis))
            case "NUMBER", (Amount() as amount,):
                yield from self._number(token, amount)
            case "ORDINAL", (int(place),):
                yield from (("place", place), ("row", place))
            case kind, (str(sense), *more):
                yield from self._class(kind, sense, [str(each) for each in more])
        if token.kind in DATED:
            yield from (("period", each) for each in self._dates.meant_by(token))
            yield from (("implied", each) for each in self._dates.implied_by(token))

    def _word(self, at: int) -> list[Sense]:
        is_after_versus = any(each.end == at for each in self._lattice.of("VERSUS"))
        return [("change",)] if self._lattice.word(at) == "last" and is_after_versus else _WORDS[self._lattice.word(at)]

    def _class(self, kind: str, sense: str, more: list[str]) -> Iterator[Sense]:
        match kind:
            case "AXIS" | "PERIODIC" | "CALENDAR":
                yield from self._axes(sense)
            case "STEP":
                yield from (("change",), ("axis", sense))
            case "ASKS_FOR":
                yield from self._asked_for(sense)
            case "AVERAGE":
                yield from [("median",)] if sense == "median" else [("mean",), ("overall",), ("ratio",), ("a mean",)]
            case "END" | "SELLERS" | "ORDER":
                yield from self._rank(sense, more)
            case "EDGE":
                yield ("edge", "low" if sense == "first" else "high")
            case "MOVE" | "MOVERS" | "BEATS":
                yield from self._move(sense, is_comparative=kind == "BEATS" or "comparative" in more)
            case "OP" | "OP_AFTER":
                yield from (("comparator", sense), ("than", {">": "up", "<": "down", "=": "level"}[sense[0]]))
            case "MONEY" | "GAUGE":
                yield ("gauge", "money" if kind == "MONEY" else sense)
            case "UNIT":
                yield from self._fields(lambda field: sense in stems(self._vocabulary.unit(field)))

    def _fields(self, fits: Callable[[Attribute], bool]) -> Iterator[Sense]:
        """In "orders over 500 kg", only the unit says which field is meant."""
        fields = (each for table in self._vocabulary.records for each in self._vocabulary.fields_of(table))
        yield from (("implied", each) for each in fields if fits(each))

    def is_negated(self, token: Token) -> bool:
        """A negation reaches over a list of names, and over the word for their kind."""
        lattice, starts, at = self._lattice, self._starts, token.start
        while at > 0 and self._after_a_negation:
            if at in self._after_a_negation:
                return True
            if lattice.word(at - 1) not in _BEFORE_A_NAME and at not in starts:
                break
            at = starts.get(at, at - 1)
        return False

    def _name(self, token: Token, axis: str, value: str) -> Iterator[Sense]:
        """With a negation elsewhere in the question, only the model can say which name it is about."""
        lattice = self._lattice
        is_next_to_in = (
            lattice.word(token.start - 1) in ("in", "for", "at", "on") and token.start - 1 not in self._after_a_negation
        )
        is_negated = self.is_negated(token)
        is_claimed = any(each is not token and self.is_negated(each) for each in lattice.of("VALUE", "DAY"))
        if not is_negated or is_next_to_in:
            yield "kept", axis, value
        if is_negated or not is_claimed:
            yield "dropped", axis, value

    def _term(self, item: Measure | Attribute) -> Iterator[Sense]:
        vocabulary = self._vocabulary
        yield "measure", item
        if isinstance(item, Measure):
            if item.name in vocabulary.answerable and (field := vocabulary.field_behind(item)):
                yield "measure", field
            if vocabulary.is_mean(item):
                yield from (("mean",), ("overall",))
            yield from (("axis", each) for each in vocabulary.counted_dimensions(item))
        elif item.field:
            measures = map(Measure, vocabulary.answerable)
            yield from (("measure", each) for each in measures if vocabulary.field_behind(each) == item)
        else:
            yield from (("axis", RecordAxis(item.table).name), ("table", item.table))
            yield from [("measure", count)] if isinstance(count := vocabulary.count_of(item.table), Measure) else []

    def _axes(self, axis: str) -> Iterator[Sense]:
        related = {"trend": TIMELINES, "day": ("day", "date:weekday"), "year": ("year", "date:fiscal_year")}
        yield from (("axis", each) for each in related.get(axis, (axis,)))

    def _asked_for(self, what: str) -> Iterator[Sense]:
        vocabulary = self._vocabulary
        if what == "when":
            yield from self._axes("trend")
        yield from (
            ("axis", each)
            for each in vocabulary.dimensions_of([])
            if what in ("who", "where") and vocabulary.plays(each, what)
        )

    def _number(self, token: Token, amount: Amount) -> Iterator[Sense]:
        """Beside "over" or "or more" it is that bound, and nothing else."""
        lattice = self._lattice
        stated = [each for each in lattice.of("OP_AFTER") if 0 <= each.start - token.end <= 1]
        stated = [each for each in lattice.outline("OP") if each.end == token.start] or stated
        comparators = [cast(Comparator, each.values[0]) for each in stated] or self._unstated_comparators()
        yield from self._fields(lambda field: bool(amount.currencies) and self._vocabulary.gauge(field) == "money")
        for value in {amount.value, amount.value if amount.unit else amount.value / 100}:
            yield from (("bound", each, value) for each in comparators)
            yield from [] if stated else [("number", value), ("rows", value)]

    def _unstated_comparators(self) -> Sequence[Comparator]:
        """After "under 86%", "make it 83" keeps the "under"."""
        last = [
            each.op if isinstance(each, Condition) else each.comparator
            for each in walk(self._context.last)
            if isinstance(each, Condition | Test)
        ]
        return last if last and len(self._lattice.outline("NUMBER", "OP", "MOVE")) == 1 else list(MIRRORED)

    def _rank(self, end: str, gauge: list[str]) -> Iterator[Sense]:
        if end in ("first", "last"):
            yield ("edge", "low" if end == "first" else "high")
            return
        yield "rank", end
        # The biggest fall is the lowest change, and the fastest growth the highest.
        is_high = (end == "high") != ("speed" in gauge)
        if end in ("high", "low"):
            yield "rank of change", "high" if is_high != ("down" in self._moves) else "low"
        if is_high and end in ("high", "low"):
            yield from (
                ("rank", kind) for move, kind in (("better", "best"), ("worse", "worst")) if move in self._moves
            )

    def _move(self, direction: str, *, is_comparative: bool) -> Iterator[Sense]:
        end = {"up": "high", "down": "low", "better": "best", "worse": "worst"}.get(direction)
        yield from (("change",), ("a trend",))
        if is_comparative:
            yield from (*_COMPARISONS, ("than", direction), ("rank", end))
        else:
            yield from (("move", direction), ("rank of change", end))
        if end is None:
            yield from ((kind, each) for kind in ("move", "than") for each in ("up", "down"))
