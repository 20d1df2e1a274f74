"""All that there is to say of the results: a passage for each, with its table."""

from dataclasses import dataclass, field, replace

from postroom.language.display import display
from postroom.plans.describe import join
from postroom.plans.evaluate import Evaluation, Result
from postroom.plans.explaining.why import Why
from postroom.plans.figures import Key, Table
from postroom.schemas.plan import Leaf, Number
from postroom.services.writer.absences import false_premise, no_data, not_worked_out
from postroom.services.writer.analysis import Analysis
from postroom.services.writer.claims import Claim, Passage
from postroom.services.writer.explaining.overview import overview_in_words
from postroom.services.writer.explaining.phrases import Explained
from postroom.services.writer.explaining.why import why_in_words
from postroom.services.writer.sentences import Sentences
from postroom.services.writer.shapes import has_figures, is_limited, subject_of, tables_of
from postroom.services.writer.statements import statements
from postroom.services.writer.tables import markdown
from postroom.services.writer.words import Words, sentence

_THAN = {">": "above", ">=": "at least", "<": "below", "<=": "at most", "=": "exactly"}


@dataclass
class Report:
    passages: list[Passage] = field(default_factory=list)
    rows: list[dict[str, str | None]] | None = None
    """Of the first breakdown, in the order shown."""
    has_all_rows: bool = False
    explained: Explained | None = None
    """The first "why" or overview, which says what to offer next."""

    def add(self, passage: Passage) -> None:
        self.passages.append(passage)

    def remember(self, table: Table, keys: list[Key]) -> None:
        if self.rows is None:
            self.rows = [dict(zip(table.frame.axes, key, strict=True)) for key in keys]
            self.has_all_rows = len(keys) == (len(table.keys) if is_limited(table) else table.total_rows)


def write_report(analysis: Analysis, words: Words, *, covers_everything: bool) -> Report:
    report = Report()
    for result in analysis.results:
        if explained := _explained(result, words, analysis.home):
            report.passages += explained.passages
            report.explained = report.explained or explained
            report.rows = explained.rows if report.rows is None else report.rows
            continue
        passage = _passage(result, _claims(result, analysis.evaluation, words), words)
        if table := next((table for table in tables_of(result.table) if table.rows and table.is_known), None):
            text, keys = markdown(table, words)
            report.remember(table, keys)
            if keys and not (table is result.table and _is_said(table, passage.claims, words)):
                passage.below.append(text)
        report.add(passage)
    if covers_everything and report.passages and (claims := report.passages[0].claims):
        first = replace(claims[0], text=f"{claims[0].text}, with none of your last question's filters")
        report.passages[0].claims = _led_by(first, [replace(claim, link="none") for claim in claims[1:]])
    return report


def _explained(result: Result, words: Words, home: str | None) -> Explained | None:
    if isinstance(result.explanation, Why):
        return why_in_words(result, result.explanation, words, home)
    return overview_in_words(result.show, result.explanation, words) if result.explanation else None


def _claims(result: Result, evaluation: Evaluation, words: Words) -> list[Claim]:
    table, *summed_up = tables_of(result.table)
    if table.rows:
        return Sentences(table, evaluation, words).all()
    overall = Sentences(summed_up[0], evaluation, words).overall() if len(summed_up) == 1 else []
    return [*statements(table.columns, words), *overall]


def _passage(result: Result, claims: list[Claim], words: Words) -> Passage:
    if result.verdict is not None:
        return _with_verdict(result, claims, words)
    opening = join(*false_premise(result, words), *not_worked_out(result, words))
    lacking, asked = join(*dict.fromkeys(no_data(result, words))), subject_of(result.table.columns[0])
    # If it is the figure asked for that has no data, to say so is the answer.
    if isinstance(asked.expr, Leaf) and not has_figures(asked):
        return Passage(claims, join(opening, lacking))
    return Passage(claims, opening, lacking)


def _with_verdict(result: Result, claims: list[Claim], words: Words) -> Passage:
    """Yes or no comes before the figures that show it, and a number that the asker gave comes after them."""
    assert result.show.whether and result.sides, "a verdict is of a test"
    test, holds, table, left = result.show.whether, result.verdict, result.table, result.sides[0]
    opening = join("Yes." if holds else "No.", *false_premise(result, words))
    if not (claims or table.rows):
        names, scope = words.names(table.columns, "or"), words.scope(table.frame.scope)
        return Passage([Claim(join("there is no record of", names, scope))], opening)
    closing = no_data(result, words) if table.rows else []
    if isinstance(test.right, Number) and test.right.value and (figure := left.found()):
        subject = "That" if len(table.columns) == 1 and not (left.parts or table.rows) else f"The {words.name(left)}"
        bar = display(test.right.value, figure.unit, exact=True)
        closing = [sentence(subject, "is" if holds else "is not", _THAN[test.comparator], bar), *closing]
    return Passage(_led_by(claims[0], claims[1:]) if claims else [], opening, join(*closing))


def _led_by(first: Claim, others: list[Claim]) -> list[Claim]:
    """With nothing left to choose, for a first claim that must stay first."""
    return [first, *(replace(claim, role="detail") for claim in others if claim.role != "extra")]


def _is_said(table: Table, claims: list[Claim], words: Words) -> bool:
    """Whether the first claim has given the one row, so that a table would only repeat it."""
    if len(table.keys) > 1 or not claims or not all(isinstance(column.expr, Leaf) for column in table.columns):
        return False
    return words.cell(table.frame.axes[0], table.keys[0][0]).lower() in claims[0].text.lower()
