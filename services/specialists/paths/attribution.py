"""Which documents an answer drew on, told from the words and figures that it shares with what was read of each."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from postroom.language.words import fold, root

FIGURE_WEIGHT = 3
ENOUGH = 3
"""One figure, or three words, that the sentence has from no other document."""

_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n")
_TERM = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]{3,}")
_LIST_NUMBER = re.compile(r"^\s*\d+[.)]\s", re.MULTILINE)
_FILLERS = """\
about after all also and any are because been before but can could does each for from get had has have her his how \
into its may more must not only our per should than that the their them then there they this was were what when which \
who will with within would you your"""
_COMMON = frozenset(_FILLERS.split())


def drawn_on(answer: str, passages: Mapping[str, str]) -> set[str]:
    """`passages` maps each document's name to what the model saw of it, with the likeliest document first."""
    terms = {name: _terms(text) for name, text in passages.items()}
    used = {name for name in passages if re.search(rf"(?<![\w/-]){re.escape(PurePosixPath(name).name)}", answer)}
    for sentence in _SENTENCE_END.split(_LIST_NUMBER.sub("", answer)):
        left = _terms(sentence)
        # A sentence of two words cannot share three.
        enough = min(ENOUGH, _weight(left))
        while left and terms:
            best = max(terms, key=lambda name: (_weight(left & terms[name]), name in used))
            if _weight(left & terms[best]) < enough:
                break
            used.add(best)
            left, enough = left - terms[best], ENOUGH
    if used or not terms:
        return used
    # An answer in its own words still has one document that it is closest to.
    said = _terms(answer)
    closest = max(terms, key=lambda name: len(said & terms[name]))
    return {closest} if said & terms[closest] else set()


def _terms(text: str) -> set[str]:
    words = (word for word in _TERM.findall(fold(text)) if word not in _COMMON)
    return {word.replace(",", "") if word[0].isdigit() else root(word) for word in words}


def _weight(terms: set[str]) -> int:
    return sum(FIGURE_WEIGHT if term[0].isdigit() and len(term) > 1 else 1 for term in terms)
