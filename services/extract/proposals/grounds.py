"""Nothing is invented. Each part of a plan rests on words that code reads that way, on a quote, or on the last plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from postroom.language.words import plain_words
from postroom.services.extract.lattice.tokens import FUNCTION_WORDS, Lattice
from postroom.services.extract.proposals import wording
from postroom.services.extract.proposals.evidence import Evidence, places_of
from postroom.services.extract.proposals.mentions import Mention
from postroom.services.extract.proposals.parts import Part
from postroom.services.extract.proposals.prompt import Quote

_RIVALS = {
    "measure": {"measure"},
    "axis": {"axis"},
    "step": {"rank", "rank of change", "edge", "than", "move", "mean", "median", "share", "running", "rolling"},
}
"""For each kind of part that the model may read into words, the senses with which code has already read them."""


@dataclass(frozen=True)
class Ground:
    source: Literal["words", "guess", "quote", "conversation", "unconfirmed", "none"]
    """A `guess` is a slip, a part of a name, or a name that two things have, which code and the model read alike."""
    places: Sequence[int] = ()


def ground_of(part: Part, quotes: Sequence[Quote], evidence: Evidence) -> Ground:
    found = evidence.grounds(part)
    said = [each for each in found if each.senses & part.senses or part.kind == "period"]
    if any(not _is_a_guess(each, evidence.lattice) for each in said):
        return Ground("words")
    quoted = [_find(each.words, evidence.lattice) for each in quotes if each.means.casefold() == part.key.casefold()]
    if places := next((places for places in quoted if places and _may_mean(places, part, evidence)), None):
        return Ground("quote", places)
    if found:
        return Ground("guess", found[0].places)
    if evidence.conversation.holds(part):
        return Ground("conversation")
    return Ground("unconfirmed" if any(quoted) else "none")


def _is_a_guess(mention: Mention, lattice: Lattice) -> bool:
    token = mention.token
    if token.notes or token.kind in ("HINT", "LABEL", "ASKS_FOR"):
        return True
    rivals = {each.values for each in lattice.of(token.kind) if each.holds(token) and not each.cost}
    return token.kind in ("VALUE", "MEASURE", "FIELD", "DIMENSION") and rivals != {token.values}


def _may_mean(places: range, part: Part, evidence: Evidence) -> bool:
    """The model may give a sense only to words that have no other, and never to what looks like a name."""
    lattice = evidence.lattice
    if part.kind == "name":
        return wording.is_a_form_of(evidence.typed(places), part.key)
    if part.kind not in _RIVALS:
        return False
    rivals = [each for each in evidence.mentions if any(sense[0] in _RIVALS[part.kind] for sense in each.senses)]
    taken = places_of(rivals) - places_of(evidence.grounds(part)) | places_of(evidence.certain)
    own = [at for at in places if at not in taken and lattice.word(at) not in FUNCTION_WORDS]
    unknown = [at for at in own if at not in evidence.harmless and at not in evidence.heeded]
    if not own or any(wording.looks_like_a_name(at, lattice) for at in unknown):
        return False
    if part.kind == "axis":
        return not unknown or wording.stands_as_rows(unknown[-1], lattice)
    is_the_subject = part.kind == "measure" and sum(each.kind == "measure" for each in evidence.parts) == 1
    is_a_filter = own[0] in unknown and wording.stands_as_a_filter(own[0], lattice)
    return not is_a_filter or (is_the_subject and not evidence.conversation.holds(part))


def _find(quoted: str, lattice: Lattice) -> range:
    """The places of these words in the question. There are none if the model misquotes it."""
    wanted = plain_words(quoted)
    starts = (at for at, word in enumerate(lattice.words) if wanted and word.text.isalnum())
    for start in starts:
        for end in range(start + 1, min(start + 2 * len(wanted), len(lattice.words)) + 1):
            if plain_words(lattice.typed(start, end)) == wanted:
                return range(start, end)
    return range(0)
