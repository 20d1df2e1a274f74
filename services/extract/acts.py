"""Questions that ask for no figure: help, a definition, an owner, a list of names, a forecast or an action."""

import re

from postroom.language.words import plain_words
from postroom.schemas.plan import Measure
from postroom.services.extract.grammar.phrases import Group, Term
from postroom.services.extract.lattice.tokens import AROUND, NAMES, Lattice
from postroom.services.extract.meaning.periods import FORECAST
from postroom.services.extract.replies import Replies, plain
from postroom.services.extract.vocabulary import Vocabulary

_GREETINGS = frozenset(plain_words("hi hello hey hiya morning afternoon"))
_THANKS = frozenset(plain_words("thanks thank thx cheers ty ok okay great perfect cool got nice"))
_SMALL_TALK = _GREETINGS | _THANKS
_POLITE = frozenset(plain_words("please pls can could would you ok okay now and then hey hi lets"))
_SCOPE = ("VALUE", "PERIOD", "END", "MOVE", "PERIODIC", "VERSUS", "AXIS", "DIMENSION")
# Over the question's words, with M for a measure and D for a dimension in the plural.
_WHAT_IS = re.compile(
    r"whats?(?: (?:exactly|is|are|a|an))* M(?: (?:again|please|exactly))*|whats? (?:is )?the difference between M and M"
)
_WHICH_ARE_THERE = re.compile(
    r"(?:(?:which|what)(?: different)? D "
    r"(?:are there|exist|are available|do (?:we|you) (?:have|know|track|cover|offer))"
    r"|(?:please )?list(?: all)?(?: the| our)? D|what are (?:all )?(?:the|our)(?: different)? D)(?: please)?"
)
_ASKING = frozenset({"what", *plain_words(f"{_WHAT_IS.pattern} {_WHICH_ARE_THERE.pattern}")})
"""Every word that the two patterns spell out."""


def act_of(lattice: Lattice) -> tuple[str, int] | None:
    """The set phrase that opens the text, such as "start over", and the word after it."""
    if not lattice.has("ACT"):
        return None
    starts = {0}
    for token in sorted(
        lattice.of("GREETING", "THANKS", "SORRY", "STOP", "LIST", "LEVEL"), key=lambda token: token.start
    ):
        starts |= {token.end} if token.start in starts else set()
    acts = [token for token in lattice.of("ACT") if token.start in starts]
    act = max(acts, key=lambda token: token.end - token.start, default=None)
    return (str(act.values[0]), act.end) if act else None


def reply_to(lattice: Lattice, last_measures: list[str], vocabulary: Vocabulary) -> tuple[str, list[str]] | None:
    """The reply that code gives by itself, if there is one, and the measures that it is about."""
    if not (lattice.has("ACT") or _may_ask_what(lattice) or not _SMALL_TALK.isdisjoint(lattice.texts)):
        return None
    replies, shape = Replies(vocabulary), _shape(lattice)
    outline = lattice.outline(*NAMES, "PERIOD", "ACT", "AVERAGE", "END", "MOVE", "PERIODIC", "VERSUS", "AXIS")
    acts = {token.values[0] for token in outline if token.kind == "ACT"}
    spans = {(token.start, token.end) for token in outline if token.kind == "MEASURE"}
    terms = [token.values[0] for token in lattice.of("MEASURE") if (token.start, token.end) in spans]
    named = list(
        dict.fromkeys(term.item.name for term in terms if isinstance(term, Term) and isinstance(term.item, Measure))
    )
    unknown, has_scope = len(lattice.untouched(*AROUND)), any(token.kind in _SCOPE for token in outline)
    subjects = named or (last_measures if not unknown or ("owner" in acts and unknown < 4) else [])
    words = {word.text for word in lattice.words}
    if "owner" in acts and (subjects or not unknown):
        return plain(" ".join(map(replies.owner, subjects))) or replies.contacts(), named
    is_certain = not words.isdisjoint({"formula", "definition"})
    is_an_average = "mean" in words and words.isdisjoint({"does", "do", "you"})
    asks_what = _WHAT_IS.fullmatch(shape) and (
        not words.isdisjoint({"is", "are", "whats"}) or lattice.text.lower().startswith(("what'", "what’"))
    )
    if subjects and (
        asks_what or ("define" in acts and (is_certain or not (has_scope or unknown > 1 or is_an_average)))
    ):
        return "\n\n".join(map(replies.definition, subjects)), subjects
    if (
        "help" in acts
        and not unknown
        and not any(token.kind in ("VALUE", "PERIOD", "END") for token in outline)
        and (not named or "help" not in words)
    ):
        return "\n\n".join(map(replies.definition, named)) or replies.help(), named
    if _WHICH_ARE_THERE.fullmatch(shape) and isinstance(group := lattice.of("DIMENSION")[0].values[0], Group):
        return replies.values(group.axis), []
    if not _beyond(lattice, "GREETING", "THANKS", "STOP", "LIST") and not words.isdisjoint(_SMALL_TALK):
        return f"Hello. {replies.offer()}" if words & _GREETINGS else "Ask me another whenever you like.", []
    return None


def _may_ask_what(lattice: Lattice) -> bool:
    """Both patterns need one of these words, and neither has room for any but its own and those of names."""
    if not {"what", "whats", "which", "list"}.intersection(lattice.texts):
        return False
    named = {at for token in lattice.of("MEASURE", "DIMENSION") for at in range(token.start, token.end)}
    return all(at in named or word in _ASKING or not word.isalnum() for at, word in enumerate(lattice.texts))


def _beyond(lattice: Lattice, *kinds: str) -> bool:
    return len({index for token in lattice.of(*kinds) for index in range(token.start, token.end)}) < len(lattice.words)


def _shape(lattice: Lattice) -> str:
    words = [word.text for word in lattice.words]
    wants_a_list = not {"which", "list", "there", "exist", "available", "have"}.isdisjoint(words)
    for token in reversed(lattice.outline(*(("DIMENSION", "MEASURE") if wants_a_list else ("MEASURE", "DIMENSION")))):
        is_plural = isinstance(group := token.values[0], Group) and group.is_plural
        words[token.start : token.end] = ["M" if token.kind == "MEASURE" else "D" if is_plural else "d"]
    return " ".join(filter(str.isalnum, words))


def beyond_figures(lattice: Lattice) -> str:
    """Why a question that has no reading cannot be answered from the records, if it asks for something else."""
    opening = next(
        (index for index, word in enumerate(lattice.words) if word.text not in _POLITE and word.text.isalnum()), 0
    )
    has_an_object = lattice.word(opening + 1) in ("the", "our", "my", "a", "an", "all", "that", "this", "more", "it")
    names = [token.start for token in lattice.of(*NAMES) if not token.cost]
    if any(token.start == opening for token in lattice.of("COMMAND")) and (
        has_an_object or (opening + 1 in names and opening not in names)
    ):
        return "I only read data. I cannot change anything or act on it."
    kinds = {token.kind for token in lattice.outline(*NAMES, "REQUEST", "FORECAST", "ADVICE", "SCATTER")}
    if "FORECAST" in kinds:
        return FORECAST
    if "SCATTER" in kinds:
        return "I draw no scatter plots and work out no correlations, and totals would not show what one does."
    return "I give no advice, only the figures to base it on." if "ADVICE" in kinds else ""
