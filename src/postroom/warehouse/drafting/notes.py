"""What a draft guessed and left out, for whoever is about to trust it."""

from collections import defaultdict


class Notes:
    def __init__(self) -> None:
        self._guesses: dict[str, list[str]] = defaultdict(list)
        self._empty: dict[str, list[str]] = defaultdict(list)
        self._omissions: list[str] = []

    def guessed(self, place: str, what: str) -> None:
        self._guesses[place].append(what)

    def left_out(self, place: str, why: str, *lines: str) -> None:
        """`lines` say what to add to the registry."""
        self.unreadable("\n  ".join([f"{place}: {why}", *lines]))

    def unreadable(self, message: str) -> None:
        self._omissions.append(message)

    def empty(self, place: str, column: str) -> None:
        self._empty[place].append(column)

    @property
    def omissions(self) -> list[str]:
        empty = [f"{place}: {', '.join(columns)}, since every cell is empty." for place, columns in self._empty.items()]
        return [f"Left out: {each}" for each in (*self._omissions, *empty)]

    def paragraphs(self) -> list[str]:
        guesses = ["\n  ".join([f"Guessed for {place}:", *lines]) for place, lines in self._guesses.items()]
        return [*guesses, *self.omissions]
