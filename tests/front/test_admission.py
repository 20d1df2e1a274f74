import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from postroom.schemas.keeper import Asked
from postroom.schemas.question import Question
from postroom.schemas.record import EXCERPT_BYTES, DeadLetter, Record
from postroom.schemas.registry import Registry
from postroom.services.front.admission import Admission
from tests.support.messages import of_type

NOW = 1_789_516_000  # 2026-09-15 23:46 in UTC
REGISTRY = Registry(version=1, name="Shop", teams={"sales": {"members": ["ana"]}, "ops": {}})
PLAN = {"version": 1, "steps": [{"id": "a", "op": "measure", "name": "sales"}], "show": [{"columns": ["a"]}]}


def admit(value, registry=REGISTRY, offset=7):
    value = json.dumps(value).encode() if isinstance(value, dict) else value
    return Admission(registry)(Record("questions", None, value, partition=1, offset=offset), NOW)


def test_a_bare_question_gets_an_id_from_its_place_and_is_its_own_conversation():
    [first], [replayed], [other] = (admit({"text": "hi"}, offset=offset) for offset in (7, 7, 8))

    assert first.turn.question_id == replayed.turn.question_id != other.turn.question_id
    assert (first.turn.conversation, first.turn.team) == (first.turn.question_id, None)


@pytest.mark.parametrize(("who", "team"), [({"user": "ana"}, "sales"), ({"user": "ana", "team": "ops"}, "ops")])
def test_the_home_team_is_the_one_named_or_the_users(who, team):
    assert admit({"text": "hi", **who})[0].turn.team == team


def test_a_plan_travels_with_no_text_that_an_older_copy_could_answer_in_its_place():
    [asked] = admit({"text": "spend", "plan": PLAN})

    assert (asked.turn.text, asked.turn.plan) == ("", PLAN)
    assert "text" not in Question(text="spend", plan=PLAN).model_dump(exclude_defaults=True)


@pytest.mark.parametrize("fields", [{"plan": [PLAN]}, {"plan": PLAN, "path": "policy"}, {"context": PLAN}])
def test_a_plan_in_the_wrong_place_is_refused_and_goes_no_further(fields):
    letter, asked = admit({"id": "q"} | fields)

    assert letter.cause in asked.refusal
    assert (asked.turn.plan, asked.turn.context) == (None, None)


def test_today_is_in_the_registrys_time_zone():
    tokyo = Registry(version=1, name="Shop", teams={}, calendar={"timezone": "Asia/Tokyo"})

    assert admit({"text": "hi"}, tokyo)[0].turn.today == date(2026, 9, 16)


@pytest.mark.parametrize(
    "value",
    [
        b'\xef\xbb\xbf{"id": "17", "text": "hi"}',
        {"id": 17, "text": "hi", "user": None, "deadline_s": None, "attachments": None},
        {"id": "17", "text": "hi", "a_field_of_a_later_release": [1]},
    ],
)
def test_what_serializers_really_write_is_admitted(value):
    [asked] = admit(value)

    assert (asked.turn.question_id, asked.refusal) == ("17", None)


@pytest.mark.parametrize(
    ("value", "cause", "is_answered"),
    [
        (None, "empty", False),
        (b"", "empty", False),
        (b"what was spend?", "Invalid JSON", False),
        (b"[1]", "object", False),
        (b"[" * 100_000, "Invalid JSON", False),
        (b'{"id": "q", "text": "caf\xe9"}', "not UTF-8", True),
        (b'{"id": "q", "user": "\\ud800", "text": "\\ud800"}', "Invalid JSON", True),
        ({"id": ["q"], "text": "hi"}, "id", False),
        ({"id": "q"}, "text", True),
        ({"id": "q", "text": 5}, "text", True),
        ({"id": "q", "text": " \n"}, "empty", True),
        ({"id": "q", "text": "x" * 8_001}, "8000", True),
        ({"id": "q", "text": "x" * 500_000}, "limit", True),
        ({"id": "q", "text": "hi", "deadline_s": 601}, "deadline_s", True),
        ({"id": "q", "text": "hi", "today": "soon"}, "today", True),
        ({"id": "q", "text": "hi", "team": "legal"}, "sales, ops", True),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_record_leaves_a_dead_letter_and_an_answer_if_it_has_an_id(value, cause, is_answered):
    sent = admit(value)
    [letter] = of_type(sent, DeadLetter)

    assert letter.pointer == "questions/1/7"
    assert cause in letter.cause
    assert len(letter.excerpt) <= EXCERPT_BYTES
    assert [(asked.turn.question_id, cause in asked.refusal) for asked in of_type(sent, Asked)] == [
        ("q", True)
    ] * is_answered
    assert all(message.model_dump_json() for message in sent)


fields = st.sampled_from(["id", "text", "user", "team", "conversation", "today", "deadline_s", "attachments"])
values = st.none() | st.booleans() | st.floats() | st.integers() | st.text() | st.lists(st.text(), max_size=2)


@given(st.binary() | st.dictionaries(fields, values))
def test_no_record_goes_unaccounted_for(value):
    sent = admit(value)

    assert sent
    assert all(message.model_dump_json() for message in sent)
