"""Random plans of every shape, for any registry."""

from dataclasses import replace
from datetime import timedelta

from postroom.language.calendar import Calendar, add, lasting, months_between
from postroom.schemas.plan import Along, Change, Measure
from postroom.schemas.query import GRAINS, Period
from tests.writer.pipeline import arithmetic, figures, over, rows, scope, share, show


class RandomPlans:
    def __init__(self, pipeline, random):
        self.registry, self.random = pipeline.registry, random
        self.calendar = Calendar(self.registry.calendar.today, self.registry.calendar.fiscal_year_starts)
        self.measures = [
            name
            for name in self.registry.measures
            if self.registry.is_dated(name)
            and self.registry.dimensions_of(name)
            and self.registry.owner_of(name) in pipeline.specialists
        ]
        self.values = {}
        for listing in pipeline.catalogs.visible_to(pipeline.home):
            self.values = listing.values | self.values

    def reading(self):
        shapes = [
            self.plain,
            self.ranked,
            self.change,
            self.course,
            self.gap,
            self.share,
            self.arithmetic,
            self.summary,
        ]
        return figures(*(self.random.choice(shapes)() for _ in range(self.random.choice([1, 1, 1, 1, 2]))))

    def plain(self):
        return self.show(self.random.choice([0, 0, 1, 2]))

    def ranked(self):
        asked = self.show(self.random.choice([1, 1, 2]))
        choice = {
            self.random.choice(["top", "bottom"]): self.random.choice([1, 1, 3]),
            "rank": self.random.choice(asked.columns),
            "per": asked.axes[0] if len(asked.axes) == 2 and self.chance(0.5) else None,
            "having": self.having(asked) if self.chance(0.2) else [],
        }
        return replace(asked, rows=rows(" ".join(asked.axes), **choice))

    def change(self):
        asked = self.show(self.random.choice([0, 0, 1]), period=self.period())
        old, relative = scope(self.before(asked.scope.period)), self.chance(0.3)
        columns = tuple(Change(column, old, relative=relative) for column in asked.columns)
        if asked.rows and asked.axes[0] not in GRAINS and self.chance(0.6):
            end = {self.random.choice(["top", "bottom"]): self.random.choice([1, 3])}
            asked = replace(asked, rows=rows(asked.axes[0], rank=columns, **end))
        return replace(asked, columns=columns, premise=self.random.choice([None, None, "higher", "lower"]))

    def course(self):
        asked, course = self.show(0), self.random.choice(["change", "change", "running", "rolling"])
        columns = tuple(Along(course, column, 2 if course == "rolling" else 1) for column in asked.columns)
        return replace(asked, columns=columns, rows=rows(self.random.choice(GRAINS[1:])))

    def gap(self):
        measure = self.random.choice(self.measures)
        axis = self.random.choice(self.registry.dimensions_of(measure))
        sides = (scope(**{axis: [name]}) for name in self.names(axis, 2))
        return show(Change(Measure(measure), *sides), period=self.period())

    def share(self):
        asked = self.show(self.random.choice([1, 1, 2]), count=1)
        measure, axis = asked.columns[0].name, asked.axes[-1]
        if axis in GRAINS or self.chance(0.6):
            return replace(asked, columns=(share(measure, axis),))
        others = rows(asked.axes[0]) if len(asked.axes) == 2 else None
        return replace(asked, columns=(share(measure, **{axis: self.names(axis, 1)}),), rows=others)

    def arithmetic(self):
        asked = self.show(self.random.choice([0, 0, 1]), count=2)
        left, right = (column.name for column in asked.columns)
        is_one_unit = self.registry.measure(left).unit == self.registry.measure(right).unit
        operator = self.random.choice("/%-+" if is_one_unit else "/")
        return replace(asked, columns=(arithmetic(f"{left} {operator} {right}"),))

    def summary(self):
        asked, summary = self.show(1, count=1), self.random.choice(["mean", "median", "count"])
        having = self.having(asked) if summary == "count" else []
        return replace(asked, columns=(over(summary, asked.columns[0].name, asked.axes[0], having=having),), rows=None)

    def show(self, breakdowns, period=None, count=None):
        measures = self.random.sample(self.measures, count or self.random.choice([1, 1, 1, 2]))
        shared = sorted(set.intersection(*(set(self.registry.dimensions_of(name)) for name in measures)))
        axes = [*shared, self.random.choice(GRAINS)]
        by = self.random.sample(axes, min(breakdowns, len(axes)))
        scoped = [name for name in shared if name not in by and self.chance(0.2)]
        excluded = [name for name in scoped if self.chance(0.2)]
        return show(
            " ".join(measures),
            " ".join(by),
            period or (self.period() if self.chance(0.6) else None),
            exclude={name: self.names(name, 1) for name in excluded},
            **{name: self.names(name, self.random.choice([1, 1, 2])) for name in scoped if name not in excluded},
        )

    def period(self):
        day = self.calendar.today - timedelta(days=self.random.choice([0, 10, 30, 60, 200]))
        if self.chance(0.15):
            return lasting(day, self.random.randint(1, 40), "day")
        return self.calendar.around(self.random.choice(["week", "month", "month", "quarter", "year", "fiscal"]), day)

    def before(self, period):
        if period.start.day == period.end.day == 1:
            months = months_between(period.start, period.end)
            return lasting(add(period.start, -months, "month"), months, "month")
        return Period(start=period.start - (period.end - period.start), end=period.start)

    def having(self, asked):
        name = self.random.choice(asked.columns).name
        values = [0.01, 0.5, 0.9] if self.registry.measure(name).unit == "percent" else [2, 150, 10_000]
        return [(name, self.random.choice([">", ">=", "<"]), self.random.choice(values))]

    def names(self, dimension, count):
        return self.random.sample(self.values[dimension], min(count, len(self.values[dimension])))

    def chance(self, probability):
        return self.random.random() < probability
