from pathlib import Path
from uuid import uuid4

import pytest

from postroom.registry.load import load_registry
from tests.gateway.hosting import open_site
from tests.gateway.issuer import Issuer


@pytest.fixture(scope="session")
def site(acme):
    with open_site(acme) as site:
        yield site


@pytest.fixture(scope="session")
def http(site):
    """A gateway with no sign-in."""
    with site.gateway(rate_per_minute=0, trace_url="http://127.0.0.1/viewer/{trace_id}") as http:
        yield http


@pytest.fixture(scope="session")
def depot():
    """A gateway with no sign-in, for a registry with open records and a restricted table."""
    registry = load_registry(Path(__file__).with_name("depot") / "semantic.yaml")
    with open_site(registry) as site, site.gateway(rate_per_minute=0) as http:
        yield http


@pytest.fixture(scope="session")
def issuer():
    with Issuer() as issuer:
        yield issuer


@pytest.fixture(scope="session")
def secured(site, issuer):
    """A gateway that wants the issuer's tokens."""
    with site.gateway(oidc_issuer=issuer.url, oidc_audience="postroom", oidc_team_claim="groups") as http:
        yield http


@pytest.fixture
def name():
    """An id that no other test uses."""
    return uuid4().hex
