"""An Answer's plan, if this copy can use it."""

from contextlib import suppress

from postroom.schemas.answer import Answer
from postroom.schemas.plan import Plan, leaves_of
from postroom.schemas.plan_json import BadPlan, decode
from postroom.schemas.registry import Registry


def plan_of(answer: Answer, registry: Registry) -> Plan:
    """Empty if the Answer comes from a copy with another release or registry, whose plan cannot be used here."""
    with suppress(BadPlan):
        plan = decode(answer.plan or {})
        if all(registry.knows(leaf.name) for leaf in leaves_of(plan)):
            return plan
    return ()
