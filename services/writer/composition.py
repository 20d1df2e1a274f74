"""All that code has to say about the findings, with a place left for a model's choice or wording."""

from collections.abc import Iterator
from dataclasses import InitVar, dataclass, field

from postroom.plans.describe import describe
from postroom.schemas.answer import Answer, Choice, Missing, Usage
from postroom.schemas.memory import REMEMBERED_ROWS, Hop, Memory
from postroom.schemas.paths import Journey
from postroom.schemas.plan_json import encode
from postroom.schemas.query import MAX_ROWS, MAX_TASK_ROWS
from postroom.schemas.reading import Reading
from postroom.schemas.turn import Draft, Findings, Turn
from postroom.services.writer.analysis import Analysis
from postroom.services.writer.arranging import by_code, worded
from postroom.services.writer.caveats import Caveats
from postroom.services.writer.claims import Passage
from postroom.services.writer.coverage import Coverage
from postroom.services.writer.drafting import Outcome
from postroom.services.writer.provenance import explain, with_author
from postroom.services.writer.report import write_report
from postroom.services.writer.sheets import sheets_of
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
    passages: list[Passage]
    memory: str
    reading: InitVar[Reading]
    warnings: list[str]
    provenance: str | None = None
    gaps: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)
    """The replies of teams that answered in words."""
    events: dict[str, str] = field(default_factory=dict)
    offers: str = ""
    """Other readings of a question that was answered, or the questions to ask next."""
    opening: list[str] = field(init=False)
    notes: list[str] = field(init=False)

    def __post_init__(self, reading: Reading) -> None:
        """What a model took her words to mean comes first, since it may be wrong and all else rests on it."""
        is_by_model = reading.read_by == "model"
        self.opening = [reading.assumption, *(reading.notes if is_by_model else [])]
        self.notes = [] if is_by_model else reading.notes

    @property
    def is_only_words(self) -> bool:
        """Only then may a model write prose. Beside typed facts, it could say something false of them."""
        return bool(self.texts) and not self.passages

    def draft(self, outcome: Outcome) -> Draft:
        scope = [f"Scope: {escape(self.answer.understood)}."] if outcome.prose else []
        text = _blocks(
            _prose(self.opening),
            *self._passages(outcome),
            *self._replies(outcome),
            _prose(self.gaps),
            paragraph(" ".join([*map(escape, dict.fromkeys(self.notes)), *scope, *self.caveats])),
            self.offers,
            _prose([*self.warnings, outcome.warning]),
        )
        written = {
            "text": text,
            "written_by": "model" if outcome.figure_check == "passed" else "code",
            "figure_check": outcome.figure_check,
            "usage": self.answer.usage + outcome.usage,
        }
        return Draft(
            turn=self.turn,
            answer=self.answer.model_copy(update=written),
            memory=self.memory,
            provenance=self.provenance
            and with_author(self.provenance, outcome.figure_check, is_prose=bool(outcome.prose)),
            events={**self.events, **outcome.events},
        )

    def _passages(self, outcome: Outcome) -> Iterator[str]:
        for place, passage in enumerate(self.passages):
            yield worded(passage, outcome.arrangements.get(place) or by_code(passage))
            yield from passage.below

    def _replies(self, outcome: Outcome) -> list[str]:
        """Prose with no figure in it has nothing to fail on, so it only follows the teams' words."""
        if outcome.has_figures:
            return [outcome.prose]
        is_replaced = outcome.figure_check == "replaced" and self.is_only_words
        quotes = [_quoted(team, text) for team, text in self.texts.items()]
        return [_REPLACED if is_replaced else "", *quotes, outcome.prose]


def next_hop(findings: Findings, analysis: Analysis, words: Words, coverage: Coverage) -> Draft | None:
    """Asks again, now that a nested step has its names. The Answer stands only if front allows no more hops."""
    if not analysis.needs_another_hop():
        return None
    reading = findings.reading.model_copy(update={"picked": findings.reading.picked | analysis.evaluation.newly_picked})
    answer = findings.turn.answer("failed", _NO_TIME, route=findings.plan.route, usage=_usage(findings))
    memory = findings.memory
    # A "why" or an overview has an answer already, to which the next hop only adds.
    if len(analysis.plan) == len(analysis.results) == 1 and analysis.results[0].explanation:
        so_far = with_figures(findings, analysis, words, coverage)
        answer, memory = so_far.draft(Outcome()).answer, Memory.model_validate_json(so_far.memory)
    memory = memory.model_copy(update={"hop": Hop(turn=findings.turn.id, reading=reading)})
    return Draft(
        turn=findings.turn, answer=answer, memory=memory.model_dump_json(), again=Journey(parts=[], usage=answer.usage)
    )


def with_figures(findings: Findings, analysis: Analysis, words: Words, coverage: Coverage) -> Composition:
    reading, registry, memory = findings.reading, words.registry, findings.memory
    report = write_report(analysis, words, covers_everything=reading.stands_alone)
    choices, purpose = reading.choices, "To keep your last question's filters"
    if report.explained and not choices:
        choices, purpose = report.explained.listed(), "To look closer"
        memory = report.explained.remembered_in(memory, analysis.plan)
    status = _status(findings, analysis)
    answer = findings.turn.answer(
        status,
        "",
        understood=describe(analysis.plan, registry),
        plan=reading.plan or encode(analysis.plan),
        read_by=reading.read_by,
        choices=choices,
        route=findings.plan.route,
        queries=analysis.queries,
        facts=analysis.facts,
        sheets=sheets_of(analysis, words, MAX_ROWS),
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
        report.passages,
        memory.model_dump_json(),
        reading,
        findings.warnings,
        provenance=explain(findings, answer, registry),
        gaps=[_LEAD_INS.get(status, ""), *(each.why for each in answer.missing)],
        caveats=Caveats(analysis, words, coverage).all(),
        texts=analysis.texts,
        events=analysis.events,
        offers=f"{purpose}, choose:\n\n{_numbered(choices)}" if choices else "",
    )


def only_rows(findings: Findings, analysis: Analysis, words: Words) -> Draft:
    """It has no sentences and no facts, since the highest of some rows is not the highest of all."""
    skipped = {request.scope for request in findings.plan.requests if request.query.offset}
    sheets = sheets_of(analysis, words, MAX_TASK_ROWS, findings.turn.first_row or 0, skipped)
    answer = findings.turn.answer(
        _status(findings, analysis),
        _prose(["The rows are in this Answer's sheets." if sheets else "", *(each.why for each in analysis.missing)]),
        understood=describe(analysis.plan, words.registry),
        plan=encode(analysis.plan),
        read_by=findings.reading.read_by,
        route=findings.plan.route,
        sheets=sheets,
        missing=analysis.missing,
        usage=_usage(findings),
    )
    return Draft(turn=findings.turn, answer=answer, events=analysis.events)


def without_figures(findings: Findings) -> Composition:
    reading = findings.reading
    answer = findings.turn.answer(
        _STATUSES[reading.kind],
        "",
        route=findings.plan.route,
        missing=reading.missing,
        choices=reading.choices,
        read_by=reading.read_by,
        starts_over=reading.starts_over,
        usage=findings.usage,
    )
    passage = Passage(below=[reading.text, _numbered(reading.choices)])
    return Composition(findings.turn, answer, [passage], findings.memory.model_dump_json(), reading, findings.warnings)


def _status(findings: Findings, analysis: Analysis) -> str:
    if not findings.plan.requests:
        return "cannot"
    if not (analysis.results or analysis.texts):
        return "failed" if analysis.events else "cannot"
    return "partial" if analysis.missing else "answered"


def _usage(findings: Findings) -> Usage:
    return sum((reply.usage for reply in findings.replies.values()), findings.usage)


def _quoted(team: str, text: str) -> str:
    lines = (f"> {paragraph(escape(line))}".rstrip() for line in text.splitlines())
    return f"The {team} team replied:\n\n" + "\n".join(lines)


def _numbered(choices: list[Choice]) -> str:
    return "\n".join(f"{number}. {escape(choice.label)}" for number, choice in enumerate(choices, 1))


def _prose(sentences: list[str]) -> str:
    return paragraph(" ".join(map(escape, dict.fromkeys(filter(None, sentences))))) if any(sentences) else ""


def _blocks(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))
