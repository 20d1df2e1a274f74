"""Figures as running text gives them: in emphasis, in accountants' brackets, in dates, in ranges."""

import re
from collections.abc import Iterator

from postroom.language.numbers import Figure

LARGEST_SMALL_NUMBER = 12
YEARS = range(1900, 2101)

_MARKUP = re.compile(r"[*`\u200b-\u200d\u2060\ufeff\u00ad]|(?<![^\W_])_|_(?![^\W_])|\\(?=[$%*_#.+-])")
_MARKS = frozenset("*`_\\&")
_SPACES = re.compile(r"(?<!\d)[\u00a0\u202f\u2009]|[\u00a0\u202f\u2009](?!\d)|&nbsp;")
_OTHER_DIGITS = re.compile(r"(?![0-9])\d")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:[a-z]{0,3}(?:ary|ch|il|e|y|ust|ber)|t)?(?![a-z])\.?"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?!\d|[.,]\d{1,3}\b)"
_THROUGH = r"(?: ?[-–] ?| to | and | through )"
_DATE = re.compile(
    rf"(?<![\d.,]){_DAY}(?:{_THROUGH}{_DAY})?(?: of |[ -]){_MONTH}(?:-\d\d\b)?"
    rf"|(?<!\b[Ii]n ){_MONTH}[ -]?{_DAY}(?: ?[-–] ?{_DAY})?"
    rf"|\b(?:[Ww]eeks?|[Ww]k|CW) \d\d?(?:{_THROUGH}\d\d?)?\b(?![.,]\d)"
    r"|\b(?:19|20)\d\d[/–-]\d\d\b|\b(?:FY|[Ff]iscal) ?['’]?\d\d\b|['’]\d\d\b"
    r"|(?<=[A-Z]{2})-\d+\b(?![.,]\d)"
)
_RANGE = re.compile(r" ?[-–—] ?| to ")
_LIST = re.compile(r",? (?:and|or) |, ")


def plain(text: str) -> str:
    """Without what a reader would not see, so that "EUR **5**k" is one figure."""
    if text.isascii() and _MARKS.isdisjoint(text):
        return text
    return _OTHER_DIGITS.sub(lambda digit: str(int(digit[0])), _SPACES.sub(" ", _MARKUP.sub("", text)))


def is_small(figure: Figure) -> bool:
    return figure.is_bare and figure.amount <= LARGEST_SMALL_NUMBER


def is_year(figure: Figure) -> bool:
    return figure.is_bare and len(figure.text) == 4 and figure.amount in YEARS


def without_dates(text: str, figures: list[Figure]) -> list[Figure]:
    """Drops the numbers that are part of a date, a week's number or a code such as ISO-9001."""
    if not any(figure.is_bare for figure in figures):
        return figures
    dated = {position for found in _DATE.finditer(text) for position in range(*found.span())}
    return [figure for figure in figures if not (figure.is_bare and figure.start in dated)]


def readings(text: str, figures: list[Figure]) -> Iterator[list[Figure]]:
    """Each figure's possible meanings, likeliest first. In "$3 to 4 million" each end borrows from the other."""
    for index, figure in enumerate(figures):
        meanings = [figure]
        if index and figures[index - 1].currencies and _RANGE.fullmatch(text, figures[index - 1].end, figure.start):
            meanings = [figure if figure.unit or figure.currencies else _in_currency(figure, figures[index - 1])]
        if index + 1 < len(figures) and not (figure.power or figure.unit or is_year(figure)):
            following = figures[index + 1]
            is_range = _RANGE.fullmatch(text, figure.end, following.start)
            if is_range or _LIST.fullmatch(text, figure.end, following.start):
                unit = "" if figure.currencies else following.unit
                borrowed = _in_currency(figure, following)._replace(power=following.power, unit=unit)
                meanings = [borrowed] if is_range and is_small(figure) else [*meanings, borrowed]
        yield meanings


def _in_currency(figure: Figure, neighbour: Figure) -> Figure:
    return figure._replace(currencies=figure.currencies or neighbour.currencies)
