"""What holds between the columns of one table. A finding is tested on all its rows."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, permutations
from math import isfinite
from typing import Any, NamedTuple

from postroom.warehouse.drafting.dating import Dating
from postroom.warehouse.drafting.dividers import Divider, dividing, find_dividers
from postroom.warehouse.drafting.headers import RATES, Sense
from postroom.warehouse.drafting.sources import Column, Source

_MOST_FIGURES, _MOST_LABELS = 60, 16
"""Only so many columns are compared with one another, which keeps the work linear in a wide file."""
_SAMPLE_ROWS = 40
_NEARLY_ALL, _MOST = 0.95, 0.8
_DENSE = 0.6


class Quotient(NamedTuple):
    """A column that is `scale` * `above` / `below` in each row."""

    above: Column
    below: Column
    scale: int


class Repetition(NamedTuple):
    """A column that has one value for each value of `key`."""

    key: Column
    chance: float
    """That values drawn at random from the column would agree as well."""


class Ledger(NamedTuple):
    """A column that moves from each row to the next by a figure of that row, as a running balance does."""

    account: Column | None
    is_newest_first: bool


class Relations:
    def __init__(self, source: Source, dating: Dating | None) -> None:
        self.source, self.dating = source, dating
        own = [column for column in source.columns if column.filled and not (dating and column in dating.parts)]
        labels = [each for each in own if each.kind == "text" or each.header.sense in (Sense.KEY, Sense.PERIOD)]
        self.figures = [each for each in own if each.kind == "number" and each not in labels][:_MOST_FIGURES]
        repeating = (each for each in labels if each.repeats and each.distinct > 1 and each.kind != "date")
        self.labels = sorted(repeating, key=lambda each: -each.distinct)[:_MOST_LABELS]

    def dividers_of(self, figure: Column) -> list[Divider]:
        return dividing(figure, self._dividers, self.source)

    @cached_property
    def _dividers(self) -> list[Divider]:
        return find_dividers(self.source)

    @cached_property
    def _sample(self) -> dict[Column, list[Any]]:
        """The rows with the fewest blanks and zeros, which tell the most."""
        cells = ", ".join(f"{column.sql}::DOUBLE" for column in self.figures)
        fullness = " + ".join(f"coalesce({column.sql} NOT IN (0, 1), false)::INT" for column in self.figures)
        rows = self.source.all(
            f"SELECT {cells} FROM {self.source.sql} ORDER BY {fullness} DESC, hash(rowid) LIMIT {_SAMPLE_ROWS}"
        )
        return {column: [row[at] for row in rows] for at, column in enumerate(self.figures)}

    @cached_property
    def addends(self) -> set[Column]:
        """Those in a run of columns that adds up to a total beside it."""
        found: set[Column] = set()
        for end, total in enumerate(self.figures):
            runs = (
                [self.figures[start:end] for start in range(max(end - _MOST_LABELS, 0), end - 1)]
                if total.header.has("total")
                else []
            )
            terms = [" + ".join(f"coalesce({each.sql}::DOUBLE, 0)" for each in run) for run in runs]
            fits = (
                self.source.one(*(f"avg((abs({each} - {total.sql}) < 0.015)::INT)" for each in terms)) if runs else ()
            )
            found.update(each for run, share in zip(runs, fits, strict=True) if (share or 0) >= _MOST for each in run)
        return found

    @cached_property
    def quotients(self) -> dict[Column, Quotient]:
        """A product shows as two of them, one for each factor."""
        sample = self._sample if len(self.figures) > 2 else {}
        found = {}
        for column in sample:
            slack = _rounding(column, sample[column])
            proven = (each for each in _likely_quotients(column, sample, slack) if self._holds(column, each, slack))
            if quotient := next(proven, None):
                found[column] = quotient
        return found

    def _holds(self, column: Column, quotient: Quotient, slack: float) -> bool:
        above, below, scale = quotient
        error = f"abs({scale} * {above.sql}::DOUBLE / {below.sql} - {column.sql})"
        fits = f"({error} <= {slack} + abs({column.sql}) * 0.005)::INT"
        [share] = self.source.one(f"avg({fits}) FILTER ({below.sql} <> 0)")
        return bool(share and share >= _NEARLY_ALL)

    @cached_property
    def repetitions(self) -> dict[Column, Repetition]:
        """Only where some other figure does vary among those rows. The key with the most values comes first."""
        found: dict[Column, Repetition] = {}
        for key in self.labels if self.figures[1:] else ():
            groups = ", ".join(
                f"min({each.sql}) <> max({each.sql}) AS varies{at}, count(nullif({each.sql}, 0)) AS size{at}"
                for at, each in enumerate(self.figures)
            )
            sums = ", ".join(
                f"[count_if(varies{at}), sum(greatest(size{at} - 1, 0))]" for at in range(len(self.figures))
            )
            rows = f"SELECT {groups} FROM {self.source.sql} WHERE {key.sql} NOTNULL GROUP BY {key.sql}"
            [counts] = self.source.all(f"SELECT {sums} FROM ({rows})")
            for column, (varying, repeats) in zip(self.figures, counts, strict=True):
                if not varying and repeats and column.distinct > 1 and any(other for other, _ in counts):
                    found.setdefault(column, Repetition(key, self._agreement(column) ** repeats))
        return found

    def _agreement(self, column: Column) -> float:
        """The chance that two rows which are not zero have the same value."""
        counts = f"SELECT count(*)::DOUBLE AS n FROM {self.source.sql} WHERE {column.sql} <> 0 GROUP BY {column.sql}"
        return float(self.source.all(f"SELECT sum(n * n) / sum(n) ** 2 FROM ({counts})")[0][0])

    def has_varying_amount(self, key: Column) -> bool:
        amounts = (each for each in self.figures if each.header.sense in (Sense.COUNT, Sense.MONEY))
        return any(not self.source.determines(key, each) for each in amounts)

    def stays_below_a_price(self, cost: Column) -> bool:
        """Even in the rows of several units, where the cost of them all would pass the price of one."""
        price = next((each for each in self.figures if each.header.sense is Sense.PRICE), None)
        units = next((each for each in self.figures if each.header.has("count") and each.high > 1), None)
        if not (price and units):
            return False
        [share] = self.source.one(f"avg(({cost.sql} <= {price.sql})::INT) FILTER ({units.sql} > 1)")
        return bool(share and share >= _MOST)

    def only_rises(self, column: Column) -> bool:
        """From date to date, over all rows or for each of some things, as a meter's reading does."""
        if not self.dating or column.distinct * 2 < column.filled:
            return False

        def rises(within: str) -> bool:
            step = f"{column.sql} - lag({column.sql}) OVER ({within} ORDER BY {self.dating and self.dating.sql}, rowid)"
            [(least, count)] = self.source.all(
                f"SELECT min(step), count(step) FROM (SELECT {step} AS step FROM {self.source.sql})"
            )
            return bool(count * 2 >= column.filled and least >= 0)

        return any(map(rises, ["", *(f"PARTITION BY {label.sql}" for label in self.labels[:3])]))

    @cached_property
    def ledgers(self) -> dict[Column, Ledger]:
        named = [each for each in self.figures if each.header.sense is Sense.LEVEL][:4]
        unnamed = [each for each in self.figures if not each.header.sense and each.distinct > 8][:4]
        found = {}
        for column in [*named, *unnamed] if self.figures[1:] else ():
            accounts = [None, *(self.labels if column in named else ())]
            share, ledger = max((self._chain(column, account) for account in accounts), key=lambda each: each[0])
            if share >= _MOST:
                found[column] = ledger
        return found

    def _chain(self, column: Column, account: Column | None) -> tuple[float, Ledger]:
        """The share of the steps from row to row that a figure explains, in the direction that the dates run."""
        day = self.dating.sql if self.dating else "0"
        terms = [f"abs(coalesce({each.sql}::DOUBLE, 0))" for each in self.figures if each is not column]
        # A fee may come on top of an amount, or off it.
        terms += [f"abs({a} {sign} {b})" for a, b in combinations(terms[:3], 2) for sign in "+-"]
        sizes = ", ".join(f"round({term}, 2)" for term in terms)
        window = f"OVER ({f'PARTITION BY {account.sql} ' if account else ''}ORDER BY rowid)"
        steps = (
            f"SELECT round(abs({column.sql} - lag({column.sql}) {window})::DOUBLE, 2) AS step, [{sizes}] AS here, "
            f"lag([{sizes}]) {window} AS above, {day} AS day, lag({day}) {window} AS day_above "
            f"FROM {self.source.sql} WHERE {column.sql} NOTNULL"
        )
        [(count, down, up)] = self.source.all(
            "SELECT count(*), count_if(list_contains(here, step) AND day >= day_above), "
            f"count_if(list_contains(above, step) AND day <= day_above) FROM ({steps}) WHERE step > 0"
        )
        share = max(down or 0, up or 0) / count if count and count * 3 >= column.filled else 0
        return share, Ledger(account, (up or 0) > (down or 0))

    @cached_property
    def is_snapshot(self) -> bool:
        """Whether the same things have one row each on every date, as in a daily count of stock."""
        if not self.dating:
            return False
        day = self.dating.day
        [days] = self.source.one(f"count(DISTINCT {day})")
        things = ["0"]
        for label in self.labels:
            [count] = self.source.one(f"count(DISTINCT ({', '.join(things)}, {label.sql}, 0))")
            things += [label.sql] if count * days * _DENSE <= self.source.rows else []
        [cells] = self.source.one(f"count(DISTINCT ({', '.join(things)}, {day}))")
        # With one row a day and names that come and go, the rows are events.
        is_of_events = things == ["0"] and (bool(self.labels) or self.lists_things)
        return days == 1 or (cells == self.source.rows and not is_of_events)

    @cached_property
    def lists_things(self) -> bool:
        """Whether each customer, product or the like has a single row."""
        return any(
            self.source.is_unique(each) and (each.header.has("thing", "name") or each.header.words == ("sku",))
            for each in self.source.columns
            if each not in self.figures and each.kind != "date" and not each.header.has("event")
        )


def _rounding(column: Column, values: list[Any]) -> float:
    """How far rounding may have moved a value. Whole numbers are taken as exact unless they are called a rate."""
    known = [value for value in values if value is not None and isfinite(value)]
    places = next((n for n in range(7) if all(abs(round(value, n) - value) < 1e-9 for value in known)), 7)
    return 0.51 * 0.1**places if places or column.header.sense in RATES else 0


def _likely_quotients(column: Column, sample: dict[Column, list[Any]], slack: float) -> Iterator[Quotient]:
    others = [each for each in sample if each is not column]
    scales = (1, 100, 1000) if column.header.sense in (*RATES, Sense.AMOUNT_OR_RATE) else (1,)
    # Rounding must be small beside the values, or anything would fit.
    rows = [at for at, value in enumerate(sample[column]) if value and abs(value) > 4 * slack]
    for above, below in permutations(others, 2):
        for scale in scales:
            if _fits(sample[column], sample[above], sample[below], rows, scale, slack):
                yield Quotient(above, below, scale)


def _fits(values: list[Any], above: list[Any], below: list[Any], rows: list[int], scale: int, slack: float) -> bool:
    telling, misses = set(), 0
    for at in rows:
        if not below[at] or above[at] is None:
            continue
        if abs(scale * above[at] / below[at] - values[at]) <= slack + abs(values[at]) * 0.005:
            telling |= {(values[at], below[at])} if 1 not in (values[at], below[at]) else set()
        elif (misses := misses + 1) > len(rows) // 20:
            return False
    return len(telling) > 1
