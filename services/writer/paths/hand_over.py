"""Whom a question for a person goes to, and what the asker is told."""

from postroom.schemas.paths import Escalation
from postroom.schemas.registry import HumanPath, Registry
from postroom.services.writer.words import escape


def front_desk(registry: Registry) -> list[str]:
    """The team for a question that fits no path: the owner of the first path that people answer, if there is one."""
    return [path.owner for path in registry.paths.values() if isinstance(path, HumanPath)][:1]


def receipt(escalation: Escalation, registry: Registry) -> str:
    reference = f"Your reference is {escape(escalation.id)}."
    if not escalation.route.targets:
        return (
            f"I cannot answer that myself, so I have passed it to the team that runs this service. {reference} "
            "Any reply will come from them directly, and not in this conversation."
        )
    [team] = escalation.route.targets
    contact = registry.teams[team].contact
    return (
        f"I have passed that to a person in the {escape(team)} team. {reference} "
        "The reply will come from them directly, and not in this conversation."
        + (f" You can reach them at {escape(contact)}." if contact else "")
    )
