"""Proposes tokens for the grammar's own words, for periods and numbers, and for the registry's and the data's names."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from postroom.language.calendar import Calendar, Unit
from postroom.language.currencies import currencies_of
from postroom.language.names import Name
from postroom.language.number_words import OPENING_WORDS
from postroom.language.numbers import find_figures
from postroom.language.period_words import ORDINALS, SPELLINGS, WEEKDAYS
from postroom.language.periods import PeriodMention, find_periods
from postroom.language.words import Word, number_forms, plain_words
from postroom.schemas.axes import CYCLES, HOUR
from postroom.schemas.plan import Measure
from postroom.services.extract.grammar.notation import english
from postroom.services.extract.grammar.phrases import Amount, Attribute, Group, Hint, Named, Shift, Span, Term
from postroom.services.extract.grammar.preferences import cost_of
from postroom.services.extract.lattice.tokens import Lattice, Token
from postroom.services.extract.lattice.wordings import GLUE, stem
from postroom.services.extract.vocabulary import Vocabulary

_LONGEST_PHRASE = 9
_ORDINAL = re.compile(
    r"(?=[\d#efnlrst])"  # Most places fail here, which is quicker than at each alternative.
    rf"(?:\b(?:({'|'.join(ORDINALS)})|(\d\d?)(?:st|nd|rd|th)|(last|latter)|(former))\b|(?:#|\brow )(\d\d?)\b)",
    re.I,
)
_CLOCK = re.compile(r"\b(?:(\d\d?)(?::00)? ?([ap])\.?m\b|(\d\d?):00\b|(noon|midday)\b)", re.I)
_NUMBER_WORDS = frozenset({*OPENING_WORDS, "thousand", "million", "hundred", "dozen"}) - {"a", "an"}
_RELATIVE = re.compile(
    r"(?:so far )?(?:in )?(this|last|past) (\d+ )?(?:full |complete |calendar )?"
    r"(day|week|month|quarter|half|year|fiscal|fy)( year)?( so far| to date)?"
)
_TO_DATE = re.compile(r"(?:fiscal )?(w|m|q|y|fy)td|(week|month|quarter|year|fiscal)(?: year)? to date")
_UNITS = {"w": "week", "m": "month", "q": "quarter", "y": "year", "fy": "fiscal"}
_SHORT_UNITS = {"min": stem("minutes"), "t": stem("tonnes"), "h": stem("hours")}
_SHORT_DAYS = {day[:length]: day for day in WEEKDAYS for length in (3, 4, 5)}
_REJOINED = frozenset({"ytd", "far", *_SHORT_DAYS, *ORDINALS})
_GENERIC = frozenset(plain_words("type name kind id code level band group range bucket class tier size number"))


def grammar_words(lattice: Lattice) -> Iterator[Token]:
    grammar, words = english(), lattice.texts
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
            phrase = words[start:end]
            for kind, senses in grammar.phrases.get(phrase, ()):
                yield Token(kind, start, end, senses)
            if phrase not in grammar.openings:
                break


def periods(lattice: Lattice, words: Sequence[Word], calendar: Calendar) -> Iterator[Token]:
    for mention in find_periods(_joined(words), calendar):
        start, end = lattice.covering(mention.start, mention.end)
        yield Token("PERIOD", start, end, (_span(mention, lattice, start, end),))


def _joined(words: Sequence[Word]) -> list[Word]:
    """In the forms that the period parser knows: "first-quarter" without its hyphen, "fiscal YTD" as one word."""
    if _REJOINED.isdisjoint([word.text for word in words]):
        return list(words)
    joined: list[Word] = []
    for word in words:
        before = joined[-1].text if joined else ""
        if word.text == "ytd" and before in ("fiscal", "financial", "fy"):
            joined[-1] = joined[-1]._replace(text="fytd", end=word.end)
        elif word.text == "far" and before == "so" and [each.text for each in joined[-3:-2]] == ["last"]:
            joined.pop()  # It is the present period that is "so far".
        elif before in ("last", "this") and word.text in _SHORT_DAYS:
            joined.append(word._replace(text=_SHORT_DAYS[word.text]))
        elif word.text != "-" or before not in ORDINALS:
            joined.append(word)
    return joined


def _span(mention: PeriodMention, lattice: Lattice, start: int, end: int) -> Span:
    spelled = " ".join(SPELLINGS.get(word.text, word.text) for word in lattice.words[start:end])
    shift, unit = "", None
    if relative := _RELATIVE.fullmatch(spelled):
        shift, unit = "recent" if relative[2] or relative[1] == "past" else relative[1], relative[3]
    elif to_date := _TO_DATE.fullmatch(spelled):
        shift, unit = "this", "fiscal" if spelled.startswith("fiscal") else to_date[1] or to_date[2]
    unit = unit and _UNITS.get(unit, unit)
    return Span(
        mention.period,
        lattice.typed(start, end),
        cast(Unit, unit),
        cast(Shift, shift),
        mention.ends,
        mention.since,
        mention.as_of,
        mention.is_fiscal,
    )


def numbers(lattice: Lattice) -> Iterator[Token]:
    text = lattice.text
    has_digits = any(word[0].isdigit() for word in lattice.texts)
    has_figures = has_digits or not _NUMBER_WORDS.isdisjoint(lattice.texts)
    for figure in find_figures(text) if has_figures else ():
        is_a_fraction = figure.unit in ("percent", "points")
        amount = Amount(
            figure.value / 100 if is_a_fraction else figure.value, figure.unit, figure.currencies, max(figure.power, 0)
        )
        if figure.unit != "times":
            yield Token("NUMBER", *lattice.covering(figure.start, figure.end), (amount,))
    for match in _ORDINAL.finditer(text):
        yield Token("ORDINAL", *lattice.covering(*match.span()), (_place(match),))
    for match in _CLOCK.finditer(text):
        hour = 12 if match[4] else int(match[3]) if match[3] else int(match[1]) % 12 + 12 * (match[2].lower() == "p")
        if hour < 24 and int(match[1] or 0) <= 12:
            yield Token("CLOCK", *lattice.covering(*match.span()), (Named(HOUR, (CYCLES[HOUR][hour],)),))


def _place(ordinal: re.Match[str]) -> int:
    word, digits, last, former, numbered = ordinal.groups()
    if last or former:
        return -1 if last else 1
    return ORDINALS.index(word.lower()) + 1 if word else int(digits or numbered)


def is_plural(words: Sequence[str]) -> bool:
    head = words[words.index("of") - 1] if "of" in words else words[-1]
    return head.endswith(("people", "men", "staff")) or (head.endswith("s") and not head.endswith(("ss", "us")))


def token_for(name: Name, lattice: Lattice, start: int, end: int) -> Token:
    plural = is_plural(lattice.texts[start:end])
    if name.kind == "value":
        return Token(
            "VALUE",
            start,
            end,
            (Named(name.key, (name.value,), is_plural=plural and not name.value.lower().endswith("s")),),
        )
    if name.kind == "measure":
        return Token("MEASURE", start, end, (Term(Measure(name.key), plural),))
    return Token("DIMENSION", start, end, (Group(name.key, plural),))


def names(lattice: Lattice, words: Sequence[Word], vocabulary: Vocabulary) -> Iterator[Token]:
    phrases = english().phrases
    named: dict[tuple[int, int], set[str]] = {}
    for mention in vocabulary.names.candidates(lattice.text, words):
        start, end = lattice.covering(mention.start, mention.end)
        named[start, end] = {name.kind for name in mention.names}
        # Plain English that happens to be another form of a name: "top" for Tops.
        is_an_accident = not mention.is_exact and all((word.text,) in phrases for word in lattice.words[start:end])
        for name in mention.names if start < end and not mention.rest else ():
            if not (is_an_accident and name.kind == "value"):
                token = token_for(name, lattice, start, end)
                token.cost = cost_of("hint") if is_an_accident and name.kind == "measure" else 0
                yield token
    for start in [at for at, word in enumerate(lattice.texts) if word in vocabulary.first_words]:
        for end in range(start + 1, min(start + 5, len(lattice.words)) + 1):
            phrase = lattice.texts[start:end]
            for attribute in vocabulary.attributes.get(phrase, ()):
                yield Token("FIELD" if attribute.field else "NOUN", start, end, (Term(attribute, is_plural(phrase)),))
            for name in vocabulary.inflected_terms.get(phrase, ()) if (start, end) in named else ():
                if name.kind not in named[start, end]:  # "Customers" is the measure, and also more than one customer.
                    token = token_for(name, lattice, start, end)
                    token.cost = 0 if lattice.word(start - 1) == "per" else cost_of("second_sense")
                    yield token
            if (turned := vocabulary.turned_terms.get(phrase)) and (start, end) not in named:
                yield token_for(turned, lattice, start, end)
            if phrase in vocabulary.date_words:
                yield Token("AXIS", start, end, ("day",))


def inflected(lattice: Lattice, vocabulary: Vocabulary) -> Iterator[Token]:
    """Measures and fields whose words stand together, but in another form or order, or without "rate" or such."""
    words = lattice.texts
    for start, first in enumerate(words):
        if stem(first) not in vocabulary.name_stems and (first != "on" or lattice.word(start + 1) != "time"):
            continue
        run_stems: frozenset[str] = frozenset()
        for end, last in enumerate(words[start : start + 4], start + 1):
            if last in GLUE:
                continue
            if stem(last) not in vocabulary.name_stems:
                break
            run, run_stems = words[start:end], run_stems | {stem(last)}
            for target, is_short in vocabulary.worded.get(run_stems, ()):
                cost = cost_of("hint", *["second_sense"] * (is_short + isinstance(target, Attribute)))
                yield Token(
                    "FIELD" if isinstance(target, Attribute) else "MEASURE",
                    start,
                    end,
                    (Term(target, is_plural(run)),),
                    cost,
                )


def loose_words(lattice: Lattice, vocabulary: Vocabulary) -> Iterator[Token]:
    """Single words of longer names."""
    company, words = vocabulary.company, lattice.texts
    for index, word in enumerate(words):
        own = stem(word)
        if own in vocabulary.hint_stems and word not in GLUE:
            yield Token("HINT", index, index + 1, (Hint(own, word),))
        if (unit := _SHORT_UNITS.get(word, own)) in vocabulary.unit_stems:
            yield Token("UNIT", index, index + 1, (unit,))
        for dimension in vocabulary.labels.get(own, ()):
            yield Token("LABEL", index, index + 1, (Group(dimension),))
            if _is_head(word, dimension, vocabulary):
                yield Token(
                    "DIMENSION",
                    index,
                    index + 1,
                    (Group(dimension, is_plural([word])),),
                    cost_of("hint", "second_sense"),
                )
        for team, name in vocabulary.teams.items() if word in vocabulary.team_openers else ():
            if words[index : index + len(name)] == name:
                yield Token("TEAM", index, index + len(name), (team,))
        for length in range(1, len(company) + 1) if company and word == company[0] else ():
            if words[index : index + length] == company[:length]:
                yield Token("COMPANY", index, index + length, cost=cost_of("hint"))
        if index and words[index - 1] == "in" and not vocabulary.units.isdisjoint(currencies_of(word)):
            yield Token("CURRENCY", index, index + 1)


def _is_head(word: str, dimension: str, vocabulary: Vocabulary) -> bool:
    """As "channel" is of "sales channel", and "room" of "room type"."""
    forms = number_forms(word)
    return any(
        name.kind == "dimension"
        and name.key == dimension
        and len(words) > 1
        and (words[-1] in forms or (words[-1] in _GENERIC and words[-2] in forms))
        for words, name in vocabulary.terms
    )
