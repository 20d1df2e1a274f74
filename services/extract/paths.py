"""Extract for a registry with paths. In order: the caller's path, the measures by code, then a model's label."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import ValidationError

from postroom.files.store import name_in
from postroom.models.interface import Model, ModelError, ModelSetupError
from postroom.registry.ownership import is_visible
from postroom.schemas.answer import Usage
from postroom.schemas.base import Clock, Message
from postroom.schemas.memory import Memory
from postroom.schemas.paths import MAX_PARTS, MEASURES, OFF_TOPIC, UNKNOWN, Journey, Part, Transcript
from postroom.schemas.reading import Reading
from postroom.schemas.registry import HumanPath, Registry, SearchPath
from postroom.schemas.turn import EXTRACT_SHARE, Read, Started
from postroom.services.extract.chooser import Choice, choose, clauses_of, measures_label

Reader = Callable[[Started], Awaitable[Sequence[Message]]]

MAX_CLAUSES = 8

NEEDS_MODEL = (
    "That is no question about a measure, and choosing another path for it needs a model. None is set up: "
    "an operator can set GEMINI_API_KEY."
)
MAY_NEED_MODEL = "If this is no question about a measure, it needs a model, and none is set up."
MODEL_IS_DOWN = "The model that decides who should answer is unavailable, so nobody has this question yet."
MAY_BE_FOR_A_PATH = "If this is no question about a measure, it needs a model, which is unavailable."
ASK_AGAIN = "Please ask again in a moment."
FILES_UNREAD = (
    "These figures are from the company's data, and not from what you attached. You can still ask about that."
)
SEARCH_IS_ALONE = "A search of the web is never mixed with other findings. Ask that part on its own."


@dataclass
class _Hop:
    started: Started
    journey: Journey
    off: Collection[str]
    read: Read | None = None
    """Of the one part that is for the measures."""
    usage: Usage = field(default_factory=Usage)
    warnings: list[str] = field(default_factory=list)
    events: dict[str, str] = field(default_factory=dict)

    @property
    def has_measures(self) -> bool:
        return self.read is not None or any(part.label == MEASURES for part in self.journey.parts)

    @property
    def files(self) -> list[str]:
        return self.journey.files(self.started.turn.attachments)


class PathExtract:
    def __init__(
        self,
        registry: Registry,
        by_code: Reader,
        with_model: Reader,
        model: Model | None,
        switched_off: Callable[[], Collection[str]],
        clock: Clock,
    ) -> None:
        """`by_code` and `with_model` read measures. The second may spend a call, so it waits for the label."""
        self._registry, self._by_code, self._with_model = registry, by_code, with_model
        self._model, self._switched_off, self._clock = model, switched_off, clock

    async def __call__(self, started: Started) -> list[Message]:
        hop = _Hop(started, started.journey or _set_out(started), self._switched_off())
        parts: list[Part] = []
        for part in hop.journey.parts:
            parts += [part] if part.label else await self._place(hop, part)
            if part.label == MEASURES and not part.answer:  # A nested plan's next hop, or the caller's own plan.
                hop.read = await _read(self._by_code, started, part.text)
        parts = [part if part.answer else self._admit(hop, part, alone=len(parts) == 1) for part in parts]
        read = hop.read or Read(turn=started.turn, reading=Reading(kind="reply"), memory=_scopes(started))
        if started.turn.attachments and read.reading.kind == "figures" and len(parts) == 1:
            hop.warnings.append(FILES_UNREAD)
        update = {
            "turn": started.turn,
            "journey": hop.journey.model_copy(update={"parts": parts}),
            "usage": read.usage + hop.usage,
            "warnings": list(dict.fromkeys([*read.warnings, *hop.warnings])),
            "events": read.events | hop.events,
        }
        return [read.model_copy(update=update)]

    async def _place(self, hop: _Hop, part: Part) -> list[Part]:
        """One part becomes several when the model splits it."""
        by_code, offer_measures = None, False
        if not hop.has_measures:
            by_code = await _read(self._by_code, hop.started, part.text)
            if by_code.reading.starts_over:
                hop.journey = hop.journey.model_copy(update={"conversation": []})
            if await self._is_settled(hop, part, by_code.reading):
                hop.read = by_code
                return [_labelled(part, MEASURES)]
            by_code = None if by_code.reading.kind == "off-topic" else by_code
            offer_measures = by_code is not None or await self._has_clause_on_data(hop, part.text)
        choice = await self._choose(hop, part, offer_measures=offer_measures)
        if isinstance(choice, Choice):
            return await self._follow(hop, part, choice)
        if by_code and not (hop.started.turn.attachments and by_code.reading.kind == "figures"):
            hop.warnings.append(f"{MAY_BE_FOR_A_PATH} {_remedy(choice)}" if choice else MAY_NEED_MODEL)
            hop.read = by_code
            return [_labelled(part, MEASURES)]
        if choice is None:
            return [_labelled(part.model_copy(update={"refusal": NEEDS_MODEL}), UNKNOWN, "no model is set up")]
        unplaced = part.model_copy(update={"refusal": f"{MODEL_IS_DOWN} {_remedy(choice)}", "is_our_fault": True})
        return [_labelled(unplaced, UNKNOWN, "the small model gave no usable label")]

    async def _is_settled(self, hop: _Hop, part: Part, reading: Reading) -> bool:
        """After a path's answer, "and last year?" may follow on from that. Then code must need no memory.

        So too beside a new attachment, where even "what does this mean?" is more likely to be about the file.
        """
        conversation, has_new_files = hop.journey.conversation, bool(hop.started.turn.attachments)
        follows_a_path = bool(conversation) and conversation[-1].label in self._registry.paths
        if (follows_a_path or has_new_files) and _is_whole(reading):
            reading = (await _read(self._by_code, _without_memory(hop.started), part.text)).reading
            return bool(reading.plan or (reading.kind == "reply" and not has_new_files)) and _is_whole(reading)
        return _is_whole(reading)

    async def _has_clause_on_data(self, hop: _Hop, text: str) -> bool:
        """One clause can make a whole question look off-topic: "..., and how do I book a day off?"."""
        clauses = clauses_of(text)[:MAX_CLAUSES]
        for clause in clauses if self._model and len(clauses) > 1 else []:
            if (await _read(self._by_code, hop.started, clause)).reading.kind not in ("off-topic", "reply"):
                return True
        return False

    async def _choose(self, hop: _Hop, part: Part, *, offer_measures: bool) -> Choice | ModelError | None:
        """None if no model is set up."""
        if self._model is None:
            return None
        registry, turn = self._registry, hop.started.turn
        labels = {
            name: path.description + (" It reads attachments." if hop.files and path.takes_attachments else "")
            for name, path in registry.paths.items()
            if name not in (*hop.off, *part.handed_back_by) and self._can_take(name, turn.attachments)
        }
        if offer_measures:
            visible = [
                registry.measure_label(name)
                for name, measure in registry.measures.items()
                if not measure.hidden and is_visible(registry, name, turn.team)
            ]
            labels |= measures_label(visible)
        seconds = turn.time_at(EXTRACT_SHARE) - self._clock()
        conversation, files = hop.journey.conversation, list(map(name_in, hop.files))
        try:
            choice = await choose(self._model, registry.name, labels, part.text, conversation, files, seconds)
        except ModelError as error:
            hop.usage += error.usage
            hop.events["chooser"] = "model_error"
            return error
        hop.usage += choice.usage
        hop.events["chooser"] = "off_list" if choice.is_off_list else "split" if len(choice.texts) > 1 else "chosen"
        return choice

    async def _follow(self, hop: _Hop, part: Part, choice: Choice) -> list[Part]:
        if len(hop.journey.parts) + len(choice.texts) - 1 > MAX_PARTS:
            return [_labelled(part, UNKNOWN, "it has too many parts")]
        if MEASURES in choice.texts:
            hop.read = await _read(self._with_model, hop.started, choice.texts[MEASURES])
        reasons = {
            OFF_TOPIC: "the small model found it unrelated to the business",
            UNKNOWN: "the small model gave a label that is not on the list" if choice.is_off_list else "no path fits",
        }
        return [
            _labelled(
                part.model_copy(update={"text": text}), label, reasons.get(label, f"the small model chose {label}")
            )
            for label, text in choice.texts.items()
        ]

    def _admit(self, hop: _Hop, part: Part, *, alone: bool) -> Part:
        """However a path was picked, these are the last word on whether it runs."""
        name, turn = str(part.label), hop.started.turn
        if (path := self._registry.paths.get(name)) is None:
            return part
        if name in hop.off:
            return part.model_copy(update={"refusal": f"The {name} path is switched off for now."})
        if isinstance(path, SearchPath) and not alone:
            return part.model_copy(update={"refusal": SEARCH_IS_ALONE})
        if not (part.steps or self._can_take(name, turn.attachments)):
            return part.model_copy(update={"refusal": f"The {name} path reads no attachments."})
        return part.model_copy(update={"attachments": hop.files if path.takes_attachments else []})

    def _can_take(self, name: str, attachments: Sequence[str]) -> bool:
        path = self._registry.paths[name]
        return not attachments or path.takes_attachments or isinstance(path, HumanPath)


def _set_out(started: Started) -> Journey:
    turn = started.turn
    label = MEASURES if turn.plan else turn.path
    part = Part(text=turn.text, label=label, reason=f"the caller named {turn.path}" if turn.path else "")
    return Journey(parts=[part], conversation=Transcript.model_validate_json(started.memory or "{}").exchanges)


def _remedy(error: ModelError) -> str:
    """Asking again would not mend a wrong key."""
    return str(error) if isinstance(error, ModelSetupError) else f"{error} {ASK_AGAIN}"


def _scopes(started: Started) -> Memory:
    """They outlast a turn on a path, but a question that waited for the asker's choice does not."""
    with suppress(ValidationError):
        return Memory.model_validate_json(started.memory or "{}").model_copy(update={"pending": None, "open": None})
    return Memory()


def _without_memory(started: Started) -> Started:
    return started.model_copy(update={"memory": None, "turn": started.turn.model_copy(update={"context": None})})


def _is_whole(reading: Reading) -> bool:
    """Whether code accounted for every word, and can act on it."""
    return reading.kind in ("figures", "reply", "clarify") and not reading.unread


def _labelled(part: Part, label: str, reason: str = "") -> Part:
    if part.handed_back_by and reason:
        reason = f"{' and '.join(part.handed_back_by)} handed it back, and {reason}"
    return part.model_copy(update={"label": label, "reason": reason})


async def _read(reader: Reader, started: Started, text: str) -> Read:
    messages = await reader(started.model_copy(update={"turn": started.turn.model_copy(update={"text": text})}))
    return next(message for message in messages if isinstance(message, Read))
