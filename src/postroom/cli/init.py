"""`postroom init`."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli import options
from postroom.errors import PostroomError

if TYPE_CHECKING:
    from postroom.warehouse.drafting.meaning import Role
    from postroom.warehouse.drafting.tables import Doubt


def init(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="CSV, Parquet, xlsx or xls files.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="[FILE:]OPTION=VALUE", help="How to read the files, or one of them."),
    ] = None,
    registry: Annotated[Path, typer.Option(metavar="FILE", help="Where to write it.")] = options.DEFAULT_REGISTRY,
    dbt: Annotated[Path | None, typer.Option(metavar="DIR", help="A built dbt project, in place of files.")] = None,
) -> None:
    """Draft semantic.yaml from data files or a dbt project."""
    would_be_read = Path(os.environ.get("POSTROOM_REGISTRY") or options.DEFAULT_REGISTRY)
    where = [] if registry == would_be_read else ["--registry", str(registry)]
    if dbt and not (files or settings):
        from postroom.cli.init_dbt import init_from_dbt

        init_from_dbt(dbt, registry, where)
        return
    if dbt or not files:
        raise typer.BadParameter("Give either data files, with any --set, or --dbt DIR.")
    from postroom.cli.suggesting import working_questions
    from postroom.warehouse.drafting.draft import draft

    if registry.exists():
        raise PostroomError(
            f"{registry} exists, and init never overwrites one. Move it, or pass --registry OTHER.yaml."
        )
    ask = _ask if sys.stdin.isatty() and sys.stderr.isatty() else None
    drafted = draft(_options_by_file(files, settings or []), registry.absolute().parent, ask)
    try:
        with registry.open("x", encoding="utf-8") as file:
            file.write(drafted.text)
    except OSError as error:
        raise PostroomError(f"Cannot write {registry}: {error.strerror}.") from error
    for note in drafted.notes:
        options.note(note)
    commands = [["ask", question] for question in working_questions(registry, drafted.suggestions)] or [["check"]]
    typer.echo(f"Wrote {registry}. Its comments say what was guessed. Try:")
    for command in commands:
        typer.echo(f"  {shlex.join(['postroom', *command, *where])}")


def _ask(doubt: "Doubt") -> "Role":
    from postroom.warehouse.drafting.meaning import Role

    roles = {str(number): role for number, role in enumerate([*doubt.roles, Role.NONE], start=1)}
    options.note(f"{doubt.place}: {doubt.column} holds {', '.join(doubt.examples)}, and {doubt.because}. Is it")
    for number, role in roles.items():
        options.note(f"  {number}. {role.value}")
    while (choice := typer.prompt("Its number", default=str(len(roles)), err=True).strip()) not in roles:
        options.note(f"Give a number from 1 to {len(roles)}.")
    return roles[choice]


def _options_by_file(files: list[Path], settings: list[str]) -> dict[Path, dict[str, Any]]:
    from postroom.registry.document import nearest
    from postroom.schemas.registry import DataFile

    known = [name for name in DataFile.model_fields if name != "path"]
    chosen: dict[Path, dict[str, Any]] = {path: {} for path in files}
    for setting in settings:
        target, _, value = setting.partition("=")
        file, _, key = target.rpartition(":")
        paths = [path for path in chosen if not file or Path(file) in (path, Path(path.name))]
        if key not in known or not value:
            raise PostroomError(f"--set {setting} is not OPTION=VALUE with a known option. {nearest(key, known)}")
        if not paths:
            raise PostroomError(f"--set {setting} names a file that was not given.")
        for path in paths:
            if key == "nulls":
                chosen[path].setdefault(key, []).append(value)
            elif key == "types":
                chosen[path].setdefault(key, {}).update([value.rpartition(":")[::2]])
            else:
                chosen[path][key] = value
    return chosen
