import random

import pytest

from postroom.schemas.answer import Progress, Route
from postroom.schemas.keeper import Join, Joined, Replied
from postroom.schemas.memory import Memory
from postroom.schemas.reading import Reading
from postroom.schemas.record import Record
from postroom.schemas.task import Reply
from postroom.schemas.turn import Expected, Routing, Ticket
from postroom.services.join.keeper import Joiner, rekey
from tests.support.messages import of_type, turn

TURN = turn(allowed=100)
TARGETS = {"first": ["a", "b"], "second": ["b", "c"]}


def route(plan):
    return Route(label="mixed", targets=TARGETS[plan], reason="the rule")


def expected(plan):
    return Expected(
        turn=TURN, reading=Reading(kind="figures"), memory=Memory(), plan=Routing(hash=plan, route=route(plan))
    )


def ticket(plan):
    return Ticket(correlation=TURN.correlation, plan=plan, route=route(plan))


def replied(team, plan, text=""):
    return Replied(team=team, ticket=ticket(plan), reply=Reply(token="", text=text))


def run(events):
    """Each event is a time and a message. Returns the findings with their times, once every timer has fired."""
    joiner, stored, found = Joiner(), None, []

    def step(act, now, *message):
        nonlocal stored
        state, sent = act(stored and Join.model_validate_json(stored), *message, now)
        stored = state and state.model_dump_json()
        found.extend((now, findings) for findings in of_type(sent, Joined))

    for now, message in [*events, (10_000, None)]:
        while stored and (due := Join.model_validate_json(stored).due) <= now:
            step(joiner.on_timer, due)
        if message:
            step(joiner.on_message, now, message)
    assert stored is None
    return found


@pytest.mark.parametrize("seed", range(200))
def test_findings_go_out_once_with_the_first_timely_reply_of_each_team_in_the_first_plan(seed):
    chance = random.Random(seed)
    replies = [replied(team, plan, f"{team}{plan}{copy}") for team in "abc" for plan in TARGETS for copy in (1, 2)]
    messages = chance.choices([*replies, *map(expected, TARGETS)], k=chance.randrange(14))
    events = [(chance.uniform(0, 99), message) for message in messages] + [(chance.uniform(0, 70), expected("first"))]
    events.sort(key=lambda event: event[0])

    [(closed_at, findings)] = run(events)

    noticed_at, notice = next(event for event in events if isinstance(event[1], Expected))
    firsts = {}
    for now, message in events:
        if isinstance(message, Replied) and message.ticket.plan == notice.plan.hash and now < 75:
            firsts.setdefault(message.team, (now, message.reply))
    firsts = {team: first for team, first in firsts.items() if team in notice.plan.route.targets}
    assert findings.plan == notice.plan
    assert findings.replies == {team: reply for team, (_, reply) in firsts.items()}
    assert closed_at == (max(noticed_at, *(now for now, _ in firsts.values())) if len(firsts) == 2 else 75)


@pytest.mark.parametrize("teams", ["ab", "a"])
def test_the_asker_hears_that_writing_begins_as_the_findings_leave(teams):
    joiner, notice = Joiner(), expected("first").model_copy(update={"turn": turn(wants_progress=True)})
    state, sent = joiner.on_message(None, notice, 1)
    for team in teams:
        assert "writing" not in [note.stage for note in of_type(sent, Progress)]
        state, sent = joiner.on_message(state, replied(team, "first"), 2)
    if not state.closed:
        state, sent = joiner.on_timer(state, 75)

    assert (sent[-2].stage, type(sent[-1])) == ("writing", Joined)


def test_a_reply_that_no_plan_ever_claims_expires():
    assert run([(1, replied("a", "first"))]) == []


def test_the_team_is_that_of_the_topic_whatever_the_reply_says():
    value = Reply(token=ticket("first").token).model_dump_json().replace("{", '{"team": "b",', 1)

    assert rekey("c", Record("replies.c", None, value.encode())).team == "c"
