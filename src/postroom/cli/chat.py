"""`postroom chat`."""

import asyncio
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from io import TextIOWrapper
from typing import TYPE_CHECKING
from uuid import uuid4

import typer

from postroom.cli import options, terminal
from postroom.cli.shared import Shared, with_shared_options
from postroom.errors import PostroomError

if TYPE_CHECKING:
    from postroom.cli.asker import Asker
    from postroom.client import Client
    from postroom.deployment import Blueprint

PROMPT = "> "
GOODBYES = {"/quit", "/exit", "quit", "exit"}


@with_shared_options
def chat(shared: Shared) -> None:
    """Hold a conversation in the terminal."""
    blueprint, asker = shared.for_asking(keeps_review=True)
    # The services need a thread of their own: reading a line blocks, and only the main thread hears Ctrl-C.
    opened: Future[tuple[asyncio.AbstractEventLoop, Client, asyncio.Event]] = Future()
    services = threading.Thread(target=options.run, args=[_hold_open(blueprint, shared.kafka, opened)])
    services.start()
    loop, client, finished = opened.result()
    try:
        if sys.stdin.isatty():
            import readline  # noqa: F401  Gives input() its history and editing keys.

            options.note(f"Ask about {blueprint.registry.name}. /help shows how, and Ctrl-D leaves.")
        with suppress(EOFError, KeyboardInterrupt):
            _converse(loop, client, asker)
    finally:
        loop.call_soon_threadsafe(finished.set)
        services.join()


async def _hold_open(
    blueprint: "Blueprint", kafka: str | None, opened: "Future[tuple[asyncio.AbstractEventLoop, Client, asyncio.Event]]"
) -> None:
    try:
        async with options.connected(blueprint, kafka) as client:
            finished = asyncio.Event()
            opened.set_result((asyncio.get_running_loop(), client, finished))
            await finished.wait()
    except Exception as error:
        opened.set_exception(error)


def _converse(loop: asyncio.AbstractEventLoop, client: "Client", asker: "Asker") -> None:
    from postroom.cli.asker import answer_to

    conversation = f"chat-{uuid4().hex}"
    if isinstance(sys.stdin, TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    while (text := input(PROMPT if sys.stdin.isatty() else "").strip()).lower() not in GOODBYES:
        if not text:
            continue
        if not sys.stdin.isatty():
            typer.echo(PROMPT + terminal.printable(text))
        try:
            with terminal.spinner() as on_progress:
                asking = answer_to(client, asker.question(text, conversation), on_progress)
                answer = asyncio.run_coroutine_threadsafe(asking, loop).result()
            terminal.show(answer)
        except PostroomError as error:
            options.note(str(error))
        typer.echo()
