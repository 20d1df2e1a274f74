"""What an owner needs to know of a text that code could not read in full: its words, and whose names it holds."""

from collections.abc import Iterator

from postroom.language.names import Name
from postroom.registry.ownership import is_visible
from postroom.schemas.axes import FieldMeasure
from postroom.schemas.plan import Measure, leaves_of
from postroom.schemas.review import Heard, Meaning
from postroom.services.extract import unread
from postroom.services.extract.grammar.phrases import Group, Named, Term
from postroom.services.extract.lattice.tokens import NAMES, WEAK, Lattice
from postroom.services.extract.reader import Outcome, Reader
from postroom.services.extract.vocabulary import Vocabulary

_MOST_UNKNOWN_WORDS = 2
_PERSONAL = {"i", "my", "id", "im", "ive"}


def heard(reader: Reader, outcome: Outcome) -> Heard | None:
    lattice, reading, vocabulary = outcome.lattice, outcome.reading, reader.vocabulary
    registry = vocabulary.registry
    if lattice is None or reading.kind == "reply" or (reading.kind == "figures" and reading.read_by != "model"):
        return None
    phrases = _perhaps_a_measure(lattice, outcome) if reading.kind == "off-topic" else reading.unread
    # A table's records are a measure only where its owner has opened them.
    names = [each for each in dict.fromkeys(_names_in(lattice)) if each.kind != "measure" or registry.knows(each.key)]
    if not any(name.kind == "measure" for name in names) and reading.kind != "off-topic":
        last = (leaf for show in reader.context.last for leaf in leaves_of(show.columns))
        names += [Name("measure", leaf.name) for leaf in last if isinstance(leaf, Measure)]
    teams = registry.teams
    audience = [team for team in teams if all(_sees(team, name, vocabulary) for name in names)]
    return Heard(
        unread=phrases,
        near=[
            Meaning(words=phrase, kind=name.kind, name=name.key, value=name.value)
            for phrase in phrases
            for name in _near(reader.lattice(phrase), vocabulary)
            if all(_sees(team, name, vocabulary) for team in audience)
        ],
        measures=[name.key for name in names if name.kind == "measure"],
        closed_to=[team for team in teams if team not in audience],
        is_first=not (reader.memory.plans or reader.memory.open),
    )


def _perhaps_a_measure(lattice: Lattice, outcome: Outcome) -> list[str]:
    """A text such as "takings last month" lacks only a synonym. Small talk and private matters are not kept."""
    unknown = set(lattice.untouched(*WEAK)) & {at for at, word in enumerate(lattice.words) if word.text.isalpha()}
    runs = [run for run in unread.unread_runs(lattice, 0) if unknown.intersection(range(*run))]
    is_short = sum(end - start for start, end in runs) <= _MOST_UNKNOWN_WORDS
    has_a_clue = outcome.is_unread or lattice.has("PERIOD", *NAMES)
    is_personal = any(word.text in _PERSONAL for word in lattice.words)
    return unread.phrases(lattice, runs) if is_short and has_a_clue and not is_personal else []


def _names_in(lattice: Lattice) -> Iterator[Name]:
    """Every sense of the words that name something, since any may be the one that is closed."""
    spans = {(token.start, token.end) for token in lattice.outline(*NAMES)}
    for token in (token for token in lattice.of(*NAMES) if (token.start, token.end) in spans):
        match token.values[0] if token.values else None:
            case Term(item=Measure(name=name)):
                yield Name("measure", name)
            case Term(item=attribute) if not isinstance(attribute, Measure):
                yield Name("measure", FieldMeasure("count", attribute.table).name)
            case Group(axis=axis):
                yield Name("dimension", axis)
            case Named(axis=axis, values=values):
                yield from (Name("value", axis, value) for value in values)


def _near(phrase: Lattice, vocabulary: Vocabulary) -> list[Name]:
    return unread.names_near(phrase, (0, len(phrase.words)), vocabulary) if phrase.words else []


def _sees(team: str, name: Name, vocabulary: Vocabulary) -> bool:
    registry = vocabulary.registry
    if name.kind == "measure":
        return is_visible(registry, name.key, team)
    if name.key not in vocabulary.names.values:  # A part of the date.
        return True
    if name.kind == "value":
        return any(name.value in each.values.get(name.key, ()) for each in vocabulary.catalogs.visible_to(team))
    return any(
        name.key in registry.dimensions_of(each) and is_visible(registry, each, team) for each in registry.measures
    )
