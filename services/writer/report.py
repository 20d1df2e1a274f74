"""The answer that code writes."""

from dataclasses import dataclass, field

from postroom.plans.evaluate import Evaluation, Result
from postroom.plans.figures import Key, Table
from postroom.schemas.plan import Leaf
from postroom.services.writer.absences import false_premise, no_data
from postroom.services.writer.analysis import Analysis
from postroom.services.writer.sentences import Sentences
from postroom.services.writer.shapes import is_limited, tables_of
from postroom.services.writer.statements import statements, with_verdict
from postroom.services.writer.tables import markdown
from postroom.services.writer.words import Words, escape, paragraph


@dataclass
class Report:
    blocks: list[str] = field(default_factory=list)
    """Paragraphs and tables, in order."""
    essentials: list[str] = field(default_factory=list)
    """What of them goes under a model's prose too: the tables, and what the data does not show."""
    rows: list[dict[str, str | None]] | None = None
    """Of the first breakdown, in the order shown."""
    has_all_rows: bool = False

    def add(self, sentences: list[str], gaps: list[str]) -> None:
        if prose := " ".join(dict.fromkeys([*sentences, *gaps])):
            self.blocks.append(paragraph(prose))
        if gaps:
            self.essentials.append(paragraph(" ".join(dict.fromkeys(gaps))))

    def add_table(self, text: str) -> None:
        self.blocks.append(text)
        self.essentials.append(text)

    def remember(self, table: Table, keys: list[Key]) -> None:
        if self.rows is None:
            self.rows = [dict(zip(table.frame.axes, key, strict=True)) for key in keys]
            self.has_all_rows = len(keys) == (len(table.keys) if is_limited(table) else table.total_rows)


def write_report(analysis: Analysis, words: Words, *, covers_everything: bool) -> Report:
    report = Report()
    for result in analysis.results:
        sentences, premise = _sentences(result, analysis.evaluation, words), false_premise(result, words)
        if covers_everything and sentences and not report.blocks:
            sentences[0] = f"{sentences[0].removesuffix('.')}, with none of your last question's filters."
        # A plain "No" has said already that there is no record.
        lacking = no_data(result, words) if result.verdict is None or result.table.rows else []
        report.add(with_verdict(result, [*premise, *sentences], words), [*premise, *lacking])
        if table := next((table for table in tables_of(result.table) if table.rows and table.is_known), None):
            text, keys = markdown(table, words)
            report.remember(table, keys)
            if keys and not (table is result.table and _is_said(table, sentences, words)):
                report.add_table(text)
    for team, text in analysis.texts.items():
        quoted = "\n".join(f"> {paragraph(escape(line))}".rstrip() for line in text.splitlines())
        report.blocks.append(f"The {team} team replied:\n\n{quoted}")
    return report


def _sentences(result: Result, evaluation: Evaluation, words: Words) -> list[str]:
    table, *summed_up = tables_of(result.table)
    if table.rows:
        return Sentences(table, evaluation, words).all(asks_why=result.show.premise is not None)
    overall = Sentences(summed_up[0], evaluation, words).overall() if len(summed_up) == 1 else []
    return [*statements(table.columns, words), *overall]


def _is_said(table: Table, sentences: list[str], words: Words) -> bool:
    """Whether the sentences have given the one row, so that a table would only repeat it."""
    if len(table.keys) > 1 or not all(isinstance(column.expr, Leaf) for column in table.columns):
        return False
    return words.row(table.frame, table.keys[0]).lower() in " ".join(sentences).lower()
