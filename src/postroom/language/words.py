"""Splits text into words that compare equal whatever their case, accents or possessive ending."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple


class Word(NamedTuple):
    """A run of letters, a run of digits or one other character, and where it stands in the text."""

    text: str
    """Folded."""
    start: int
    end: int
    is_clipped: bool = False
    """Whether it is two digits after an apostrophe, as a year is in "Jan '24"."""


_APOSTROPHES = "'’`´ʼ"
_LETTER = r"[^\W\d_ʼ]"
_LETTERS = rf"{_LETTER}+(?:[\u0300-\u036f]+{_LETTER}*)*"
_WORD = re.compile(
    rf"(?P<word>{_LETTERS}(?:[{_APOSTROPHES}](?!s\b){_LETTERS})*|\d+)(?:[{_APOSTROPHES}]s\b)?|[^\s\u200b-\u200f\ufeff]",
    re.IGNORECASE,
)
_SIMPLE_WORD = re.compile(r"[a-z]+|\d+|\S")
"""What `_WORD` comes to in lower-case ASCII with no apostrophe."""
_CLIPPED = re.compile(rf"[{_APOSTROPHES}‘](?=\d\d\b(?![{_APOSTROPHES}]))")
# Letters that Unicode does not decompose, and marks that have a plain twin.
_PLAIN = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
    | dict.fromkeys("‐‑–—−", "-")
    | dict.fromkeys(_APOSTROPHES, "")
)
_IRREGULAR = {"spent": "spend", "sold": "sell", "bought": "buy", "paid": "pay", "payed": "pay", "lost": "lose"} | {
    "won": "win", "sent": "send", "left": "leave", "made": "make", "built": "build", "people": "person",
    "avg": "average", "rev": "revenue", "qty": "quantity", "txn": "transaction", "ups": "up", "ins": "in",
}  # fmt: skip


def fold(text: str) -> str:
    """The text in lower case, without accents or apostrophes."""
    if text.isascii():
        return text.lower().replace("'", "").replace("`", "")
    decomposed = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN))
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def split(text: str) -> list[Word]:
    """Every word and mark, in order. "Q1's" gives "q" and "1"; "couldn't" gives "couldnt"."""
    if _is_simple(text):
        return [Word(match[0], match.start(), match.end()) for match in _SIMPLE_WORD.finditer(text.lower())]
    clipped = {match.end() for match in _CLIPPED.finditer(text)}
    return [
        Word(folded, match.start(), match.end(), match.start() in clipped)
        for match in _WORD.finditer(text)
        if (folded := fold(match["word"] or match[0]))
    ]


def _is_simple(text: str) -> bool:
    return text.isascii() and "'" not in text and "`" not in text


def plain_words(text: str) -> list[str]:
    if _is_simple(text):
        return list(filter(str.isalnum, _SIMPLE_WORD.findall(text.lower())))
    return [folded for match in _WORD.finditer(text) if (folded := fold(match["word"] or match[0])).isalnum()]


@lru_cache(maxsize=4096)
def number_forms(word: str) -> tuple[str, ...]:
    """The word, then what its singular or plural might be. Only a look-up can tell which exist."""
    if len(word) < 3 or not word.isalpha():
        return (word, word + "s") if len(word) == 2 and word.isalpha() else (word,)
    if word.endswith("ies"):
        return word, word[:-3] + "y", word[:-1]
    if word.endswith(("ses", "xes", "ches", "shes", "oes")):
        return word, word[:-1], word[:-2], word[:-2] + "is"
    if word.endswith(("ss", "x", "ch", "sh")):
        return word, word + "es"
    if word.endswith("s"):
        return word, word[:-1]
    return (word, word + "s", word[:-1] + "ies") if word.endswith("y") else (word, word + "s")


@lru_cache(maxsize=4096)
def root(word: str) -> str:
    """What the forms of a noun and its verb share: "hires", "hired" and "hiring" all give "hir"."""
    word = _IRREGULAR.get(word, word)
    stem = re.sub(r"(?<=...)(?:ing|ed|(?<![su])s)$", "", re.sub(r"(?<=..)ie[sd]$", "y", word))
    return re.sub(r"(?<=..)(.)\1$", r"\1", re.sub(r"(?<=...)e$", "", stem))


def frequency(word: str) -> int:
    """How often the word occurs in a large body of English; 0 for what is no word."""
    return _dictionary().get(word, 0)


@cache
def _dictionary() -> dict[str, int]:
    # A fifth of a second to load, so only a question with a doubtful word pays for it.
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary
