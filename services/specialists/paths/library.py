"""A path's reference documents and templates. The folders are read on every call, so an edit shows at once."""

import logging
import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from threading import Lock

from postroom.errors import PostroomError
from postroom.schemas.answer import Source
from postroom.services.specialists.paths.formats import SUFFIXES, UNREAD_SUFFIXES, read_text
from postroom.services.specialists.paths.tools import Result

log = logging.getLogger(__name__)

PASSAGE_CHARACTERS = 1_200
PAGE_CHARACTERS = 16_000
PASSAGES_FOUND = 5
NAMES_SHOWN = 100


class Library:
    def __init__(self, folders: Mapping[str, Path]) -> None:
        """Each folder has a prefix for the names of its files. The model can reach a file only by such a name."""
        self._folders = folders
        self._lock = Lock()
        self._stamps: dict[str, tuple[int, int]] = {}
        self._texts: dict[str, str] = {}
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute("CREATE VIRTUAL TABLE passages USING fts5(name, text, tokenize = 'porter unicode61')")

    def search_documents(self, words: str) -> Result:
        """Finds the passages of the team's documents and templates that best match some keywords."""
        terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", words)[:50]) or '""'
        with self._lock:
            self._catch_up()
            best = "SELECT name, text FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT ?"
            found = self._index.execute(best, (terms, PASSAGES_FOUND)).fetchall()
            if not found:
                return Result(f"Nothing matches. {self._listing()}", "")
        text = "\n\n".join(f"From {name}:\n{passage}" for name, passage in found)
        passages = {name: "\n".join(passage for other, passage in found if other == name) for name, _ in found}
        return Result(text, text, [Source(title=name) for name in passages], passages=passages)

    def read_document(self, name: str, page: int = 1) -> Result:
        """Reads a document or template by its name. A long one comes in pages."""
        with self._lock:
            self._catch_up()
            if name not in self._texts:
                raise PostroomError(f"There is no such document. {self._listing()}")
            pages = list(_pieces(self._texts[name], PAGE_CHARACTERS))
        if not 1 <= page <= len(pages):
            raise PostroomError(f"Its pages run from 1 to {len(pages)}.")
        more = f"\n\n(Page {page} of {len(pages)}.)" if len(pages) > 1 else ""
        text = pages[page - 1]
        return Result(text + more, text, [Source(title=name)], passages={name: text})

    def files(self, suffixes: Collection[str] = SUFFIXES) -> dict[str, Path]:
        return {
            prefix + file.relative_to(folder).as_posix(): file
            for prefix, folder in self._folders.items()
            for file in sorted(folder.rglob("*"))
            # Editors leave lock files, and a mounted ConfigMap repeats its files in hidden folders.
            if file.suffix.lower() in suffixes
            and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
            and file.is_file()
        }

    def problems(self) -> Iterator[str]:
        files = self.files((*SUFFIXES, *UNREAD_SUFFIXES)).values()
        for folder in self._folders.values():
            if not any(file.is_relative_to(folder) for file in files):
                yield f"{folder} holds no PDF, Word, Markdown or text file."
        for file in files:
            try:
                read_text(file)
            except PostroomError as error:
                yield str(error)

    def close(self) -> None:
        with self._lock:
            self._index.close()

    def _listing(self) -> str:
        return f"The documents are: {', '.join(sorted(self._texts)[:NAMES_SHOWN]) or 'none'}."

    def _catch_up(self) -> None:
        files = self.files()
        stamps = {name: ((stat := file.stat()).st_mtime_ns, stat.st_size) for name, file in files.items()}
        for name in {name for name, _ in stamps.items() ^ self._stamps.items()}:
            self._index.execute("DELETE FROM passages WHERE name = ?", (name,))
            self._texts.pop(name, None)
            if name in files:
                self._add(name, files[name])
        self._stamps = stamps

    def _add(self, name: str, file: Path) -> None:
        try:
            self._texts[name] = text = read_text(file)
        except PostroomError as error:
            log.error("%s", error)
            return
        sections = re.split(r"\n(?=#{1,6} )", text)
        passages = [(name, passage) for section in sections for passage in _pieces(section, PASSAGE_CHARACTERS)]
        self._index.executemany("INSERT INTO passages VALUES (?, ?)", passages)


def clip(text: str, size: int) -> str:
    """At most that many characters, ending where a paragraph, line or word does: half a figure is a wrong one."""
    if len(text) <= size:
        return text
    ends = (text.rfind(gap, size // 2, size + 1) for gap in ("\n\n", "\n", " "))
    return text[: next((end for end in ends if end > 0), size)]


def _pieces(text: str, size: int) -> Iterator[str]:
    while text := text.strip():
        yield (piece := clip(text, size))
        text = text[len(piece) :]
