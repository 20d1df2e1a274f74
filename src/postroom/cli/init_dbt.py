"""`postroom init --dbt`."""

import shlex
from pathlib import Path

import typer

from postroom.cli import options
from postroom.dbt.importing import import_project


def init_from_dbt(folder: Path, registry: Path, where: list[str]) -> None:
    """`where` are the arguments by which another command finds the registry."""
    changes, notes, questions = import_project(folder, registry)
    for note in notes:
        options.note(note)
    if changes == []:
        typer.echo(f"{registry} is up to date.")
        return
    typer.echo("\n".join([*changes, f"Updated {registry}. Try:"]) if changes else f"Wrote {registry}. Try:")
    for command in (["check"], *(["ask", question] for question in questions if not changes)):
        typer.echo(f"  {shlex.join(['postroom', *command, *where])}")
