"""What to say about words that were not understood: which they are, and what exists in their place."""

from collections.abc import Callable, Sequence

from postroom.language.display import listing, plural
from postroom.language.names import Name
from postroom.language.words import frequency
from postroom.schemas.memory import Offer, Open
from postroom.schemas.plan import Measure
from postroom.schemas.plan_json import PlanJson
from postroom.services.extract.grammar.phrases import Group, Term
from postroom.services.extract.lattice.finders import token_for
from postroom.services.extract.lattice.tokens import AROUND, WEAK, Lattice
from postroom.services.extract.meaning.clause import MOST_CHOICES
from postroom.services.extract.replies import some
from postroom.services.extract.vocabulary import Vocabulary

Run = tuple[int, int]
"""Some words in a row, by the first and the one after the last."""
_MOST_PHRASES = 5
_LONGEST_PHRASE = 60
_NEGATIONS = ("NOT", "NOT_AUX", "NONE", "EXCLUDE")


def unread_runs(lattice: Lattice, reach: int) -> list[Run]:
    """The words that nothing accounts for; else those that mean nothing alone; else the first that has no place."""
    unread = set(lattice.untouched("CHATTER", "UNIT", "LABEL", "COMPANY", "ABOUT_ME", "HEARSAY", "WISH")) or set(
        lattice.untouched(*WEAK)
    )
    labels = {token.end for token in lattice.of("DIMENSION") if token.start == 0 or token.end - token.start == 1}
    codes = [
        token
        for token in lattice.of("NUMBER")
        if token.start in labels or lattice.typed(token.start, token.end).startswith("0")
    ]
    if not unread and codes:  # "Line 3", where there is no such line.
        return [(codes[0].start, codes[0].end)]
    if not unread:
        stuck = [token for token in lattice.tokens if token.start == reach and token.kind not in WEAK]
        if stuck:
            return [(reach, max(token.end for token in stuck))]
        unread = set(lattice.untouched(*AROUND))  # What was taken for a remark may have been needed.
    # A number, or a part of a name, belongs to the unknown words that it touches.
    loose = {
        index
        for token in lattice.tokens
        if token.kind in ("NUMBER", "COMPANY") or (token.kind == "VALUE" and token.notes)
        for index in range(token.start, token.end)
    }
    runs: list[Run] = []
    start = 0
    for index in range(len(lattice.words) + 1):
        is_a_dash = lattice.word(index) == "-" and index > start and index + 1 in loose
        if index not in unread and index not in loose and not is_a_dash:
            runs += [(start, index)] if unread.intersection(range(start, index)) else []
            start = index + 1
    return runs


def phrases(lattice: Lattice, runs: list[Run]) -> list[str]:
    return list(dict.fromkeys(lattice.typed(*run)[:_LONGEST_PHRASE] for run in runs))[:_MOST_PHRASES]


def ask_about(
    lattice: Lattice,
    runs: list[Run],
    vocabulary: Vocabulary,
    remembered: Sequence[str],
    plan_of: Callable[[Lattice | str], PlanJson | None],
) -> Open | str:
    """A question back or, if no measure is in sight, a refusal."""
    registry, run = vocabulary.registry, runs[0]
    quotations = [f'"{phrase}"' for phrase in phrases(lattice, runs)]
    quoted = listing(quotations, "or")
    terms = [token.values[0] for token in lattice.outline("MEASURE")]
    measures = [
        term.item.name for term in terms if isinstance(term, Term) and isinstance(term.item, Measure)
    ] or remembered
    near, rest = names_near(lattice, run, vocabulary), plan_of(_without(lattice, runs))
    if not (measures or rest or any(name.kind == "measure" for name in near)):
        have = some([registry.measure_label(name) for name in vocabulary.answerable], 12)
        return f"I do not know {quoted}, and found no measure in the question. I have {have or 'none for you'}."
    dimensions = vocabulary.dimensions_of(measures)
    if likely := _likely_dimension(lattice, run, dimensions, vocabulary) or next(
        (name.key for name in near if name.kind == "value"), None
    ):
        values = vocabulary.sorted_values(likely)
        near += [Name("value", likely, value) for value in values] if len(values) < MOST_CHOICES else []
        hint = f"The {plural(registry.dimension_label(likely))} I know: {some(values, MOST_CHOICES)}." if values else ""
    else:
        rows = listing([registry.dimension_label(name) for name in dimensions], "or")
        hint = f"I can filter or break down by {rows}." if rows else ""
    others = [token for token in lattice.tokens if token.end <= run[0] or token.start >= run[1]]
    ways = (
        (name, plan_of(Lattice(lattice.text, lattice.words, [*others, token_for(name, lattice, *run)])))
        for name in list(dict.fromkeys(near))[: MOST_CHOICES - 1]
        if len(runs) == 1
    )
    offers = [Offer(label=_label(name, vocabulary), plan=plan) for name, plan in ways if plan]
    if any(start <= token.start < end for token in lattice.of(*_NEGATIONS) for start, end in runs):
        rest = None
    if rest:
        offers.append(Offer(label=f"leave out {listing(quotations)}", plan=rest))
    rest = rest or next((offer.plan for offer in offers), None)
    return Open(
        question=f"I did not understand {quoted}. {hint}".strip(),
        offers=offers,
        rest=rest,
        lacks=["name"] if likely or lattice.is_written_as_a_name(*run) else [] if measures else ["measure"],
    )


def _label(name: Name, vocabulary: Vocabulary) -> str:
    registry = vocabulary.registry
    return (
        registry.measure_label(name.key)
        if name.kind == "measure"
        else f"{registry.dimension_label(name.key)} {name.value}".strip()
    )


def _without(lattice: Lattice, runs: list[Run]) -> str:
    """The question without these words, and those that only led up to them or say what they are."""
    leading = {
        token.end: token.start for token in lattice.of("PREP", "BY", "TIME_PREP") if token.end - token.start == 1
    }
    leading |= {index + 1: index for index, word in enumerate(lattice.words) if word.text in ("the", "a", "an", "our")}
    labels = {
        token.start: token.end
        for token in lattice.of("DIMENSION")
        if isinstance(group := token.values[0], Group) and not group.is_plural
    }
    text = lattice.text
    for start, end in reversed(runs):
        while start in leading and not any(token.start == end for token in lattice.of("MEASURE", "HINT", "VALUE")):
            start = leading[start]
        text = text[: lattice.words[start].start] + text[lattice.words[labels.get(end, end) - 1].end :]
    return text


def names_near(lattice: Lattice, run: Run, vocabulary: Vocabulary) -> list[Name]:
    """The names that share a word with the phrase, or nearly do. An everyday word such as "lose" is near no other."""
    from rapidfuzz import fuzz, process

    words = [word.text for word in lattice.words[run[0] : run[1]]][:4]
    is_a_name = lattice.typed(*run)[0].isupper() and run[0] > 0
    similar = {
        known
        for word in words
        if len(word) > 2
        for size in range(len(word) - 2, len(word) + 3)
        for known, _, _ in process.extract(
            word,
            vocabulary.alike.get((word[0], size), ()),
            scorer=fuzz.ratio,
            score_cutoff=75 if is_a_name or not frequency(word) else 100,
        )
    }
    entries = [
        vocabulary.names.phrases[index] for word in sorted(similar) for index in vocabulary.holders.get(word, ())[:50]
    ]
    entries += [
        (spelling, name)
        for spelling, name in vocabulary.terms
        if similar.intersection(spelling) and (name.kind != "measure" or name.key in vocabulary.answerable)
    ]
    ranked = sorted(entries, key=lambda entry: -fuzz.ratio(" ".join(words), " ".join(entry[0])))
    return list(dict.fromkeys(name for _, name in ranked))[:4]


def _likely_dimension(lattice: Lattice, run: Run, dimensions: list[str], vocabulary: Vocabulary) -> str | None:
    """The one named beside the phrase; after "in", the one of places."""
    beside = [token.values[0] for token in lattice.of("DIMENSION") if token.end == run[0] or token.start == run[1]]
    if beside and isinstance(beside[0], Group):
        return beside[0].axis
    places = [name for name in dimensions if vocabulary.plays(name, "where")]
    return places[0] if places and lattice.word(run[0] - 1) == "in" else None
