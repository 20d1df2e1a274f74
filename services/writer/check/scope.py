"""The numbers in a draft that are no figures: ranks, counts of rows, lengths of periods and the query's thresholds."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from postroom.language.calendar import days_in
from postroom.language.display import is_currency
from postroom.schemas.query import Query
from postroom.schemas.registry import Registry
from postroom.services.writer.check.claim import Claim
from postroom.services.writer.check.cues import Cue
from postroom.services.writer.check.known import Known
from postroom.services.writer.check.precision import window
from postroom.services.writer.check.written import is_small

_DAYS_IN = {"day": 1, "week": 7, "month": 30.44, "quarter": 91.3, "year": 365.25}


class Scope:
    def __init__(self, queries: Sequence[Query], known: Sequence[Known], registry: Registry) -> None:
        self._queries, self._known = queries, known
        self._thresholds = [
            (each.value, registry.measure(each.measure).unit) for query in queries for each in query.having
        ]

    @cached_property
    def _counts(self) -> set[int | None]:
        rows = Counter((each.fact.query, each.fact.measure) for each in self._known if each.fact.kind == "value")
        averaged = (len(each.operands) for each in self._known if each.fact.kind in ("average", "median"))
        return {
            *rows.values(),
            *averaged,
            *(count for query in self._queries for count in (query.limit, query.total_rows)),
        }

    @cached_property
    def _days(self) -> set[int]:
        asked = {days_in(query.period) for query in self._queries if query.period}
        return asked | {each.days_with_data for each in self._known}

    def explains(self, claim: Claim, noun: str) -> bool:
        """`noun` is the unit that follows the number, if one does."""
        figure = claim.figure.meanings[0]
        before = claim.before[-1] if claim.before else None
        if before and before.has(Cue.PER) and figure.value in (1, 100, 1000):
            return True
        if self._thresholds and self._is_threshold(claim):
            return True
        if not figure.is_bare:
            return False
        after = [token for token in claim.after[:3] if token.text not in ("-", "full", "complete")]
        length = _DAYS_IN.get(after[0].text.removesuffix("s")) if after else None
        if length and (figure.amount in self._counts or any(abs(n / length - figure.amount) < 1 for n in self._days)):
            return True
        if [token.text for token in claim.after[:1]] == ["rows"] or _is_rows_shown(claim):
            return figure.amount <= max(filter(None, self._counts), default=0)
        if noun and noun not in ("month", "week", "year"):
            return False
        return (is_small(figure) or figure.amount in self._counts) and not _is_a_value(claim)

    def _is_threshold(self, claim: Claim) -> bool:
        figure = claim.figure.meanings[0]
        words = {token.text for token in (*claim.before[-3:], *claim.after[:3])}
        if not (claim.figure.hedge or words & {"threshold", "mark", "or", "exactly", "cutoff", "bar", "limit", "line"}):
            return False
        return any(
            window(figure).holds(abs(value) * (100 if unit == "percent" else 1))
            and (figure.unit == "percent") == (unit == "percent")
            and (not figure.currencies or (is_currency(unit) and unit in figure.currencies))
            for value, unit in self._thresholds
        )


def _is_a_value(claim: Claim) -> bool:
    """As in "7 returns", "returns were 7" and "Tea had 7", but not "the top 3" or "4 of the 5 regions"."""
    before, after = claim.before[-1:], claim.after[:2]
    if before and before[0].has(Cue.RANK):
        return False
    if after and after[0].kind == "measure":
        return not (after[1:] and after[1].kind == "dimension")
    if before and before[0].kind == "measure" and not (after and after[0].has(Cue.WITHIN | Cue.TAIL)):
        return True
    if [token.text for token in after] in (["of", "them"], ["of", "those"], ["of", "these"]):
        return claim.follows_a_figure and "measure" in claim.subject and claim.figure.text.lower() != "one"
    if claim.figure.text.lower() == "one":
        return claim.is_change or ("measure" in claim.linked and not after)
    ends = not after or not after[0].text[0].isalpha() or after[0].has(Cue.PAUSE | Cue.STOP | Cue.VERSUS | Cue.COMPARES)
    ends = ends and not (after and after[0].text == "-" and not after[0].has(Cue.PAUSE))
    goes_on = bool(after) and after[0].text in ("in", "for", "from", "to", "on", "at", "during", "each")
    is_dated = bool(after) and after[0].kind == "period"
    return (ends or goes_on or is_dated) and not claim.is_whole and bool(claim.subject or claim.is_change)


def _is_rows_shown(claim: Claim) -> bool:
    """The 20 of "showing the latest 20 of 600 rows"."""
    return any(token.text in ("showing", "shows", "lists") for token in claim.before[-3:]) and not claim.subject
