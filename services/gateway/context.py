"""What a route can ask for: the gateway's parts, the caller, and an id from the path."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, HTTPException, Path, Request
from pydantic import AfterValidator

from postroom.registry.catalog import Catalogs
from postroom.schemas.registry import Registry
from postroom.services.gateway.catalog import DEFAULT_VALUES, VisibleCatalog, look_up
from postroom.services.gateway.exchange import Exchange
from postroom.services.gateway.identity import Caller, Identity
from postroom.services.gateway.rates import Rates
from postroom.services.gateway.settings import GatewaySettings


@dataclass(frozen=True)
class Context:
    settings: GatewaySettings
    registry: Registry
    exchange: Exchange
    identity: Identity
    rates: Rates
    today: Callable[[], date]
    catalogs: Catalogs

    async def catalog(
        self, caller: Caller, search: str = "", dimension: str | None = None, limit: int = DEFAULT_VALUES
    ) -> VisibleCatalog:
        return await look_up(self.registry, self.catalogs, caller.team, self.today(), search, dimension, limit)


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Gateway = Annotated[Context, Depends(_context)]


async def _signed_in(request: Request, gateway: Gateway) -> Caller:
    return await gateway.identity.of(request)


SignedIn = Annotated[Caller, Depends(_signed_in)]


async def _metered(caller: SignedIn, gateway: Gateway) -> Caller:
    if wait := math.ceil(gateway.rates.spend(caller.user, time.monotonic())):
        detail = f"The limit is {gateway.rates.per_minute} requests a minute. Try again in {wait} s."
        raise HTTPException(429, detail, {"Retry-After": str(wait)})
    return caller


Metered = Annotated[Caller, Depends(_metered)]
"""A caller who is about to write to the log."""

Id = Annotated[str, Path(description="Percent-encoded."), AfterValidator(lambda name: unquote(name))]
