"""Checks the figures in a model's prose against the free text that it was written from."""

from postroom.services.writer.check.free_text import ungrounded_numbers

__all__ = ["ungrounded_numbers"]
