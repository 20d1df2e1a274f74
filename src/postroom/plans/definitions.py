"""Whether two services mean the same by a question's names. They may not while a changed registry rolls out.

The sender of a plan or a task adds a digest of the definitions that it rests on, and a receiver that gets another
digest from its own registry does no work on it. A change to any other definition, or to wording, holds nothing up.
"""

import json
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from hashlib import sha256

from postroom.plans.version1 import plan_of
from postroom.registry.load import registry_fingerprint
from postroom.schemas.answer import Missing
from postroom.schemas.axes import FieldMeasure, RecordAxis
from postroom.schemas.paths import Transcript
from postroom.schemas.plan import All, Leaf, Names, Plan, walk
from postroom.schemas.query import Condition, Query
from postroom.schemas.reading import Reading
from postroom.schemas.registry import Registry
from postroom.schemas.turn import Draft, Read

BEING_UPDATED = "The definitions that this question needs are being updated. Ask again in a minute."
_WORDING = {"label", "synonyms", "description", "caveat"}
_COUNTED_APART = {"dimensions", "records"}
"""Of these, only the entries that a question uses count."""


class Definitions:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._digest = lru_cache(maxsize=1024)(self._work_out)

    def of_plan(self, plan: Plan) -> str | None:
        """None if the registry lacks one of its measures or fields."""
        measures, axes = set(), set()
        for node in walk(plan):
            if isinstance(node, Leaf):
                measures.add(node.name)
            elif isinstance(node, Names):
                axes.add(node.axis)
            elif isinstance(node, All):
                axes.update(node.axes)
            elif isinstance(node, Condition):
                axes.add(RecordAxis(node.table, node.field).name)
        digest = self._digest(frozenset(measures), frozenset(axes))
        # A "why" or an overview picks further measures and dimensions from the whole registry.
        return digest and (self._whole if any(show.explain for show in plan) else digest)

    def of_queries(self, queries: Collection[Query]) -> str | None:
        measures: set[str] = set()
        axes: set[str] = set()
        for query in queries:
            measures.update(query.needed_measures)
            axes.update(query.axes, [RecordAxis(each.table, each.field).name for each in query.where])
        return self._digest(frozenset(measures), frozenset(axes))

    def agreed_plan(self, reading: Reading, teams: Iterable[str | None]) -> Plan | None:
        """The reading's plan, unless it was made on other definitions. Version 1 sends no digest, but only names."""
        if not all(team is None or team in self.registry.teams for team in teams):
            return None
        if not reading.plan and self.of_queries(reading.queries) is None:
            return None
        plan = plan_of(reading, self.registry)
        return plan if agree(reading.definitions, self.of_plan(plan)) else None

    def _work_out(self, measures: frozenset[str], axes: frozenset[str]) -> str | None:
        fields = {
            FieldMeasure("max", axis.table, axis.field).name
            for axis in map(RecordAxis.named, axes)
            if axis and axis.field
        }
        names = sorted(measures | fields)
        if not all(map(self.registry.knows, names)):
            return None
        parts = [*map(self._measure, names), *(self._axis(axis, names) for axis in sorted(axes))]
        return sha256("\n".join(parts).encode()).hexdigest()[:12]

    def _measure(self, name: str) -> str:
        """Defaults are left out, so that a release with a new key agrees with the one before it."""
        registry = self.registry
        texts = [name, registry.calendar.model_dump_json(exclude={"today"}, exclude_defaults=True)]
        for measure in map(registry.measure, registry.derivations.inputs(name)):
            texts.append(measure.model_dump_json(exclude=_WORDING, exclude_defaults=True))
            if table := registry.tables.get(measure.table or ""):
                texts.append(table.model_dump_json(exclude=_COUNTED_APART, exclude_defaults=True))
        return "\n".join(texts)

    def _axis(self, axis: str, measures: list[str]) -> str:
        """Where each measure finds it, and which of its values count as one."""
        registry = self.registry
        tables = (registry.measure(part).table for name in measures for part in registry.parts_of(name))
        origins = [registry.joins.dimensions(table).get(axis) for table in tables if table]
        dimension = registry.dimensions.get(axis)
        return repr((axis, origins, dimension.aliases if dimension else {}))

    @cached_property
    def _whole(self) -> str:
        return registry_fingerprint(self.registry)


def agree(sent: str, ours: str | None) -> bool:
    return ours is not None and sent in ("", ours)


def ask_again(read: Read) -> Draft:
    """The question is remembered, as one is whose team failed, so that a follow-up does not build on an older one."""
    missing = [Missing(what="registry", why=BEING_UPDATED)]
    answer = read.turn.answer("failed", BEING_UPDATED, missing=missing, usage=read.usage)
    transcript = Transcript(exchanges=read.journey.conversation).model_dump() if read.journey else {}
    memory = json.dumps(read.memory.model_dump(mode="json") | transcript)
    return Draft(turn=read.turn, answer=answer, memory=memory, events={"registry": "differs"})
