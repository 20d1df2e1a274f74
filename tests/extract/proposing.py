"""Short ways to write what a model might reply."""

import json
from datetime import date

from postroom.schemas.plan import Measure, Names, Scope, Show
from postroom.schemas.plan_json import encode
from postroom.schemas.query import Period

CANNOT = json.dumps({"readings": []})
revenue, refunds = Measure("revenue"), Measure("refunds")


def keep(axis, *values):
    return {"keep": (Names(axis, values),)}


def drop(axis, *values):
    return {"drop": (Names(axis, values),)}


def days(start, end):
    return {"period": Period(start=date.fromisoformat(start), end=date.fromisoformat(end))}


def plan(column, scope=None, rows=None, **more):
    return (Show((column,) if column else (), Scope(**scope or {}), rows, **more),)


def reply(*plans, **quotes):
    """A quote's words are its keyword, with `_` for a space."""
    quoted = [{"words": words.replace("_", " "), "means": means} for words, means in quotes.items()]
    return json.dumps({"readings": [{"plan": encode(each), "quotes": quoted} for each in plans]})
