"""Whether a text that has no reading is about the company's data at all. If not, it costs no model call."""

import math
from itertools import pairwise

from postroom.language.words import frequency, plain_words
from postroom.services.extract.grammar.phrases import Hint, Named
from postroom.services.extract.lattice.tokens import AROUND, NAMES, Lattice, Token
from postroom.services.extract.lattice.wordings import BUSINESS_WORDS
from postroom.services.extract.vocabulary import Vocabulary

# They make it a request for something else, whatever it names.
_CHAT_WORDS = frozenset(
    plain_words(
        "poem poems haiku limerick joke jokes story song songs lyrics rap essay slogan tweet recipe weather translate "
        "horoscope riddle pretend roleplay"
    )
)
_ASKING = frozenset(plain_words("need want wanted see get have meant mean ask know was am would just"))
_SHAPES = (
    "END",
    "BY",
    "PERIODIC",
    "STEP",
    "VERSUS",
    "COMPARE",
    "SHARE",
    "MOVE",
    "AVERAGE",
    "COUNT",
    "RUNNING",
    "SCATTER",
)
_LOOKS_BACK = frozenset(
    plain_words(
        "and but only just also now same those these them ones vs by excluding without why sorry actually other"
    )
)
_EVERYDAY = 5_000
"""A word that occurs more often than this in the word list's corpus has uses outside the business."""


def is_about_the_data(lattice: Lattice, vocabulary: Vocabulary, *, in_conversation: bool) -> bool:
    """Weighs the words that point to the data against those that nothing accounts for."""
    words = [word.text for word in lattice.words]
    unknown = [words[index] for index in lattice.untouched(*AROUND, "LABEL", "UNIT")]
    if not _CHAT_WORDS.isdisjoint(unknown):
        return False
    outline = lattice.outline(*NAMES, "PERIOD", "HINT", *_SHAPES)
    kinds = {token.kind for token in outline}
    has_a_shape, is_ours = not kinds.isdisjoint(_SHAPES), not {"we", "our", "weve"}.isdisjoint(words)
    continues = in_conversation and (
        not _LOOKS_BACK.isdisjoint(words[:3])
        or words[1:2] in (["about"], ["whom"])
        or ("that" in words and has_a_shape)
    )
    is_personal = _is_personal(words) and not {"MEASURE", "PERIOD"} <= kinds
    if not unknown and "MEASURE" not in kinds and (is_personal or "your" in words):
        return continues or ("END" in kinds and "DIMENSION" in kinds)
    named = sum(_weight(token, lattice, vocabulary) for token in outline) + 1.5 * len(
        BUSINESS_WORDS.intersection(unknown)
    )
    if "my" in words and named < 2 and "PERIOD" not in kinds and not (is_ours or has_a_shape or continues):
        return False
    if not unknown:
        return (
            named > 0
            or (is_ours and (has_a_shape or "PERIOD" in kinds))
            or (has_a_shape and "PERIOD" in kinds and not is_personal)
            or (in_conversation and (continues or has_a_shape or "PERIOD" in kinds))
        )
    if not (named or continues or (is_ours and (has_a_shape or "PERIOD" in kinds))):
        return False
    weight = named + is_ours + 2 * continues + ("PERIOD" in kinds) + 0.5 * has_a_shape
    return weight - 2 * is_personal > math.pow(sum(word not in BUSINESS_WORDS for word in unknown), 0.85)


def may_be_about_the_data(lattice: Lattice, *, in_conversation: bool) -> bool:
    """A lower bar, for a text that only a model could read: "how's August tracking?", "make it 83"."""
    words = [word.text for word in lattice.words]
    if not _CHAT_WORDS.isdisjoint(words) or "your" in words:
        return False
    is_ours = not {"we", "our", "weve", "us"}.isdisjoint(words)
    names = sum(not token.cost for token in lattice.outline(*NAMES))
    clues = len(lattice.outline("PERIOD", "HINT", "NUMBER", "CALENDAR", "TOTAL", "DAY", "MONEY", *_SHAPES))
    follows = in_conversation and (lattice.has("POINTER") or not _LOOKS_BACK.isdisjoint(words) or len(words) < 4)
    weight = 2 * (names + is_ours) + 3 * follows + min(clues, 2) + lattice.has("PERIOD")
    return weight >= 2 + 2 * _is_personal(words) + len(lattice.untouched(*AROUND))


def _weight(token: Token, lattice: Lattice, vocabulary: Vocabulary) -> float:
    first, named = lattice.word(token.start), token.values[0] if token.values else None
    if token.kind == "MEASURE":
        is_jargon = token.end - token.start > 1 or first in BUSINESS_WORDS or frequency(first) < _EVERYDAY
        return 3.5 if is_jargon else 1.75
    if isinstance(named, Named):
        is_unsure = any(note.is_doubtful for note in token.notes) or (token.cost and not token.notes)
        return 0 if is_unsure else 1 if token.notes or vocabulary.plays(named.axis, "where") else 1.5
    if isinstance(named, Hint):
        return (
            1.5
            if first in BUSINESS_WORDS
            else 1.0 * (named.stem in vocabulary.name_stems and frequency(first) < 20 * _EVERYDAY)
        )
    return 1 if token.kind in NAMES else 0


def _is_personal(words: list[str]) -> bool:
    """Whether it is about the asker's own life, and not just her way of asking."""
    pairs = list(pairwise([*words, ""]))
    is_an_errand = len(words) > 1 and words[1] == "me" and words[0] in ("book", "order", "buy", "call", "wake")
    return (
        is_an_errand
        or "my" in words
        or ("do", "i") in pairs
        or any(word == "i" and after not in _ASKING for word, after in pairs)
    )
