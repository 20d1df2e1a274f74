"""What a proposed plan may take from the last plan and its rows, and what it may not drop from them."""

from collections.abc import Iterator, Sequence

from postroom.language.calendar import bucket
from postroom.schemas.axes import TIMELINES
from postroom.schemas.plan import Scope, walk
from postroom.services.extract.lattice.tokens import Lattice
from postroom.services.extract.meaning.clause import Context
from postroom.services.extract.proposals.dates import uncut
from postroom.services.extract.proposals.mentions import Mention
from postroom.services.extract.proposals.parts import Part, Sense, parts_of

_POINTING = frozenset({"that", "those", "these", "them", "their", "same", "instead", "ones", "former", "latter"})
_GOING_ON = frozenset({"and", "but", "about", "now"})
_REPLACED_BY = {
    "condition": {"bound"},
    "bound": {"bound", "rank", "axis"},
    "rank": {"bound", "rank", "axis", "mean", "median"},
    "change": {"period", "rank", "axis", "share", "change", "plus", "kept"},
    "share": {"rank", "axis", "share", "change", "plus"},
}
"""For each kind of step in the last plan, the kinds of word after which a follow-up may do without it."""


class Conversation:
    def __init__(self, lattice: Lattice, context: Context) -> None:
        self._lattice, self._rows = lattice, context.rows
        last, words = uncut(context.last, context.calendar), {word.text for word in lattice.words}
        self._parts = parts_of(last, context)
        self._senses = frozenset[Sense]().union(*(part.senses for part in self._parts))
        self._points = not _POINTING.isdisjoint(words)
        self._speaks_of_the_rest = not {"other", "others", "rest", "else", "remaining"}.isdisjoint(words)
        self._may_look_back = (
            self._points
            or context.is_scene
            or not _GOING_ON.isdisjoint(words)
            or lattice.has("POINTER", "FOLLOW", "SORRY", "ORDINAL", "WHICH", "VERSUS")
            or not lattice.has("MEASURE", "FIELD", "NOUN")
        )
        scopes = (each for each in walk(last) if isinstance(each, Scope) and self._may_look_back)
        self.periods = [each.period for each in scopes if each.period]
        """Those from which "the month before" may be counted, and near which "June" may be."""

    def holds(self, part: Part) -> bool:
        """After "revenue for Globex", the axis of customers is at hand too."""
        is_at_hand = part.kind == "axis" and any(sense[:2] == ("kept", part.key) for sense in self._senses)
        others = (("kept", *sense[1:]) for sense in part.senses if sense[0] == "dropped")
        is_the_rest = self._speaks_of_the_rest and not self._senses.isdisjoint(others)
        return bool(part.senses & self._senses) or is_the_rest or is_at_hand or bool(self._places([part]))

    def picks_rows(self, part: Part) -> bool:
        """Whether it names a row of the last answer that the last plan did not name."""
        return not part.senses & self._senses and bool(self._places([part]))

    def _places(self, parts: Sequence[Part]) -> set[int]:
        """In the last answer, counted from 1, the first row that each of these parts names."""
        named = [set(_as_cells(part)) for part in parts]
        rows = list(enumerate(self._rows, 1))
        return {next((place for place, row in rows if not cells.isdisjoint(row.items())), 0) for cells in named} - {0}

    def _asked_places(self, mentions: Sequence[Mention]) -> set[object]:
        places = (sense[1] for each in mentions for sense in each.senses if sense[0] == "row")
        return {len(self._rows) if place == -1 else place for place in places}

    def heeds(self, mention: Mention, parts: Sequence[Part]) -> bool:
        """Whether the words point at rows that the plan took, or take away what it no longer has."""
        token = mention.token
        if token.kind in ("ORDINAL", "NUMBER", "END"):
            places = self._places(parts)
            is_an_end = token.kind == "END" and (1 in places or len(self._rows) in places)
            return is_an_end or bool(places & self._asked_places([mention])) or ("rows", len(places)) in mention.senses
        if token.kind == "VALUE":
            return ("kept" if mention.is_negated else "dropped", token.named.axis, *token.named.values) in self._senses
        return mention.is_negated and bool(mention.senses & self._senses)

    def doubts(self, parts: Sequence[Part], carried: Sequence[Part], mentions: Sequence[Mention]) -> Iterator[str]:
        scope = [part for part in carried if part.kind in ("name", "period") and not part.is_free]
        if scope and not self._may_look_back and self._lattice.has("VALUE", "PERIOD"):
            yield "a question that stands alone took the last one's scope"
        picked = self._places(list(filter(self.picks_rows, carried)))
        if picked and picked != (self._asked_places(mentions) or set(range(1, len(picked) + 1))):
            yield "it picked other rows of the last answer"
        follows = scope or self._points or any(part.kind == "measure" for part in carried)
        if follows and not self._lattice.has("WHOLE", "ALL_DATES"):
            kept = frozenset[Sense]().union(*(part.senses for part in parts))
            said = {sense for each in mentions if each.token.kind != "HINT" for sense in each.senses}
            for part in (each for each in self._parts if not (each.is_free or each.senses & kept)):
                if not _is_replaced(part, parts, said, takes_rows=bool(picked)):
                    yield f"dropped {part.label}"


def _is_replaced(old: Part, parts: Sequence[Part], said: set[Sense], *, takes_rows: bool) -> bool:
    """A follow-up keeps what it does not speak of."""
    if old.kind == "period":
        return any(part.kind == "period" for part in parts)
    if old.kind == "name":
        [(_, axis, _)] = old.senses
        return any(sense[:2] in (("kept", axis), ("dropped", axis), ("axis", axis)) for sense in said)
    kinds, spoken_of = {sense[0] for sense in old.senses}, {sense[0] for sense in said}
    if takes_rows and "condition" not in kinds:
        return True
    return all(spoken_of & others for kind, others in _REPLACED_BY.items() if kind in kinds)


def _as_cells(part: Part) -> Iterator[tuple[object, ...]]:
    """As it would stand in a row: an axis and a value."""
    if part.kind == "name":
        yield from (sense[1:] for sense in part.senses)
    elif part.kind == "period":
        start, _, end = part.key.partition("/")
        yield from ((axis, start) for axis in TIMELINES if str(bucket(axis, start).end) == end)
