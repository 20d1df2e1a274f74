"""From files to a draft: read them, weigh each column's meaning, link the tables, and name what they give."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from postroom.warehouse.drafting import document
from postroom.warehouse.drafting.counts import counts_of
from postroom.warehouse.drafting.dating import zone_of
from postroom.warehouse.drafting.dimensions import aliases, choose_dimensions
from postroom.warehouse.drafting.figures import FIGURES, measures_of
from postroom.warehouse.drafting.headers import Header
from postroom.warehouse.drafting.labels import name_measures
from postroom.warehouse.drafting.links import form_teams, link
from postroom.warehouse.drafting.meaning import Role, Strength
from postroom.warehouse.drafting.measures import Measure, Undraftable
from postroom.warehouse.drafting.names import unused
from postroom.warehouse.drafting.notes import Notes
from postroom.warehouse.drafting.opening import open_files
from postroom.warehouse.drafting.sources import Column
from postroom.warehouse.drafting.suggestions import Suggestion, suggestions
from postroom.warehouse.drafting.tables import Ask, Table, interpret
from postroom.warehouse.files.load import scratch_database

_MOST_STATES = 12


class Draft(NamedTuple):
    text: str
    notes: list[str]
    """Each guess, and everything that was left out."""
    suggestions: list[list[Suggestion]]
    """For each kind of question, some that the draft should answer, the best first."""


def draft(files: dict[Path, dict[str, Any]], folder: Path, ask: Ask | None = None) -> Draft:
    """`files` gives each its options. With nobody to `ask`, a column whose meaning is in doubt is left out."""
    notes = Notes()
    with scratch_database("UTC") as database:
        tables = [interpret(source, ask) for source in open_files(database, files, notes)]
        link(tables, notes)
        form_teams(tables)
        choose_dimensions(tables, notes)
        measures = name_measures([measure for table in tables for measure in _measures(table, notes)])
        for table in tables:
            _note_dating(table, notes)
            _note_figures(table, [each for each in measures.values() if each.table is table], notes)
            _note_void_rows(table, notes)
            _note_omissions(table, measures, notes)
        zone = _zone(tables, notes)
        text = document.text(tables, measures, aliases(tables, notes), zone, folder, notes.omissions)
        return Draft(text, notes.paragraphs(), suggestions(measures))


def _measures(table: Table, notes: Notes) -> Iterator[Measure]:
    for column in table.columns(*FIGURES):
        try:
            yield from measures_of(column, table.verdicts[column].roles[0], table)
        except Undraftable as why:
            notes.left_out(table.source.place, f"{column.name}, since {why}.")
    yield from counts_of(table)


def _zone(tables: list[Table], notes: Notes) -> str:
    zone = zone_of([table.source for table in tables])
    if zone != "UTC":
        place = next(table.source.place for table in tables if table.source.offsets)
        why = "it has the offsets that the times are written with" if zone else "no zone has all the times' offsets"
        notes.guessed(place, f"Days are those of the time zone {zone or 'UTC'}, since {why}.")
    return zone or "UTC"


def _note_dating(table: Table, notes: Notes) -> None:
    source, dating = table.source, table.dating
    if name := source.options.unpivot:
        notes.guessed(source.place, f"The columns for each {source.grain_across} hold one figure, called {name}.")
    if table.is_lookup and not dating:
        return
    if not table.dated_by:
        notes.guessed(source.place, "No column dates the rows, so a question cannot name a period.")
    elif not dating:
        notes.guessed(source.place, f"The rows are dated by {table.dated_by.name}.")
    elif source.options.unpivot and len(dating.parts) == 1:
        if dating.formula:
            notes.guessed(source.place, "The year is that in the title.")
    else:
        others = [
            each.name for each in source.columns if each.kind == "date" and each.filled and each not in dating.parts
        ]
        whole = "" if dating.grain == "day" else f", and each is for a whole {dating.grain}"
        by = " and ".join(part.name for part in dating.parts)
        notes.guessed(source.place, f"The rows are dated by {by}{whole}{f', not by {_either(others)}' * bool(others)}.")


def _note_figures(table: Table, measures: list[Measure], notes: Notes) -> None:
    """Columns with the same guess share a line."""
    guesses: dict[str, dict[str, None]] = {}
    for measure in measures:
        if measure.column and measure.guess:
            unit = measure.keys["unit"] if not measure.parted_by else None
            guess = measure.guess + (f"; in {unit}" if unit else "")
            guesses.setdefault(guess, {})[measure.column.name] = None
    for column in table.columns(Role.KEY, Role.LABEL):
        is_joined = column is table.key or any(column is link.by for link in table.links)
        if column.kind == "number" and not is_joined and (verdict := table.verdicts[column]).strength <= Strength.NAME:
            guesses.setdefault(f"{verdict.roles[0].value}, since {verdict.because}", {})[column.name] = None
    for guess, names in guesses.items():
        notes.guessed(table.source.place, f"{', '.join(names)}: {guess}.")


def _note_void_rows(table: Table, notes: Notes) -> None:
    for column in table.columns(Role.LABEL) if table.columns(Role.SUM) else ():
        values = table.source.values(column) if column.distinct <= _MOST_STATES else []
        if void := [value for value in values if Header.of(str(value)).mentions("void")]:
            remedy = "To leave them out, give the measures a `where`."
            notes.guessed(table.source.place, f"Rows whose {column.name} is {_either(void)} count too. {remedy}")


def _note_omissions(table: Table, measures: dict[str, Measure], notes: Notes) -> None:
    for column in table.source.columns:
        verdict = table.verdicts.get(column)
        if verdict and (verdict.roles[1:] or verdict.roles == (Role.NONE,)):
            lines = [line for role in verdict.roles for line in _lines_to_add(column, role, table, measures)]
            notes.left_out(table.source.place, f"{column.name}, since {verdict.because}.", *lines)
        elif column.unreadable and not verdict:
            notes.unreadable(column.unreadable)
        elif not column.filled and not column.header.has("line"):
            notes.empty(table.source.place, column.name)


def _lines_to_add(column: Column, role: Role, table: Table, taken: dict[str, Measure]) -> Iterator[str]:
    if role in (Role.KEY, Role.LABEL) or (role is Role.NONE and column.type == "VARCHAR"):
        yield f"To filter and break down by it, add to the `dimensions` of {table.name}:"
        yield f"  {document.pair(unused('_'.join(column.header.words), table.dimensions), column.name)}"
    elif role in FIGURES:
        try:
            measures = measures_of(column, role, table)
        except Undraftable:
            return
        if view := measures[0].view:
            yield f"If it is {role.value}, add to `tables` and to `measures`:"
            yield f"  {document.pair(view.name, document.table_entry(table, view))}"
        else:
            yield f"If it is {role.value}, add to `measures`:"
        for measure in measures:
            measure.label = unused(measure.label, [each.label for each in taken.values()], " ")
            yield f"  {document.pair(unused(measure.label.replace(' ', '_'), taken), document.measure_entry(measure))}"


def _either(names: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1] if names else ""]))
