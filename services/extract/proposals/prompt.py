"""What the small model is given, and the shape of its reply."""

import json
from functools import cache
from importlib.resources import files
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import BaseModel

from postroom.language.calendar import EARLIEST
from postroom.models.interface import Prompt
from postroom.schemas.plan import Plan
from postroom.schemas.plan_json import PLAN_VERSION, PlanJson, decode_from_caller, encode, json_schema
from postroom.schemas.query import Period
from postroom.services.extract.lattice.tokens import Lattice
from postroom.services.extract.meaning.clause import Context
from postroom.services.extract.meaning.periods import a_year_before, before
from postroom.services.extract.proposals.dates import named_periods, uncut
from postroom.services.extract.unread import names_near
from postroom.services.extract.vocabulary import Vocabulary

_JSON = json.JSONEncoder(ensure_ascii=False)
_VALUES_SHOWN = 40
_ROWS_SHOWN = 20
_NAMES: WeakKeyDictionary[Vocabulary, str] = WeakKeyDictionary()
"""Written once for each vocabulary, and dropped with it."""


class Quote(BaseModel):
    words: str
    means: str


class Proposal(BaseModel):
    plan: PlanJson
    quotes: list[Quote] = []

    def decoded(self) -> Plan:
        """Raises BadPlan."""
        return decode_from_caller(self.plan | {"version": PLAN_VERSION})


class Proposals(BaseModel):
    """None if the model cannot read the question, and several if it would ask."""

    readings: list[Proposal]

    @classmethod
    def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
        return _schema()


@cache
def _schema() -> dict[str, Any]:
    def record(**properties: object) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    plan, text = _portable(json_schema()), {"type": "string"}
    for definition in plan["$defs"].values():
        # A model writes the fields in this order, and must settle on a kind of step before it fills one in.
        fields = definition["properties"]
        definition["properties"] = {name: fields[name] for name in ("id", "op", *fields) if name in fields}
    reading = record(
        plan=record(steps=plan["properties"]["steps"], show=plan["properties"]["show"]),
        quotes={"type": "array", "items": record(words=text, means=text)},
    )
    return record(readings={"type": "array", "items": reading}) | {"$defs": plan["$defs"]}


def _portable(schema: Any) -> Any:
    """In the keywords that Gemini and llama.cpp both take."""
    if isinstance(schema, list):
        return [_portable(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "const" in schema:
        return {"type": "string", "enum": [schema["const"]]}
    needless = ("default", "title", "description", "maxItems")
    return {key.replace("oneOf", "anyOf"): _portable(each) for key, each in schema.items() if key not in needless}


def prompt_for(lattice: Lattice, context: Context) -> Prompt:
    """It holds only what the asker may see, and neither formulas nor figures. What seldom changes comes first."""
    vocabulary, last = context.vocabulary, uncut(context.last, context.calendar)
    periods = named_periods(lattice, context)
    if last and last[0].scope.period:
        periods["that of last_plan"] = last[0].scope.period
    content = {
        "today": context.calendar.today.isoformat(),
        "fiscal_year_starts_in_month": context.calendar.fiscal_year_starts,
        "likely_values": _likely_values(lattice, vocabulary),
        "last_plan": {key: each for key, each in encode(last).items() if key != "version"} if last else None,
        "last_rows": context.rows[:_ROWS_SHOWN],
        "periods": {words: _with_baselines(period, context) for words, period in periods.items()},
        "question": lattice.text,
    }
    members = ", ".join(filter(None, [_names(vocabulary), _members(content)]))
    return Prompt(_instructions(), f"{{{members}}}", schema=Proposals)


@cache
def _instructions() -> str:
    return files(__package__).joinpath("instructions.txt").read_text("utf-8")


def _names(vocabulary: Vocabulary) -> str:
    if vocabulary not in _NAMES:
        described = {"measures": _measures, "records": _records, "dimensions": _dimensions}
        _NAMES[vocabulary] = _members({key: describe(vocabulary) for key, describe in described.items()})
    return _NAMES[vocabulary]


def _members(entries: dict[str, Any]) -> str:
    """As JSON, without the braces around them."""
    return _JSON.encode(_given(entries))[1:-1]


def _given(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: each for key, each in entries.items() if each}


def _measures(vocabulary: Vocabulary) -> dict[str, object]:
    registry = vocabulary.registry
    return {
        name: _given(
            registry.measures[name].model_dump(include={"label", "synonyms", "description", "unit", "better"})
            | {
                "dimensions": registry.dimensions_of(name),
                "records": table if (table := registry.measures[name].table) in vocabulary.records else None,
                "has_no_dates": not registry.is_dated(name),
            }
        )
        for name in vocabulary.visible
    }


def _records(vocabulary: Vocabulary) -> dict[str, object]:
    return {
        table: {
            "noun": records.noun,
            "fields": {name: _given(field.model_dump(exclude={"sql"})) for name, field in records.fields.items()},
        }
        for table, records in vocabulary.records.items()
    }


def _dimensions(vocabulary: Vocabulary) -> dict[str, object]:
    def entry(name: str) -> dict[str, Any]:
        known, values = vocabulary.registry.dimensions.get(name), vocabulary.names.values[name]
        listed = {"values": values} if len(values) <= _VALUES_SHOWN else {"some_values": values[:5]}
        return _given((known.model_dump(include={"label", "synonyms"}) if known else {}) | listed)

    return {name: entry(name) for name in vocabulary.dimensions_of([])}


def _likely_values(lattice: Lattice, vocabulary: Vocabulary) -> list[dict[str, str]]:
    found = [(lattice.typed(each.start, each.end), each.named.axis, *each.named.values) for each in lattice.of("VALUE")]
    found += [
        (lattice.typed(at, at + 1), name.key, name.value)
        for at in lattice.untouched("CHATTER")[:_VALUES_SHOWN]
        for name in names_near(lattice, (at, at + 1), vocabulary)
        if name.kind == "value"
    ]
    return [
        {"words": words, "axis": axis, "value": value}
        for words, axis, value in list(dict.fromkeys(found))[:_VALUES_SHOWN]
    ]


def _with_baselines(period: Period, context: Context) -> dict[str, Any]:
    if period.start <= EARLIEST:
        return _dates(period)
    baselines = {
        "before": before(period, context.calendar),
        "a_year_before": a_year_before(period, context.noting_apart()),
    }
    return _dates(period) | {name: _dates(each) for name, each in baselines.items()}


def _dates(period: Period) -> dict[str, Any]:
    return {"start": period.start.isoformat(), "end": period.end.isoformat()}
