"""Gives each measure a label that no other has."""

from collections import defaultdict

from postroom.warehouse.drafting.headers import singular
from postroom.warehouse.drafting.measures import Measure
from postroom.warehouse.drafting.names import unused


def name_measures(measures: list[Measure]) -> dict[str, Measure]:
    for namesakes in _by_label(measures).values():
        if len({measure.table for measure in namesakes}) > 1:
            _add_tables(namesakes)
    for namesakes in _by_label(measures).values():
        if namesakes[1:]:
            _spell_out(namesakes)
    named: dict[str, Measure] = {}
    labels: set[str] = set()
    for measure in measures:
        if measure.label.lower() in labels:
            measure.label = unused(measure.label.lower(), labels, " ")
        labels.add(measure.label.lower())
        named[unused(measure.label.lower().replace(" ", "_"), named)] = measure
    taken = {singular(label) for label in labels}
    for measure in measures:
        # A label wins over another measure's synonym.
        measure.synonyms = [each for each in dict.fromkeys(measure.synonyms) if singular(each.lower()) not in taken]
    return named


def _by_label(measures: list[Measure]) -> dict[str, list[Measure]]:
    groups = defaultdict(list)
    for measure in measures:
        groups[measure.label.lower()].append(measure)
    return groups


def _add_tables(namesakes: list[Measure]) -> None:
    """The plain label stays with one that a team's others only lead to: the price of a sale, and not of a product."""
    bare = namesakes[0].label
    counts_rows = [each for each in namesakes if each.keys["sql"] == "count(*)" and each.table.subject]
    joining = [each for each in namesakes if all(other.table in each.table.reached() for other in namesakes)]
    keeper = next(iter(counts_rows if len(counts_rows) == 1 else joining), None)
    for measure in namesakes:
        if measure is not keeper:
            table = measure.table
            owner = table.subject if table.is_lookup and measure.column else table.name.replace("_", " ")
            owned = f"{_average(bare)}{owner} {bare.removeprefix(_average(bare))}"
            measure.label = owned if measure.column or not keeper else f"{bare} in {owner}"
            measure.synonyms = [f"{owner} {each}" for each in measure.synonyms] if keeper else [bare, *measure.synonyms]


def _spell_out(namesakes: list[Measure]) -> None:
    """Amount (EUR) beside Amount (USD), or a column Orders beside a count of order ids."""
    bare = namesakes[0].label
    for measure in namesakes:
        if not measure.column:
            measure.label = f"count of {bare}"
        elif not measure.parted_by:
            whole = " ".join(measure.column.header.words)
            measure.label = _average(bare) + whole.removeprefix(_average(bare)) if whole else bare
            measure.synonyms.append(bare)


def _average(label: str) -> str:
    return "average " if label.startswith("average ") else ""
