"""One conversation on a deployment in which each service is of either version, a step at a time."""

import json
from dataclasses import dataclass, field

SERVICES = ("admission", "front", "extract", "route", "specialist", "join", "writer")
TEAMS = ("marketing", "supply")
_READERS = {
    "Asked": "front",
    "Draft": "front",
    "Started": "extract",
    "Read": "route",
    "Task": "specialist",
    "Reply": "replies",
    "Expected": "join",
    "Replied": "join",
    "Findings": "writer",
    "Joined": "writer",
}


def catalogs_of(step, teams=TEAMS):
    return json.dumps([(team, chunk) for team in teams for _, chunk in step("catalog", team, None)[1]])


def only(step, teams=TEAMS):
    return Rollout(dict.fromkeys(SERVICES, step), catalogs_of(step, teams))


@dataclass
class Rollout:
    steps: dict
    """From a service to the `Nodes.step` of the copy that runs it."""
    catalogs: str
    asked: int = 0
    states: dict = field(default_factory=dict)
    waiting: list = field(default_factory=list)
    """The records on the topics, each with its stage and, for a reply, its team."""
    tasks: list = field(default_factory=list)

    def ask(self, question, stop_at=None):
        fields = {"text": question} if isinstance(question, str) else question
        self.asked += 1
        address = {"id": f"q-{self.asked}", "user": "maria", "conversation": "c"}
        self.waiting.append(["admission", json.dumps(address | fields), None])
        return self.go_on(stop_at)

    def follow(self, *questions):
        """The Answer to the last."""
        return [self.ask(question) for question in questions][-1]

    def go_on(self, stop_at=None):
        """Gives the Answer, unless a record reaches that stage first."""
        answer = None
        while self.waiting and self.waiting[0][0] != stop_at:
            stage, record, team = self.waiting.pop(0)
            for kind, message in self._step(stage, record, team):
                if kind == "Finished":
                    answer = json.loads(message)["answer"]
                elif kind in _READERS:
                    self.waiting.append(
                        [_READERS[kind], message, json.loads(record)["team"] if kind == "Reply" else None]
                    )
                if kind == "Task":
                    self.tasks.append(json.loads(message))
        return answer

    def _step(self, stage, record, team):
        held = self.catalogs if stage in ("extract", "writer") else self.states.get(stage, team)
        state, sent = self.steps["join" if stage == "replies" else stage](stage, record, held)
        if stage in ("front", "join"):
            # Join has a state for each hop, and is done with it once the findings are out.
            self.states[stage] = None if any(kind == "Joined" for kind, _ in sent) else state
        return sent


def figures(answer, kinds=("value", "change", "change_pct", "share", "ratio", "average", "count")):
    """Each figure of a row, or of a question with no rows, with all that says what it is a figure of, in no order."""
    found = set()
    for fact in answer["facts"]:
        query = answer["queries"][fact["query"]]
        scope = [query.get(name) for name in ("filters", "exclude", "period", "where")]
        if fact["kind"] in kinds and (fact["by"] or not query["by"] or fact["kind"] in ("average", "count")):
            about = [fact["kind"], fact["measure"], fact["by"], *scope, float(f"{fact['value']:.9g}")]
            found.add(json.dumps(about, sort_keys=True))
    return sorted(found)
