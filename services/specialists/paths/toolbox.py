"""The tools of one path, and what the model is told about them."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from postroom.errors import PostroomError
from postroom.registry.functions import Caller, load_function
from postroom.schemas.base import Clock
from postroom.schemas.paths import Document, DocumentFormat
from postroom.schemas.record import cause_of
from postroom.schemas.registry import STOCK_TOOLS, AgentPath, Registry
from postroom.services.specialists.paths.library import NAMES_SHOWN, Library
from postroom.services.specialists.paths.measures import QUERY_MEASURES, Measures
from postroom.services.specialists.paths.skills import read_skills, skill_problems
from postroom.services.specialists.paths.tools import Function, Result, Usable

TEMPLATES = "templates/"
HAND_BACK = "hand_back"
MAX_DOCUMENT_CHARACTERS = 100_000
CALLS_AT_ONCE = 8


def hand_back() -> None:
    """Call this, and nothing else, if the question is not of the kind you are for. It is then sent elsewhere."""


class Toolbox:
    def __init__(self, registry: Registry, path: AgentPath, measures: Measures | None, clock: Clock) -> None:
        """Raises PostroomError for a folder that is not there, or a function that cannot be loaded."""
        self._closing = ExitStack()
        folders = {"": path.documents, TEMPLATES: path.templates}
        self._library = Library({prefix: _folder(registry, name) for prefix, name in folders.items() if name})
        self._closing.callback(self._library.close)
        self._skills = _folder(registry, path.skills) if path.skills else None
        self._measures = measures if QUERY_MEASURES in path.tool_names else None
        stock: list[Callable[..., object]] = [
            self._library.search_documents,
            self._library.read_document,
            self.write_document,
        ]
        self._tables = ""
        if "run_sql" in path.tool_names:
            from postroom.services.specialists.paths.tables import Tables

            tables = Tables(registry, path.tables, clock)
            self._closing.callback(tables.close)
            self._tables = tables.listing()
            stock.append(tables.run_sql)
        functions: list[Callable[..., object]] = [
            *(function for function in stock if function.__name__ in path.tool_names),
            *(load_function(registry, name) for name in path.tool_names if name not in STOCK_TOOLS),
            *([self.load_skill] if self._skills else []),
            hand_back,
        ]
        caller = Caller(CALLS_AT_ONCE)
        self._closing.callback(caller.close)
        try:
            self.functions: dict[str, Usable] = {
                function.__name__: Function(function, caller) for function in functions
            }
        except Exception as error:
            raise PostroomError(f"A tool's parameters must have types that JSON can hold. {cause_of(error)}") from error
        if len(self.functions) < len(functions) or QUERY_MEASURES in self.functions.keys() & path.tool_names:
            raise PostroomError("Two of its tools have the same name. Rename the function.")
        if self._measures:
            self.functions[QUERY_MEASURES] = self._measures

    def guide(self, home: str | None) -> str:
        """What there is to use now. It reads the folders, so it blocks."""
        skills = read_skills(self._skills).values() if self._skills else []
        names = list(self._library.files())[:NAMES_SHOWN] if "read_document" in self.functions else []
        sections = {
            "Skills. Load one with load_skill before work that it describes": "\n".join(
                f"- {skill.name}: {skill.description}" for skill in skills
            ),
            "Documents": "\n".join(f"- {name}" for name in names),
            "Measures": self._measures.listing(home) if self._measures else "",
            "Tables, with their SQL dialect and columns": self._tables,
        }
        return "\n\n".join(f"{heading}:\n{body}" for heading, body in sections.items() if body)

    def load_skill(self, name: str) -> Result:
        """Returns a skill's instructions, for you to follow."""
        skills = read_skills(self._skills) if self._skills else {}
        if name not in skills:
            raise PostroomError(f"The skills are {', '.join(skills) or 'none'}.")
        return Result(skills[name].body, skills[name].body)

    def write_document(self, template: str, title: str, markdown: str, format: DocumentFormat = "docx") -> Result:
        """Gives the asker a Word or PDF file. Read the template first, then pass its whole text, filled in.

        Headings, paragraphs, lists, tables, bold and italics are kept. Every figure must come from a tool's result.
        """
        templates = [name for name in self._library.files() if name.startswith(TEMPLATES)]
        if (template := TEMPLATES + template.removeprefix(TEMPLATES)) not in templates:
            raise PostroomError(f"The templates are {', '.join(templates) or 'none'}.")
        if gaps := re.findall(r"\{\{[^{}]{0,80}\}\}", title + markdown):
            raise PostroomError(f"Fill in or remove {', '.join(dict.fromkeys(gaps))}.")
        if not 0 < len(markdown.strip()) <= MAX_DOCUMENT_CHARACTERS:
            raise PostroomError(f"The text must have 1 to {MAX_DOCUMENT_CHARACTERS:,} characters.")
        document = Document(template=template, title=title[:200], markdown=markdown, format=format)
        return Result("It will be attached to your answer. Do not repeat it or link to it.", document=document)

    def problems(self) -> Iterator[str]:
        """The documents and skills that a question would have to do without."""
        yield from self._library.problems()
        yield from skill_problems(self._skills) if self._skills else []

    def close(self) -> None:
        self._closing.close()


def _folder(registry: Registry, name: str) -> Path:
    if not (folder := registry.resolve(name)).is_dir():
        raise PostroomError(f"There is no folder {folder}. A path is relative to the registry file.")
    return folder
