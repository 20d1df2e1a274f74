"""`postroom review`."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from postroom.cli import options, terminal
from postroom.errors import PostroomError

if TYPE_CHECKING:
    from postroom.review.fixes import Change
    from postroom.review.report import Entry, Kept, Review, Stop
    from postroom.schemas.registry import Registry

EXAMPLES_SHOWN = 3


def review(
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole review as JSON.")] = False,
    add: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="WORDS NAME", help="Print a patch by which WORDS mean a measure, dimension or DIM=VALUE."),
    ] = None,
    golden: Annotated[str | None, typer.Option(metavar="ID", help="Print that question as a golden.")] = None,
    erase: Annotated[
        str | None, typer.Option(metavar="USER", help="Delete all that this machine keeps of her.")
    ] = None,
    team: Annotated[str | None, typer.Option(metavar="NAME", help="Only what this team may see. Default: all.")] = None,
    user: Annotated[str | None, typer.Option(metavar="NAME", help="The same, for this user's team.")] = None,
    registry: options.RegistryPath = None,
    kafka: options.Kafka = None,
    prefix: options.Prefix = options.DEFAULT_PREFIX,
) -> None:
    """List feedback and unanswered questions, each with its fix."""
    from postroom.review.report import review_of

    if sum(map(bool, (as_json, add, golden, erase))) > 1:
        raise typer.BadParameter("give only one of --json, --add, --golden and --erase.")
    path = options.registry_path(registry)
    company = options.open_registry(path)
    if not (team := options.team_of(company, team, user)) and user:
        raise PostroomError(f"{user} is in no team, so nothing is hers to review.")
    if add:
        return _print_patch(path, company, team, *add)
    if erase:
        return _erase(company, erase, kafka)
    found = review_of(options.run(_kept(company, kafka, prefix)), company, team)
    for warning in found.warnings:
        options.note(warning)
    if golden:
        return typer.echo(_golden(found, golden), nl=False)
    return typer.echo(found.model_dump_json().encode() if as_json else terminal.printable("\n".join(_lines(found))))


async def _kept(registry: "Registry", kafka: str | None, prefix: str) -> "Kept":
    from postroom.review.journal import Journal
    from postroom.review.sources import from_journal, from_log

    if kafka:
        from postroom.runtime.kafka.admin import require_topics
        from postroom.runtime.kafka.transport import KafkaTransport

        await require_topics(transport := KafkaTransport(kafka), [f"{prefix}.feedback"])
        return await from_log(transport, prefix)
    kept = await from_journal(journal := Journal(registry.name))
    if not (kept.feedback or kept.notes) and (others := journal.other_companies()):
        kept.warnings.append(f"There are records for {', '.join(others)}. Give that --registry to see them.")
    return kept


def _print_patch(path: Path, registry: "Registry", team: str | None, words: str, means: str) -> None:
    from postroom.language.words import plain_words
    from postroom.review.fixes import listed_words, meaning_of, place_of
    from postroom.review.patching import patch

    meaning = meaning_of(words, means, registry, team)
    if tuple(plain_words(words)) in listed_words(registry, team):
        raise PostroomError(f"The registry has {meaning.words!r} already, as a synonym or an alias.")
    typer.echo(patch(path, place_of(meaning), meaning.words).encode(), nl=False)


def _erase(registry: "Registry", user: str, kafka: str | None) -> None:
    from postroom.review.journal import Journal

    if kafka:
        raise PostroomError("Kafka cannot delete one user's records. docs/operations.md says how to erase them there.")
    count = Journal(registry.name).erase(user)
    typer.echo(f"Deleted {count} record{'' if count == 1 else 's'} of {user}.")


def _golden(found: "Review", question_id: str) -> str:
    entries = [*found.feedback, *found.model_readings, *(each for stop in found.unanswered for each in stop.questions)]
    if not (goldens := [each.golden for each in entries if each.id == question_id and each.golden]):
        raise PostroomError(f"The review offers no golden for {question_id!r}.")
    return indent(goldens[0], "  ")


def _lines(found: "Review") -> Iterator[str]:
    sections = {
        "Feedback": [_entry(each) for each in found.feedback],
        "Unanswered": [_stop(each) for each in found.unanswered],
        "Read by a model": [_entry(each) for each in found.model_readings],
        "Handed to a person": [_entry(each) for each in found.hand_overs],
    }
    if not any(sections.values()):
        yield f"There is nothing to review{f' for {found.team}' if found.team else ''}."
    for number, (title, items) in enumerate((title, items) for title, items in sections.items() if items):
        yield "\n" * bool(number) + title
        for heading, *details in items:
            yield f"  {heading}"
            yield from (indent(line, "    ") for line in details)


def _entry(entry: "Entry") -> list[str]:
    rating = entry.rating and f"thumbs {entry.rating}"
    about = [f"{entry.at:%Y-%m-%d %H:%M}", entry.user, rating, _for(entry.teams), entry.id]
    return [
        _quoted(entry.question) if entry.question else entry.understood or "(The question was not kept.)",
        ", ".join(filter(None, about)),
        *([f"Understood: {entry.understood}"] if entry.understood and entry.question else []),
        *(f"Comment: {comment}" for comment in entry.comments),
        *map(_command, entry.changes),
        *([f"Golden: postroom review --golden {shlex.quote(entry.id)}"] if entry.golden and entry.id else []),
    ]


def _stop(stop: "Stop") -> list[str]:
    cause = _quoted(stop.words) if stop.words else f"Because {stop.reason}"
    questions = dict.fromkeys(_quoted(each.question or each.understood) for each in stop.questions)
    fixes = [*map(_command, stop.changes)] or [f"Fix: postroom review --add {shlex.quote(stop.words)} NAME"]
    return [
        f"{cause}: {stop.count} question{'' if stop.count == 1 else 's'}, {_for(stop.teams)}",
        *list(questions)[:EXAMPLES_SHOWN],
        *(["The registry has these words now."] if stop.is_in_registry else fixes if stop.words else []),
    ]


def _command(change: "Change") -> str:
    return f"Fix: postroom review --add {shlex.join([change.words, change.means])}"


def _for(teams: list[str]) -> str:
    return f"for {' and '.join(teams) or 'no team'}"


def _quoted(text: str) -> str:
    return f'"{" ".join(text.split())}"'
