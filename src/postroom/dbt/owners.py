"""Which team owns a model or a metric, and what its `meta` tells Postroom."""

import re
from collections.abc import Iterable
from typing import Any

from postroom.dbt.artifacts import Described, Manifest, Node


class Owners:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._models = {each.name: each for each in manifest.semantic_models.values()}
        self._metrics = {each.name: each for each in manifest.metrics.values()}
        self.contacts = {_team_name(each.name): _contact(each.owner) for each in manifest.groups.values()}

    def of_model(self, name: str) -> str:
        """The project itself owns what nobody else does."""
        own = self._models.get(name)
        models = map(self._manifest.nodes.get, own.depends_on.get("nodes", ()) if own else ())
        return self._team([*models, own]) or _team_name(self._manifest.metadata.project_name)

    def of_metric(self, name: str) -> str | None:
        return self._team([self._metrics.get(name)])

    def _team(self, nodes: Iterable[Node | None]) -> str | None:
        known = [node for node in nodes if node]
        groups = [node.group or node.config.group for node in known]
        metas = [_ours(node.meta | node.config.meta) for node in known]
        for owner in filter(None, (*groups, *(meta.get(key) for meta in metas for key in ("team", "owner")))):
            details = owner if isinstance(owner, dict) else {"name": owner[0] if isinstance(owner, list) else owner}
            if written := str(details.get("team") or details.get("name") or details.get("email") or ""):
                team = _team_name(written)
                self.contacts.setdefault(team, _contact(details) if team != written else "")
                return team
        return None


def wording(element: Described, *keys: str) -> dict[str, Any]:
    """Its label, and those of these registry keys that its `meta` gives."""
    meta = _ours(element.config.meta)
    given = {key: meta[key] for key in keys if isinstance(meta.get(key), str | list)}
    if isinstance(given.get("synonyms"), str):
        given["synonyms"] = [each.strip() for each in given["synonyms"].split(",")]
    if bracketed := re.fullmatch(r"(.+?) *\([A-Z]{3}\)", element.label):  # Nobody asks for "revenue (USD)".
        given["synonyms"] = [*given.get("synonyms", ()), bracketed[1].lower()]
    return ({"label": element.label} if element.label not in ("", element.name) else {}) | given


def _ours(meta: dict[str, Any]) -> dict[str, Any]:
    """Keys may stand in `meta` itself or, apart from those for other tools, under `postroom`."""
    return meta | meta["postroom"] if isinstance(meta.get("postroom"), dict) else meta


def _team_name(written: str) -> str:
    if re.fullmatch(r"[A-Za-z0-9_-]{1,100}", written):
        return written
    return re.sub(r"[^a-z0-9-]+", "_", written.lower().lstrip("@").partition("@")[0]).strip("_")[:100] or "team"


def _contact(owner: dict[str, Any]) -> str:
    found = owner.get("slack") or owner.get("email") or owner.get("name") or ""
    return ", ".join(map(str, found)) if isinstance(found, list) else str(found)
