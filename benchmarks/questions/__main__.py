"""Asks a set of questions through the whole product, with no model, and scores the answers.

python -m benchmarks.questions [FOLDER] [--show wrong stopped]

Each company under FOLDER has a `semantic.yaml` with its data, and two more files:

questions.jsonl  `id`, `text`, `kind`, the conversation's earlier turns in `before`, and keys of gold.json in `gold`.
                 Any one gold will do. A question with none is right when it gets no figures.
gold.json        For each key, the `rows` of names and figures that an answer must hold. Names in `absent` may not be
                 mentioned, and names in `not_first` may not come before those of the rows.

The scorer asks only that the gold is in the answer, so it cannot see a needless figure or a clumsy sentence.
"""

import argparse
import asyncio
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from postroom.client import Client
from postroom.deployment import Blueprint, in_process
from postroom.registry.load import load_registry
from postroom.schemas.answer import Answer
from postroom.schemas.query import Fact
from postroom.schemas.question import Question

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
    return (
        all(has_row(statements, row, is_alone=len(rows) == 1) for row in rows)
        and any(has_row(lines, figures_in(row), is_alone=True) for row in rows)
        and not names_a_rival(text, gold, folded(question))
    )


def verdict_on(answer: Answer, golds: list[dict], question: str) -> str:
    if not golds:
        return "wrong" if answer.status == "answered" and answer.facts else "right"
    if answer.status in ("answered", "partial") and any(meets(answer, gold, question) for gold in golds):
        return "right"
    return "wrong" if answer.status == "answered" else "stopped"


async def last_answers(company: Path, questions: list[dict]) -> list[Answer]:
    registry = load_registry(company / "semantic.yaml")
    user = next(member for team in registry.teams.values() for member in team.members)
    answers = []
    async with (
        in_process(Blueprint(registry, models=lambda role: None)) as process,
        Client(process.transport) as client,
    ):
        for question in questions:
            turns = [*question.get("before", []), question["text"]]
            replies = [await client.ask(Question(text=text, user=user, conversation=question["id"])) for text in turns]
            answers.append(replies[-1])
    return answers


def scored(company: Path) -> Iterator[tuple[dict, Answer, str]]:
    questions = [json.loads(line) for line in (company / "questions.jsonl").read_text(encoding="utf-8").splitlines()]
    golds = json.loads((company / "gold.json").read_text(encoding="utf-8"))
    for question, answer in zip(questions, asyncio.run(last_answers(company, questions)), strict=True):
        yield question, answer, verdict_on(answer, [golds[key] for key in question["gold"]], question["text"])


def print_table(heading: str, groups: dict[str, Counter[str]]) -> None:
    print(f"\n{heading:<24}{'asked':>6}" + "".join(f"{verdict:>14}" for verdict in VERDICTS))
    for name, counts in [*sorted(groups.items()), ("total", sum(groups.values(), Counter[str]()))]:
        cells = (f"{counts[verdict]:>7}{counts[verdict] / counts.total():>7.1%}" for verdict in VERDICTS)
        print(f"{name:<24}{counts.total():>6}{''.join(cells)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent)
    parser.add_argument(
        "--show", nargs="+", choices=VERDICTS, default=[], help="print the questions with these verdicts"
    )
    options = parser.parse_args()
    companies = sorted(path.parent for path in options.folder.resolve().rglob("questions.jsonl"))
    if not companies:
        parser.error(f"there is no questions.jsonl under {options.folder}")
    by_kind, by_company = defaultdict(Counter), defaultdict(Counter)
    for company in companies:
        for question, answer, verdict in scored(company):
            by_kind[question["kind"]][verdict] += 1
            by_company[company.name][verdict] += 1
            if verdict in options.show:
                turns = " / ".join([*question.get("before", []), question["text"]])
                print(f"{verdict} {question['id']}: {turns}\n    {answer.understood or answer.text.splitlines()[0]}")
    print_table("kind", by_kind)
    print_table("company", by_company)


if __name__ == "__main__":
    main()
