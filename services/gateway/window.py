"""What the log has said lately of each question. Pure, and bounded in time and, but for its marks, in memory.

Everything is looked up under its user, so no caller can reach another's. The three topics are read in no
particular order, so any of a question's records may be the first one seen.
"""

from collections import OrderedDict
from dataclasses import dataclass
from sys import getsizeof
from typing import NamedTuple

from postroom.schemas.record import Record
from postroom.services.gateway.marks import Marks

ENTRY_BYTES = 1_000
"""About what an entry and its places in the indexes take, without its texts."""
MAX_NOTES = 100


class Address(NamedTuple):
    user: str
    conversation: str
    id: str


class Place(NamedTuple):
    partition: int
    offset: int


@dataclass(slots=True)
class Entry:
    address: Address
    touched: float
    first_seen: float
    text: str | None = None
    """None if the question is older than the window, or has not been read yet."""
    plans: bytes = b""
    """A digest of its `plan` and `context`, which tells a retry from another question with the same text."""
    progress: tuple[bytes, ...] = ()
    place: Place | None = None
    """Where its Answer is in the log, once it has one."""

    @property
    def size(self) -> int:
        notes = sum(map(getsizeof, self.progress))
        return ENTRY_BYTES + sum(map(len, self.address)) + len((self.text or "").encode()) + notes


class Window:
    """Half of the memory is for entries and a quarter for Answers, which can be read from the log again.

    The rest is for marks: all that stays of an answered entry that had to make room before its time. They may
    outgrow it, since a repeat with no mark would wait for an Answer that front will not send again.
    """

    def __init__(self, seconds: float, max_bytes: int) -> None:
        self.seconds = seconds
        self.dropped_early = 0
        self._max_bytes = max_bytes
        self._entries: OrderedDict[Address, Entry] = OrderedDict()
        self._entry_bytes = 0
        self._answers: OrderedDict[Address, bytes] = OrderedDict()
        self._answer_bytes = 0
        self._marks = Marks(seconds)
        self._by_id: dict[tuple[str, str], Entry] = {}
        self._conversations: dict[tuple[str, str], dict[str, Entry]] = {}

    @property
    def size(self) -> int:
        return self._entry_bytes + self._answer_bytes

    def get(self, address: Address) -> Entry | None:
        return self._entries.get(address)

    def find(self, user: str, question_id: str) -> Entry | None:
        """The latest, if the user gave the id to questions in several conversations."""
        return self._by_id.get((user, question_id))

    def conversation(self, user: str, conversation: str) -> list[Entry]:
        return sorted(self._conversations.get((user, conversation), {}).values(), key=lambda entry: entry.first_seen)

    def answer(self, address: Address) -> bytes | None:
        return self._answers.get(address)

    def is_gone(self, address: Address, now: float) -> bool:
        """Whether front would still take the question for a repeat, though its entry is no more."""
        return address not in self._entries and self._marks.holds(address, now)

    def asked(self, address: Address, text: str, time: float, plans: bytes = b"") -> Entry | None:
        """None if it is gone. A new entry would look open for ever."""
        if self.is_gone(address, time):
            return None
        entry = self._open(address, time)
        if entry.text is None:
            entry.text, entry.plans = text, plans
        return self._close(entry)

    def progressed(self, address: Address, note: bytes, time: float) -> None:
        if self.is_gone(address, time):
            return
        entry = self._open(address, time)
        if note not in entry.progress and len(entry.progress) < MAX_NOTES:
            entry.progress += (note,)
        self._close(entry)

    def answered(self, address: Address, record: Record) -> None:
        entry = self._open(address, record.timestamp)
        if entry.place is None:
            entry.place, entry.touched = Place(record.partition or 0, record.offset), record.timestamp
            self._entries.move_to_end(address)
            self._answers[address] = value = record.value or b""
            self._answer_bytes += len(value)
        self._close(entry)

    def expire(self, now: float) -> None:
        while self._entries and (oldest := next(iter(self._entries.values()))).touched < now - self.seconds:
            self._drop(oldest)

    def _open(self, address: Address, time: float) -> Entry:
        entry = self._entries.get(address)
        if entry and time - entry.touched > self.seconds:
            self._drop(entry)  # Front has forgotten the id, so this is a new question.
        elif entry:
            entry.first_seen = min(entry.first_seen, time)
            self._by_id.setdefault((address.user, address.id), entry)
            self._entry_bytes -= entry.size
            return entry
        entry = self._entries[address] = Entry(address, time, time)
        self._conversations.setdefault((address.user, address.conversation), {})[address.id] = entry
        if (namesake := self.find(address.user, address.id)) is None or namesake.first_seen <= time:
            self._by_id[address.user, address.id] = entry
        return entry

    def _close(self, entry: Entry) -> Entry:
        self._entry_bytes += entry.size
        while self._entry_bytes > self._max_bytes // 2 and len(self._entries) > 1:
            self._drop(oldest := next(iter(self._entries.values())))
            self.dropped_early += 1
            if oldest.place:
                self._marks.add(oldest.address, oldest.touched)
        while self._answer_bytes > self._max_bytes // 4:
            self._answer_bytes -= len(self._answers.popitem(last=False)[1])
        return entry

    def _drop(self, entry: Entry) -> None:
        user, conversation, question_id = entry.address
        del self._entries[entry.address]
        self._entry_bytes -= entry.size
        self._answer_bytes -= len(self._answers.pop(entry.address, b""))
        if self.find(user, question_id) is entry:
            del self._by_id[user, question_id]
        turns = self._conversations[user, conversation]
        del turns[question_id]
        if not turns:
            del self._conversations[user, conversation]
