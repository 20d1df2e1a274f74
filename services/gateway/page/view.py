"""All that the page shows of one Answer. The browser keeps it, so a conversation outlives the gateway's window."""

from datetime import date

from postroom.schemas.answer import Answer
from postroom.schemas.base import Value
from postroom.schemas.query import MAX_EXPORT_ROWS
from postroom.schemas.registry import Registry
from postroom.services.gateway.page.charts import Chart, charts_of, why_no_chart
from postroom.services.gateway.page.editing import ChipView, Editor
from postroom.services.gateway.page.export import Grid, to_csv, to_paste
from postroom.services.gateway.page.markup import Element, elements
from postroom.services.gateway.page.plan import plan_of
from postroom.services.gateway.page.search import Tag, suggestion_tree
from postroom.services.gateway.page.sheets import rows_held, sheets_of

MAX_CHARTS = 4


class View(Value):
    answer: Answer
    """Without its facts and sheets, which the charts and the exports already hold."""
    title: str
    chips: list[ChipView]
    says_more: bool
    """Whether `understood` has something that the chips do not."""
    body: list[Element | str]
    charts: list[Chart]
    chart_note: str
    csv: str | None
    """Null also if the Answer lacks rows. They are then fetched when she asks for the file."""
    is_cut: bool
    csv_note: str
    pasted: Grid
    searched: list[Tag | str]
    trace_url: str | None


def view_of(answer: Answer, registry: Registry, team: str | None, today: date, trace_url: str | None) -> View:
    editor = Editor(plan_of(answer, registry), registry, team)
    chips, charts = editor.chips(), charts_of(answer, registry, today)
    body = [block for block in elements(answer.text) if not _lists_the_choices(block, answer)]
    held, total = rows_held(sheets_of(answer, registry))
    is_cut = held < total and bool(answer.sheets and answer.plan)
    most = MAX_EXPORT_ROWS * len(answer.sheets) if is_cut else held
    more_charts = f"The first {MAX_CHARTS} of {len(charts)} charts are drawn." if len(charts) > MAX_CHARTS else ""
    return View(
        answer=answer.model_copy(update={"facts": [], "sheets": []}),
        title=editor.title() if chips else "",
        chips=chips,
        says_more=not chips or editor.says_more_than_its_chips(),
        body=body,
        charts=charts[:MAX_CHARTS],
        chart_note=more_charts if charts else why_no_chart(answer),
        csv=None if is_cut else to_csv(answer, registry),
        is_cut=is_cut,
        csv_note=cut_note(most, total) if not any(show.explain for show in editor.plan) else "",
        pasted=to_paste(answer, body, registry),
        searched=suggestion_tree(answer.search_suggestions),
        trace_url=trace_url.replace("{trace_id}", answer.trace_id) if trace_url and answer.trace_id else None,
    )


def cut_note(held: int, total: int) -> str:
    return (
        f"The CSV has only {held:,} of the {total:,} rows. Narrow the question for the others." if held < total else ""
    )


def _lists_the_choices(block: Element | str, answer: Answer) -> bool:
    """The text lists them for callers that have no buttons."""
    items = [Element(tag="li", children=[choice.label]) for choice in answer.choices]
    return block == Element(tag="ol", children=[*items])
