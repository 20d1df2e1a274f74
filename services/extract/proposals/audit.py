"""Holds a proposed plan against the question: nothing is invented, nothing is lost, and nothing is turned round."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from postroom.schemas.plan import Plan
from postroom.services.extract.lattice.tokens import Lattice
from postroom.services.extract.meaning.clause import Context
from postroom.services.extract.proposals import sides
from postroom.services.extract.proposals.evidence import Evidence
from postroom.services.extract.proposals.grounds import ground_of
from postroom.services.extract.proposals.losses import Losses
from postroom.services.extract.proposals.parts import SUBJECTS, Part
from postroom.services.extract.proposals.prompt import Quote
from postroom.services.extract.proposals.wording import preamble


@dataclass(frozen=True)
class Audit:
    faults: list[str] = field(default_factory=list)
    """It lost something certain, or made up a name or a number. Such a plan is not even offered."""
    doubts: list[str] = field(default_factory=list)
    """What code can neither confirm nor refute. The asker decides."""
    taken: dict[str, Part] = field(default_factory=dict)
    """Her words, to what they were taken to mean, wherever code alone would not have been sure."""
    carried: list[str] = field(default_factory=list)
    """What it took from the conversation."""
    remarks: list[str] = field(default_factory=list)
    """What she said before the question, if the plan leaves some of it out."""


def audit(plan: Plan, quotes: Sequence[Quote], lattice: Lattice, context: Context) -> Audit:
    """The plan has passed `check`, and its periods are not yet cut like for like."""
    evidence, found = Evidence(plan, lattice, context), Audit()
    grounds = {part: ground_of(part, quotes, evidence) for part in evidence.parts}
    for part, ground in grounds.items():
        if ground.source == "quote" or (ground.source == "guess" and not part.is_free and part.kind != "axis"):
            found.taken.setdefault(evidence.typed(ground.places), part)
        elif ground.source in ("unconfirmed", "none") and not part.is_free:
            is_a_fault = ground.source == "none" and part.kind in ("name", "number")
            (found.faults if is_a_fault else found.doubts).append(f"made up {part.label}")

    losses = Losses(evidence, grounds)
    for mention in losses.certain():
        is_in_a_remark = any(each.holds(mention.token) for each in lattice.of("REMARK"))
        (found.doubts if is_in_a_remark else found.faults).append(f'lost "{evidence.typed(mention.places)}"')
    aside, left_out = preamble(lattice), losses.words()
    if any(at in aside for at in left_out):
        found.remarks.append(evidence.typed(aside[:-1]))
    found.doubts.extend(f'left out "{evidence.typed([at])}"' for at in left_out if at not in aside)

    carried = [part for part, ground in grounds.items() if ground.source == "conversation"]
    found.carried.extend(dict.fromkeys(part.label for part in carried if part.kind in SUBJECTS))
    found.doubts.extend(evidence.conversation.doubts(evidence.parts, carried, evidence.mentions))
    found.doubts.extend(sides.doubts(plan, evidence.places, lattice, context.last))
    return found
