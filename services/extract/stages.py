"""Work that pauses between its stages, so that the questions that arrive together go through each stage together.

Reading one question runs more code than a processor's caches hold. A stage that runs for several questions in a row
finds its code and its tables still there. The work itself stays pure: it only yields.
"""

import asyncio
from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")
Stages = Generator[None, None, T]


def at_once(stages: Stages[T]) -> T:
    try:
        while True:
            next(stages)
    except StopIteration as end:
        result: T = end.value
        return result


async def in_turns(stages: Stages[T]) -> T:
    """Between two stages, every other task that is ready has its turn."""
    try:
        while True:
            next(stages)
            await asyncio.sleep(0)
    except StopIteration as end:
        result: T = end.value
        return result
