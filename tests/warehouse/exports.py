"""Drafts a registry from small files and computes its measures, with no reader in between."""

import csv
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from postroom.registry.load import load_registry
from postroom.schemas.query import Period, Query
from postroom.warehouse.access import Warehouse
from postroom.warehouse.drafting.draft import draft


def day(number):
    return date(2025, 1, 1) + timedelta(days=number)


def write_csv(path, header, rows, delimiter=","):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header.split("|"), *rows])
    return Path(path)


class Drafted:
    def __init__(self, *paths, ask=None):
        folder = paths[0].parent
        self.draft = draft({path: {} for path in paths}, folder, ask)
        self.notes = "\n".join(self.draft.notes)
        self.path = folder / "semantic.yaml"
        self.rewrite(self.draft.text)

    def rewrite(self, text):
        self.path.write_text(text, "utf-8")
        self.registry = load_registry(self.path)
        self.measures = self.registry.measures

    def figure(self, name, start=None, end=None):
        return self.rows(name, start=start, end=end).get(())

    def by(self, name, axis):
        return {key: value for (key,), value in self.rows(name, axis).items()}

    def rows(self, name, *by, start=None, end=None):
        table = self.measures[name].table
        query = Query(measures=[name], by=list(by), period=start and Period(start=start, end=end))
        with closing(Warehouse(self.registry, [table])) as warehouse:
            rows = warehouse.run(table, warehouse.compilers[table].figures(query))
        return {row[: len(by)]: round(row[len(by)], 6) for row in rows}
