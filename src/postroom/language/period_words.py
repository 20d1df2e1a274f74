"""The words of dates, and one spelling for each, so that the rules for periods stay few."""

import re
from collections.abc import Sequence

from postroom.language.words import Word, plain_words

MONTH_NAMES = plain_words("january february march april may june july august september october november december")
WEEKDAYS = plain_words("monday tuesday wednesday thursday friday saturday sunday")
_CARDINALS = plain_words(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = plain_words("twenty thirty forty fifty sixty seventy eighty ninety")
ORDINALS = plain_words("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")

_VARIANTS = {
    "day": "days",
    "week": "weeks wk wks",
    "month": "months mo mos mth mths mnth mnths",
    "quarter": "quarters qtr qtrs",
    "year": "years yr yrs",
    "fiscal": "financial",
    "last": "previous prior prev preceding latest",
    "past": "trailing rolling",
    "this": "current",
    "to": "until till til through thru",
    "th": "st nd rd",
    "start": "beginning",
    "september": "sept",
}
SPELLINGS = (
    {variant: word for word, variants in _VARIANTS.items() for variant in (word, *variants.split())}
    | {spelling: month for month in MONTH_NAMES for spelling in (month, month[:3])}
    | {word: str(number) for number, word in enumerate(_CARDINALS, 1)}
    | {word: str(number * 10) for number, word in enumerate(_TENS, 2)}
    | {word: f"{number} th" for number, word in enumerate(ORDINALS, 1)}
)
PERIOD_WORDS = frozenset(SPELLINGS) | {*WEEKDAYS, "today", "yesterday", "since", "before", "after", "between"}

_SPOKEN_YEAR = re.compile(r"(?:(19|20)(?= [1-9]\d )|2 thousand(?: and)?)(?: ([2-9]0)\b)?(?: (1?\d)\b)? ")


def _is_tied_to_a_month(words: Sequence[Word], parts: list[str], index: int) -> bool:
    """In "Mar-24" the number is a year, as spreadsheets write it, while in "March 24" it is a day."""
    if index < 2 or len(words[index].text) != 2 or not words[index].text.isdigit():
        return False
    is_a_range = index + 1 < len(words) and SPELLINGS.get(words[index + 1].text) in (*MONTH_NAMES, "th")
    return parts[index - 2].strip() in MONTH_NAMES and words[index - 2].end + 1 == words[index].start and not is_a_range


class Spelled:
    """Words as one string in standard spelling, each followed by a space, and the way back to the words."""

    def __init__(self, words: Sequence[Word]) -> None:
        parts = [SPELLINGS.get(word.text, word.text) + " " for word in words]
        for index, word in enumerate(words):
            if word.is_clipped or (parts[index - 1] == "- " and _is_tied_to_a_month(words, parts, index)):
                parts[index] = f"{'20' if word.text < '70' else '19'}{word.text} "
        text, word_at, index = "", {}, 0
        while index < len(parts):
            word_at[len(text)] = index
            spoken = words[index].text in ("nineteen", "twenty", "two")
            if spoken and (year := _SPOKEN_YEAR.match("".join(parts[index : index + 5]))):
                text += f"{int(year[1] or 20) * 100 + int(year[2] or 0) + int(year[3] or 0)} "
                index += year[0].count(" ")
            else:
                text += parts[index]
                index += 1
        word_at[len(text)] = len(parts)
        self.text = text
        self.word_at: dict[int, int] = word_at
        """An offset in `text` to the index of the word that starts there."""
