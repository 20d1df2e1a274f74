"""What an entry leads to: a word to add to the registry, or a golden question."""

from typing import Any

import yaml

from postroom.errors import PostroomError
from postroom.language.words import plain_words
from postroom.registry.document import nearest
from postroom.registry.ownership import is_visible
from postroom.schemas.answer import Subject
from postroom.schemas.base import Value
from postroom.schemas.query import Fact
from postroom.schemas.registry import Registry
from postroom.schemas.review import Meaning


class Change(Value):
    words: str
    means: str
    """A measure, a dimension, or DIMENSION=VALUE."""
    yaml: str
    """What to add to semantic.yaml."""


def change_for(meaning: Meaning) -> Change:
    *keys, last = place_of(meaning)
    content: dict[str, Any] = {last: [meaning.words]}
    for key in reversed(keys):
        content = {key: content}
    means = f"{meaning.name}={meaning.value}" if meaning.kind == "value" else meaning.name
    return Change(words=meaning.words, means=means, yaml=_yaml(content, inline_lists=True))


def place_of(meaning: Meaning) -> tuple[str, ...]:
    """The keys of the list in semantic.yaml that the words belong in."""
    if meaning.kind == "value":
        return "dimensions", meaning.name, "aliases", meaning.value
    return f"{meaning.kind}s", meaning.name, "synonyms"


def nameable(registry: Registry, team: str | None) -> dict[str, list[str]]:
    """The measures and dimensions that a team can give a word to. With no team, all of them."""
    visible = [
        name
        for name, measure in registry.measures.items()
        if not measure.hidden and (team is None or is_visible(registry, name, team))
    ]
    dimensions = dict.fromkeys(dimension for name in visible for dimension in registry.dimensions_of(name))
    return {"measure": visible, "dimension": list(dimensions)}


def meaning_of(words: str, means: str, registry: Registry, team: str | None) -> Meaning:
    """Reads `means` as `Change` writes it."""
    words, known = " ".join(words.split()), nameable(registry, team)
    name, equals, value = (part.strip() for part in means.partition("="))
    if not plain_words(words):
        raise PostroomError("Give the words that people use.")
    if name in known["measure"] and not equals:
        return Meaning(words=words, kind="measure", name=name)
    if name in known["dimension"] and (value or not equals):
        return Meaning(words=words, kind="value" if value else "dimension", name=name, value=value)
    hint = nearest(name, [*known["measure"], *known["dimension"]])
    raise PostroomError(f"{means!r} is not a measure, a dimension or DIMENSION=VALUE. {hint}")


def listed_words(registry: Registry, team: str | None) -> set[tuple[str, ...]]:
    """Every synonym and alias of what the team can name."""
    known = nameable(registry, team)
    dimensions = [registry.dimensions[name] for name in known["dimension"] if name in registry.dimensions]
    lists = [each.synonyms for each in dimensions] + [registry.measures[name].synonyms for name in known["measure"]]
    lists += [others for each in dimensions for others in each.aliases.values()]
    return {tuple(plain_words(words)) for each in lists for words in each}


def golden_for(about: Subject, understood: str, registry: Registry) -> str:
    """An item for a goldens file. Words that lean on an earlier turn give way to what they were understood as."""
    if about.status in ("escalated", "replied") or not (
        ask := about.question if about.is_first and about.question else understood
    ):
        return ""
    golden: dict[str, Any] = {"ask": ask, "team": about.team, "today": about.today, "status": "answered"}
    if about.status == "answered":
        golden["label"] = about.route and about.route.label
        golden["figures"] = [_figure(fact, registry) for fact in about.figures]
    return _yaml([_given(golden)], inline_lists=False)


def _figure(fact: Fact, registry: Registry) -> dict[str, Any]:
    """The last digit is the golden's tolerance, so it stops short of the noise in a sum of floats."""
    value = f"{fact.value:.{6 if abs(fact.value) < 1 else 2}f}".rstrip("0").rstrip(".")
    measure = fact.measure if fact.measure in registry.measures else None
    return _given({"value": value, "kind": fact.kind != "value" and fact.kind, "measure": measure, "by": fact.by})


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _yaml(content: object, *, inline_lists: bool) -> str:
    style = None if inline_lists else False
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=1_000, default_flow_style=style)
