"""Remembers that a model is failing, so that callers fall back at once instead of each finding out."""

import math
from collections import deque

from postroom.models.interface import ModelError, ModelSetupError

FAILURES_TO_OPEN = 3
COOLDOWN_S = 30.0


class Breaker:
    """Opens after some failed calls in a row. Then one call per cooldown goes through, and a reply closes it.

    A timeout says little about a caller who can wait much longer, so it never shuts that caller out. Otherwise a
    few questions with a one-second deadline would turn the model off for everyone.
    """

    def __init__(self) -> None:
        self._waits: deque[float] = deque(maxlen=FAILURES_TO_OPEN)
        self._last_error = ModelError("")
        self._next_trial = 0.0

    def admit(self, now: float, patience_s: float) -> None:
        """Raises the last failure again, unless this call may go ahead."""
        if len(self._waits) < FAILURES_TO_OPEN or patience_s > 2 * min(self._waits):
            return
        if now >= self._next_trial:
            self._next_trial = now + COOLDOWN_S
            return
        if isinstance(self._last_error, ModelSetupError):
            raise type(self._last_error)(str(self._last_error))
        raise ModelError(f"{self._last_error} Calls to it are paused.")

    def failed(self, now: float, error: ModelError, waited_s: float = math.inf) -> None:
        """`waited_s` is for a timeout: any other failure would have met every caller."""
        self._waits.append(waited_s)
        self._last_error = error
        self._next_trial = now + COOLDOWN_S

    def replied(self) -> None:
        self._waits.clear()
