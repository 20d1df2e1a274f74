"""The options of every command that asks or serves questions, as one argument."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Any

from postroom.cli import options

if TYPE_CHECKING:
    from postroom.cli.asker import Asker
    from postroom.deployment import Blueprint
    from postroom.review.journal import Journal
    from postroom.schemas.registry import Registry


@dataclass(frozen=True)
class Shared:
    registry: options.RegistryPath = None
    kafka: options.Kafka = None
    prefix: options.Prefix = options.DEFAULT_PREFIX
    user: options.User = None
    team: options.Team = None
    today: options.Today = None

    def for_asking(self, *, keeps_review: bool = False) -> "tuple[Blueprint, Asker]":
        from postroom.cli.asker import Asker
        from postroom.deployment import Blueprint

        registry = options.open_registry(self.registry)
        blueprint = Blueprint(registry, self.prefix, journal=self._journal(registry) if keeps_review else None)
        return blueprint, Asker.of(registry, self.user, self.team, self.today)

    def for_serving(self, host: str, port: int, *, with_gateway: bool = True) -> "Blueprint":
        from postroom.deployment import Blueprint
        from postroom.services.gateway.settings import GatewaySettings
        from postroom.settings import from_environment

        given = {"host": host, "port": port, "user": self.user, "team": self.team}
        gateway = from_environment(GatewaySettings).model_copy(update=given) if with_gateway else None
        registry = options.open_registry(self.registry)
        return Blueprint(registry, self.prefix, self.today, gateway=gateway, journal=self._journal(registry))

    def _journal(self, registry: "Registry") -> "Journal | None":
        from postroom.review.journal import Journal

        return None if self.kafka else Journal(registry.name)


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so it is shown the fields of the first parameter in its place.

    A command may declare one of them itself, to make it required.
    """
    _, *own = signature(command).parameters.values()
    names, common = [each.name for each in own], signature(Shared).parameters
    shown = [*own, *(each for name, each in common.items() if name not in names)]

    @wraps(command)
    def run(**given: Any) -> None:
        command(Shared(**{name: given[name] for name in common}), **{name: given[name] for name in names})

    vars(run)["__signature__"] = Signature([each.replace(kind=Parameter.KEYWORD_ONLY) for each in shown])
    run.__annotations__ = {each.name: each.annotation for each in shown}
    return run
