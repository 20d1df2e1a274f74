"""Every service's node as a function from JSON to JSON. It runs in version 1 too, where it is started as a script."""

import asyncio
import json
import sys
from pathlib import Path
from zlib import crc32

from pydantic import TypeAdapter

import postroom
from postroom.registry.catalog import Catalogs
from postroom.registry.load import load_registry
from postroom.schemas.keeper import Conversation, ForFront, ForJoin, Join
from postroom.schemas.record import Record
from postroom.schemas.task import Catalog, Task
from postroom.schemas.turn import Findings, Read, Started
from postroom.services.extract.node import Extract
from postroom.services.front.admission import Admission
from postroom.services.front.keeper import Front
from postroom.services.join.keeper import Joiner, rekey
from postroom.services.route.node import Router
from postroom.services.specialists.interface import specialist_for
from postroom.services.writer.node import Writer

NOW = 1_789_500_000.0
FOR_FRONT, FOR_JOIN = TypeAdapter(ForFront), TypeAdapter(ForJoin)


def clock():
    return NOW


class Nodes:
    """A step takes a record and what its node holds: a keeper's state, the catalogs, or the team that replied."""

    def __init__(self, registry):
        self._registry, self._runner, self._readers = registry, asyncio.Runner(), {}
        self._specialists = {team: specialist_for(registry, team, clock) for team in registry.teams}

    def close(self):
        for specialist in self._specialists.values():
            specialist.close()
        self._runner.close()

    def step(self, stage, record, held):
        """Gives a keeper's next state, and each message sent with the name of its type."""
        state, sent = getattr(self, f"_{stage}")(record, held)
        return state and state.model_dump_json(), [(type(each).__name__, each.model_dump_json()) for each in sent]

    def _catalog(self, team, _):
        return None, self._runner.run(self._specialists[team].catalog())

    def _admission(self, record, _):
        offset = crc32(record.encode())  # A turn's id comes from it.
        return None, Admission(self._registry)(Record("questions", None, record.encode(), offset=offset), NOW)

    def _front(self, record, state):
        state = state and Conversation.model_validate_json(state)
        return Front(3_600, 86_400).on_message(state, FOR_FRONT.validate_json(record), NOW)

    def _extract(self, record, catalogs):
        return None, self._runner.run(self._reading(catalogs)[Extract](Started.model_validate_json(record)))

    def _route(self, record, _):
        return None, self._runner.run(Router(self._registry)(Read.model_validate_json(record)))

    def _specialist(self, record, _):
        task = Task.model_validate_json(record)
        return None, self._runner.run(self._specialists[task.team](task))

    def _replies(self, record, team):
        return None, [rekey(team, Record("replies", None, record.encode()))]

    def _join(self, record, state):
        return Joiner().on_message(state and Join.model_validate_json(state), FOR_JOIN.validate_json(record), NOW)

    def _writer(self, record, catalogs):
        return None, self._runner.run(self._reading(catalogs)[Writer](Findings.model_validate_json(record)))

    def _reading(self, chunks):
        if chunks not in self._readers:
            catalogs = Catalogs(self._registry)
            for team, chunk in json.loads(chunks):
                catalogs.add(team, Catalog.model_validate_json(chunk))
            self._readers[chunks] = {node: node(self._registry, catalogs, None, clock) for node in (Extract, Writer)}
        return self._readers[chunks]


if __name__ == "__main__":
    nodes = Nodes(load_registry(Path(sys.argv[1])))
    print(postroom.__file__, flush=True)
    for line in sys.stdin:
        print(json.dumps(nodes.step(*json.loads(line))), flush=True)
    nodes.close()
