"""What code knows to be true of the facts, in words. A model may choose, order and join claims, and never write one.

To give another kind of answer, build a `Passage` and pass it to `Report.add`:

    Passage(
        [
            Claim("revenue fell by USD 500 from April to May 2024", move=Move(-500, periods)),
            Claim("revenue in Chile rose by USD 20 from April to May 2024", "detail", Move(20, periods), link="but"),
            Claim("Peru had the highest revenue in May 2024, at USD 900", "extra"),
        ],
        below=[table],
    )

Code alone says the claims in the order given, without the extras. The model is called only for a passage that leaves
it a choice, and `arranging.py` holds its choice to the rules. Joining words are in `links.py`.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal

from postroom.schemas.query import Period

Role = Literal["answer", "detail", "extra"]
"""An `answer` is always said, and one comes first. A `detail` is said unless a model leaves it out, and an `extra` only
if a model takes it."""
Link = Literal["none", "and", "but", "likewise"]


@dataclass(frozen=True, slots=True)
class Move:
    """A change over time. The joining words that assert something are checked against it."""

    amount: float
    periods: tuple[Period | None, Period | None]
    """The earlier, then the later."""
    is_better_higher: bool = True


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    """A clause that is true wherever it stands, so it has its own measure, names and period. It is escaped Markdown,
    with no full stop, and no capital unless it opens with a name."""
    role: Role = "answer"
    move: Move | None = None
    link: Link = "none"
    """How code joins it to the claim before, if that holds."""
    topic: Hashable = None
    """What `brief` leaves unsaid, such as the scope."""
    brief: str = ""
    """Stands in for `text` straight after a claim on the same topic."""
    sequel: str = ""
    """Whole sentences that always come straight after it."""


@dataclass(slots=True)
class Passage:
    """A paragraph, and what stands under it. Passages keep their order, and a model sees only their claims."""

    claims: list[Claim] = field(default_factory=list)
    opening: str = ""
    """Whole sentences that always come first: a yes or a no, or that the question's premise is false."""
    closing: str = ""
    """Whole sentences that always come last: what the data does not show."""
    below: list[str] = field(default_factory=list)
    """Blocks of Markdown, such as tables."""

    @property
    def leaves_a_choice(self) -> bool:
        """Several answers can be ordered, and extras taken. One answer with its details is best said as it is."""
        roles = [claim.role for claim in self.claims]
        return "answer" in roles and (roles.count("answer") > 1 or "extra" in roles)
