"""All that code has to say about the findings, with a place left for a model's wording."""

from dataclasses import dataclass, field

from postroom.plans.describe import describe
from postroom.schemas.answer import Answer, Choice, Missing, Usage
from postroom.schemas.memory import REMEMBERED_ROWS, Hop
from postroom.schemas.paths import Journey
from postroom.schemas.plan_json import encode
from postroom.schemas.turn import Draft, Findings, Turn
from postroom.services.writer.analysis import Analysis
from postroom.services.writer.caveats import Caveats
from postroom.services.writer.coverage import Coverage
from postroom.services.writer.drafting import Outcome
from postroom.services.writer.provenance import explain, with_author
from postroom.services.writer.report import Report, write_report
from postroom.services.writer.words import Words, capital, escape, paragraph

_STATUSES = {"clarify": "clarify", "cannot": "cannot", "reply": "replied", "off-topic": "declined"}
_LEAD_INS = {
    "cannot": "I cannot answer that.",
    "failed": "I could not get the figures, and it is no fault of the question.",
    "partial": "This answer is incomplete.",
}
_NO_TIME = "That question takes several steps, and I could not finish them. The fault is ours: please ask again."
_REPLACED = "The drafted answer did not pass the figure check, so this one is written by code."


@dataclass(slots=True)
class Composition:
    turn: Turn
    answer: Answer
    """Whole, but for its text and who wrote it."""
    report: Report
    memory: str
    assumption: str
    notes: list[str]
    warnings: list[str]
    provenance: str | None = None
    gaps: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """The replies of teams that answered in words."""
    events: dict[str, str] = field(default_factory=dict)
    offers: str = ""
    """Other readings of a question that was answered."""

    @property
    def findings(self) -> str:
        return _blocks(*self.report.blocks)

    def draft(self, outcome: Outcome) -> Draft:
        scope = [f"Scope: {escape(self.answer.understood)}."] if outcome.text else []
        text = _blocks(
            _prose([self.assumption]),
            *self._body(outcome),
            _prose(self.gaps),
            paragraph(" ".join([*map(escape, dict.fromkeys(self.notes)), *scope, *self.caveats])),
            self.offers and f"To keep your last question's filters, choose:\n\n{self.offers}",
            _prose([*self.warnings, outcome.warning]),
        )
        written = {
            "text": text,
            "written_by": "model" if outcome.text else "code",
            "figure_check": outcome.figure_check,
            "usage": self.answer.usage + outcome.usage,
        }
        return Draft(
            turn=self.turn,
            answer=self.answer.model_copy(update=written),
            memory=self.memory,
            provenance=self.provenance and with_author(self.provenance, outcome.figure_check),
            events=self.events | outcome.events,
        )

    def _body(self, outcome: Outcome) -> list[str]:
        report = self.report
        if outcome.text:
            # A draft with no figure in it has nothing to fail on, so it follows code's answer and does not replace it.
            return [outcome.text, *report.essentials] if outcome.has_figures else [*report.blocks, outcome.text]
        return [_REPLACED, *report.blocks] if outcome.figure_check == "replaced" else report.blocks


def next_hop(findings: Findings, analysis: Analysis) -> Draft | None:
    """Asks again, now that a nested step has its names. The Answer stands only if front allows no more hops."""
    if not analysis.evaluation.newly_picked or analysis.events:
        return None
    reading = findings.reading.model_copy(update={"picked": findings.reading.picked | analysis.evaluation.newly_picked})
    memory = findings.memory.model_copy(update={"hop": Hop(turn=findings.turn.id, reading=reading)})
    answer = findings.turn.answer("failed", _NO_TIME, route=findings.plan.route, usage=_usage(findings))
    return Draft(
        turn=findings.turn, answer=answer, memory=memory.model_dump_json(), again=Journey(parts=[], usage=answer.usage)
    )


def with_figures(findings: Findings, analysis: Analysis, words: Words, coverage: Coverage) -> Composition:
    reading, registry, memory = findings.reading, words.registry, findings.memory
    report = write_report(analysis, words, covers_everything=reading.stands_alone)
    status = _status(findings, analysis)
    answer = findings.turn.answer(
        status,
        "",
        understood=describe(analysis.plan, registry),
        plan=reading.plan or encode(analysis.plan),
        read_by=reading.read_by,
        choices=reading.choices,
        route=findings.plan.route,
        queries=analysis.queries,
        facts=analysis.facts,
        missing=[Missing(what=each.what, why=capital(each.why)) for each in analysis.missing],
        usage=_usage(findings),
    )
    # An answer with no breakdown leaves the last rows to be referred to.
    if report.rows is not None or any(show.rows for show in analysis.plan):
        rows = report.rows or []
        has_all_rows = report.has_all_rows and len(rows) <= REMEMBERED_ROWS
        memory = memory.model_copy(update={"rows": rows[:REMEMBERED_ROWS], "has_all_rows": has_all_rows})
    return Composition(
        findings.turn,
        answer,
        report,
        memory.model_dump_json(),
        reading.assumption,
        reading.notes,
        findings.warnings,
        provenance=explain(findings, answer, registry),
        gaps=[_LEAD_INS.get(status, ""), *(each.why for each in answer.missing)],
        caveats=Caveats(analysis, words, coverage).all(),
        texts=list(analysis.texts.values()),
        events=analysis.events,
        offers=_numbered(reading.choices),
    )


def without_figures(findings: Findings) -> Composition:
    reading = findings.reading
    answer = findings.turn.answer(
        _STATUSES[reading.kind],
        "",
        route=findings.plan.route,
        missing=reading.missing,
        choices=reading.choices,
        read_by=reading.read_by,
        usage=findings.usage,
    )
    report, memory = Report([reading.text, _numbered(reading.choices)]), findings.memory.model_dump_json()
    return Composition(findings.turn, answer, report, memory, reading.assumption, reading.notes, findings.warnings)


def _status(findings: Findings, analysis: Analysis) -> str:
    if not findings.plan.requests:
        return "cannot"
    if not (analysis.results or analysis.texts):
        return "failed" if analysis.events else "cannot"
    return "partial" if analysis.missing else "answered"


def _usage(findings: Findings) -> Usage:
    return sum((reply.usage for reply in findings.replies.values()), findings.usage)


def _numbered(choices: list[Choice]) -> str:
    return "\n".join(f"{number}. {escape(choice.label)}" for number, choice in enumerate(choices, 1))


def _prose(sentences: list[str]) -> str:
    return paragraph(" ".join(escape(sentence) for sentence in dict.fromkeys(sentences) if sentence))


def _blocks(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))
