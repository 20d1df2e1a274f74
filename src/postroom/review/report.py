"""Puts what was kept into one team's review. Pure: the records, the registry and the team are passed in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from postroom.language.words import plain_words
from postroom.plans.describe import describe
from postroom.registry.ownership import is_visible
from postroom.review.fixes import Change, change_for, golden_for, listed_words, nameable
from postroom.review.subjects import owners_of
from postroom.schemas.answer import Feedback, Subject
from postroom.schemas.base import Value
from postroom.schemas.plan_json import BadPlan, PlanJson, decode
from postroom.schemas.registry import Registry
from postroom.schemas.review import Heard, Meaning, Note

MOST_ENTRIES = 500
"""In each of a review's lists."""
MOST_EXAMPLES = 20

_REASONS = {
    "clarify": "the asker had to say more, or to choose between readings",
    "partial": "only a part could be answered",
    "failed": "a team or a model failed, or did not reply in time",
}
_KINDS = ("unanswered", "model_reading", "hand_over")
_Address = tuple[str | None, str, str | None]


@dataclass
class Kept:
    """Records with their times, oldest first, and what the reader should know about those that are not here."""

    feedback: list[tuple[float, Feedback]] = field(default_factory=list)
    notes: list[tuple[float, Note]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Entry(Value):
    at: datetime
    id: str | None
    question: str
    teams: list[str]
    """Those that it concerns."""
    status: str
    understood: str
    plan: PlanJson | None
    trace_id: str
    user: str | None = None
    """Only where she wrote to the team, as in feedback or a hand-over."""
    rating: str | None = None
    comments: list[str] = []
    changes: list[Change] = []
    golden: str = ""


class Stop(Value):
    """The questions that the same words stopped or, where there were none, the same reason."""

    words: str
    reason: str
    count: int
    teams: list[str]
    is_in_registry: bool
    """Whether the words are a synonym or an alias by now."""
    changes: list[Change]
    """One for each name that a model offered for the words, or that they look like."""
    questions: list[Entry]


class Review(Value):
    """Each list has the latest first, but that the commonest stops lead."""

    team: str | None
    feedback: list[Entry]
    unanswered: list[Stop]
    model_readings: list[Entry]
    hand_overs: list[Entry]
    warnings: list[str]


def review_of(kept: Kept, registry: Registry, team: str | None) -> Review:
    """With no team it is the operator's, and holds everything."""
    reviewer = _Reviewer(registry, team)
    latest = {(_address(note), note.kind, note.about.question): (at, note) for at, note in kept.notes}
    notes = sorted(latest.values(), key=lambda each: -each[0])
    open_notes = [(at, note) for at, note in notes if reviewer.sees(note.about, note.heard)]
    by_kind = {kind: [each for each in open_notes if each[1].kind == kind] for kind in _KINDS}
    lists: dict[str, Iterator[Entry] | Iterator[Stop]] = {
        "feedback": reviewer.feedback(kept.feedback, {_address(note): note for _, note in notes}),
        "unanswered": reviewer.stops(by_kind["unanswered"]),
        "model_readings": (reviewer.reading(*each) for each in by_kind["model_reading"]),
        "hand_overs": (reviewer.entry(at, note, note.about, user=note.user) for at, note in by_kind["hand_over"]),
    }
    shown = {name: list(islice(found, MOST_ENTRIES)) for name, found in lists.items()}
    cuts = [
        f"Only the first {MOST_ENTRIES} are listed under {name.replace('_', ' ')}."
        for name, rest in lists.items()
        if next(rest, None)
    ]
    return Review.model_validate({"team": team, "warnings": [*kept.warnings, *cuts], **shown})


def _address(record: Note | Feedback) -> _Address:
    return record.user, record.conversation, record.id


class _Reviewer:
    def __init__(self, registry: Registry, team: str | None) -> None:
        self._registry, self._team = registry, team
        self._listed, self._nameable = listed_words(registry, team), nameable(registry, team)

    def sees(self, about: Subject | None, heard: Heard) -> bool:
        """By today's registry. A measure that has left it may have been closed, so it is taken to be."""
        registry, team = self._registry, self._team
        if team is None or about is None:
            return team is None
        is_open = all(registry.knows(name) and is_visible(registry, name, team) for name in about.measures)
        return is_open and team not in heard.closed_to and team in self._teams(about, heard)

    def _teams(self, about: Subject, heard: Heard) -> list[str]:
        """Words that point to no measure are for the asker's own team, which is the likeliest to know them."""
        owners = owners_of(filter(self._registry.knows, about.measures), self._registry)
        teams = list(dict.fromkeys([*owners, *about.owners]))
        return teams or ([about.team] if about.team and heard.unread else [])

    def entry(self, at: float, record: Note | Feedback, about: Subject | None, **fields: Any) -> Entry:
        heard = record.heard if isinstance(record, Note) else Heard()
        return Entry(
            at=datetime.fromtimestamp(int(at), UTC),
            id=record.id,
            question=about.question if about else "",
            teams=self._teams(about, heard) if about else [],
            status=about.status if about else "",
            understood=self._understood(about),
            plan=about.plan if about else None,
            trace_id=record.trace_id,
            **fields,
        )

    def feedback(self, records: list[tuple[float, Feedback]], notes: dict[_Address, Note]) -> Iterator[Entry]:
        """One entry for each question, with her last rating and all her comments."""
        threads: dict[_Address, list[tuple[float, Feedback]]] = defaultdict(list)
        for at, record in reversed(records):
            threads[_address(record)].append((at, record))
        for address, thread in threads.items():
            (at, last), note = thread[0], notes.get(address)
            # Only the note knows what a question that was not understood spoke of.
            about = note.about if note else next((each.about for _, each in thread if each.about), None)
            if self.sees(about, note.heard if note else Heard()):
                yield self.entry(
                    at,
                    note or last,
                    about,
                    user=last.user,
                    rating=next((each.rating for _, each in thread if each.rating), None),
                    comments=list(dict.fromkeys(each.comment for _, each in reversed(thread) if each.comment)),
                    golden=self._golden(about) if about else "",
                )

    def reading(self, at: float, note: Note) -> Entry:
        return self.entry(at, note, note.about, changes=self._changes(note.taken), golden=self._golden(note.about))

    def stops(self, notes: list[tuple[float, Note]]) -> Iterator[Stop]:
        groups: dict[tuple[str, str], list[tuple[float, Note]]] = defaultdict(list)
        spellings: dict[tuple[str, ...], str] = {}
        for at, note in notes:
            phrases = note.heard.unread or [each.words for each in note.taken]
            causes = [(spellings.setdefault(tuple(plain_words(words)), words), "") for words in phrases]
            for cause in dict.fromkeys(causes or [("", _reason(note.about))]):
                groups[cause].append((at, note))
        ranked = sorted(groups.items(), key=lambda group: (self._is_listed(group[0][0]), -len(group[1])))
        for (words, reason), group in ranked:
            meanings = (each for _, note in group for each in (*note.taken, *note.heard.near))
            yield Stop(
                words=words,
                reason=reason,
                count=len(group),
                teams=sorted({team for _, note in group for team in self._teams(note.about, note.heard)}),
                is_in_registry=self._is_listed(words),
                changes=self._changes(each for each in meanings if plain_words(each.words) == plain_words(words)),
                questions=[
                    self.entry(at, note, note.about, golden=self._golden(note.about))
                    for at, note in group[:MOST_EXAMPLES]
                ],
            )

    def _is_listed(self, words: str) -> bool:
        return tuple(plain_words(words)) in self._listed

    def _changes(self, meanings: Iterable[Meaning]) -> list[Change]:
        wanted = {
            (each.words.lower(), each.name, each.value): each
            for each in meanings
            if each.name in self._nameable["measure" if each.kind == "measure" else "dimension"]
            and not self._is_listed(each.words)
        }
        return [change_for(each) for each in wanted.values()]

    def _understood(self, about: Subject | None) -> str:
        with suppress(BadPlan, KeyError):  # It is a later release's plan, or its measure has left the registry.
            return describe(decode(about.plan), self._registry) if about and about.plan else ""
        return ""

    def _golden(self, about: Subject) -> str:
        return golden_for(about, self._understood(about), self._registry)


def _reason(about: Subject) -> str:
    if about.status == "cannot" and about.route:
        return about.route.reason
    return _REASONS.get(about.status, about.status)
