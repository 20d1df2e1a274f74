"""A registry's tables."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, model_validator

from postroom.schemas.section import Section


class RecordField(Section):
    sql: str
    """A number for each row."""
    unit: str = "count"
    synonyms: list[str] = []


class Records(Section):
    """Opens a table's single rows to questions."""

    noun: str = Field(min_length=1)
    """What one row is called."""
    key: str | None = None
    """The column that names a row in a list."""
    fields: dict[str, RecordField] = {}


Columns = Annotated[
    list[str],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value, json_schema_input_type=str | list[str]),
]


class Join(Section):
    """Leads from each row to at most one row of another table."""

    table: str | None = None
    """By default, the table with the join's own name."""
    by: Columns = Field(min_length=1)
    to: Columns = []
    """The columns there that `by` matches. By default, that table's `key`."""

    @model_validator(mode="before")
    @classmethod
    def _bare_columns(cls, value: object) -> object:
        return {"by": value} if isinstance(value, str | list) else value


class Keyed(Section):
    """A dimension whose members are told apart by one column and named by another."""

    key: str
    label: str


def _column_or_keyed(value: object) -> "str | Keyed":
    """Chooses by the form, so that a fault is reported once and not for each member of the union."""
    return Keyed.model_validate(value) if isinstance(value, dict | Keyed) else _TEXT.validate_python(value)


_TEXT = TypeAdapter(str)
Origin = Annotated[str | Keyed, BeforeValidator(_column_or_keyed)]
"""Where a dimension's values are."""


def columns_of(origin: str | Keyed) -> list[str]:
    return [origin] if isinstance(origin, str) else [origin.key, origin.label]


class Table(Section):
    connection: str
    owner: str
    sql: str | None = None
    key: Columns = []
    joins: dict[str, Join] = {}
    time: str | None = None
    grain: Literal["month", "quarter", "year"] | None = None
    """Set where each row is for a whole such period, and `time` is its first day."""
    dimensions: dict[str, Origin] = {}
    shared_with: list[str] = []
    records: Records | None = None
