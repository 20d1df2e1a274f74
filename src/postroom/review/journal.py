"""Without Kafka, a file keeps what the feedback and review topics would. Several processes may share it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from postroom.errors import UnavailableError
from postroom.schemas.record import Record
from postroom.schemas.review import RETENTION_DAYS
from postroom.settings import data_folder

_SET_UP = """
pragma secure_delete = on;
create table if not exists records (company text, topic text, at real, value text);
create index if not exists by_age on records (at);
"""


class Journal:
    def __init__(self, company: str) -> None:
        """`company` is the registry's name, which keeps the records of several registries apart."""
        self.path = data_folder() / "review.sqlite"
        self._company = company

    def add(self, topic: str, value: bytes) -> None:
        with self._open() as database:
            row = self._company, topic, time.time(), value.decode()
            database.execute("insert into records values (?, ?, ?, ?)", row)

    def latest(self, topic: str, most: int) -> list[Record]:
        """Oldest first."""
        query = "select value, at from records where company = ? and topic = ? order by rowid desc limit ?"
        rows = self._rows(query, self._company, topic, most)
        return [Record(topic, None, value.encode(), timestamp=at) for value, at in reversed(rows)]

    def other_companies(self) -> list[str]:
        return [
            name for (name,) in self._rows("select distinct company from records where company != ?", self._company)
        ]

    def erase(self, user: str) -> int:
        """Under every registry. Returns how many records were hers."""
        return len(self._rows("delete from records where json_extract(value, '$.user') = ? returning 1", user))

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        if not self.path.exists():
            return []
        with self._open() as database:
            return database.execute(query, parameters).fetchall()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which begins by deleting what has expired."""
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
            with closing(sqlite3.connect(self.path)) as database, database:
                database.executescript(_SET_UP)
                database.execute("delete from records where at < ?", [time.time() - RETENTION_DAYS * 86_400])
                yield database
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise UnavailableError(f"Cannot use {self.path}: {cause}. XDG_DATA_HOME chooses its folder.") from None
