"""Keeps aiokafka's own commentary out of the log. What matters reaches us as an error, and is reported once.

It does not import aiokafka, so commands that need no Kafka do not pay for that.
"""

import logging
from traceback import walk_tb


def quieten_aiokafka() -> None:
    """For a program's entry point, since it changes the logging of the whole process."""
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # It logs every retry.
    logging.getLogger("asyncio").addFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    """A client that fails puts its error on many futures that nobody awaits, and asyncio reports each of them."""
    error = record.exc_info[1] if record.exc_info else None
    if error is None or "was never retrieved" not in record.getMessage():
        return True
    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)]
    return not any(module.startswith("aiokafka.") for module in [type(error).__module__, *modules[-1:]])
