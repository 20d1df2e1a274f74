"""One partition of a keeper's state, in SQLite, so that memory does not grow with it.

It is only a copy of the state topic. What is changed after the last `save` is lost on closing, and is read from the
topic again.
"""

import sqlite3
import time
from collections import Counter
from typing import Any, NamedTuple

FORMAT = 1
"""Part of a file's name. Raise it when the tables change, and the old files are left to expire."""
USABLE_FOR_S = 3_600
"""An older copy may have missed a deletion that Kafka has since compacted away."""

_TABLES = """
create table if not exists saved (next_offset integer not null, at real not null);
create table if not exists marks (key blob primary key, value blob);
create table if not exists states (key blob primary key, due real not null, asker text, value blob not null);
create index if not exists timers on states (due, key);
create index if not exists open_turns on states (asker) where asker is not null;
create table if not exists waiting (place integer primary key, key blob, question_id text, asker text, value blob);
create index if not exists lines on waiting (key, place, question_id);
create table if not exists parked (key blob primary key, asker text, place integer) without rowid;
create index if not exists parked_by_asker on parked (asker, place);
"""


class Entry(NamedTuple):
    value: bytes
    due: float
    asker: str | None = None


class InLine(NamedTuple):
    """A waiting turn."""

    place: int
    key: bytes
    question_id: str
    asker: str
    value: bytes


class Store:
    """A key is parked when it has no open turn, and the first in its line waits only for a slot."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._run = database.execute
        self._last_asker = ""
        database.executescript(_TABLES)
        self.next_offset: int = self._one("select next_offset from saved") or 0
        self.saved_at: float = self._one("select at from saved") or 0.0
        if time.time() - self.saved_at > USABLE_FOR_S:
            self.clear()
        self.recount()

    @classmethod
    def in_memory(cls) -> "Store":
        return cls(sqlite3.connect(":memory:"))

    @property
    def is_changed(self) -> bool:
        return self._database.in_transaction

    @property
    def open_turns(self) -> int:
        return len(self._askers)

    def save(self) -> None:
        """The state must be one that Kafka has committed, and hold all that lies before `next_offset`."""
        self.saved_at = time.time()
        self._run("replace into saved (rowid, next_offset, at) values (1, ?, ?)", (self.next_offset, self.saved_at))
        self._database.commit()

    def clear(self) -> None:
        for table in ("marks", "states", "waiting", "parked"):
            self._run(f"delete from {table}")
        self.next_offset = 0

    def recount(self) -> None:
        """Works out again all that follows from the stored records, after some were restored."""
        self._run("delete from parked")
        self._run(
            "insert into parked select key, asker, min(place) from waiting "
            "where key not in (select key from states where asker is not null) group by key"
        )
        self._askers: dict[bytes, str] = dict(self._run("select key, asker from states where asker is not null"))
        self.turns_of = Counter(self._askers.values())
        self.waiting: int = self._one("select count(*) from waiting")
        self.last_place: int = self._one("select max(place) from waiting") or 0

    def close(self) -> None:
        self._database.close()

    def mark(self, key: bytes) -> bytes | None:
        value: bytes | None = self._one("select value from marks where key = ?", key)
        return value

    def put_mark(self, key: bytes, value: bytes | None) -> None:
        self._run("replace into marks values (?, ?)", (key, value))

    def get(self, key: bytes) -> bytes | None:
        value: bytes | None = self._one("select value from states where key = ?", key)
        return value

    def is_open(self, key: bytes) -> bool:
        return key in self._askers

    def put(self, key: bytes, entry: Entry | None) -> None:
        self._close_turn(key)
        if entry is None:
            self._run("delete from states where key = ?", (key,))
        else:
            self._run("replace into states (key, value, due, asker) values (?, ?, ?, ?)", (key, *entry))
            if entry.asker is not None:
                self._askers[key] = entry.asker
                self.turns_of[entry.asker] += 1

    def next_timer(self) -> tuple[float, bytes] | None:
        """The earliest time that is due, and its key. It stays the earliest until that key is put again."""
        timer: tuple[float, bytes] | None = self._run("select due, key from states order by 1, 2 limit 1").fetchone()
        return timer

    def line(self, key: bytes) -> list[str]:
        """The ids of the questions that wait under this key."""
        return [row[0] for row in self._run("select question_id from waiting where key = ?", (key,))]

    def first_in_line(self, key: bytes) -> InLine | None:
        row = self._run("select * from waiting where key = ? order by place limit 1", (key,)).fetchone()
        return InLine(*row) if row else None

    def join_line(self, turn: InLine) -> None:
        self._run("replace into waiting values (?, ?, ?, ?, ?)", turn)
        self.waiting += 1
        self.last_place = max(self.last_place, turn.place)

    def leave_line(self, key: bytes, place: int) -> None:
        self.waiting -= self._run("delete from waiting where place = ? and key = ?", (place, key)).rowcount
        self._run("delete from parked where key = ?", (key,))

    def park(self, first: InLine) -> None:
        self._run("replace into parked values (?, ?, ?)", (first.key, first.asker, first.place))

    def has_parked(self) -> bool:
        return self._one("select 1 from parked limit 1") is not None

    def next_parked(self) -> tuple[str, bytes] | None:
        """Each call gives the next user in a round of all who have a parked key, and her longest waiting key."""
        later = "select asker, key from parked where asker > ? order by asker, place limit 1"
        first = "select asker, key from parked order by asker, place limit 1"
        found: tuple[str, bytes] | None = self._run(later, [self._last_asker]).fetchone() or self._run(first).fetchone()
        self._last_asker = found[0] if found else ""
        return found

    def _close_turn(self, key: bytes) -> None:
        if (asker := self._askers.pop(key, None)) is not None:
            self.turns_of[asker] -= 1
            if not self.turns_of[asker]:
                del self.turns_of[asker]

    def _one(self, query: str, *values: object) -> Any:
        row = self._run(query, values).fetchone()
        return row[0] if row else None
