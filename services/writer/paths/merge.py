"""Puts the Answers of a question's parts into one, and says how it came about."""

from collections.abc import Sequence

from postroom.schemas.answer import Answer, Missing
from postroom.schemas.paths import overall_route
from postroom.services.writer.words import escape

_CHECKS = ("unchecked", "replaced", "passed", "not_needed")
"""The one that the reader most needs to know of comes first."""
_STATUSES = ("clarify", "escalated", "failed", "cannot", "declined")
_AUTHORS = {
    "unchecked": "A model wrote it, and code could not check it.",
    "replaced": "A model's draft failed the check, so code quoted the sources.",
    "passed": "A model worded it, and code checked each figure against what the path's tools returned.",
    "not_needed": "Code wrote it.",
}


def merge(answers: Sequence[Answer]) -> Answer:
    """Only the part for the measures has queries and facts, so their indexes stay true."""
    if len(answers) == 1:
        return answers[0]
    update = {
        name: [item for answer in answers for item in getattr(answer, name)]
        for name in ("queries", "facts", "sheets", "choices", "sources", "files")
    }
    return answers[0].model_copy(
        update={
            **update,
            "status": _status({answer.status for answer in answers}),
            "text": "\n\n".join(dict.fromkeys(answer.text for answer in answers)),
            "understood": "; ".join(answer.understood for answer in answers if answer.understood),
            "route": overall_route([answer.route for answer in answers]),
            "missing": [missing for answer in answers for missing in _missing(answer)],
            "written_by": "model" if any(answer.written_by == "model" for answer in answers) else "code",
            "figure_check": min((answer.figure_check for answer in answers), key=_CHECKS.index),
        }
    )


def explain(answer: Answer, *, from_the_web: bool) -> str:
    """For "how did you get that?". It is kept in the conversation, so it holds nothing that a search found."""
    lines = [f"The route was {answer.route.label}, because {answer.route.reason}."] if answer.route else []
    if from_the_web:
        lines.append("It came from a search of the web.")
    elif answer.sources:
        lines.append(f"It drew on: {'; '.join(escape(source.title) for source in answer.sources)}.")
    return "\n".join(f"- {line}" for line in [*lines, _AUTHORS[answer.figure_check]])


def _status(statuses: set[str]) -> str:
    if statuses <= {"answered", "replied"}:
        return "answered"
    if statuses & {"answered", "replied", "partial"}:
        return "partial"
    return min(statuses, key=_STATUSES.index)


def _missing(answer: Answer) -> list[Missing]:
    reasons = {
        "clarify": "That part needs to be clarified.",
        "escalated": "That part was passed to a person.",
        "declined": "That part is not about the business.",
    }
    if answer.missing or answer.status not in reasons:
        return answer.missing
    return [Missing(what=answer.route.label if answer.route else "measures", why=reasons[answer.status])]
