"""The measures that count a table's rows, and the things that its ids name."""

from collections.abc import Iterator

from postroom.warehouse.drafting.headers import Sense, plural, singular
from postroom.warehouse.drafting.meaning import Role
from postroom.warehouse.drafting.measures import Measure
from postroom.warehouse.drafting.sources import Column
from postroom.warehouse.drafting.tables import Table

_ANY_ROWS = ("rows", "records", "transactions", "entries")


def counts_of(table: Table) -> Iterator[Measure]:
    counted = {tuple((table.subject or "").split()), table.row_key and table.row_key.header.subject}
    for column in [*table.columns(Role.KEY), *table.columns(Role.LABEL)]:
        header = column.header
        is_id = header.subject != header.words and (table.role(column) is Role.KEY or header.has("name"))
        is_countable = header.has("thing", "event") or header.words[-1:] == ("id",)
        is_first = header.subject not in counted and not header.has("line")
        if is_id and is_countable and header.subject and is_first:
            counted.add(header.subject)
            yield _distinct(column, table)
    if (key := table.parent_key) and not key.header.subject and table.titled:
        things = plural(table.titled)
        yield Measure(f"number of {things}", table, {"sql": f"count(distinct {key.sql})"}, [things])
    keys = {"sql": "count(*)"}
    # Beside a column such as Transaction count, a row is no transaction.
    headers = [each.header for each in table.source.numbers if each.header.sense is Sense.COUNT]
    others = [each for each in _ANY_ROWS if not any(singular(each) in map(singular, one.words) for one in headers)]
    others = [] if table.is_lookup else others
    if table.subject:
        yield Measure(plural(table.subject), table, keys, others)
    elif table.noun == table.titled:
        # Only the title says what a row is, and "payments came to 12" would pass for an amount.
        yield Measure(f"number of {plural(table.noun)}", table, keys, [plural(table.noun), *others])
    else:
        yield Measure("rows", table, keys, others)


def _distinct(column: Column, table: Table) -> Measure:
    things, keys = plural(" ".join(column.header.subject)), {"sql": f"count(distinct {column.sql})"}
    if column.header.has("event"):
        return Measure(things, table, keys)
    return Measure(f"distinct {things}", table, keys, [things])
