"""Finds and reads a built dbt project's files."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError

from postroom.dbt.artifacts import Artifact, Invocation, Manifest, RunResults, SemanticManifest
from postroom.errors import PostroomError

Read = TypeVar("Read", bound=Artifact)


@dataclass(frozen=True)
class Project:
    folder: Path
    settings: dict[str, Any]
    """Its dbt_project.yml."""
    semantics: SemanticManifest
    manifest: Manifest
    last_run: Invocation
    changed_since_built: list[Path]


def read_project(folder: Path) -> Project:
    folder = folder.parent if folder.name == "dbt_project.yml" else folder
    if not (folder / "dbt_project.yml").is_file():
        raise PostroomError(f"{folder} is no dbt project. Give the folder that holds dbt_project.yml.")
    settings = read_yaml(folder / "dbt_project.yml")
    target = folder / (os.environ.get("DBT_TARGET_PATH") or str(settings.get("target-path", "target")))
    manifest, semantics, results = (
        target / f"{name}.json" for name in ("manifest", "semantic_manifest", "run_results")
    )
    if not manifest.is_file():
        raise not_built(folder, f"there is no {manifest}")
    if not semantics.is_file():
        raise PostroomError(f"There is no {semantics}. Run `dbt build` in {folder}, with dbt 1.6 or later.")
    sources = (path for each in settings.get("model-paths") or ["models"] for path in (folder / each).rglob("*.y*ml"))
    return Project(
        folder,
        settings,
        _read_artifact(semantics, SemanticManifest),
        _read_artifact(manifest, Manifest),
        _read_artifact(results, RunResults).args if results.is_file() else Invocation(),
        sorted(path for path in sources if path.is_file() and path.stat().st_mtime > semantics.stat().st_mtime),
    )


def not_built(folder: Path, evidence: str) -> PostroomError:
    return PostroomError(f"The dbt project is not built: {evidence}. Run `dbt build` in {folder}, then try again.")


def read_yaml(path: Path) -> dict[str, Any]:
    """An error gives only the line's number, since the line may hold a password."""
    try:
        content = yaml.safe_load(_bytes_of(path))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise PostroomError(f"{where}: not valid YAML. Correct it until `dbt debug` passes.") from None
    return content if isinstance(content, dict) else {}


def _read_artifact(path: Path, model: type[Read]) -> Read:
    try:
        return model.model_validate_json(_bytes_of(path))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
        raise PostroomError(f"{path} is not as dbt writes it ({fault}). Run `dbt build` again.") from None


def _bytes_of(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise PostroomError(f"Cannot read {path}: {error.strerror}.") from error
