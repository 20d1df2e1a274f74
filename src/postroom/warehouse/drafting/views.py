"""Tables of only some of a file's rows, for a figure that must not be taken from every row."""

from typing import NamedTuple

from postroom.warehouse.drafting.names import identifier
from postroom.warehouse.drafting.sources import Column
from postroom.warehouse.drafting.tables import Table
from postroom.warehouse.files.load import quoted


class View(NamedTuple):
    name: str
    sql: str
    columns: frozenset[Column]
    """Those that it can still be broken down by."""


def all_rows(table: Table) -> str:
    made = f", {table.dating.formula} AS {quoted(table.dating.name)}" if table.dating and table.dating.formula else ""
    return f"SELECT *{made} FROM {table.source.sql}"


def first_rows(table: Table, key: Column, figure: Column) -> View:
    """One row for each value of the key."""
    table.source.keep_as_code(key)
    place = f"row_number() OVER (PARTITION BY {key.sql} ORDER BY {figure.sql} IS NULL, rowid)"
    alike = (each for each in table.verdicts if table.source.determines(key, each))
    name = f"{table.name}_by_{identifier(key.name)}"
    return View(name, f"{all_rows(table)} QUALIFY {key.sql} IS NULL OR {place} = 1", frozenset(alike))


def closing_rows(table: Table, balance: Column) -> View:
    """Each day's last row. On a day when another account moved, an account still has its latest balance."""
    assert table.dating
    ledger, time = table.relations.ledgers[balance], quoted(table.dating.name)
    divided = (each.column for each in table.relations.dividers_of(balance) if each.column.distinct > 1)
    accounts = list(dict.fromkeys(filter(None, [ledger.account, *divided])))

    def last_rows(*within: str) -> str:
        order = f"{table.dating and table.dating.sql} DESC, rowid{'' if ledger.is_newest_first else ' DESC'}"
        place = f"row_number() OVER (PARTITION BY {', '.join(within)} ORDER BY {order})"
        return f"{all_rows(table)} WHERE {balance.sql} IS NOT NULL QUALIFY {place} = 1"

    for account in accounts:
        table.source.keep_as_code(account)
    keys = [each.sql for each in accounts]
    sql = last_rows(*keys, table.dating.day)
    if accounts:
        days = f"SELECT {time} FROM ({last_rows(table.dating.day)})"
        each = f"SELECT DISTINCT {', '.join(keys)} FROM {table.source.sql}"
        sql = (
            f"SELECT * FROM (SELECT * FROM ({days}) CROSS JOIN ({each})) AS days "
            f"ASOF JOIN ({sql}) AS closing USING ({', '.join(keys)}, {time})"
        )
    alike = (
        each
        for each in table.verdicts
        if each.distinct == 1 or any(table.source.determines(key, each) for key in accounts)
    )
    return View(f"{table.name}_closing", sql, frozenset(alike))
