"""The grammar's productions. Each is pure: its children's values in, phrases out, or None if they do not fit."""

from postroom.services.extract.grammar.builders import common, figures, names, rows
from postroom.services.extract.grammar.builders.common import Builder


def named(name: str) -> Builder:
    builder: Builder = next(vars(module)[name] for module in (common, names, rows, figures) if name in vars(module))
    return builder
