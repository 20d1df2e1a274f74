"""An Answer's facts: the values asked for, in order, and then the figures that support them or come of them."""

from collections.abc import Iterator, Sequence

from postroom.language.display import PERCENTAGE_POINTS
from postroom.plans.figures import Figure, Key, Series, Table
from postroom.schemas.plan import EVERYTHING, Leaf, Share
from postroom.schemas.query import MAX_ROWS, Fact


def facts_of(tables: Sequence[Table], compared: Sequence[Series], explaining: Sequence[Figure]) -> list[Fact]:
    """`compared` are the two sides of any question of yes or no. An explained table adds `explaining`."""
    cells = [
        (column, key) for table in tables if table.is_known for key in table.keys[:MAX_ROWS] for column in table.columns
    ]
    values = sorted((figure for cell in cells for figure in _values(*cell)), key=lambda figure: figure.query)
    asked = dict.fromkeys([*values, *(figure for figure in explaining if figure.kind == "value")])
    places = {figure: index for index, figure in enumerate(asked)}
    totals = [(total, ()) for table in tables for total in table.totals]
    supporting = [
        *(operand for figure in asked for operand in figure.of),
        *(figure for cell in (*totals, *cells) for figure in _worked_out(*cell)),
        *(figure for side in compared for figure in _worked_out(side, ())),
        *(figure for table in tables for figure in _beside_rows(table)),
        *explaining,
    ]
    for figure in supporting:
        if figure not in places:
            _place(figure, places)
    return [_fact(figure, places, is_asked=figure in asked) for figure in places]


def _fact(figure: Figure, places: dict[Figure, int], *, is_asked: bool) -> Fact:
    return Fact(
        kind="total" if figure.kind == "value" and not is_asked else figure.kind,
        query=figure.query,
        measure=figure.measure,
        value=figure.value,
        unit="points" if figure.unit == PERCENTAGE_POINTS else figure.unit,
        by=figure.by,
        team=figure.team,
        of=[places[operand] for operand in _operands(figure)] if figure.of else [],
    )


def _values(series: Series, key: Key) -> Iterator[Figure]:
    """The teams' own figures in one cell."""
    if series.frame.role != "shown":
        return
    if isinstance(series.expr, Leaf) and (figure := series.found(key)):
        yield figure
    for part in series.parts.values():
        if part.expr != series.expr and len(part.frame.axes) == len(key):
            yield from _values(part, key)


def _worked_out(series: Series, key: Key) -> Iterator[Figure]:
    for name, part in series.parts.items():
        if len(part.frame.axes) == len(key) and not (key and name == "whole"):
            yield from _worked_out(part, key)
    is_share_of_itself = isinstance(series.expr, Share) and series.expr.part == EVERYTHING and not key
    if not is_share_of_itself and (figure := series.found(key)):
        yield figure


def _beside_rows(table: Table) -> Iterator[Figure]:
    """The one figure that every row was tested against, and the sums of those that were picked."""
    for decider in table.deciders.values():
        if table.keys and not decider.keys and (figure := decider.at(table.keys[0])):
            yield figure
    for _, total, share in table.sums:
        yield from filter(None, (total, share))


def _operands(figure: Figure) -> list[Figure]:
    """A bare number is no fact, and a mean of more rows than an Answer holds names none."""
    return [] if len(figure.of) > MAX_ROWS else [operand for operand in figure.of if operand.kind != "number"]


def _place(figure: Figure, places: dict[Figure, int]) -> None:
    """Operands first. With a stack, since a running total's go back to its first day."""
    waiting = [] if figure.kind == "number" else [figure]
    while waiting:
        if unplaced := [operand for operand in _operands(waiting[-1]) if operand not in places]:
            waiting += reversed(unplaced)
        else:
            places.setdefault(waiting.pop(), len(places))
