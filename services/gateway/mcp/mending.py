"""Tells a model how to mend a plan that was refused. It draws only on the asker's own catalog."""

from collections.abc import Awaitable, Callable, Collection
from difflib import get_close_matches

from postroom.schemas.axes import GRAINS, is_dimension
from postroom.schemas.plan import All, Measure, Names, Plan, walk
from postroom.services.gateway.catalog import MAX_VALUES, VisibleCatalog

LookUp = Callable[[str, str | None, int], Awaitable[VisibleCatalog]]
"""Takes the words to search for, the one dimension to list if any, and the most values."""

FORMAT = (
    "A plan has `steps` and `show`. Each step has an `id` of your choosing and an `op`, and names earlier steps by "
    "their ids. A period's `end` is the first day after it. For MEASURE by DIMENSION in May 2025: "
    '{"steps": [{"id": "m", "op": "measure", "name": "MEASURE"}, {"id": "r", "op": "all", "axes": ["DIMENSION"]}], '
    '"show": [{"columns": ["m"], "rows": "r", "scope": {"period": {"start": "2025-05-01", "end": "2025-06-01"}}}]}. '
    'To filter, give the scope "keep": [{"axis": "DIMENSION", "values": ["VALUE"]}].'
)
_MOST_NAMES = 20
_MOST_VALUES_CHECKED = 5


async def advice_on(plan: Plan, look_up: LookUp) -> list[str]:
    catalog, nodes = await look_up("", None, MAX_VALUES), list(walk(plan))
    measures = {each.name: each for each in catalog.measures if each.has_source}
    listed = {each.name: each.values for each in catalog.dimensions}
    asked = list(dict.fromkeys(node.name for node in nodes if isinstance(node, Measure)))
    advice = [_instead(f"the measure {name!r}", name, measures) for name in asked if name not in measures]

    filters = [node for node in nodes if isinstance(node, Names)]
    axes = [*(axis for node in nodes if isinstance(node, All) for axis in node.axes), *(each.axis for each in filters)]
    usable = [name for name in listed if all(name in measures[each].dimensions for each in asked if each in measures)]
    for axis in dict.fromkeys(axes):
        if is_dimension(axis) and axis not in usable:
            advice.append(_instead(f"the axis {axis!r}", axis, [*usable, *GRAINS]))

    unlisted = [
        (each.axis, value) for each in filters for value in each.values if value not in listed.get(each.axis, [value])
    ]
    for axis, value in list(dict.fromkeys(unlisted))[:_MOST_VALUES_CHECKED]:
        [found] = (await look_up(value, axis, _MOST_NAMES)).dimensions
        if listed[axis] and value not in found.values:
            advice.append(_instead(f"the {axis} {value!r}", value, found.values or listed[axis]))
    return [*advice, "Mend the plan and send it again. `catalog` lists the names, and searches the values."]


def _instead(what: str, name: str, known: Collection[str]) -> str:
    """The likeliest come first."""
    names = get_close_matches(name, known, _MOST_NAMES, cutoff=0)
    return f"In place of {what}, use one of: {', '.join(names) or 'none is open to you'}."
