"""Brings a registry up to date with a new draft, given the draft that it came from.

A key that only one side has changed takes that side's value. Where both have, dbt wins on what a figure is, and the
registry's owner wins on everything else.
"""

from collections.abc import Iterator, MutableMapping
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq

from postroom.schemas.join_graph import JoinGraph
from postroom.schemas.tables import Table

Content = MutableMapping[str, Any]

_DEFINING = {"sql", "where", "time", "over_time", "as_of_each", "table", "ratio", "derived", "no_rows", "key", "joins"}
_JOINING = ("connection", "owner", "key", "joins")
_ABSENT: Any = object()


def merge(own: Content, old: Content, new: Content, at: tuple[str, ...] = ()) -> Iterator[str]:
    """Changes `own` in place, so that its comments and its order stay, and says what it changed."""
    for key in dict.fromkeys([*new, *old]):
        mine, before, after = own.get(key, _ABSENT), old.get(key, _ABSENT), new.get(key, _ABSENT)
        here = (*at, key)
        place = ".".join(here)
        # A team that dbt has dropped stays, since the owner's own keys may name it.
        if before == after or mine == after or (at == ("teams",) and after is _ABSENT):
            continue
        if not at and _is_mapping(after) and not _is_mapping(mine):
            mine = own[key] = CommentedMap()
        if _is_mapping(mine) and _goes_key_by_key(here, after):
            yield from merge(mine, before if _is_mapping(before) else {}, after if _is_mapping(after) else {}, here)
        elif mine != before and not _is_defining(here, is_gone=after is _ABSENT):
            continue
        elif after is _ABSENT:
            del own[key]
            yield f"Removed {place}."
        else:
            own[key] = _styled(after, len(here))
            yield (
                f"Added {place}."
                if mine is _ABSENT
                else f"{'Changed' if mine == before else 'Overwrote your'} {place}."
            )


def settle_teams(own: Content, new: Content) -> Iterator[str]:
    """Adds the teams that own something, and lets each read the tables that its own tables and measures need."""
    tables, teams = own.get("tables") or {}, own.setdefault("teams", {})
    measures = [each for each in (own.get("measures") or {}).values() if each and each.get("table") in tables]
    graph = JoinGraph({name: Table(**{key: table.get(key) for key in _JOINING}) for name, table in tables.items()})
    readers = [(table["owner"], name) for name, table in tables.items()]
    readers += [(each["owner"], each["table"]) for each in measures if each.get("owner")]
    for team, start in readers:
        for name in graph.reached(start):
            if team not in (tables[name]["owner"], *(shared := tables[name].get("shared_with") or [])):
                tables[name]["shared_with"] = _styled([*shared, team])
                yield f"Shared {name} with {team}, which needs it for {start}."
    owners = {each.get("owner") for each in (*tables.values(), *(own.get("measures") or {}).values()) if each}
    for team in (team for team in new["teams"] if team in owners and team not in teams):
        teams[team] = _styled(new["teams"][team] | {"members": []})
        yield f"Added teams.{team}."


def _goes_key_by_key(at: tuple[str, ...], after: Any) -> bool:
    """An entry that dbt has dropped goes or stays whole."""
    if len(at) == 2:
        return after is not _ABSENT
    return len(at) == 1 or (len(at) == 3 and at[2] in ("joins", "dimensions"))


def _is_defining(at: tuple[str, ...], *, is_gone: bool) -> bool:
    if at[0] not in ("tables", "measures"):
        return False
    return is_gone if len(at) == 2 else len(at) > 2 and at[2] in {*_DEFINING, "dimensions"}


def _styled(value: Any, depth: int = 0) -> Any:
    """Lists, and the mappings within an entry's keys, go on one line."""
    if isinstance(value, dict):
        styled: CommentedMap | CommentedSeq = CommentedMap(
            {key: _styled(each, depth + 1) for key, each in value.items()}
        )
    elif isinstance(value, list):
        styled = CommentedSeq(value)
    else:
        return value
    if isinstance(value, list) or depth > 3:
        styled.fa.set_flow_style()
    return styled


def _is_mapping(value: Any) -> bool:
    return isinstance(value, MutableMapping)
