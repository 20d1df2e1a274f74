"""Writer: turns findings into the Answer, and the conversation's next memory."""

from collections.abc import Awaitable

from postroom.models.interface import Model
from postroom.registry.catalog import Catalogs
from postroom.schemas.base import Clock, Message
from postroom.schemas.plan import Plan
from postroom.schemas.reading import Reading
from postroom.schemas.registry import Registry
from postroom.schemas.turn import Findings
from postroom.services.writer.analysis import Analysis
from postroom.services.writer.composition import Composition, next_hop, with_figures, without_figures
from postroom.services.writer.coverage import Coverage
from postroom.services.writer.drafting import Drafter, Outcome
from postroom.services.writer.words import Words


class Writer:
    def __init__(self, registry: Registry, catalogs: Catalogs, model: Model | None, clock: Clock) -> None:
        self._registry, self._catalogs, self._words = registry, catalogs, Words(registry)
        self._drafter = Drafter(model, registry, catalogs, clock) if model else None

    def __call__(self, findings: Findings) -> Awaitable[list[Message]]:
        """Code's part is done at once, so that the findings do not stay in memory while the model works."""
        if findings.reading.kind != "figures":
            return self._worded(without_figures(findings))
        coverage = Coverage(self._registry, self._catalogs, findings.turn.team, findings.turn.today)
        analysis = Analysis(findings, self._registry, coverage)
        if hop := next_hop(findings, analysis):
            return _sent(hop)
        composed = with_figures(findings, analysis, self._words, coverage)
        return self._worded(composed, may_draft=_is_checkable(findings.reading, analysis.plan))

    async def _worded(self, composed: Composition, *, may_draft: bool = False) -> list[Message]:
        outcome = Outcome()
        if self._drafter and may_draft and (composed.answer.facts or composed.texts):
            outcome = await self._drafter.draft(composed.turn, composed.answer, composed.findings, composed.texts)
        return [composed.draft(outcome)]


def _is_checkable(reading: Reading, plan: Plan) -> bool:
    """The figure check knows the arithmetic of version 1, and cannot hold a draft to a yes, a no or a dropped scope."""
    return not (reading.requires or reading.stands_alone or any(show.whether for show in plan))


async def _sent(message: Message) -> list[Message]:
    return [message]
