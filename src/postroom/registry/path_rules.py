"""What must hold for a registry's paths. No file is opened to check it."""

import re
from collections.abc import Collection, Iterator

from postroom.registry.document import Location, Problem, nearest
from postroom.registry.functions import REFERENCE
from postroom.schemas.paths import FINISH, RESERVED_NAMES
from postroom.schemas.registry import STOCK_TOOLS, AgentPath, HumanPath, Registry, SearchPath


def path_problems(registry: Registry, dropped: Collection[Location] = ()) -> Iterator[Problem]:
    """`dropped` are parts already reported as invalid. A path that lost one is not judged on what is left."""
    damaged = {at[1] for at in dropped if len(at) > 1 and at[0] == "paths"}
    for name, path in registry.paths.items():
        if name in damaged:
            continue
        at = ("paths", name)
        if name in RESERVED_NAMES:
            yield Problem(at, f"{name} is a label that routing already uses. Choose another name.")
        elif not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            yield Problem(at, "a path's name is a label for a model, so use only A-Z, 0-9, _ and -.")
        if path.owner not in registry.teams:
            yield Problem((*at, "owner"), f"unknown team {path.owner}. {nearest(path.owner, registry.teams)}")
        elif registry.teams[path.owner].specialist == "external" and not isinstance(path, HumanPath):
            yield Problem((*at, "owner"), f"a path runs in its owner's specialist, and {path.owner}'s is external.")
        if isinstance(path, SearchPath) and (path.model or "").startswith("openai:"):
            yield Problem((*at, "model"), "only a Gemini model can search the web.")
        if isinstance(path, AgentPath):
            yield from _tools(at, path)
            yield from _tables((*at, "tables"), path, registry)
            yield from _next((*at, "next"), path, registry, damaged)
    for name in _trapped(registry):
        yield Problem(("paths", name, "next"), f"this loop has no exit. Add `{FINISH}` to a `next` in it.")


def _tools(at: Location, path: AgentPath) -> Iterator[Problem]:
    for index, tool in enumerate(path.tools or []):
        here = (*at, "tools", index)
        if tool not in STOCK_TOOLS and not re.fullmatch(REFERENCE, tool):
            yield Problem(here, f"unknown tool {tool}. {nearest(tool, STOCK_TOOLS)} Your own is FILE.py:FUNCTION.")
        elif (keys := STOCK_TOOLS.get(tool)) and not any(getattr(path, key) for key in keys):
            yield Problem(here, f"{tool} needs `{keys[0]}`.")
        elif tool == "write_document" and path.kind == "panel":
            yield Problem(here, "a panel writes no documents. Name an agent path that does in its `next`.")


def _tables(at: Location, path: AgentPath, registry: Registry) -> Iterator[Problem]:
    restricted = {
        registry.measures[part].table: name
        for name, measure in registry.measures.items()
        if measure.visible_to is not None
        for part in registry.derivations.inputs(name)
    }
    for index, table in enumerate(path.tables):
        if table not in registry.tables:
            yield Problem((*at, index), f"unknown table {table}. {nearest(table, registry.tables)}")
        elif (owner := registry.tables[table].owner) != path.owner:
            yield Problem((*at, index), f"{table} belongs to {owner}. A path's SQL reads only its own team's tables.")
        elif table in restricted:
            yield Problem((*at, index), f"{table} holds {restricted[table]}, whose `visible_to` SQL would bypass.")


def _next(at: Location, path: AgentPath, registry: Registry, damaged: Collection[str | int]) -> Iterator[Problem]:
    if path.next is not None and len(path.next) < 2:
        yield Problem(at, f"needs at least two targets to choose from. One may be `{FINISH}`.")
    for target in path.next or {}:
        if isinstance(registry.paths.get(target), SearchPath):
            yield Problem((*at, target), "a search path answers alone, so it cannot follow another path.")
        elif target not in (FINISH, *registry.paths, *damaged):
            yield Problem((*at, target), f"unknown path {target}. {nearest(target, [FINISH, *registry.paths])}")


def _trapped(registry: Registry) -> list[str]:
    """The paths from which every choice leads to another path with a `next`."""
    trapped = {name: path.next for name, path in registry.paths.items() if isinstance(path, AgentPath) and path.next}
    while free := [name for name, targets in trapped.items() if targets.keys() - trapped.keys()]:
        for name in free:
            del trapped[name]
    return list(trapped)
