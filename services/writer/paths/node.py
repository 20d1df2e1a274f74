"""Writer for a registry with paths. Each part of the question gets an Answer, and they are merged into one."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence

from postroom.schemas.base import Message
from postroom.schemas.paths import MEASURES, Exchange, Journey, Part, Transcript
from postroom.schemas.registry import SearchPath
from postroom.schemas.task import Reply
from postroom.schemas.turn import Draft, Findings
from postroom.services.writer.paths.merge import explain, merge
from postroom.services.writer.paths.sections import Crew, Section
from postroom.services.writer.words import escape

REMEMBERED_EXCHANGES = 8
REMEMBERED_CHARACTERS = 1_500


class PathWriter:
    def __init__(self, measures: Callable[[Findings], Awaitable[Sequence[Message]]], crew: Crew) -> None:
        self._measures, self._crew = measures, crew

    async def __call__(self, findings: Findings) -> list[Message]:
        if (journey := findings.journey) is None:
            return [*await self._measures(findings)]
        sections = {
            index: Section(self._crew, findings.turn, part, journey.conversation, _replies(findings, part))
            for index, part in enumerate(journey.parts)
            if not part.answer and part.label != MEASURES
        }
        sent, written = await asyncio.gather(
            self._measured(findings, journey), asyncio.gather(*(section.write() for section in sections.values()))
        )
        measured = next((message for message in sent if isinstance(message, Draft)), None)
        answers = dict(zip(sections, written, strict=True))
        parts = []
        for index, part in enumerate(journey.parts):
            if measured and part.label == MEASURES:
                part = part.model_copy(update={"answer": measured.answer, "provenance": measured.provenance})
            elif index in answers:
                provenance = explain(answers[index], from_the_web=sections[index].is_from_the_web)
                part = part.model_copy(update={"answer": answers[index], "provenance": provenance})
            parts.append(part)

        usage = sum((section.usage for section in sections.values()), journey.usage)
        usage += measured.answer.usage if measured else findings.usage
        answer = merge([part.answer for part in parts if part.answer]).model_copy(update={"usage": usage})
        warnings = [reply.path.warning for reply in findings.replies.values() if reply.path and reply.path.warning]
        if warnings := [*([] if measured else findings.warnings), *dict.fromkeys(warnings)]:
            answer = answer.model_copy(update={"text": f"{answer.text}\n\n{escape(' '.join(warnings))}"})
        onward = {index: section.onward for index, section in sections.items() if section.onward}
        if measured and measured.again:
            onward |= {index: part for index, part in enumerate(journey.parts) if part.label == MEASURES}
        again = {"parts": [onward.get(index, part) for index, part in enumerate(parts)], "usage": usage}
        memory = measured.memory if measured and measured.memory else findings.memory.model_dump_json()
        events = [measured.events if measured else {}, *(section.events for section in sections.values())]
        draft = Draft(
            turn=findings.turn,
            answer=answer,
            memory=json.dumps(json.loads(memory) | self._transcript(findings, journey, parts).model_dump()),
            provenance="\n".join(part.provenance for part in parts if part.provenance) or None,
            events={name: value for each in events for name, value in each.items()},
            again=journey.model_copy(update=again) if onward else None,
        )
        escalations = [section.escalation for section in sections.values() if section.escalation]
        return [*(message for message in sent if message is not measured), *escalations, draft]

    async def _measured(self, findings: Findings, journey: Journey) -> Sequence[Message]:
        """The writer of measures sees its own part as the whole question."""
        part = next((part for part in journey.open_parts if part.label == MEASURES), None)
        if part is None:
            return []
        own = {
            "turn": findings.turn.model_copy(update={"text": part.text}),
            "plan": findings.plan.model_copy(update={"route": part.route, "slots": None}),
            "replies": {team: reply for team, reply in findings.replies.items() if team in part.slots},
        }
        return await self._measures(findings.model_copy(update=own))

    def _transcript(self, findings: Findings, journey: Journey, parts: list[Part]) -> Transcript:
        said = [
            part.answer.understood if part.label == MEASURES else part.answer.text
            for part in parts
            if part.answer and not self._is_search(part)
        ]
        paths = (part.label for part in parts if part.label != MEASURES)
        # The next turn is then likely to be the asker's choice, which is for code to read.
        asks_back = any(part.answer and part.answer.status == "clarify" for part in parts)
        exchange = Exchange(
            question=_shortened(findings.turn.text),
            label=MEASURES if asks_back else str(next(paths, MEASURES)),
            reply=_shortened("\n\n".join(filter(None, said))),
            attachments=journey.files(findings.turn.attachments),
        )
        return Transcript(exchanges=[*journey.conversation, exchange][-REMEMBERED_EXCHANGES:])

    def _is_search(self, part: Part) -> bool:
        return isinstance(self._crew.registry.paths.get(str(part.label)), SearchPath)


def _replies(findings: Findings, part: Part) -> list[Reply]:
    return [findings.replies[slot] for slot in part.slots if slot in findings.replies]


def _shortened(text: str) -> str:
    return text if len(text) <= REMEMBERED_CHARACTERS else text[:REMEMBERED_CHARACTERS].rpartition(" ")[0] + " …"
