"""`postroom init --dbt`: writes a registry, or brings up to date one that it wrote before."""

import io
import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from postroom.dbt.drafting import Content, draft
from postroom.dbt.merging import merge, settle_teams
from postroom.dbt.profile import Profile
from postroom.dbt.project import read_project
from postroom.errors import PostroomError
from postroom.registry.load import load_registry

_HEADING = """\
# Drafted by `postroom init --dbt`. Run that again after the project changes: it keeps your edits and comments.
# Give each measure the `synonyms` that people use, and a `unit`: a currency code, percent or a noun.
"""


class Imported(NamedTuple):
    changes: list[str] | None
    """None for a new registry."""
    notes: list[str]
    suggestions: list[str]


def import_project(folder: Path, registry: Path) -> Imported:
    record = registry.with_suffix(".dbt.json")
    is_new = not registry.exists()
    if not (is_new or record.exists()):
        raise PostroomError(
            f"{registry} exists, and with no {record} beside it, it cannot be brought up to date. Restore that file, "
            f"move {registry}, or pass --registry OTHER.yaml."
        )
    project = read_project(folder)
    profile = Profile(project, registry.absolute().parent)
    new, left_out = draft(project, profile.connection)
    own, old = (CommentedMap(), {}) if is_new else _read(registry, record)
    try:
        changes = [*merge(own, old, new), *settle_teams(own, new)]
    except ValidationError:
        load_registry(registry)  # It says which of the owner's keys is wrong.
        raise
    if changes:
        _write(registry, own, _HEADING if is_new else "")
    _write_text(record, json.dumps(new, indent=1) + "\n")
    notes = [f"Left out {what}: {why}." for what, why in left_out.items()]
    notes += [
        f"{path} has changed since the last build, which is what was read." for path in project.changed_since_built[:3]
    ]
    return Imported(None if is_new else changes, [*notes, *profile.notes], _suggestions(new))


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.representer.ignore_aliases = lambda data: getattr(getattr(data, "anchor", None), "value", None) is None
    yaml.indent(sequence=4, offset=2)
    return yaml


def _read(registry: Path, record: Path) -> tuple[Any, Content]:
    try:
        own, old = _yaml().load(registry), json.loads(record.read_bytes())
    except (OSError, YAMLError, ValueError) as error:
        load_registry(registry)
        raise PostroomError(f"Cannot read {record}. Restore it, or move {registry} and draft anew. {error}") from error
    if not isinstance(own, dict):
        load_registry(registry)
    return own, old


def _write(registry: Path, content: Any, heading: str) -> None:
    """Only a sound registry takes the place of the one that services may be reading."""
    text = io.StringIO(heading)
    text.seek(0, io.SEEK_END)
    _yaml().dump(content, text)
    registry = registry.resolve() if registry.is_symlink() else registry
    candidate = registry.with_name(f"{registry.name}.new")
    if registry.exists():
        _write_text(candidate, "")
        shutil.copymode(registry, candidate)
    _write_text(candidate, text.getvalue())
    try:
        load_registry(candidate)
    except PostroomError as error:
        remedy = f"{registry} is unchanged. Correct what leads to this, there or in dbt, and run the command again."
        raise PostroomError(f"{error}\n{remedy}") from error
    candidate.replace(registry)


def _write_text(path: Path, text: str) -> None:
    try:
        path.write_text(text, "utf-8")
    except OSError as error:
        raise PostroomError(f"Cannot write {path}: {error.strerror}.") from error


def _suggestions(content: Content) -> list[str]:
    simple = ((name, each) for name, each in content["measures"].items() if "table" in each and "hidden" not in each)
    return [f"{name.replace('_', ' ')} by month" for name, _ in list(simple)[:1]]
