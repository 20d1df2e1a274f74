"""Lets identical queries share one run while it is in flight, and its result for a set time after."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import NamedTuple

from postroom.schemas.base import Clock
from postroom.warehouse.engine import Row, TimedOut

MAX_CACHED_ROWS = 200_000


class _Flight(NamedTuple):
    rows: asyncio.Future[list[Row]]
    deadline: float


class SharedRuns:
    """For one connection. A key must hold all that decides the result, and so the user if it runs as her."""

    def __init__(self, keep_s: float, clock: Clock) -> None:
        self._keep_s, self._clock = keep_s, clock
        self._flights: dict[Hashable, _Flight] = {}
        self._kept: OrderedDict[Hashable, tuple[float, list[Row]]] = OrderedDict()
        """Each result with the time at which its run began, the oldest first."""
        self._size = 0

    async def rows(self, key: Hashable, deadline: float, run: Callable[[], Awaitable[list[Row]]]) -> list[Row]:
        if (kept := self._kept.get(key)) and self._clock() < kept[0] + self._keep_s:
            return kept[1]
        if key not in self._flights:
            self._flights[key] = _Flight(asyncio.ensure_future(self._fly(key, run, self._kept)), deadline)
        flight = self._flights[key]
        try:
            return await asyncio.shield(flight.rows)
        except TimedOut:
            # It may have been stopped for the sake of an asker who had less time left.
            if flight.deadline <= self._clock() < deadline:
                return await self.rows(key, deadline, run)
            raise

    def forget(self) -> None:
        """Nor is anything kept that is in flight now."""
        self._kept, self._size = OrderedDict(), 0

    async def _fly(self, key: Hashable, run: Callable[[], Awaitable[list[Row]]], kept: object) -> list[Row]:
        began = self._clock()
        try:
            rows = await run()
        finally:
            del self._flights[key]
        if self._keep_s and kept is self._kept:
            self._keep(key, began, rows)
        return rows

    def _keep(self, key: Hashable, began: float, rows: list[Row]) -> None:
        self._drop(key)
        self._kept[key] = began, rows
        self._size += len(rows) + 1
        while self._size > MAX_CACHED_ROWS:
            self._drop(next(iter(self._kept)))

    def _drop(self, key: Hashable) -> None:
        if kept := self._kept.pop(key, None):
            self._size -= len(kept[1]) + 1
