import asyncio

import pytest

from postroom.examples.acme import REGISTRY
from postroom.registry.catalog import Catalogs
from postroom.registry.load import load_registry
from postroom.services.extract.vocabulary import Vocabulary
from postroom.services.specialists.sql import SqlSpecialist
from tests.extract.domain import DOMAINS, Conversation, Domain


@pytest.fixture(scope="session")
def acme_vocabulary():
    registry = load_registry(REGISTRY)
    catalogs = Catalogs(registry)

    async def publish():
        for team in registry.teams:
            specialist = SqlSpecialist(registry, team, lambda: 0.0)
            for chunk in await specialist.catalog():
                catalogs.add(team, chunk)
            specialist.close()

    asyncio.run(publish())
    return Vocabulary(registry, catalogs, "marketing")


@pytest.fixture
def maria(acme_vocabulary):
    return Conversation(acme_vocabulary)


@pytest.fixture(scope="session")
def helpdesk():
    return Domain.load(DOMAINS / "helpdesk.yaml")
