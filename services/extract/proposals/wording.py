"""Which words a proposed plan may leave out, and which it may take to mean something. Only code decides that."""

import re
from functools import cache
from importlib.resources import files

from postroom.language.words import frequency, plain_words
from postroom.services.extract.grammar.chart import Chart
from postroom.services.extract.lattice.tokens import NAMES, Lattice, Token
from postroom.services.extract.lattice.wordings import stems
from postroom.services.extract.proposals.mentions import phrases_in

_ANYWHERE = (
    "REQUEST", "LISTING", "STOP", "LIST", "PREP", "TIME_PREP", "AUX", "DRIVE", "TOTAL", "TOGETHER", "WHOLE", "WHICH",
    "ASKS_FOR", "BY", "LAYERED_BY", "EACH", "BREAK", "PARTICLE", "ALL_DATES", "SORT", "POINTER", "FOLLOW", "COMPANY",
    "CURRENCY", "REMARK", "DRAWING", "SWITCH", "SORRY",
)  # fmt: skip
_IN_THEIR_PLACE = (
    "GREETING", "THANKS", "REPORT", "SOMEONE", "ASKS", "PERSON", "PREPARING", "OCCASION", "LEVEL", "FIGURES", "SETTING",
    "CHART", "STYLE", "ABOUT_ME", "WISH", "ACT", "VERB", "DEED", "HEARSAY", "SUM_UP", "OVERVIEW",
)  # fmt: skip
"""These narrow a question where a name would stand, as in "lunch sales" and "revenue by manager"."""
_FILTERING = frozenset({"in", "for", "from", "at", "excluding", "without", "except", "only", "not"})
_DETERMINERS = frozenset({"the", "our", "a", "an", "my"})
_POINTING = frozenset({"that", "those", "same", "said"})
_SPEAKING = frozenset({"i", "im", "ive", "my", "we", "were", "weve", "is", "theres", "people"})
_LIMITING = frozenset(
    {"only", "just", "look", "looking", "run", "manage", "cover", "handle", "use", "take", "responsible"}
)
_BEING = frozenset({"is", "are", "was", "were", "been", "got", "get"})


@cache
def _listed(section: str) -> frozenset[str]:
    text = re.sub(r"(?m)^#.*$", "", files(__package__).joinpath("harmless.words").read_text("utf-8"))
    return frozenset(text.partition(f"[{section}]")[2].partition("[")[0].split())


def _places(*tokens: Token) -> set[int]:
    return {at for token in tokens for at in range(token.start, token.end)}


def harmless(lattice: Lattice, chart: Chart) -> set[int]:
    """The places of the words that cannot narrow the question."""
    anywhere, placed = _listed_in("anywhere", lattice), _listed_in("in their place", lattice)
    wary = _places(*placed)
    anywhere += [each for each in lattice.of(*_ANYWHERE) if each.end - each.start > 1 or each.start not in wary]
    anywhere += [each for each in lattice.of("CALENDAR") if lattice.word(each.start - 1) in _POINTING]
    placed += [*lattice.of(*_IN_THEIR_PLACE), *_listed_in("after their subject", lattice, "DEED")]
    placed = [each for each in placed if not _could_narrow(each, lattice)]
    found = _places(*anywhere, *placed, *phrases_in(chart, "aside"))
    unknown = lattice.untouched("CHATTER")
    found.update([at for at, word in enumerate(lattice.texts) if not word.isalnum()])
    found.update([at for at in unknown if _commands(at, lattice)])
    names = {at for at in unknown if lattice.is_written_as_a_name(at, at + 1)} - _places(*anywhere)
    dimensions = (each for each in lattice.of("DIMENSION") if not (each.cost or _is_a_verb(each, lattice)))
    return found - names - _places(*dimensions)


def preamble(lattice: Lattice) -> range:
    """A statement that only leads up to the question: "A customer is on the phone, could you tell me ...?"."""
    openers = [each.start for each in lattice.of("REQUEST", "WHICH", "ASKS_FOR", "COUNT")]
    openers += [at for at, word in enumerate(lattice.texts) if word in ("how", "hows")]
    end = min((at for at in openers if lattice.word(at - 1) in (",", ":", ".", "!", "?", "-") and at > 4), default=0)
    if not end:
        return range(0)
    said = Lattice(lattice.text, lattice.words, [each for each in lattice.tokens if each.end <= end])
    words = {word.text for word in lattice.words[:end]}
    is_a_statement = not _SPEAKING.isdisjoint(words) and not any(each.start == 0 for each in said.of("PREP", "EXCLUDE"))
    may_limit = said.has("WISH", "EXCLUDE", "NOT", "NOT_AUX") or not _LIMITING.isdisjoint(words)
    may_name = any(
        looks_like_a_name(at, lattice) for at in lattice.untouched("CHATTER") if at < end and lattice.word(at).isalpha()
    )
    return range(end if is_a_statement and not (may_limit or may_name) else 0)


def _listed_in(section: str, lattice: Lattice, kind: str = "word") -> list[Token]:
    listed = _listed(section)
    return [Token(kind, at, at + 1) for at, word in enumerate(lattice.texts) if word in listed]


def _commands(at: int, lattice: Lattice) -> bool:
    """An unknown word that opens a sentence, before "me" or "the", is a verb of asking."""
    return lattice.word(at - 1) in ("", ".", "?", "!", "please") and lattice.word(at + 1) in ("me", "us", "the", "our")


def _is_a_verb(token: Token, lattice: Lattice) -> bool:
    return lattice.word(token.start - 1) in ("we", "they", "weve", "who", "you", "i")


def _could_narrow(token: Token, lattice: Lattice) -> bool:
    word, is_after_a_name = lattice.word(token.start), any(each.end == token.start for each in lattice.of(*NAMES))
    is_emphatic = token.kind == "STYLE" and any(each.end == token.start for each in lattice.of("END"))
    is_possessive = lattice.typed(token.start, token.end).endswith(("'s", "’s"))
    if token.end - token.start > 1 or _is_a_verb(token, lattice) or is_emphatic or is_possessive:
        return False
    # "We delivered" only links, but "orders delivered" and "were delivered" pick some of them.
    if (
        token.kind == "DEED"
        and not word.endswith("ing")
        and (is_after_a_name or lattice.word(token.start - 1) in _BEING)
    ):
        return True
    if any(each.start == token.end for each in lattice.of("MEASURE", "DIMENSION", "NOUN", "FIELD")):
        return not (is_after_a_name and token.kind == "VERB")
    is_an_object = stands_as_a_filter(token.start, lattice) or asks_for_rows(token.start, lattice)
    return is_an_object and lattice.word(token.end) not in ("of", "for") and token.kind not in ("FIGURES", "CHART")


def looks_like_a_name(at: int, lattice: Lattice) -> bool:
    """Capitals alone may be a measure's initials."""
    is_capitalised = lattice.is_written_as_a_name(at, at + 1) and not lattice.typed(at, at + 1).isupper()
    return is_capitalised or not lattice.word(at).isalpha()


def stands_as_a_filter(at: int, lattice: Lattice) -> bool:
    """As "germany" does in "spend in germany"."""
    while lattice.word(at - 1) in _DETERMINERS:
        at -= 1
    return lattice.word(at - 1) in _FILTERING


def stands_as_rows(at: int, lattice: Lattice) -> bool:
    """As "outlet" does in "by outlet", "which big outlet" and "the top 3 outlets"."""
    leads = lattice.of("BY", "EACH", "WHICH", "END", "COUNT", "BREAK", "LAYERED_BY")
    return lattice.word(at).endswith("s") or any(0 <= at - token.end <= 2 for token in leads)


def asks_for_rows(at: int, lattice: Lattice) -> bool:
    """As "store" does in "by store" and "for each of our stores"."""
    while lattice.word(at - 1) in ("of", "the", "our"):
        at -= 1
    leads = lattice.of("BY", "EACH", "WHICH", "LAYERED_BY")
    return any(token.end == at and lattice.word(token.start) != "across" for token in leads)


def only_names_any(dimension: Token, lattice: Lattice) -> bool:
    """As in "across all regions" and "what does a customer spend?"."""
    is_general = dimension.is_plural or lattice.word(dimension.start - 1) in ("any", "all", "a", "an", "the")
    is_ranked = any(0 <= dimension.start - token.end <= 1 for token in lattice.of("END", "COUNT"))
    return is_general and not (lattice.has("EACH") or is_ranked or asks_for_rows(dimension.start, lattice))


def is_among_measures(token: Token, lattice: Lattice) -> bool:
    """As "orders" is in "orders and revenue", where it is not merely what the revenue is of."""
    measures = list(lattice.of("MEASURE"))
    return any(
        (link.start == token.end and any(each.start == link.end for each in measures))
        or (link.end == token.start and any(each.end == link.start for each in measures))
        for link in lattice.of("LIST")
    )


def is_a_form_of(typed: str, name: str) -> bool:
    """Its own words in another form, its initials, or a clipping that is no word itself. Austria is not Australia."""
    words, whole = plain_words(typed), plain_words(name)
    letters = "".join(words)
    if stems(typed) == stems(name) or (len(whole) > 1 and letters == "".join(word[0] for word in whole)):
        return True
    is_clipped = len(letters) > 2 and letters.isalpha() and "".join(whole).startswith(letters)
    return is_clipped and not any(map(frequency, words))
