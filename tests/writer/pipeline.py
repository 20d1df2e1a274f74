"""Route, the real SQL specialists and writer, joined by hand, so that a test starts from a plan."""

from datetime import date
from pathlib import Path

from pytest import approx

from postroom.registry.catalog import Catalogs
from postroom.schemas import plan
from postroom.schemas.memory import Memory
from postroom.schemas.plan import All, Arith, Change, Measure, Names, Number, Over, Scope, Share, Show, Top, Where
from postroom.schemas.plan_json import encode
from postroom.schemas.query import Period
from postroom.schemas.reading import Reading
from postroom.schemas.task import Task
from postroom.schemas.turn import Findings, Read, Turn
from postroom.services.route.node import Router
from postroom.services.specialists.sql import SqlSpecialist
from postroom.services.writer.node import Writer

TEASHOP = Path(__file__).parent / "teashop" / "semantic.yaml"


def clock():
    return 0.0


def days(start, end):
    return Period(start=date.fromisoformat(start), end=date.fromisoformat(end))


def scope(period=None, exclude=None, **filters):
    keep, drop = (tuple(Names(axis, tuple(names)) for axis, names in each.items()) for each in (filters, exclude or {}))
    return Scope(keep, drop, period)


def columns_of(columns):
    """From the names of measures, one expression, or several."""
    if isinstance(columns, str):
        return tuple(map(Measure, columns.split()))
    return tuple(columns) if isinstance(columns, list | tuple) else (columns,)


def rows(by, top=None, bottom=None, rank=None, having=(), per=None, skip=0):
    chosen = All(tuple(by.split()))
    for figure, comparator, bar in having:
        right = Number(bar) if isinstance(bar, int | float) else bar
        chosen = Where(chosen, plan.Test(*columns_of(figure), comparator, right))
    if top or bottom:
        return Top(chosen, columns_of(rank)[0], "high" if top else "low", top or bottom, skip, per)
    return chosen


def show(columns, by="", period=None, *, premise=None, **options):
    """A Show in short: `show("sales cost", by="store", top=3, country=["Peru"])`."""
    choice = {name: options.pop(name) for name in ("top", "bottom", "rank", "having", "per", "skip") if name in options}
    chosen = rows(by, **{"rank": columns} | choice) if by else None
    return Show(columns_of(columns), scope(period, **options), chosen, premise=premise)


def change(measures, old, *, relative=False):
    return [Change(measure, scope(old), relative=relative) for measure in columns_of(measures)]


def arithmetic(text):
    """From "fines % revenue"."""
    left, operator, right = text.split()
    return Arith(operator, Measure(left), Measure(right))


def share(measure, across="", **part):
    return Share(Measure(measure), scope(**part), tuple(across.split()))


def over(summary, measure, by, **choice):
    return Over(summary, rows(by, rank=measure, **choice), Measure(measure))


def figures(*shows, **fields):
    return Reading(kind="figures", plan=encode(shows), **fields)


def read(reading, home, today, text="a question", progress=False, **fields):
    turn = Turn(
        id="t",
        question_id="q",
        team=home,
        conversation="c",
        text=text,
        today=today,
        started=0,
        deadline=100,
        wants_progress=progress,
    )
    return Read(turn=turn, reading=reading, **{"memory": Memory(), **fields})


class Pipeline:
    def __init__(self, registry, home):
        self.registry, self.home, self.catalogs = registry, home, Catalogs(registry)
        teams = [name for name, team in registry.teams.items() if team.specialist == "sql"]
        self.specialists = {team: SqlSpecialist(registry, team, clock) for team in teams}

    async def start(self):
        for team, specialist in self.specialists.items():
            for chunk in await specialist.catalog():
                self.catalogs.add(team, chunk)
        return self

    def close(self):
        for specialist in self.specialists.values():
            specialist.close()

    async def findings(self, reading, teams=None, **fields):
        """`teams` maps a team to a function from its Task to its Reply, or to None for silence."""
        message = read(reading, **{"home": self.home, "today": self.registry.calendar.today, **fields})
        first, *others = await Router(self.registry)(message)
        replies = {}
        for task in (message for message in others if isinstance(message, Task)):
            if task.team not in (teams or {}):
                [replies[task.team]] = await self.specialists[task.team](task)
            elif teams[task.team]:
                replies[task.team] = teams[task.team](task)
        # Through JSON, as on a topic.
        return Findings.model_validate_json(Findings(**{**dict(first), "replies": replies}).model_dump_json())

    async def draft(self, reading, model=None, **options):
        """The last one, after any further hops."""
        *_, draft = await Writer(self.registry, self.catalogs, model, clock)(await self.findings(reading, **options))
        if draft.again:
            return await self.draft(Memory.model_validate_json(draft.memory).hop.reading, model, **options)
        return draft

    async def ask(self, *shows, **options):
        return (await self.draft(figures(*shows), **options)).answer


JANUARY, FEBRUARY, MARCH = (days(f"2025-0{month}-01", f"2025-0{month + 1}-01") for month in (1, 2, 3))


def values(answer, kind="value"):
    """The facts of one kind, each as its row's names and then its figure."""
    return [(*fact.by.values(), approx(fact.value)) for fact in answer.facts if fact.kind == kind]


def lead(answer):
    return answer.text.partition("\n")[0]
