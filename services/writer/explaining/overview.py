"""Words an overview: what moved unusually, and then every measure against the period before and the year before."""

from collections.abc import Iterator
from dataclasses import replace

from postroom.language.calendar import DAY
from postroom.language.describe import day_name
from postroom.language.display import listing
from postroom.plans.describe import join, name_of
from postroom.plans.explaining.overview import Line, Overview
from postroom.plans.figures import Series
from postroom.plans.units import is_better_higher
from postroom.schemas.plan import Change, Scope, Show, leaves_of
from postroom.services.writer.claims import Claim, Passage
from postroom.services.writer.explaining.phrases import (
    MOST_CHOICES,
    NO_FIGURE,
    Explained,
    in_order,
    markdown,
    plain,
    precedent,
    signed,
    stated,
)
from postroom.services.writer.words import Words, capital, sentence


def overview_in_words(show: Show, overview: Overview, words: Words) -> Explained:
    lines = [line for line in overview.lines if line.now.at(())]
    leading = [line for line in lines if line.is_unusual][:MOST_CHOICES] or lines[:1]
    leading += [line for line in lines if line.place == 0 and line not in leading]
    claims = in_order(claim for line in leading for claim in _claims(line, lines, words))
    others = (line for line in lines if line not in leading)
    claims += [replace(claim, role="extra") for line in others for claim in _claims(line, lines, words)]
    passage = Passage(claims, _opening(lines), below=[_table(show, lines, words)] if lines else [])
    columns = dict.fromkeys([*(line.column for line in overview.lines), *(() if lines else show.columns)])
    return Explained(
        [passage, Passage(closing=join(*_lacking(show, overview.lines, words)))],
        choices=dict(_why(show, line, words) for line in leading if line.move and line.move.value),
        remembered=replace(show, columns=tuple(columns)),
    )


def _opening(lines: list[Line]) -> str:
    is_judged = any(line.history and line.history.usual for line in lines)
    return "Nothing moved unusually." if is_judged and not any(line.is_unusual for line in lines) else ""


def _claims(line: Line, lines: list[Line], words: Words) -> list[Claim]:
    claims = stated(line.before if line.before and line.move else line.now, words)[:1]
    if not (claims and line.before and (verdict := _verdict(line.before, words))):
        return claims
    past = precedent(line.history) if line.history and line.is_unusual and line is lines[0] else []
    return [replace(claims[0], sequel=join(f"That is {verdict}{_distinction(line, lines)}.", *past))]


def _distinction(line: Line, lines: list[Line]) -> str:
    """Why it is picked out. Of the first unusual move, its history says so."""
    if line is not lines[0]:
        return ", and unusual too" if line.is_unusual else ""
    if len(lines) == 1 or line.is_unusual:
        return ""
    return ", and the least usual move" if line.history and line.history.usual else ", and the largest move"


def _verdict(change: Series, words: Words) -> str:
    amount = change.parts["amount"].at(())
    if not (amount and amount.value):
        return ""
    return "better" if (amount.value > 0) == is_better_higher(change.expr, words.registry) else "worse"


def _table(show: Show, lines: list[Line], words: Words) -> str:
    # The headings are those of the measures whose data runs furthest.
    fullest = sorted(lines, key=lambda line: line.now.frame.scope.period != show.scope.period)
    headings = ["measure", words.period(fullest[0].now.frame.scope)]
    for changes in ([line.before for line in fullest], [line.year for line in fullest]):
        period = next((words.period(change.parts["old"].frame.scope) for change in changes if change), "")
        headings += [period, f"change on {period}"]
    rows = [
        [
            _label(line, fullest[0].now.frame.scope, words),
            plain(line.now.at(())),
            *_against(line.before, words),
            *_against(line.year, words),
            "unusual" if line.is_unusual else "",
        ]
        for line in lines
    ]
    return markdown([*headings, "note"], rows, words_at=(0, len(headings)))


def _label(line: Line, usual: Scope, words: Words) -> str:
    period = line.now.frame.scope.period
    cut = f"(to {day_name(period.end - DAY)}, against the same days)" if period and period != usual.period else ""
    return join(capital(words.name(line.now)), cut)


def _against(change: Series | None, words: Words) -> tuple[str, str]:
    if change is None or not (amount := change.parts["amount"].at(())):
        return NO_FIGURE, NO_FIGURE
    move = signed(change.parts["percent"].at(()) or amount)
    return plain(amount.of[1]), ", ".join(filter(None, [move, _verdict(change, words)]))


def _lacking(show: Show, lines: list[Line], words: Words) -> Iterator[str]:
    if absent := [words.name(line.now) for line in lines if not line.now.at(())]:
        yield sentence("there is no data on", listing(absent, "or"), words.scope(show.scope))
    if not (present := [line for line in lines if line.now.at(())]):
        return
    if not any(line.before for line in present):
        is_dated = any(words.registry.is_dated(leaf.name) for leaf in leaves_of(show.columns))
        yield f"{'No period was given' if is_dated else 'The data has no dates'}, so there is nothing to compare with."
    elif not any(line.move for line in present):
        yield "There is no data for the period before, so there is nothing to compare with."
    elif not any(line.history and line.history.usual for line in present):
        yield "There is too little history to say what is unusual."
    if any(line.lacks_a_year for line in present) and not any(line.year for line in present):
        yield "The data does not reach back to the year before."


def _why(show: Show, line: Line, words: Words) -> tuple[str, Show]:
    assert isinstance(line.column, Change) and line.move
    label = f"Why did {name_of(line.column.of, words.registry)} {'rise' if line.move.value > 0 else 'fall'}?"
    return label, Show((replace(line.column, new=Scope()),), show.scope.narrowed(line.column.new), explain="why")
