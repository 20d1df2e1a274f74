"""What the registry and the catalog can answer by themselves: help, definitions, owners, and what is near."""

from collections.abc import Sequence

from postroom.language.display import is_currency, listing, plural
from postroom.registry.ownership import may_see_formula
from postroom.services.extract.vocabulary import Vocabulary

_MOST_LISTED = 40
_MARKUP = str.maketrans({mark: f"\\{mark}" for mark in "\\`*[]<>|"} | {"\n": " "})
_LEVELS = {"last": "the last level", "first": "the first level", "average": "the average level"}


def plain(text: str) -> str:
    """A reading's text is Markdown, and what the asker or the data wrote must stay text in it."""
    return text.translate(_MARKUP)


def some(names: Sequence[str], most: int) -> str:
    return listing(list(names)) if len(names) <= most else f"{', '.join(names[:most])} and {len(names) - most:,} more"


class Replies:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._registry = vocabulary, vocabulary.registry

    def _labels(self, measures: Sequence[str]) -> list[str]:
        return [self._registry.measure_label(name) for name in measures]

    def example(self) -> str:
        vocabulary = self._vocabulary
        if not vocabulary.answerable:
            return "What can I ask?"
        name = vocabulary.answerable[0]
        rows = [f"by {self._registry.dimension_label(each)}" for each in vocabulary.dimensions_of([name])[:1]]
        return " ".join([*self._labels([name]), *rows, *(["last month"] if self._registry.is_dated(name) else [])])

    def offer(self) -> str:
        measures = some(self._labels(self._vocabulary.answerable), 12)
        if not measures:
            return "No measure with a source is open to you."
        return plain(f'I can give you figures for {measures}. Try "{self.example()}", or "What can I ask?"')

    def help(self) -> str:
        vocabulary, registry = self._vocabulary, self._registry
        by_owner: dict[str, list[str]] = {}
        for name in vocabulary.answerable:
            owners = {registry.owner_of(name) or registry.owner_of(part) or "" for part in registry.parts_of(name)}
            by_owner.setdefault(owners.pop() if len(owners) == 1 else "several teams", []).append(name)
        measures = [f"{owner}: {some(self._labels(names), _MOST_LISTED)}" for owner, names in by_owner.items()]
        dimensions = [
            f"{registry.dimension_label(name)}: {some(vocabulary.sorted_values(name), 5)}".rstrip(": ")
            for name in vocabulary.dimensions_of([])
        ]
        unsourced = [name for name in vocabulary.visible if name not in vocabulary.answerable]
        blocks = [
            f"You can ask about these measures of {plain(registry.name)}, by the team that owns them:",
            _bullets(measures),
            "Filter them or break them down by:" if dimensions else "",
            _bullets(dimensions),
            plain(f"Known, but with no source: {some(self._labels(unsourced), _MOST_LISTED)}." if unsourced else ""),
            "You can also ask about:" if registry.paths else "",
            _bullets([path.description for path in registry.paths.values()]),
            "Ask for any period, a trend, a top 5, a share or a comparison, and then change one part at a time. "
            + plain(f'Try "{self.example()}".'),
        ]
        return "\n\n".join(filter(None, blocks))

    def values(self, dimension: str) -> str:
        values, label = self._vocabulary.sorted_values(dimension), self._registry.dimension_label(dimension)
        if not values:
            return plain(f"I have no list of {plural(label)}.")
        count = f"{len(values):,} {plural(label) if len(values) > 1 else label}"
        if self._vocabulary.catalogs.is_incomplete(dimension, self._vocabulary.home):
            count = f"at least {count}"
        return plain(f"The data you can ask about has {count}: {some(values, _MOST_LISTED)}.")

    def definition(self, name: str) -> str:
        registry, measure = self._registry, self._registry.measures[name]
        label = registry.measure_label(name)
        if name not in self._vocabulary.visible:
            return plain(f"{_capital(label)} is not open to your team. {self.owner(name)}")
        sentences = [f"{_capital(label)}: {(measure.description or 'the registry has no description').rstrip('.')}."]
        if is_currency(measure.unit) or measure.unit not in ("count", "ratio"):
            sentences.append(f"It is given in {measure.unit}.")
        if measure.over_time in _LEVELS:
            sentences.append(f"For a period it is {_LEVELS[measure.over_time]}, not a sum.")
        sentences += [self.owner(name), self.reach(name)]
        return " ".join(filter(None, [plain(" ".join(filter(None, sentences))), self._formula(name)]))

    def _formula(self, name: str) -> str:
        measure, home = self._registry.measures[name], self._vocabulary.home
        if measure.ratio:
            return plain(
                "It is {} divided by {}.".format(*self._labels([measure.ratio.numerator, measure.ratio.denominator]))
            )
        if measure.derived:
            return plain(f"It is worked out as {' '.join(measure.derived.split())}.")
        if not measure.sql:
            return ""
        if not may_see_formula(self._registry, name, home):
            asker = f"you are asking as {home}" if home else "you are in no team"
            return plain(f"Its formula is not published, and {asker}.")
        formula = " ".join((f"{measure.sql} where {measure.where}" if measure.where else measure.sql).split())
        return f"Its formula is `` {formula} ``." if "`" in formula else f"Its formula is `{formula}`."

    def owner(self, name: str) -> str:
        registry = self._registry
        owners = dict.fromkeys(filter(None, map(registry.owner_of, [name, *registry.parts_of(name)])))
        teams = [f"{team} ({contact})" if (contact := registry.teams[team].contact) else team for team in owners]
        label = registry.measure_label(name)
        return f"The owner of {label} is {listing(teams)}." if teams else f"No team owns {label}."

    def reach(self, name: str) -> str:
        """What the measure can be broken down by."""
        if name not in self._vocabulary.answerable:
            return "It has no source."
        rows = [self._registry.dimension_label(each) for each in self._registry.dimensions_of(name)]
        rows += ["date"] if self._registry.is_dated(name) else []
        return f"It can be broken down by {listing(rows)}." if rows else ""

    def contacts(self) -> str:
        teams = [f"{name}: {team.contact or 'no contact is listed'}" for name, team in self._registry.teams.items()]
        return f"Each measure has a team that owns it:\n\n{_bullets(teams)}"

    def instead_of(self, name: str, needed: set[str]) -> str:
        """For a measure that cannot be given as asked: who owns it, and what is near. Otherwise nothing."""
        vocabulary, registry = self._vocabulary, self._registry
        if name in vocabulary.answerable:
            if needed <= set(registry.dimensions_of(name)):
                return ""
            return f"{self.owner(name)} {self.reach(name)}"
        siblings = [each for each in vocabulary.answerable if registry.owner_of(each) == registry.owner_of(name)]
        near = some(self._labels(siblings or vocabulary.answerable), 6)
        return f"{self.owner(name)} I do have {near}." if near else self.owner(name)


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {plain(line)}" for line in lines)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
