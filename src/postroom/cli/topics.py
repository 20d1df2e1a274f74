"""`postroom topics`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli import options

if TYPE_CHECKING:
    from postroom.topology import Topology


def topics(
    create: Annotated[bool, typer.Option("--create", help="Create those that are missing.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="List them as JSON.")] = False,
    partitions: Annotated[
        int, typer.Option(min=1, envvar="POSTROOM_PARTITIONS", help="The most copies a service can use.")
    ] = 4,
    replicas: Annotated[
        int | None, typer.Option(min=1, envvar="POSTROOM_REPLICAS", help="Default: 3, or all of fewer brokers.")
    ] = None,
    registry: options.RegistryPath = None,
    kafka: options.Kafka = None,
    prefix: options.Prefix = options.DEFAULT_PREFIX,
) -> None:
    """List the topics and ACLs, or create the topics."""
    from postroom.topology import topology

    if create and not kafka:
        raise typer.BadParameter("--create needs --kafka HOST:PORT.")
    graph = topology(options.open_registry(registry), prefix)
    if create and kafka:
        from postroom.runtime.kafka.admin import create_topics, partition_counts
        from postroom.runtime.kafka.transport import KafkaTransport

        created = options.run(create_topics(KafkaTransport(kafka), graph.topics, partitions, replicas))
        there = options.run(partition_counts(KafkaTransport(kafka))).keys() & {t.name for t in graph.topics} - {
            *created
        }
        typer.echo(f"Created {len(created)} topics; {len(there)} were there already.")
    else:
        listing = _listing(graph, partitions)
        typer.echo(json.dumps(listing, indent=2) if as_json else _as_text(listing))


def _listing(graph: "Topology", partitions: int) -> dict[str, Any]:
    acls = {service: graph.acls(service) for service in graph.services} | graph.outsiders_acls()
    return {
        "topics": [
            {"name": t.name, "partitions": t.partitions or partitions, "config": t.config} for t in graph.topics
        ],
        "acls": {who: [acl._asdict() for acl in granted] for who, granted in acls.items()},
    }


def _as_text(listing: dict[str, Any]) -> str:
    width = max(len(topic["name"]) for topic in listing["topics"])
    lines = ["Topics"]
    for topic in listing["topics"]:
        settings = {"partitions": topic["partitions"], **topic["config"]}
        lines.append(f"  {topic['name']:{width}}  " + " ".join(f"{name}={value}" for name, value in settings.items()))
    for who, acls in listing["acls"].items():
        lines += ["", f"ACLs of {who}"]
        lines += [f"  {acl['operation']:5}  {acl['resource']:15}  {acl['name']}{'*' * acl['prefixed']}" for acl in acls]
    return "\n".join(lines)
