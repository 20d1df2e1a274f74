"""Reads one turn by code alone. One reading is answered, several are offered, and none stops with the words named."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from postroom.language.calendar import Calendar
from postroom.language.display import listing
from postroom.language.names import Name
from postroom.language.words import plain_words
from postroom.plans.check import Unsound, require_open_measures
from postroom.plans.describe import describe
from postroom.plans.lower import Lowered
from postroom.plans.version1 import asks_of, with_plan
from postroom.registry.ownership import decide
from postroom.schemas.answer import Choice, Missing
from postroom.schemas.axes import DATE_PARTS, HOURS, RECORDS
from postroom.schemas.memory import REMEMBERED_TURNS, Memory, Offer, Open
from postroom.schemas.plan import EVERYTHING, Measure, Plan, Scope, Show, leaves_of
from postroom.schemas.plan_json import BadPlan, PlanJson, decode, encode
from postroom.schemas.reading import Reading
from postroom.schemas.turn import Turn
from postroom.services.extract import acts, choices, notes, unread
from postroom.services.extract.grammar.phrases import Cue, Earlier, Hint, Named, Rank, Ref, Term, When
from postroom.services.extract.lattice.finders import token_for
from postroom.services.extract.lattice.lattice import lattice_of
from postroom.services.extract.lattice.tokens import Lattice
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Unfit
from postroom.services.extract.meaning.tidying import without_opening
from postroom.services.extract.readings import Candidate, Checked, Readings, candidates_of, checked, readings_of
from postroom.services.extract.replies import Replies, plain
from postroom.services.extract.topic import is_about_the_data, may_be_about_the_data
from postroom.services.extract.vocabulary import Vocabulary

BLANK = Memory()
MOST_WORDS = 200
_MOST_WORDS_TO_REREAD = 40
"""Each choice for an unread word takes a reading of its own."""
_NO_FIT = "I know each of those words, but not what they ask for together. Say it in another way, or in two steps."
_SUPPLIES: dict[str, tuple[type, ...]] = {"measure": (Term, Hint), "name": (Named,), "period": (When,)}
_FEATURES = {DATE_PARTS: "by days of the week or fiscal years", HOURS: "by the hour", RECORDS: "on single records"}


@dataclass(frozen=True)
class Outcome:
    reading: Reading
    memory: Memory
    """The conversation's next memory."""
    lattice: Lattice | None = None
    """None if no text was read."""
    is_unread: bool = False
    """Whether it may be about the data, and the grammar had no sure and complete reading of it."""
    parsed: Plan = ()
    """The plan, if it came from the grammar, and not from a stored choice or a caller."""

    @property
    def is_parsed(self) -> bool:
        return bool(self.parsed)


@dataclass(frozen=True)
class Reader:
    vocabulary: Vocabulary
    calendar: Calendar
    memory: Memory = field(default_factory=Memory)

    def begin(self, turn: Turn) -> tuple["Reader", Outcome]:
        """Takes the caller's plan, or else reads her text. Her context counts if the conversation has none."""
        reader = self
        try:
            if turn.plan:
                plan = self._from_caller(turn.plan)
                return self, self._afresh_but_for_undo().figures(plan, Reading(kind="figures", read_by="caller"))
            if turn.context:
                context = encode(self._from_caller(turn.context).plan)
                reader = self if self.memory.plans or self.memory.open else self._with(plans=[context])
        except (BadPlan, Unsound) as error:
            what = "plan" if turn.plan else "context"
            reading = Reading(
                kind="cannot",
                text=plain(f"I cannot use that {what}. {error}"),
                read_by="caller" if turn.plan else "code",
                missing=[] if turn.plan else [Missing(what="context", why=str(error))],
            )
            return self, Outcome(reading, self.memory)
        return reader, reader.read(turn.text)

    def _from_caller(self, document: PlanJson) -> Checked:
        plan, vocabulary = decode(document), self.vocabulary
        require_open_measures(plan, vocabulary.registry, vocabulary.home)
        return checked(plan, self._context)

    def lattice(self, text: str) -> Lattice:
        return lattice_of(text, self.vocabulary, self.calendar)

    def read(self, text: str, chosen: Sequence[Name] = ()) -> Outcome:
        """`chosen` holds what a choice stored by version 1 says that its ambiguous words mean."""
        if len(text) > 10 * MOST_WORDS or (len(text) > MOST_WORDS and len(plain_words(text)) > MOST_WORDS):
            return Outcome(
                Reading(kind="cannot", text=f"That is too long for one question. Keep it under {MOST_WORDS} words."),
                self.memory,
            )
        lattice = _as_chosen(self.lattice(text), chosen)
        outcome = self._settled(lattice) or self._acted_on(lattice) or self._read(lattice)
        return outcome if outcome.lattice else replace(outcome, lattice=lattice)

    @cached_property
    def _context(self) -> Context:
        memory = self.memory
        last = decode(memory.plans[-1]) if memory.plans else ()
        return Context(self.vocabulary, self.calendar, last, memory.rows, bool(memory.has_all_rows), memory.is_scene)

    @property
    def _last_measures(self) -> list[str]:
        return [
            leaf.name for show in self._context.last for leaf in leaves_of(show.columns) if isinstance(leaf, Measure)
        ]

    def _with(self, **changes: object) -> "Reader":
        return Reader(self.vocabulary, self.calendar, self.memory.model_copy(update=changes))

    def _afresh_but_for_undo(self) -> "Reader":
        return self._with(rows=[], open=None)

    def _settled(self, lattice: Lattice) -> Outcome | None:
        """The reply to an open question, if it is one of its choices."""
        if not (waiting := self.memory.open):
            return None
        if picked := choices.pick(waiting, lattice):
            if not all(offer.plan for offer in picked):
                return self._refused("I can no longer go on from that choice. Ask the question again in full.")
            read_by = "model" if any(offer.read_by == "model" for offer in picked) else "code"
            return self._answering([show for offer in picked for show in decode(offer.plan or {})], read_by)
        if waiting.question and choices.declines(lattice.text):
            return Outcome(
                Reading(kind="reply", text="All right. Ask it another way when you like."), self._with(open=None).memory
            )
        if waiting.question and waiting.offers and choices.number_in(lattice):
            return self.asking(
                waiting.model_copy(
                    update={"question": f"Choose a number from 1 to {len(waiting.offers)}, or ask something else."}
                )
            )
        return None

    def _answering(self, shows: Sequence[Show], read_by: str = "code") -> Outcome:
        """A stored plan is checked again, since the registry or the asker's team may have changed."""
        try:
            plan = checked(tuple(dict.fromkeys(shows)), self._context)
        except Unsound as error:
            return self._refused(str(error))
        return self.figures(plan, Reading(kind="figures", read_by=read_by))

    def _acted_on(self, lattice: Lattice) -> Outcome | None:
        act, after = acts.act_of(lattice) or ("", 0)
        rest = lattice.text[lattice.words[after - 1].end :] if act else ""
        is_alone = not (rest and plain_words(rest)) or not self.lattice(rest).has(
            "MEASURE", "VALUE", "PERIOD", "DIMENSION", "HINT", "CALENDAR", "FIELD"
        )
        if act == "reset" and not is_alone:
            afresh = Reader(self.vocabulary, self.calendar).read(rest.lstrip(" ,.:;!-"))
            return replace(afresh, reading=afresh.reading.model_copy(update={"starts_over": True}))
        if act == "reset":
            return Outcome(
                Reading(
                    kind="reply", text="Starting over. Nothing is carried into your next question.", starts_over=True
                ),
                BLANK,
            )
        if act == "undo" and is_alone:
            plans = self.memory.plans if self.memory.open and self.memory.open.question else self.memory.plans[:-1]
            if not plans:
                return Outcome(
                    Reading(kind="reply", text="There is no earlier question to go back to."),
                    self._with(open=None).memory,
                )
            return self._with(plans=plans[:-1], rows=[])._answering(decode(plans[-1]))
        if reply := acts.reply_to(lattice, self.memory.defined or self._last_measures, self.vocabulary):
            # The last question stays in memory, and so do open choices, so that the next follow-up still works.
            return Outcome(
                Reading(kind="reply", text=reply[0]), self._with(defined=reply[1] or self.memory.defined).memory
            )
        return None

    @property
    def waiting(self) -> Open | None:
        """The last question, if it got no figures."""
        return self.memory.open if self.memory.open and self.memory.open.question else None

    @cached_property
    def context(self) -> Context:
        """What a follow-up builds on."""
        if self.waiting and self.waiting.rest:
            return replace(self._context, last=decode(self.waiting.rest), rows=(), is_scene=False)
        return self._context

    def _read(self, lattice: Lattice) -> Outcome:
        context = self.context
        found = readings_of(lattice, context)
        if not found.candidates:
            return self._stopped(lattice, found, context)
        if self.waiting and (outcome := self._after_a_stop(self.waiting, found.candidates, context)):
            return outcome
        [first, *others] = found.candidates
        is_doubtful = any(note.is_doubtful for note in first.parse.notes)
        if others or is_doubtful:
            return replace(self.asking(choices.between(found.candidates, context)), is_unread=is_doubtful)
        outcome = self._understood(first, context)
        return Outcome(outcome.reading, outcome.memory, lattice, parsed=first.checked.plan)

    def _after_a_stop(self, waiting: Open, candidates: list[Candidate], context: Context) -> Outcome | None:
        """A follow-up belongs to the question that got no figures, and never falls back on an older one in silence."""
        first, said = candidates[0], without_opening(Clause(candidates[0].parse.values))
        supplies = any(said.has(*_SUPPLIES[lack]) for lack in waiting.lacks) and not (
            said.has(Ref, Rank) or said.cues("verb", "continues")
        )
        is_only_a_measure = all(isinstance(each, Term | Hint | Cue) for each in said.phrases) and not said.cues(
            "verb", "total", "count", "amount"
        )
        if not first.meaning.follows:
            if (
                waiting.rest
                and "measure" in waiting.lacks
                and is_only_a_measure
                and (corrected := _edits(first, context, Cue("instead")))
            ):
                return self._understood(corrected[0], context)
            if (
                (said.has(Rank) or said.cues("continues"))
                and not said.has(When)
                and not said.cues("overall", "all_dates")
            ):
                question = "Your last question got no figures. Do you mean this, with nothing carried over from it?"
                return self.asking(choices.between(candidates, context).model_copy(update={"question": question}))
            return None
        if not waiting.rest:
            offered = choices.between(candidates, context)
            return self.asking(
                offered.model_copy(
                    update={"question": "Your last question got no figures. Do you mean this, from the one before it?"}
                )
            )
        if supplies:
            return None
        amended = [
            Offer(label=describe(edited[0].meaning.plan, self.vocabulary.registry), plan=encode(edited[0].meaning.plan))
            for offer in waiting.offers
            if offer.plan and (edited := _edits(first, replace(context, last=decode(offer.plan))))
        ]
        question = f"I have added that. {waiting.question.removeprefix('I have added that. ')}"
        return self.asking(
            waiting.model_copy(update={"question": question, "offers": amended, "rest": encode(first.meaning.plan)})
        )

    def _understood(self, candidate: Candidate, context: Context) -> Outcome:
        meaning, said = candidate.meaning, Clause(candidate.parse.values)
        reading = Reading(kind="figures", notes=notes.on(candidate, context))
        names_a_scope = said.has(When, Named, Earlier) or said.cues("overall", "all_dates")
        return self.answer(
            candidate.checked, reading, follows=meaning.follows, names_a_scope=names_a_scope, is_scene=meaning.is_scene
        )

    def answer(
        self, sound: Checked, reading: Reading, *, follows: bool, names_a_scope: bool, is_scene: bool = False
    ) -> Outcome:
        """A question that drops the last one's scope, and names none, has the narrower reading offered beside it."""
        context = self.context
        narrower = None if follows or names_a_scope or context.is_scene else _in_the_last_scope(sound.plan, context)
        offers = [Offer(label=describe(narrower, self.vocabulary.registry), plan=encode(narrower))] if narrower else []
        if offers:
            reading = reading.model_copy(update={"choices": _listed(offers), "stands_alone": True})
        has_rows = bool(self.memory.rows) or self.memory.has_all_rows is not None
        reader = self._with(rows=[], has_all_rows=None) if has_rows and not follows else self
        return reader.figures(sound, reading, is_scene=is_scene, open=Open(offers=offers) if offers else None)

    def figures(self, sound: Checked, reading: Reading, **remembered: object) -> Outcome:
        plan, lowered, registry = sound.plan, sound.lowered, self.vocabulary.registry
        if why := self._beyond_a_specialist(lowered):
            return self._refused(why)
        noted, definitions = notes.on_gaps(plan, self.vocabulary), self.vocabulary.definitions.of_plan(plan) or ""
        reading = reading.model_copy(update={"notes": [*reading.notes, *noted], "definitions": definitions})
        reading = with_plan(reading, plan, lowered, registry)
        plans = [*self.memory.plans, reading.plan][-REMEMBERED_TURNS:]
        rows = {"rows": self.memory.rows, "has_all_rows": self.memory.has_all_rows} if not plan[0].rows else {}
        memory = BLANK.model_copy(update={"plans": plans, "asks": asks_of(reading, plan), **rows, **remembered})
        return Outcome(reading, memory)

    def _beyond_a_specialist(self, lowered: list[Lowered]) -> str | None:
        """A specialist of version 1 would drop what it does not know, so it is never sent any."""
        registry, catalogs = self.vocabulary.registry, self.vocabulary.catalogs
        for query in (each.query for each in lowered if each.query.features):
            for name in (part for measure in query.needed_measures for part in registry.parts_of(measure)):
                team, listing_ = decide(registry, name, self.vocabulary.home).team, catalogs.of_measure(name)
                if team and (unknown := query.features - catalogs.features(name, team)):
                    if unknown == {HOURS} and listing_ and DATE_PARTS in listing_.features:
                        return f"The data for {registry.measure_label(name)} has dates, but no times of day."
                    what = listing([_FEATURES[feature] for feature in sorted(unknown)], "or")
                    return f"The {team} team's specialist has not said that it can answer {what}."
        return None

    def asking(self, waiting: Open, phrases: Sequence[str] = ()) -> Outcome:
        reading = Reading(
            kind="clarify", text=plain(waiting.question), choices=_listed(waiting.offers), unread=list(phrases)
        )
        return Outcome(reading, self._with(open=waiting).memory)

    def _refused(self, why: str, phrases: Sequence[str] = ()) -> Outcome:
        return Outcome(
            Reading(kind="cannot", text=plain(why), unread=list(phrases)), self._with(open=Open(question=why)).memory
        )

    def _stopped(self, lattice: Lattice, found: Readings, context: Context) -> Outcome:
        vocabulary, replies = self.vocabulary, Replies(self.vocabulary)
        if not is_about_the_data(lattice, vocabulary, in_conversation=bool(context.last or self.memory.open)):
            text = f"I only answer questions about the data of {plain(vocabulary.registry.name)}. {replies.offer()}"
            is_unread = may_be_about_the_data(lattice, in_conversation=bool(context.last))
            return Outcome(Reading(kind="off-topic", text=text), self.memory, is_unread=is_unread)
        if why := acts.beyond_figures(lattice):
            return self._refused(f'{why} Try "{replies.example()}".')
        return replace(self._not_understood(lattice, found, context), is_unread=True)

    def _not_understood(self, lattice: Lattice, found: Readings, context: Context) -> Outcome:
        if isinstance(found.stop, Doubt) and found.stopped:
            waiting = choices.about(found.stop, found.stopped, context)
            leads_nowhere = found.stop.ways and not (waiting.offers or waiting.lacks)
            return self._refused(_NO_FIT) if leads_nowhere else self.asking(waiting)
        runs = [] if found.stop else unread.unread_runs(lattice, found.reach)
        if not runs:
            return self._refused(str(found.stop or _NO_FIT))

        def plan_of(question: Lattice | str) -> PlanJson | None:
            if len(lattice.words) > _MOST_WORDS_TO_REREAD:
                return None
            sure = readings_of(self.lattice(question) if isinstance(question, str) else question, context).candidates
            return (
                encode(sure[0].meaning.plan)
                if len(sure) == 1 and not sure[0].has_gaps and sure[0].meaning.plan != context.last
                else None
            )

        stop, phrases = (
            unread.ask_about(lattice, runs, self.vocabulary, self._last_measures, plan_of),
            unread.phrases(lattice, runs),
        )
        return self._refused(stop, phrases) if isinstance(stop, str) else self.asking(stop, phrases)


def _listed(offers: list[Offer]) -> list[Choice]:
    return [Choice(id=str(number), label=offer.label, plan=offer.plan) for number, offer in enumerate(offers, 1)]


def _edits(candidate: Candidate, context: Context, *more: object) -> list[Candidate]:
    try:
        return candidates_of((*candidate.parse.values, *more), candidate.parse, context)
    except (Doubt, Unfit):
        return []


def _in_the_last_scope(plan: Plan, context: Context) -> Plan | None:
    if not context.last or any(show.scope != EVERYTHING for show in plan):
        return None
    last = context.last[0].scope
    narrower = tuple(replace(show, scope=Scope(last.keep, last.drop, last.period).without(*show.axes)) for show in plan)
    try:
        return None if narrower == plan or checked(narrower, context).has_gaps else narrower
    except Unsound:
        return None


def _as_chosen(lattice: Lattice, chosen: Sequence[Name]) -> Lattice:
    for name in chosen:
        kind = token_for(name, lattice, 0, 1).kind
        same = [
            each for each in lattice.of(kind) if each.values == token_for(name, lattice, each.start, each.end).values
        ]
        for token in same:
            token.cost, token.notes = 0, ()
        lattice.tokens = [
            token for token in lattice.tokens if token in same or not any(each.holds(token) for each in same)
        ]
    return lattice
