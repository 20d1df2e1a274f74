"""What the wording of a "why" and of an overview have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from postroom.language.describe import day_name
from postroom.plans.describe import join
from postroom.plans.explaining.history import History
from postroom.plans.explaining.parts import Row
from postroom.plans.figures import Figure, Series
from postroom.schemas.answer import Choice
from postroom.schemas.memory import Memory, Offer, Open
from postroom.schemas.plan import Plan, Show
from postroom.schemas.plan_json import encode
from postroom.services.writer.claims import Claim, Passage
from postroom.services.writer.statements import statements
from postroom.services.writer.words import Words, capital, shown, size

NO_FIGURE = "–"
MOST_CHOICES = 3


@dataclass
class Explained:
    passages: list[Passage]
    rows: list[Row] = field(default_factory=list)
    """Those that a follow-up can point at."""
    choices: dict[str, Show] = field(default_factory=dict)
    """The next questions to offer, by their labels."""
    remembered: Show | None = None
    """The table as a follow-up should find it, if that is not as it was asked."""

    def listed(self) -> list[Choice]:
        numbered = enumerate(self.choices.items(), 1)
        return [Choice(id=str(number), label=label, plan=encode((show,))) for number, (label, show) in numbered]

    def remembered_in(self, memory: Memory, plan: Plan) -> Memory:
        offers = [Offer(label=label, plan=encode((show,))) for label, show in self.choices.items()]
        memory = memory.model_copy(update={"open": Open(offers=offers) if offers else None})
        if not (self.remembered and len(plan) == 1 and memory.plans):
            return memory
        return memory.model_copy(update={"plans": [*memory.plans[:-1], encode((self.remembered,))]})


def stated(series: Series, words: Words) -> list[Claim]:
    return [claim for claim in statements([series], words) if claim.role != "extra"]


def in_order(claims: Iterable[Claim]) -> list[Claim]:
    return [replace(claim, role="detail" if place else "answer", link="none") for place, claim in enumerate(claims)]


def moved(change: Figure, percent: Figure | None = None, *, over_time: bool = True) -> str:
    """As "fell by USD 5 (10.0%)" or, between two names, "is lower by USD 5 (10.0%)"."""
    if not change.value:
        return "did not change" if over_time else "is the same"
    up, down = ("rose", "fell") if over_time else ("is higher", "is lower")
    return join(up if change.value > 0 else down, "by", size(change), f"({size(percent)})" if percent else "")


def kind_of_move(change: Figure) -> str:
    return "rise" if change.value > 0 else "fall"


def precedent(history: History) -> list[str]:
    """Whether the move is usual for the measure, and for the season."""
    sentences = []
    if history.usual and history.since:
        verdict = "is larger than usual, but not exceptional" if history.is_large else "is not unusual"
        verdict = "is unusual" if history.is_unusual else verdict
        typical = f"since {day_name(history.since)} the typical move has been {shown(history.usual)}"
        sentences.append(f"A move of this size {verdict}: {typical}.")
    if last_year := history.last_year:
        season = ", so it may be seasonal" if history.is_seasonal else ""
        sentences.append(f"Between the same periods a year earlier it {moved(last_year)}{season}.")
    return sentences


def signed(figure: Figure | None) -> str:
    return shown(figure, signed=True) if figure else NO_FIGURE


def plain(figure: Figure | None) -> str:
    return NO_FIGURE if figure is None else "none" if figure.is_absent else shown(figure)


def markdown(headings: Sequence[str], rows: Sequence[Sequence[str]], *, words_at: Sequence[int] = (0,)) -> str:
    """Without the columns that have nothing to show. All are of figures, but for those `words_at`."""
    kept = [at for at in range(len(headings)) if any(row[at] not in ("", NO_FIGURE) for row in rows)]
    rules = ["---" if at in words_at else "---:" for at in range(len(headings))]
    lines = (list(map(capital, headings)), rules, *rows)
    return "\n".join(f"| {' | '.join(line[at] for at in kept)} |" for line in lines)
