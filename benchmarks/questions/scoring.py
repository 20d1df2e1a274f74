"""Whether an Answer holds one of a question's golds. It cannot see a needless figure or a clumsy sentence."""

import re
from dataclasses import dataclass

from postroom.schemas.answer import Answer
from postroom.schemas.query import MAX_ROWS, Fact

VERDICTS = ("right", "stopped", "wrong")
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_DATES = re.compile(rf"\d+-\d\d-\d\d|\b(\d\d? (to \d\d? )?)?({_MONTHS})\b( \d{{4}})?|\b[qh]\d \d{{4}}")
_FIGURES = re.compile(
    r"(?<![\w.,])(?P<sign>-?(?:[a-z]{3} )?-?)(?P<digits>\d[\d,]*(?:\.(?P<decimals>\d+))?)(?P<percent>%)?"
)


@dataclass(frozen=True)
class Statement:
    """A fact or a line of text: its words, and each of its figures with the error that rounding allows."""

    words: str
    figures: list[tuple[float, float]]

    def gives(self, wanted: float) -> bool:
        return any(abs(figure - wanted) <= error for figure, error in self.figures)


def folded(text: str) -> str:
    return text.replace("\\", "").casefold()


def whole_name(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(folded(name))}(?!\w)")


def of_line(line: str) -> Statement:
    figures = []
    for match in _FIGURES.finditer(_DATES.sub(" ", line)):
        figure = float(match["digits"].replace(",", "")) * (-1 if "-" in match["sign"] else 1)
        # A small whole number is a count, and is not taken for a rounded fraction.
        error = 0.501 * 10 ** -len(match["decimals"]) if match["decimals"] else min(0.501, abs(figure) / 100)
        figures.append((figure, error))
        if match["percent"]:
            figures.append((figure / 100, error / 100))
    return Statement(line, figures)


def of_fact(fact: Fact) -> Statement:
    error = max(abs(fact.value) / 1e6, 0.0051 if abs(fact.value) >= 1 else 1e-5)
    return Statement(folded(" | ".join(filter(None, fact.by.values()))), [(fact.value, error)])


def names_in(row: list[str | float]) -> list[str]:
    return [cell for cell in row if isinstance(cell, str)]


def figures_in(row: list[str | float]) -> list[float]:
    return [cell for cell in row if not isinstance(cell, str)]


def has_row(statements: list[Statement], row: list[str | float], *, is_alone: bool) -> bool:
    """Among several rows, a figure counts only where it stands beside its own names."""
    names = [whole_name(name) for name in names_in(row)]
    beside = [each for each in statements if is_alone or all(name.search(each.words) for name in names)]
    is_named = all(any(name.search(each.words) for each in statements) for name in names)
    return is_named and all(any(each.gives(figure) for each in beside) for figure in figures_in(row))


def names_a_rival(text: str, gold: dict, question: str) -> bool:
    """The gold's own names are masked first, since a rival's name may be a part of one."""
    own = sorted({name for row in gold["rows"] for name in names_in(row)}, key=len, reverse=True)
    starts = [found.start() for name in own if (found := whole_name(name).search(text))]
    for name in own:
        text = whole_name(name).sub(lambda found: "#" * len(found[0]), text)
    opening = text[: max(starts, default=len(text))]
    banned = [(name, text) for name in gold.get("absent", [])] + [(name, opening) for name in gold.get("not_first", [])]
    return any(whole_name(name).search(where) and not whole_name(name).search(question) for name, where in banned)


def meets(answer: Answer, gold: dict, question: str) -> bool:
    """Every row is in the facts or the text, and the text prints at least one of them."""
    text, rows = folded(answer.text), gold["rows"]
    lines = [of_line(line) for line in text.splitlines()]
    statements = [*lines, *map(of_fact, answer.facts)]
    needed = len(rows) if len(rows) <= MAX_ROWS else 0.9 * MAX_ROWS  # An Answer holds no more.
    return (
        sum(has_row(statements, row, is_alone=len(rows) == 1) for row in rows) >= needed
        and any(has_row(lines, figures_in(row), is_alone=True) for row in rows)
        and not names_a_rival(text, gold, folded(question))
    )


def verdict_on(answer: Answer, golds: list[dict], question: str) -> str:
    if not golds:
        return "wrong" if answer.status == "answered" and answer.facts else "right"
    if answer.status in ("answered", "partial") and any(meets(answer, gold, question) for gold in golds):
        return "right"
    return "wrong" if answer.status == "answered" else "stopped"
