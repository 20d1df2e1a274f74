"""Where tokens compete for the same words, marks each that goes against a preference, and bans the impossible."""

from collections import defaultdict

from postroom.language.words import frequency
from postroom.services.extract.grammar.notation import QUOTED
from postroom.services.extract.grammar.phrases import Hint, Note
from postroom.services.extract.grammar.preferences import cost_of
from postroom.services.extract.lattice.fragments import COMPASS
from postroom.services.extract.lattice.tokens import FUNCTION_WORDS, NAMES, SILENT, Lattice, Token
from postroom.services.extract.vocabulary import Vocabulary

_LESSER_SENSES = {"MEASURE": ("FIELD", "NOUN", "DIMENSION"), "DIMENSION": ("NOUN",)}
_ROLES = {"from": "from", "of": "from", "to": "to", "into": "to"}
_COMMON = 100_000
"""How often a word occurs in the word list's corpus if everyone uses it."""


def mark_rivals(lattice: Lattice, vocabulary: Vocabulary) -> None:
    starting: dict[int, list[Token]] = defaultdict(list)
    for token in lattice.tokens:
        starting[token.start].append(token)
    banned = set(_misreadings(lattice))
    for name in lattice.of(*NAMES, "PERIOD", "HINT"):
        inside = [
            token
            for index in range(name.start, name.end)
            for token in starting[index]
            if token.end <= name.end and token is not name
        ]
        banned.update(_beaten_by(name, inside, starting[name.end], lattice, vocabulary))
    if banned:
        lattice.tokens = [token for token in lattice.tokens if token not in banned]


def _misreadings(lattice: Lattice) -> list[Token]:
    """The "figure" of "that figure" stays with its pointer, and an opening "Wow!" is not week over week."""
    if not lattice.has("FIGURES", "STEP", "MOVE"):
        return []
    pointers = [token for token in lattice.of("POINTER") if token.end - token.start > 1]
    found = [token for token in lattice.of("FIGURES") if any(pointer.holds(token) for pointer in pointers)]
    if lattice.word(0) == "wow" and lattice.word(1) in (".", "!", ",") and len(lattice.words) > 2:
        found += [token for token in lattice.of("STEP") if token.start == 0]
    return found + [token for token in lattice.of("MOVE") if _is_no_move(token, lattice)]


def _is_no_move(move: Token, lattice: Lattice) -> bool:
    """Nothing rises or falls in "add them up", "break the rate down" or "what share of sales fell on weekends"."""
    word, before = lattice.word(move.start), [each.text for each in lattice.words[: move.start]]
    if word in ("fall", "falls", "fell"):
        is_of_a_share = any(each.end < move.start and lattice.word(each.end) == "of" for each in lattice.of("SHARE"))
        return is_of_a_share and any(each.start == move.end + 1 for each in lattice.of("DAY"))
    is_a_particle = word in ("up", "down") and word not in before and not {"break", "split"}.isdisjoint(before[-4:])
    return is_a_particle or any(each.holds(move) and not move.holds(each) for each in lattice.of("TOGETHER"))


def _beaten_by(
    name: Token, inside: list[Token], following: list[Token], lattice: Lattice, vocabulary: Vocabulary
) -> list[Token]:
    """Marks the rivals of one name, period or hint, and gives those that cannot stand."""
    alike = [token for token in inside if token.start == name.start and token.end == name.end]
    if name.kind == "HINT":
        return _verbs_that_name(name, alike, vocabulary)
    if name.kind == "PERIOD":
        _mark(alike, "NUMBER", "second_sense")
        return _period_pieces(name, [token for token in inside if token not in alike], lattice)
    if not name.cost:
        _mark_name(name, inside, alike, lattice)
    if name.kind == "FIELD" and any(token.kind in ("AXIS", "FIGURES") for token in alike):
        name.cost |= cost_of("hint", "narrow")
    if name.kind in ("MEASURE", "DIMENSION"):
        _mark(following, "ASKS_FOR", "narrow")  # After a noun, "who" and "which" ask nothing.
    if name.kind != "VALUE":
        return []
    if not name.cost:
        _mark_phrases_around(name, lattice)
    name.cost += _against_its_preposition(name, alike, lattice, vocabulary)
    return [name] if _is_a_bare_number(name, lattice) else _another_place(name, following, lattice, vocabulary)


def _mark(tokens: list[Token], kind: str, preference: str) -> None:
    for token in tokens:
        token.cost |= cost_of(preference) if token.kind == kind else 0


def _verbs_that_name(hint: Token, alike: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Where a measure is "orders delivered", "delivered" is never a mere verb."""
    [word] = hint.values
    if not (isinstance(word, Hint) and word.stem in vocabulary.name_stems):
        return []
    for token in alike:
        token.cost += cost_of("hint", "hint") if token.kind in ("VERB", "EARN", "MOVE") else 0
        token.cost += cost_of("narrow") if token.kind == "MONEY" else 0
    return [token for token in alike if token.kind == "DEED"]


def _period_pieces(period: Token, inside: list[Token], lattice: Lattice) -> list[Token]:
    """A period's words are not read apart, but that "on Monday" may be any Monday and "previous month" any month's."""
    first = lattice.word(period.start)
    if first in ("previous", "prior", "preceding"):
        period.cost += cost_of("second_sense")
        return []
    if first == "on" or (lattice.word(period.start - 1) in ("top", "bottom") and first.isdigit()):
        for token in inside:
            token.cost += cost_of("narrow")
        return []
    return [token for token in inside if token.kind != "VALUE"]


def _mark_name(name: Token, inside: list[Token], alike: list[Token], lattice: Lattice) -> None:
    words = lattice.texts[name.start : name.end]
    if name.kind == "VALUE" and _is_more_likely_a_word(name, words, alike, lattice):
        name.cost += cost_of("word_as_name")
        return
    if name.kind == "VALUE" and lattice.is_written_as_a_name(name.start, name.end):
        for token in alike:
            token.cost |= cost_of("name_as_word") if token.kind not in (*NAMES, "PERIOD") else 0
    elif name.kind == "VALUE" and _may_be_an_adjective(name, lattice):
        name.notes = (Note(words[0], name.named.values[0], is_doubtful=True),)
    for token in inside:
        if token in alike:
            token.cost |= _cost_beside(name, token)
        elif token.cost < cost_of("split_name"):
            token.cost += cost_of("split_name")


def _cost_beside(name: Token, rival: Token) -> int:
    """Of another sense of the very same words."""
    if rival.kind in _LESSER_SENSES.get(name.kind, ()):
        return cost_of("second_sense")
    if name.kind == "VALUE" and (rival.kind in SILENT or rival.kind == QUOTED):
        return cost_of("name_as_word")
    return cost_of("hint") if rival.kind in SILENT and rival.kind not in ("REQUEST", "REPORT") else 0


def _is_a_bare_number(value: Token, lattice: Lattice) -> bool:
    """A store called 10 is "store 10" or "for 10", and not the 10 of "top 10" or of "10%"."""
    if value.end - value.start > 1 or not lattice.word(value.start).isdigit():
        return False
    start = value.start
    while lattice.word(start - 1) in (",", "and", "or", "vs", "id", "number", "#") or lattice.word(start - 1).isdigit():
        start -= 1
    is_labelled = any(token.end == start for token in lattice.of("DIMENSION", "LABEL"))
    return not (is_labelled or lattice.word(start - 1) == "for" or not start) or any(
        token.holds(value) and not value.holds(token) for token in lattice.of("NUMBER")
    )


def _mark_phrases_around(value: Token, lattice: Lattice) -> None:
    for token in [each for each in lattice.tokens if each.start <= value.start and value.end <= each.end]:
        if not value.holds(token) and token.kind not in (*NAMES, "PERIOD"):
            is_glue = token.kind in (*SILENT, QUOTED) or lattice.is_written_as_a_name(value.start, value.end)
            token.cost |= cost_of("name_as_word") if is_glue else 0


def _may_be_an_adjective(value: Token, lattice: Lattice) -> bool:
    """In "how many are live" the word may describe, and not name. The values of a status or a channel do describe."""
    ends_a_clause = (
        lattice.word(value.start - 1) in ("is", "are", "was", "were", "still") and not lattice.word(value.end).isalnum()
    )
    is_a_thing = value.named.axis.lower().endswith(("product", "brand", "customer", "name", "title", "campaign"))
    return (
        ends_a_clause and is_a_thing and value.end - value.start == 1 and frequency(lattice.word(value.start)) > _COMMON
    )


def _is_more_likely_a_word(value: Token, words: tuple[str, ...], alike: list[Token], lattice: Lattice) -> bool:
    if any(token.kind == "PERIOD" for token in alike):
        return lattice.word(value.start - 1) in ("in", "during", "since", "until", "of", "throughout")
    if any(token.kind in ("MEASURE", "DIMENSION") and not token.cost for token in alike):
        is_labelled = any(token.end == value.start for token in lattice.of("DIMENSION", "LABEL"))
        return not is_labelled
    return FUNCTION_WORDS.issuperset(words) and not lattice.is_written_as_a_name(value.start, value.end)


def _another_place(first: Token, following: list[Token], lattice: Lattice, vocabulary: Vocabulary) -> list[Token]:
    """With a region South and a country Korea, "South Korea" is still neither, nor both."""
    if first.end - first.start > 1 or lattice.word(first.start) not in COMPASS.values():
        return []
    values = [token for token in following if token.kind == "VALUE"]
    places = [
        each for each in values if each.named.axis == first.named.axis or vocabulary.plays(each.named.axis, "where")
    ]
    return [first, *places] if places else []


def _against_its_preposition(value: Token, alike: list[Token], lattice: Lattice, vocabulary: Vocabulary) -> int:
    """Lyon is an origin and a destination, and "to Lyon" says which."""
    if not (role := _ROLES.get(lattice.word(value.start - 1))):
        return 0
    fitting = [token for token in (value, *alike) if token.kind == "VALUE" and vocabulary.plays(token.named.axis, role)]
    return cost_of("second_sense") if fitting and value not in fitting else 0
