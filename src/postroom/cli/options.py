"""The options that the commands share, and how a command gets its registry and its client."""

import asyncio
import gc
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from postroom.errors import PostroomError

if TYPE_CHECKING:
    from postroom.client import Client
    from postroom.deployment import Blueprint
    from postroom.schemas.registry import Registry

T = TypeVar("T")

DEFAULT_PREFIX = "postroom"
DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
DEFAULT_REGISTRY = Path("semantic.yaml")


def _iso_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter("write it as YYYY-MM-DD.") from None


def _option(name: str, metavar: str, description: str, **options: Any) -> Any:
    return typer.Option(f"--{name}", envvar=f"POSTROOM_{name.upper()}", metavar=metavar, help=description, **options)


RegistryPath = Annotated[
    Path | None, _option("registry", "FILE", "Default: ./semantic.yaml, else the bundled example.")
]
Kafka = Annotated[str | None, _option("kafka", "HOST:PORT", "The cluster. Default: everything runs in this process.")]
RequiredKafka = Annotated[str, _option("kafka", "HOST:PORT", "The cluster.")]
Prefix = Annotated[str, _option("prefix", "NAME", "The start of every topic's and group's name.")]
User = Annotated[str | None, _option("user", "NAME", "Who asks. Default: the registry's first member.")]
Team = Annotated[str | None, _option("team", "NAME", "The asker's home team. Default: the user's.")]
Today = Annotated[date | None, _option("today", "DATE", "The date that periods are counted from.", parser=_iso_date)]
Host = Annotated[str, _option("host", "HOST", "The gateway's address. Any but loopback needs a sign-in set up.")]
Port = Annotated[int, _option("port", "PORT", "The gateway's port. 0 takes a free one.", min=0, max=65_535)]


def note(text: str) -> None:
    """Standard output is for results alone."""
    typer.echo(text, err=True)


def registry_path(path: Path | None) -> Path:
    if path or DEFAULT_REGISTRY.exists():
        return path or DEFAULT_REGISTRY
    from postroom.examples.acme import REGISTRY

    note("There is no semantic.yaml here, so this is the bundled example. `postroom init FILE` drafts your own.")
    return REGISTRY


def open_registry(path: Path | None) -> "Registry":
    from postroom.registry.load import load_registry

    return load_registry(registry_path(path))


def first_member(registry: "Registry") -> str | None:
    return next((member for team in registry.teams.values() for member in team.members), None)


def team_of(registry: "Registry", team: str | None, user: str | None) -> str | None:
    if team and team not in registry.teams:
        raise PostroomError(f"There is no team {team!r}. The teams are {', '.join(registry.teams)}.")
    return team or registry.home_team(user)


@asynccontextmanager
async def connected(blueprint: "Blueprint", kafka: str | None) -> AsyncIterator["Client"]:
    """A client of the services on that cluster, or of a set that runs in this process for as long."""
    from postroom.client import Client
    from postroom.deployment import in_process
    from postroom.deployment.inspection import is_front_down

    if kafka is None:
        async with in_process(blueprint) as process, Client(process.transport, prefix=blueprint.prefix) as client:
            yield client
        return
    async with Client(kafka, prefix=blueprint.prefix) as client:
        if await is_front_down(kafka, blueprint.prefix):
            note("No front is running, so questions wait in Kafka until one is. See `postroom check --kafka`.")
        yield client


def run(main: Coroutine[Any, Any, T]) -> T:
    import uvloop

    # Imports build objects that live for ever, and messages hold no cycles, so frequent collection finds nothing.
    gc.set_threshold(50_000)
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        return runner.run(main)
