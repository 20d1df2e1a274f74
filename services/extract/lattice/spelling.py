"""Corrects slips of the fingers, and nothing else: a real word or another name is never turned into a near one."""

import re
from functools import cache
from itertools import chain

from postroom.language.period_words import PERIOD_WORDS
from postroom.language.words import Word, frequency, number_forms
from postroom.services.extract.grammar.notation import english
from postroom.services.extract.lattice.wordings import BUSINESS_WORDS
from postroom.services.extract.vocabulary import Vocabulary

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {letter: (row, column) for row, keys in enumerate(_KEYBOARD) for column, letter in enumerate(keys)}
_LONGEST_WORD = 30
_SOUND_ALIKE = ("aeiouy", "cks", "sz")

_IN_FULL = {
    "yday": "yesterday", "yest": "yesterday", "ystrdy": "yesterday", "tdy": "today", "lst": "last", "prev": "previous",
    "ppl": "people", "pax": "passengers", "tix": "tickets", "acct": "account", "accts": "accounts",
    "txn": "transaction", "txns": "transactions", "cust": "customer", "custs": "customers", "qty": "quantity",
    "mgr": "manager", "dept": "department", "depts": "departments", "appt": "appointment", "appts": "appointments",
    "rep": "representative", "reps": "representatives", "hr": "hour", "hrs": "hours", "mins": "minutes",
    "secs": "seconds", "amt": "amount", "tot": "total", "ttl": "total", "btwn": "between", "wknds": "weekends",
    "ea": "each", "abt": "about", "chg": "change", "cum": "cumulative", "wkly": "weekly", "mthly": "monthly",
    "wk": "week", "wks": "weeks", "qtrly": "quarterly", "wkday": "weekday", "wkdays": "weekdays",
    "hw": "how", "wat": "what", "wot": "what",
}  # fmt: skip
_SHORT_FORMS = {full: short for short, full in _IN_FULL.items()}


def correct(word: str, vocabulary: Vocabulary, is_capitalised: bool) -> str | None:
    """The one known word that this is a slip for. A capitalised word is a name, so it never becomes plain English."""
    if not 3 <= len(word) <= _LONGEST_WORD or not word.isalpha() or word in BUSINESS_WORDS:
        return None
    if any(form in vocabulary.words for form in number_forms(word)):
        return None
    sizes = range(len(word) - _most_slips(word), len(word) + _most_slips(word) + 1)
    listed = list(chain.from_iterable(vocabulary.alike.get((word[0], size), ()) for size in sizes))
    of_fields = [
        each for words in vocabulary.attributes for each in words if each[0] == word[0] and each not in vocabulary.words
    ]
    names = listed + of_fields
    for pool in ([*listed, *dict.fromkeys(of_fields)], _english(is_capitalised).get(word[0], [])):
        if found := _nearest(word, pool):
            return found[0] if not frequency(word) and (found[0] not in names or _are_one_word(found)) else None
    if word.endswith("s") and not frequency(word) and (found := _nearest(word[:-1], names)) and _are_one_word(found):
        return found[0] + "s"
    found = [] if is_capitalised else _abbreviated(word, vocabulary)
    return found[0] if found and _are_one_word(found) and not frequency(word) else None


def _abbreviated(word: str, vocabulary: Vocabulary) -> list[str]:
    """The words of measures and dimensions that this is short for: "cust" and "appts"."""
    pattern = re.compile(word[:2] + ".*".join(["", *word[2:], ""]) if len(word) > 3 else word + ".*")
    words = {each for spelling, _ in vocabulary.terms for each in spelling}
    return sorted(
        (each for each in words if len(each) > len(word) + 1 and pattern.fullmatch(each)), key=len, reverse=True
    )


def _most_slips(word: str) -> int:
    return 1 if len(word) < 10 else 2


def _nearest(word: str, pool: list[str]) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    near = process.extract(word, pool, scorer=OSA.distance, score_cutoff=_most_slips(word), limit=8)
    slips = [(distance, known) for known, distance, _ in near if distance > 1 or _is_slip(word, known)]
    return sorted((known for distance, known in slips if distance == slips[0][0]), key=len, reverse=True)


def _are_one_word(words: list[str]) -> bool:
    return all(word in number_forms(words[0]) for word in words)


def _is_slip(typed: str, known: str) -> bool:
    """Of two words one edit apart. Among short ones, such as acronyms, most edits make another word."""
    if sorted(typed) == sorted(known) or len(typed) < len(known):
        return True
    if len(typed) > len(known):
        return len(known) > 3
    place = next(index for index, letter in enumerate(typed) if letter != known[index])
    one, other = typed[place], known[place]
    if len(typed) < 5 or one not in _KEYS or other not in _KEYS:
        return False
    are_neighbours = all(abs(a - b) <= 1 for a, b in zip(_KEYS[one], _KEYS[other], strict=True))
    return are_neighbours or (place < len(typed) - 1 and any(one in each and other in each for each in _SOUND_ALIKE))


@cache
def _english(dates_only: bool) -> dict[str, list[str]]:
    by_letter: dict[str, list[str]] = {}
    for word in sorted(PERIOD_WORDS if dates_only else PERIOD_WORDS | english().words):
        if len(word) > 3 or word in ("the", "and", "for", "top", "how", "was"):
            by_letter.setdefault(word[0], []).append(word)
    return by_letter


def spelled_out(word: Word, vocabulary: Vocabulary) -> Word:
    """A common short form in full or, where the registry uses the short one, the full one cut short."""
    if word.text in vocabulary.words or not (word.text in _IN_FULL or word.text in _SHORT_FORMS):
        return word
    short = _SHORT_FORMS.get(word.text)
    return word._replace(text=short if short in vocabulary.words else _IN_FULL.get(word.text, word.text))
