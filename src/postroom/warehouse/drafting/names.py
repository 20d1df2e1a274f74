"""Names that a registry can hold."""

import re
from collections.abc import Collection
from itertools import count

from postroom.warehouse.drafting.headers import unaccented

_LONGEST = 60


def identifier(title: str) -> str:
    """Fit for a table and a team, whose name goes into those of topics."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unaccented(title)).lower())
    return "_".join(words)[:_LONGEST] or "data"


def unused(name: str, taken: Collection[str], joint: str = "_") -> str:
    return name if name not in taken else next(each for n in count(2) if (each := f"{name}{joint}{n}") not in taken)
