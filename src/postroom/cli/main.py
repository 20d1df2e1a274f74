"""The `postroom` command. Each command imports what it needs when it runs, which keeps the start quick."""

import atexit
import gc
import logging
import sys
from typing import Annotated

import typer

from postroom.cli import ask, broker, chat, check, dead_letters, init, mcp, paths, review, run, serve, topics
from postroom.cli.eval import evaluate
from postroom.errors import PostroomError, UnavailableError
from postroom.runtime.kafka.noise import quieten_aiokafka

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(ask.ask)
app.command()(chat.chat)
app.command()(init.init)
app.command()(check.check)
app.command("eval")(evaluate)
app.command()(review.review)
app.command()(serve.serve)
app.command()(mcp.mcp)
app.command()(run.run)
app.command()(broker.broker)
app.command()(topics.topics)
app.command()(dead_letters.dead_letters)
app.command()(paths.paths)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(version("postroom"))
        raise typer.Exit


@app.callback()
def _postroom(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Sends each question to the teams that own the numbers, and returns one checked answer."""
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    quieten_aiokafka()


def main() -> None:
    atexit.register(gc.freeze)  # Spares the exit a last collection of everything.
    try:
        app(prog_name="postroom")
    except PostroomError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1 if isinstance(error, UnavailableError) else 2)
