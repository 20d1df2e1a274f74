"""An Answer's sheets, and the fetching of the rows that it was too small to hold."""

from collections.abc import Iterator
from uuid import uuid4

from fastapi import HTTPException

from postroom.schemas.answer import Answer, Column, Sheet
from postroom.schemas.plan_json import PlanJson
from postroom.schemas.query import MAX_EXPORT_ROWS, MAX_TASK_ROWS, Query
from postroom.schemas.question import Question
from postroom.schemas.registry import Registry
from postroom.services.gateway.exchange import GRACE_S, Exchange
from postroom.services.gateway.identity import Caller
from postroom.services.gateway.page.positions import is_ordered


def sheets_of(answer: Answer, registry: Registry) -> list[Sheet]:
    """An Answer that has none, as one from an earlier release, gives its teams' own figures."""
    return answer.sheets or [
        sheet for index, query in enumerate(answer.queries) if (sheet := _of_facts(answer, index, query, registry))
    ]


def _of_facts(answer: Answer, index: int, query: Query, registry: Registry) -> Sheet | None:
    facts = [fact for fact in answer.facts if fact.kind == "value" and fact.query == index]
    rows = list(dict.fromkeys(tuple(map(fact.by.get, query.by)) for fact in facts))

    def columns() -> Iterator[Column]:
        for name in dict.fromkeys(fact.measure for fact in facts):
            own = {tuple(map(fact.by.get, query.by)): fact for fact in facts if fact.measure == name}
            label = registry.measure_label(name) if registry.knows(name) else name
            values = [own[row].value if row in own else None for row in rows]
            unit = next(iter(own.values())).unit
            yield Column(label=label, figure=label, unit=unit, period=query.period, values=values)

    is_picked = bool(query.order or query.having)
    return Sheet(query=query, rows=rows, columns=list(columns()), is_picked=is_picked) if facts else None


def rows_held(sheets: list[Sheet]) -> tuple[int, int]:
    """How many rows they hold, and how many there are."""
    return (
        sum(len(sheet.rows) for sheet in sheets),
        sum(max(sheet.query.total_rows or 0, len(sheet.rows)) for sheet in sheets),
    )


def lacks_part_of_a_trend(answer: Answer) -> bool:
    """And one more question would bring the rest. A line that ends early looks like data that ends early."""
    trends = [each for each in answer.sheets if not each.is_picked and any(map(is_ordered, each.query.by))]
    held, total = rows_held(trends)
    return held < total and rows_held(answer.sheets)[1] <= MAX_TASK_ROWS


async def every_row(plan: PlanJson, caller: Caller, exchange: Exchange) -> list[Sheet]:
    """Asks the plan again, a page of rows at a time. Each question has the caller's own rights."""
    gathered: dict[object, _Gathered] = {}
    first_row = 0
    while first_row < MAX_EXPORT_ROWS:
        question = Question(id=f"rows-{uuid4().hex}", plan=plan, first_row=first_row)
        answer = await exchange.answer(await exchange.submit(caller, question), question.deadline_s + GRACE_S)
        if answer is None or not answer.sheets:
            raise HTTPException(502, f"The rows could not be fetched. {answer.text if answer else ''}".strip())
        for sheet in answer.sheets:
            gathered.setdefault(sheet.query.model_dump_json(exclude={"total_rows"}), _Gathered(sheet)).add(sheet)
        unfinished = [
            len(each.rows) for each in answer.sheets if first_row + len(each.rows) < (each.query.total_rows or 0)
        ]
        if not (step := min(unfinished, default=0)):
            break
        first_row += step
    return [each.sheet() for each in gathered.values()]


class _Gathered:
    """By the rows' names, so that one which moves between two pages is not there twice."""

    def __init__(self, first: Sheet) -> None:
        self._first = first
        self._columns: dict[str, Column] = {}
        self._rows: dict[tuple[str | None, ...], dict[str, float | None]] = {}

    def add(self, page: Sheet) -> None:
        for column in page.columns:
            self._columns.setdefault(column.label, column)
            for row, value in zip(page.rows, column.values, strict=True):
                self._rows.setdefault(tuple(row), {})[column.label] = value

    def sheet(self) -> Sheet:
        columns = [
            column.model_copy(update={"values": [cells.get(label) for cells in self._rows.values()]})
            for label, column in self._columns.items()
        ]
        return self._first.model_copy(update={"rows": [list(row) for row in self._rows], "columns": columns})
