"""Makes any provider safe to depend on: a time limit, retries, a cap on calls in flight, and a breaker."""

import asyncio
import logging
import time
from dataclasses import replace

from pydantic import ValidationError
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    stop_before_delay,
    wait_random_exponential,
)

from postroom.models.breaker import Breaker
from postroom.models.interface import Completion, ModelError, ModelSetupError, Prompt, WrongShape
from postroom.models.provider import MalformedCall, Provider, Unavailable
from postroom.schemas.answer import Usage
from postroom.schemas.base import Clock

ATTEMPTS = 3
BACKOFF = wait_random_exponential(multiplier=0.25)

log = logging.getLogger(__name__)


class ResilientModel:
    def __init__(self, provider: Provider, concurrency: int, longest_call_s: float, clock: Clock = time.monotonic):
        self.name = provider.name
        self.provider = provider.provider
        self._request = provider.request
        self._slots = asyncio.Semaphore(concurrency)
        self._longest_call_s = longest_call_s
        self._breaker = Breaker()
        self._clock = clock

    async def complete(self, prompt: Prompt, timeout_s: float) -> Completion:
        deadline = self._clock() + timeout_s
        try:
            await asyncio.wait_for(self._slots.acquire(), timeout_s)
        except TimeoutError:
            raise ModelError(f"No time was left for a call to the model {self.name}.") from None
        # The slot is held between attempts too, so a service that asks for a pause gets fewer calls.
        try:
            left_s = deadline - self._clock()
            allowed_s = left_s if prompt.is_patient else min(left_s, self._longest_call_s)
            completion = await self._through_breaker(prompt, allowed_s)
        finally:
            self._slots.release()
        self._check(completion, prompt)
        return completion

    async def _through_breaker(self, prompt: Prompt, timeout_s: float) -> Completion:
        self._breaker.admit(self._clock(), timeout_s)
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Unavailable),
            wait=_pause,
            stop=stop_after_attempt(ATTEMPTS) | stop_before_delay(timeout_s),
            reraise=True,
        )
        try:
            async with asyncio.timeout(timeout_s):
                completion: Completion = await retrying(self._with_second_chance, prompt)
        except TimeoutError:
            late = ModelError(f"The model {self.name} did not reply in time.")
            log.warning("%s", late)
            self._breaker.failed(self._clock(), late, waited_s=timeout_s)
            raise late from None
        except (Unavailable, ModelSetupError) as error:
            # Code's answer hides an outage from the asker. The breaker keeps these lines few.
            log.warning("%s", error)
            self._breaker.failed(self._clock(), error)
            raise
        except ModelError:
            # One prompt was blocked or cut short, and the service is up.
            self._breaker.replied()
            raise
        self._breaker.replied()
        return completion

    async def _with_second_chance(self, prompt: Prompt) -> Completion:
        """A garbled tool call is billed, so it counts beside whatever follows it."""
        try:
            return await self._attempt(prompt)
        except MalformedCall as garbled:
            if not (prompt.tools or prompt.search):
                raise
            try:
                completion = await self._attempt(prompt)
            except ModelError as error:
                error.usage += garbled.usage
                raise
            return replace(completion, usage=completion.usage + garbled.usage)

    async def _attempt(self, prompt: Prompt) -> Completion:
        try:
            return await self._request(prompt)
        except ModelError:
            raise
        except Exception as error:
            # The SDKs trust a 200 to hold what the API promises, and fail in no one way when it does not.
            log.warning("The reply of %s could not be read (%s).", self.name, type(error).__name__)
            raise ModelError(f"The model {self.name} sent a malformed reply.", Usage(model_calls=1)) from None

    def _check(self, completion: Completion, prompt: Prompt) -> None:
        if completion.tool_calls and prompt.tools:
            return
        if not completion.text.strip():
            raise ModelError(f"The model {self.name} sent an empty reply.", completion.usage)
        if prompt.schema:
            try:
                prompt.schema.model_validate_json(completion.text)
            except ValidationError:
                raise WrongShape(f"The model {self.name} replied in the wrong shape.", completion.usage) from None


def _pause(state: RetryCallState) -> float:
    """What the service asked for, and some jitter so that waiting calls do not all return at once."""
    error = state.outcome.exception() if state.outcome else None
    return BACKOFF(state) + (error.retry_after_s if isinstance(error, Unavailable) else 0)
