"""A registry, its names and questions with their right readings, in one YAML file, and the means to score them.

A question's line is `TEXT => READING`; one that starts with `>` continues the conversation of the line before.
A reading is a kind (`stop` stands for clarify or cannot), or its queries and arithmetic separated by ` // `:

    revenue,orders; country=Peru|Chile; product!=Tea; by month,store; 2025-04..2025-06; desc revenue 3; orders>10
    +change 0 1 desc 3    +share country    +ratio cost revenue %    +difference +steps +average +count

A plan that this notation cannot write is given as `=` and its description. ` OR ` separates readings that are
equally right, but for `OR stop`, which marks a fair question that the reader is known to stop on.
The rows of an answer are taken to be the names in catalog order.
"""

from dataclasses import dataclass
from datetime import date
from itertools import product
from pathlib import Path

import yaml

from postroom.language.calendar import DAY, Calendar
from postroom.plans.describe import describe
from postroom.plans.lower import lower
from postroom.registry.catalog import Catalogs
from postroom.schemas.memory import Memory
from postroom.schemas.plan import Measure, Top, layers_of
from postroom.schemas.plan_json import decode
from postroom.schemas.registry import Registry
from postroom.schemas.task import Catalog
from postroom.services.extract.reader import Reader
from postroom.services.extract.vocabulary import Vocabulary

DOMAINS = Path(__file__).parent / "domains"


def period_text(period):
    start, last = period.start, period.end - DAY
    if start.day != 1 or period.end.day != 1:
        return str(start) if start == last else f"{start}..{last}"
    if (start.month, last.month) == (1, 12) and start.year == last.year:
        return str(start.year)
    return "..".join(dict.fromkeys(f"{day:%Y-%m}" for day in (start, last)))


def query_text(query):
    order = query.order and [query.order.direction, query.order.measure, query.limit, query.per]
    parts = [
        ",".join(query.measures),
        *(f"{name}={'|'.join(values)}" for name, values in query.filters.items()),
        *(f"{name}!={'|'.join(values)}" for name, values in query.exclude.items()),
        query.by and f"by {','.join(query.by)}",
        query.period and period_text(query.period),
        order and _words(order),
        *(f"{each.measure}{each.op}{each.value:.10g}" for each in query.having),
    ]
    return "; ".join(filter(None, parts))


def step_text(step):
    match step.kind:
        case "change":
            rest = [f"{step.query} {step.baseline}", step.rank, step.limit, step.relative and "%", step.premise]
        case "share":
            rest = [",".join(step.across)]
        case "ratio":
            rest = [step.numerator, step.denominator, step.percent and "%"]
        case _:
            rest = []
    return _words([f"+{step.kind}", *rest])


def _words(parts):
    return " ".join(str(part) for part in parts if part)


def written(reading, registry=None):
    if reading.kind != "figures":
        return reading.kind
    if reading.requires:
        return f"= {describe(decode(reading.plan), registry)}"
    queries, test = [*map(query_text, reading.queries)], decode(reading.plan)[0].whether
    if test and isinstance(test.left, Measure) and test.right.value:
        queries[0] += f"; {test.left.name}{test.comparator}{test.right.value:.10g}"
    return " // ".join([*queries, *dict.fromkeys(map(step_text, reading.derive))])


def _normal(text):
    """The same whatever the order of a query's parts, of the names in a list, and of a change's two sides."""
    pieces = text.split(" // ")
    if len(pieces) > 2 and "+change 1 0" in text:
        text = " // ".join([pieces[1], pieces[0], *pieces[2:]]).replace("+change 1 0", "+change 0 1")

    def part(words):
        head, mark, names = words.partition("=") if "=" in words else words.rpartition(" ")
        return head, mark, frozenset(names.replace("|", ",").split(","))

    return [frozenset(map(part, piece.split("; "))) for piece in text.split(" // ")]


def verdict(got, expected):
    """`right`, `stopped` when it gave no figures though it should have, or `wrong`."""
    options = expected.replace("stop", "clarify OR cannot").split(" OR ")
    if _normal(got) in map(_normal, options):
        return "right"
    return "stopped" if got in ("clarify", "cannot", "off-topic", "reply") else "wrong"


class Conversation:
    def __init__(self, vocabulary, today=None):
        calendar = vocabulary.registry.calendar
        self.vocabulary, self.memory = vocabulary, Memory()
        self.calendar = Calendar(today or calendar.today, calendar.fiscal_year_starts)

    def ask(self, text):
        outcome = Reader(self.vocabulary, self.calendar, self.memory).read(text)
        rows = self._rows(outcome.reading)
        memory = outcome.memory.model_copy(update={"rows": rows, "has_all_rows": True}) if rows else outcome.memory
        self.memory = Memory.model_validate_json(memory.model_dump_json())
        return outcome.reading

    def _rows(self, reading):
        if not reading.plan:
            return []
        [show, *_] = plan = decode(reading.plan)
        lowered = lower(plan, self.vocabulary.registry, {})
        if not (query := lowered[0].query).by or (show.rows and set(show.axes) != set(query.by)):
            return []
        start = query.period.start if query.period else date(self.calendar.today.year, 1, 1)
        columns = [
            [self.calendar.around(name, start, offset).start.isoformat() for offset in range(3)]
            if name == query.grain
            else query.filters.get(name) or self.vocabulary.names.values.get(name, [])
            for name in query.by
        ]
        limit = next((layer.limit for layer in layers_of(show.rows) if isinstance(layer, Top)), None)
        return [dict(zip(query.by, row, strict=True)) for row in product(*columns)][: limit or 3]


@dataclass
class Domain:
    registry: Registry
    values: dict
    lines: list

    @classmethod
    def load(cls, path):
        content = yaml.safe_load(Path(path).read_text(encoding="utf-8"))
        values = {name: [value.strip() for value in text.split(",")] for name, text in content.pop("values").items()}
        lines = [line for line in content.pop("questions").splitlines() if line.strip()]
        return cls(Registry.model_validate(content), values, lines)

    def vocabulary(self):
        catalogs = Catalogs(self.registry)
        for name, table in self.registry.tables.items():
            values = {dimension: self.values.get(dimension, []) for dimension in table.dimensions}
            catalogs.add(table.owner, Catalog(table=name, values=values, features=["date_parts", "records"]))
        return Vocabulary(self.registry, catalogs, next(iter(self.registry.teams)))

    def results(self):
        """Each question with its verdict, the reading, and the reading that was expected."""
        vocabulary, conversation = self.vocabulary(), None
        for line in self.lines:
            text, expected = line.split(" => ")
            if not text.startswith("> "):
                conversation = Conversation(vocabulary)
            reading = conversation.ask(text.removeprefix("> "))
            yield text, verdict(written(reading, self.registry), expected), reading, expected
