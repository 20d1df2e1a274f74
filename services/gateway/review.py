"""The routes of the page's Review view. A caller gets her own team's review, and no other."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query

from postroom.errors import PostroomError, UnavailableError
from postroom.review.fixes import Change, change_for, meaning_of, nameable
from postroom.review.report import Review, review_of
from postroom.review.sources import Source
from postroom.schemas.base import Value
from postroom.services.gateway.context import Gateway, Metered
from postroom.services.gateway.problems import unavailable


class ReviewView(Value):
    review: Review
    names: list[str]
    """The measures and dimensions that a word can be given to."""


async def _own_team(caller: Metered) -> str:
    if caller.team is None:
        raise HTTPException(403, "You are in no team, so nothing is yours to review.")
    return caller.team


OwnTeam = Annotated[str, Depends(_own_team)]
Words = Annotated[str, Query(max_length=256)]


def review_router(source: Source) -> APIRouter:
    router = APIRouter(prefix="/page/review", include_in_schema=False)
    one_at_a_time = asyncio.Lock()  # A review reads up to a month of records, and questions need the core more.

    @router.get("")
    async def review(team: OwnTeam, gateway: Gateway) -> ReviewView:
        try:
            async with one_at_a_time:
                found = await asyncio.to_thread(review_of, await source(), gateway.registry, team)
        except UnavailableError as error:
            raise unavailable(str(error)) from None
        names = nameable(gateway.registry, team)
        return ReviewView(review=found, names=[*names["measure"], *names["dimension"]])

    @router.get("/change")
    async def change(words: Words, means: Words, team: OwnTeam, gateway: Gateway) -> Change:
        try:
            return change_for(meaning_of(words, means, gateway.registry, team))
        except PostroomError as error:
            raise HTTPException(422, str(error)) from None

    return router
