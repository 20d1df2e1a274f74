"""Which rows a table has: those that pass its tests and take a place in its rankings."""

from collections import Counter
from collections.abc import Iterator

from postroom.plans.absent import EveryRow, admits_absent
from postroom.plans.context import Context
from postroom.plans.figures import Key, Table, passes
from postroom.plans.ordering import in_order_of_figures, in_order_of_names, in_plain_order, in_their_groups
from postroom.plans.units import direction_of
from postroom.schemas.plan import Change, Expr, Rows, Test, Top, Where, layers_of, tests_of


def choose(table: Table, groups: tuple[str, ...], context: Context) -> None:
    """Fills in the table's rows. A ranking is made within each value of `groups`."""
    deciding = table.frame._replace(role="deciding")
    table.deciders = {expr: context.series(expr, deciding) for expr in _deciding_figures(table.rows)}
    table.is_known = all(series.is_known for series in table.deciders.values())
    used = [*table.deciders.values(), *table.columns]
    chosen = [each for series in used for each in series.deliveries if each.is_chosen]
    sent = (key for each in chosen for key in each.cells) if chosen else (key for each in used for key in each.keys)
    keys = list(dict.fromkeys(sent))
    tests = tests_of(table.rows)
    if tests and all(admits_absent(test, context.registry) for test in tests):
        keys = EveryRow(table.deciders[tests[0].left], groups, context).in_all_groups(keys)
    if not (keys and table.is_known):
        table.total_rows = chosen[0].total_rows if chosen else 0
        return
    keys = in_plain_order(keys, table)
    table.total_rows = len(keys)
    for layer in layers_of(table.rows):
        if isinstance(layer, Where):
            keys = [key for key in keys if _passes(table, layer.test, key)]
            table.total_rows = len(keys)
        else:
            is_descending = direction_of(layer.end, layer.by, context.registry) == "desc"
            keys = _ranked(table, layer, keys, groups, is_descending=is_descending)
    table.keys, table.contenders = keys, table.contenders or keys
    if chosen:
        table.total_rows = chosen[0].total_rows


def _deciding_figures(rows: Rows | None) -> Iterator[Expr]:
    for layer in layers_of(rows):
        if isinstance(layer, Where):
            yield from (layer.test.left, layer.test.right)
        elif layer.by:
            yield layer.by


def _passes(table: Table, test: Test, key: Key) -> bool:
    left, right = table.deciders[test.left].counted(key), table.deciders[test.right].counted(key)
    if left is None or right is None or (left.is_absent and right.is_absent):
        return False
    return passes(left.value, test.comparator, right.value)


def _ranked(table: Table, top: Top, keys: list[Key], groups: tuple[str, ...], *, is_descending: bool) -> list[Key]:
    """Equal figures go by name, so the order never depends on that of the replies."""
    axes, series = table.frame.axes, top.by and table.deciders[top.by]
    within = [index for index, axis in enumerate(axes) if axis in (*groups, top.per)]
    figures = {key: figure.value for key in keys if series and (figure := series.found(key))}
    keys = in_order_of_names(keys, axes, is_descending=is_descending and not series)
    keys = in_their_groups(in_order_of_figures(keys, figures, is_descending=is_descending), axes, within)
    table.contenders = keys
    if not top.limit:
        return keys
    if series:
        if isinstance(top.by, Change):
            table.unranked = len(set(keys).intersection(series.keys) - figures.keys())
        keys = [key for key in keys if key in figures]
    end = top.skip + top.limit
    keys = table.contenders = _without_a_nameless_winner(table, keys, within, end)
    if series and not within and len(keys) > end:
        table.is_tied = passes(figures[keys[end - 1]], "=", figures[keys[end]])
    return _places(keys, within, top.skip, end)


def _without_a_nameless_winner(table: Table, keys: list[Key], within: list[int], end: int) -> list[Key]:
    """The sales that have no product are not a product, and so not the best one."""
    ranked = [index for index in range(len(table.frame.axes)) if index not in within]
    if len(ranked) != 1:
        return keys
    [index] = ranked
    if any(key[index] is None for key in _places(keys, within, 0, end)):
        table.nameless = table.frame.axes[index]
    return [key for key in keys if key[index] is not None]


def _places(keys: list[Key], within: list[int], start: int, end: int) -> list[Key]:
    """In each group, the rows after the place `start`, up to the place `end`."""
    taken: Counter[Key] = Counter()
    kept = []
    for key in keys:
        group = tuple(key[index] for index in within)
        taken[group] += 1
        if start < taken[group] <= end:
            kept.append(key)
    return kept
