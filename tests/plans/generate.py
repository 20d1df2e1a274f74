"""Random plans about the company, with every kind of step. The same seed gives the same plan."""

from datetime import date
from itertools import count, islice
from random import Random

from postroom.plans.check import Unsound, gap
from postroom.plans.lower import lower
from postroom.schemas import plan
from postroom.schemas.plan import (
    EVERYTHING,
    All,
    Along,
    Arith,
    Change,
    Field,
    Measure,
    Names,
    Number,
    Over,
    Scope,
    Share,
    Show,
    Top,
    Where,
    Within,
)
from postroom.schemas.query import Condition, Period
from tests.plans.company import NAMES, months

MONEY = [*map(Measure, ["revenue", "revenue", "profit", "refunds", "freight"]), Field("sum", "sales", "amount")]
WHOLES = [*MONEY, Measure("buyers"), Measure("stock"), Field("count", "sales")]
RATES = [Measure("margin"), Measure("freight_rate"), *(Field(how, "sales", "amount") for how in ("mean", "median"))]
PERIODS = [
    *(months(month) for month in (2, 3, 4, 5, 6, 8)),
    months(1, 3),
    months(4, 6),
    months(3, 7),
    months(7, 9),
    Period(start=date(2024, 2, 10), end=date(2024, 6, 12)),
    Period(start=date(2024, 3, 4), end=date(2024, 3, 8)),
    Period(start=date(2023, 10, 1), end=date(2024, 1, 1)),
]
AXES = ["store", "store", "product", "category", "month", "month", "date:weekday"]
COMPARATORS = [">", ">=", "<", "<=", "="]


class Dice:
    """Throws that can be repeated with one of them changed, which gives a plan that differs in one respect."""

    def __init__(self, seed, changed=None):
        self._random, self._changed, self.thrown = Random(seed), changed, 0

    def pick(self, *options):
        index = int(self._random.random() * len(options)) + (self.thrown == self._changed)
        self.thrown += 1
        return options[index % len(options)]

    def one_in(self, times):
        return self.pick(True, *[False] * (times - 1))


class Generator:
    def __init__(self, dice):
        self.pick, self.one_in = dice.pick, dice.one_in

    def show(self):
        axes = self.pick((), *[(axis,) for axis in AXES], self.pair(), self.pair())
        columns = tuple(dict.fromkeys(self.figure(axes, 2) for _ in range(self.pick(1, 1, 2))))
        if axes:
            return Show(columns, self.scope(), self.rows(axes, self.pick(columns[0], columns[0], None), 1))
        return Show(columns, self.scope(), whether=self.test((), columns[0]) if self.one_in(3) else None)

    def pair(self):
        return self.pick(("store", "month"), ("month", "product"), ("category", "product"), ("store", "product"))

    def names(self, axis=None):
        axis = axis or self.pick("store", "store", "product", "category", "date:weekday")
        values = NAMES.get(axis, ("Monday", "Saturday", "Sunday"))
        return (Names(axis, tuple(dict.fromkeys(self.pick(*values) for _ in range(self.pick(1, 2, 3))))),)

    def scope(self):
        return Scope(
            keep=self.names() if self.one_in(4) else (),
            drop=self.names() if self.one_in(6) else (),
            period=self.pick(None, None, None, *PERIODS),
            where=(Condition(table="sales", field="amount", op=">=", value=20),) if self.one_in(12) else (),
            among=tuple(self.picked() for _ in range(self.pick(*[0] * 10, 1, 1, 2))),
            outside=(self.picked(),) if self.one_in(12) else (),
        )

    def picked(self):
        rows, by = All((self.pick("store", "store", "product"),)), self.pick(*MONEY)
        by = Within(Scope(period=self.pick(*PERIODS)), by) if self.one_in(3) else by
        return self.top(rows, by, self.pick(1, 2, 3)) if self.pick(True, False) else Where(rows, self.test((), by))

    def rows(self, axes, figure, depth):
        rows = All(axes)
        for kind in self.pick([], [], [Top], [Top], [Where], [Where], [Where, Top], [Top, Where], [Where, Where]):
            by = figure or self.figure(axes, depth)
            if kind is Where:
                rows = Where(rows, self.test(axes, by))
            else:
                rows = self.top(rows, None if self.one_in(8) else by, self.pick(None, 1, 2, 3))
            figure = self.pick(figure, None)
        return rows

    def top(self, rows, by, limit):
        axes, end = plan.axes_of(rows), self.pick("high", "low", "best", "worst")
        per = self.pick(None, *axes) if len(axes) > 1 else None
        return Top(rows, by, end, limit, self.pick(0, 0, 0, 1) if limit else 0, per)

    def test(self, axes, left):
        if axes and self.one_in(4):
            bar = Over(self.pick("mean", "median", "overall"), All((self.pick(*axes),)), left)
            return plan.Test(left, self.pick(*COMPARATORS), bar)
        return plan.Test(left, self.pick(*COMPARATORS), Number(self.pick(0, 0, 0.25, 20, 60)))

    def figure(self, axes, depth):
        kinds = [self.leaf, self.leaf, self.within, self.arithmetic, self.change, self.change, self.share, self.over]
        return self.pick(*kinds, *[self.along] * 3 * ("month" in axes))(axes, depth - 1) if depth else self.leaf()

    def leaf(self, axes=(), depth=0):
        return self.pick(*WHOLES, *RATES)

    def plain(self):
        """A figure with no scope of its own."""
        return self.arithmetic() if self.one_in(4) else self.leaf()

    def within(self, axes, depth):
        scope = self.pick(
            Scope(period=self.pick(*PERIODS)),
            Scope(keep=self.names()),
            Scope(drop=self.names()),
            Scope(period=self.pick(*PERIODS), alone=True),
        )
        return Within(scope, self.plain())

    def arithmetic(self, axes=(), depth=0):
        left = self.pick(self.arithmetic, self.money, self.money)() if depth else self.money()
        operator = self.pick("+", "-", "-", "/", "%", "*")
        return Arith(operator, left, Number(2) if operator == "*" else self.money())

    def money(self):
        return self.pick(*MONEY)

    def change(self, axes, depth):
        of = self.pick(self.plain, self.plain, lambda: self.share(axes, 0), lambda: self.over(axes, 0))()
        old, new = Scope(period=self.pick(*PERIODS)), EVERYTHING
        if self.one_in(4) and "store" not in axes:
            new, old = Scope(keep=self.names("store")), Scope(**{self.pick("keep", "drop"): self.names("store")})
        return Change(of, old, new, relative=self.one_in(3))

    def share(self, axes, depth):
        of = Arith("-", Measure("revenue"), Measure("freight")) if self.one_in(6) else self.pick(*WHOLES)
        if axes and not self.one_in(4):
            return Share(of, across=self.pick(axes, axes[:1]))
        return Share(of, Scope(keep=self.names(self.pick(*(axis for axis in NAMES if axis not in axes)))))

    def over(self, axes, depth):
        own = (self.pick(*(axis for axis in AXES if axis not in axes)),)
        of = self.along(own, 0) if own == ("month",) and self.one_in(4) else self.plain()
        rows = self.rows(own, of, 0) if self.one_in(3) else All(own)
        return Over(self.pick("mean", "mean", "median", "sum", "count"), rows, of)

    def along(self, axes, depth):
        course = self.pick("running", "rolling", "change")
        return Along(course, self.plain(), self.pick(2, 3) if course == "rolling" else 1)


def is_answerable(show, company):
    try:
        company.check(show)
    except Unsound:
        return False
    queries = [each.query for each in lower((show,), company.registry, {})]
    has_gaps = any(gap(name, query, company.registry, "sales") for query in queries for name in query.needed_measures)
    # The queries of a later hop are not lowered yet, and only sales have records to put a condition on.
    is_of_sales = all(leaf.name not in ("freight", "freight_rate", "stock") for leaf in plan.leaves_of(show))
    return not has_gaps and (is_of_sales or not show.scope.where)


def shows(company, number, first_seed=0):
    """So many pairs of a seed and its table, leaving out the seeds whose table cannot be asked."""
    generated = ((seed, Generator(Dice(seed)).show()) for seed in count(first_seed))
    return list(islice((each for each in generated if is_answerable(each[1], company)), number))
