import asyncio

import pytest

from tests.plans.company import Company


@pytest.fixture(scope="session")
def company(tmp_path_factory):
    started = asyncio.run(Company(tmp_path_factory.mktemp("awkward")).start())
    yield started
    started.close()
