"""Keeps a free Gemini key useful: Google gives it no quota for the default writer, so a smaller model stands in."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from postroom.models.interface import Completion, Model, ModelError, ModelSetupError, Prompt
from postroom.models.provider import NoQuota
from postroom.schemas.base import Clock

RECHECK_S = 600
"""So that turning billing on takes effect with no restart."""

log = logging.getLogger(__name__)


class WithStandIn:
    """Only for a default. A model that someone named is never swapped for another."""

    def __init__(self, usual: Model, stand_in: Callable[[], Model], clock: Clock = time.monotonic) -> None:
        self._usual, self._stand_in, self._clock = usual, cache(stand_in), clock
        self._refused_at = -math.inf

    @property
    def name(self) -> str:
        return (self._stand_in() if self._is_refused else self._usual).name

    @property
    def provider(self) -> str:
        return self._usual.provider

    @property
    def _is_refused(self) -> bool:
        return self._clock() < self._refused_at + RECHECK_S

    async def complete(self, prompt: Prompt, timeout_s: float) -> Completion:
        deadline, warning = self._clock() + timeout_s, ""
        if not self._is_refused:
            try:
                return await self._usual.complete(prompt, timeout_s)
            except NoQuota as error:
                if self._refused_at == -math.inf:
                    warning = f"{error} Until then, {self._stand_in().name} is used in its place."
                    log.warning("%s stands in for %s.", self._stand_in().name, self._usual.name)
                self._refused_at = self._clock()
        try:
            completion = await self._stand_in().complete(prompt, deadline - self._clock())
        except ModelError as error:
            if warning and not isinstance(error, ModelSetupError):
                raise ModelSetupError(f"{warning} {error}", error.usage) from None
            raise
        return replace(completion, warning=warning)
