"""Extract: turns a question and the conversation's memory into a typed reading."""

import asyncio
from dataclasses import dataclass, field, replace

from postroom.language.calendar import Calendar
from postroom.language.display import listing
from postroom.models.interface import Model, ModelError, ModelSetupError
from postroom.registry.catalog import Catalogs
from postroom.registry.ownership import is_visible
from postroom.schemas.answer import Missing, Usage
from postroom.schemas.base import Clock, Message
from postroom.schemas.memory import Memory
from postroom.schemas.reading import Reading
from postroom.schemas.registry import Registry
from postroom.schemas.turn import EXTRACT_SHARE, Read, Started, Turn
from postroom.services.extract.hearing import heard
from postroom.services.extract.outdated import held_back
from postroom.services.extract.proposals.prompt import Proposals, prompt_for
from postroom.services.extract.proposals.verdict import is_unsure, judge
from postroom.services.extract.reader import Outcome, Reader
from postroom.services.extract.recall import recall
from postroom.services.extract.replies import plain
from postroom.services.extract.unlisted import doubting_the_catalog
from postroom.services.extract.vocabulary import Vocabulary

CATALOG_WAIT_S = 5.0


@dataclass
class _Spent:
    """What reading one question took, and what went wrong on the way."""

    usage: Usage = field(default_factory=Usage)
    warnings: list[str] = field(default_factory=list)
    events: dict[str, str] = field(default_factory=dict)


class Extract:
    """Code reads first. The model is asked only about a question on the data that code could not read in full."""

    def __init__(
        self,
        registry: Registry,
        catalogs: Catalogs,
        model: Model | None,
        clock: Clock,
        always_rewrite: bool = False,
        confirm_model_readings: bool = False,
    ) -> None:
        self._registry, self._catalogs, self._model, self._clock = registry, catalogs, model, clock
        self._wants_a_second_opinion, self._always_asks = always_rewrite, confirm_model_readings
        self._vocabularies: dict[str | None, Vocabulary] = {}
        self._revision = catalogs.revision
        self._indexing = asyncio.Lock()
        self._has_waited = False

    async def __call__(self, started: Started) -> list[Message]:
        turn, spent = started.turn, _Spent()
        calendar = Calendar(turn.today, self._registry.calendar.fiscal_year_starts)
        vocabulary = await self._vocabulary(turn)
        memory = recall(started.memory, vocabulary, calendar)
        reader = Reader(vocabulary, calendar, memory.model_copy(update={"hop": None}) if memory.hop else memory)
        if memory.hop and memory.hop.turn == turn.id:
            usage = started.journey.usage if started.journey and not started.journey.parts else Usage()
            return [Read(turn=turn, reading=memory.hop.reading, memory=reader.memory, usage=usage)]
        reader, outcome = reader.begin(turn)
        if started.memory and not (reader.memory.plans or reader.memory.open):
            outcome = held_back(started.memory, reader, outcome) or outcome
        if outcome.lattice:
            outcome = doubting_the_catalog(await self._helped(turn, reader, outcome, spent), vocabulary)
        events = {"reading": outcome.reading.kind} | spent.events
        words = heard(reader, outcome)
        return [
            Read(
                turn=turn,
                reading=outcome.reading.model_copy(update={"heard": words}) if words else outcome.reading,
                memory=outcome.memory,
                usage=spent.usage,
                warnings=spent.warnings,
                events=events,
            )
        ]

    async def _helped(self, turn: Turn, reader: Reader, outcome: Outcome, spent: _Spent) -> Outcome:
        """What becomes of a text after code has read it."""
        if outcome.reading.unread and (teams := self._absent_teams(turn.team)):
            spent.events["catalog"] = "absent"
            return _waiting_for(teams, outcome, reader.memory)
        if self._model is None:
            return outcome
        was_parsed = outcome.is_parsed and outcome.reading.kind == "figures"
        if outcome.is_unread or (was_parsed and (self._wants_a_second_opinion or is_unsure(reader, outcome))):
            return await self._put_to_the_model(turn, reader, outcome, spent)
        return outcome

    async def _put_to_the_model(self, turn: Turn, reader: Reader, outcome: Outcome, spent: _Spent) -> Outcome:
        assert outcome.lattice
        seconds = turn.time_at(EXTRACT_SHARE) - self._clock()
        if self._model is None or seconds <= 0:
            return outcome
        try:
            completion = await self._model.complete(prompt_for(outcome.lattice, reader.context), seconds)
        except ModelError as error:
            spent.usage += error.usage
            spent.warnings += [str(error)] if isinstance(error, ModelSetupError) else []
            spent.events["rewrite"] = "failed"
            return outcome
        spent.usage += completion.usage
        proposals = Proposals.model_validate_json(completion.text)
        verdict = judge(reader, outcome, proposals, always_asks=self._always_asks)
        spent.events["rewrite"] = verdict.event
        return verdict.outcome

    async def _vocabulary(self, turn: Turn) -> Vocabulary:
        # Only the first questions wait: a team that stays away must not slow down everyone else's.
        if not self._has_waited:
            await self._catalogs.wait_until_complete(min(CATALOG_WAIT_S, turn.time_at(EXTRACT_SHARE) - self._clock()))
            self._has_waited = True
        home = turn.team if turn.team in self._registry.teams else None
        async with self._indexing:
            if self._revision != self._catalogs.revision:
                self._revision, self._vocabularies = self._catalogs.revision, {}
            if home not in self._vocabularies:
                self._vocabularies[home] = await self._index(home)
            return self._vocabularies[home]

    async def _index(self, home: str | None) -> Vocabulary:
        listings = self._catalogs.visible_to(home)
        for team, vocabulary in self._vocabularies.items():
            if self._catalogs.visible_to(team) == listings:
                return vocabulary.for_team(home)
        return await asyncio.to_thread(Vocabulary, self._registry, self._catalogs, home)

    def _absent_teams(self, home: str | None) -> list[str]:
        """Those whose names the asker could have used, had they been published."""
        registry, absent = self._registry, self._catalogs.absent_teams()
        tables = (
            measure.table
            for name, measure in registry.measures.items()
            if absent and is_visible(registry, name, home) and not self._catalogs.of_measure(name)
        )
        return sorted({registry.tables[table].owner for table in tables if table}.intersection(absent))


def _waiting_for(teams: list[str], outcome: Outcome, memory: Memory) -> Outcome:
    """An unread word may well be a name in a catalog that has not arrived, so it is not called unknown."""
    phrases = listing([f'"{phrase}"' for phrase in outcome.reading.unread])
    text = (
        f"I cannot look up {phrases} yet, because the catalog of names from {listing(teams)} has not arrived. "
        "Try again shortly; if it lasts, that team's specialist is not running."
    )
    missing = [Missing(what=team, why=f"The {team} team has not published its catalog.") for team in teams]
    reading = Reading(kind="cannot", text=plain(text), missing=missing, unread=outcome.reading.unread)
    return replace(outcome, reading=reading, memory=memory.model_copy(update={"open": None}))
