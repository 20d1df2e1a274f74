import gc
import os
import uuid
from contextlib import aclosing

import pytest
from hypothesis import settings

from postroom.examples.acme import REGISTRY
from postroom.models.configured import ConfiguredModels
from postroom.registry.load import load_registry
from postroom.runtime.kafka.noise import quieten_aiokafka
from tests.support.kafka import any_broker, own_cluster
from tests.support.loading import share_loaded_files

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
quieten_aiokafka()
gc.set_threshold(50_000)  # As the command does.

OUTSIDE_SETTINGS = ("POSTROOM_", "GEMINI_", "GOOGLE_", "OPENAI_", "OTEL_")


def pytest_configure(config):
    """No test may call a paid model or a collector because of the developer's shell. Live tests get theirs back."""
    names = [name for name in os.environ if name.startswith(OUTSIDE_SETTINGS) and "_TEST_" not in name]
    config.outside_settings = {name: os.environ.pop(name) for name in names}


def pytest_collection_finish():
    """What the imports built lives as long as the run, so the garbage collector need not go through it again."""
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def _own_data_folder(tmp_path_factory):
    """`serve` and `chat` keep records for review, which must not join the developer's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True, scope="session")
def _files_load_once(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        share_loaded_files(patch, tmp_path_factory.mktemp("loaded"))
        yield


@pytest.fixture(autouse=True)
def _settings_for_live_tests(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.node.get_closest_marker("live"):
            for name, value in request.config.outside_settings.items():
                patch.setenv(name, value)
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("POSTROOM_TEST_STRICT") and not item.get_closest_marker("live"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure under POSTROOM_TEST_STRICT: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def acme():
    return load_registry(REGISTRY)


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """The address of a real broker, shared by the whole run."""
    with any_broker(tmp_path_factory.mktemp("kafka")) as address:
        yield address


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """Three real brokers, shared by the whole run. A test that disturbs them ends with `await cluster.heal()`."""
    with own_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
async def models():
    """Makes the models that the environment asks for, and closes them before the test's event loop ends."""
    async with aclosing(ConfiguredModels()) as models:
        yield models


@pytest.fixture
def prefix():
    """Topics and groups of this test's own."""
    return f"test-{uuid.uuid4().hex[:8]}"
