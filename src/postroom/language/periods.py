"""Finds the periods in a text: single ones, ranges between two, and ranges open at one end."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial
from typing import NamedTuple, cast

from postroom.language.calendar import DAY, EARLIEST, Calendar, Unit, add, days_in
from postroom.language.period_rules import rules
from postroom.language.period_words import MONTH_NAMES, SPELLINGS, Spelled
from postroom.language.words import Word
from postroom.schemas.query import Period


class PeriodMention(NamedTuple):
    start: int
    end: int
    period: Period | None
    """None for a date that does not exist, or that could be two, such as 03/04/2025."""
    as_of: Callable[[date], Period] | None = None
    """Set when the words name no year: the latest such period begun by a given day."""
    ends: tuple[Period, Period] | None = None
    """The two periods that a range runs between."""
    is_fiscal: bool = False
    """Whether the dates depend on when the fiscal year starts."""
    since: Period | None = None
    """The period that follows "since"."""


_OPENING = re.compile(
    rf"(?<!\S)(?:\d+|{'|'.join(MONTH_NAMES)}|this|last|past|next|day|week|month|quarter|half|year|fiscal|calendar|iso|on"
    r"|[qhw]|fy|c[yw]|(?:[wmqy]|fy)td|today|yesterday|ttm|ltm) "
)
_NO_MONTH = re.compile(r"may (?:i|we|you|be|have|not|need|want) ")
_FISCAL = re.compile(r"\b(?:q|h|quarter|half(?! of \d)|fy|fiscal|qtd|fytd)\b")
_EDGE = r"(?:the )?(?:(?P<edge>start|end) of (?:the )?)?"
_LINK = re.compile(rf"(?P<link>to|up to|-|and) (?:and including )?{_EDGE}")
_LEAD = re.compile(
    rf"(?<!\S)(?P<lead>from|between|since|starting(?: from| in)?|after|before|last to|up to|(?<!compared )to"
    rf"|as of|as at|so far(?: in)?|week (?:of|commencing|start|starting|ending)|w / c|wc|at) {_EDGE}\Z"
)
_SO_FAR = re.compile(r"(?:so far|to date|to now|to today|onwards?) ")
_ON = re.compile(r"on (?=$|[,.?] |by )")
_LAST_UNIT = re.compile(r"last (week|month|quarter|year|fiscal) (?:year )?")


def find_periods(words: Sequence[Word], calendar: Calendar) -> list[PeriodMention]:
    """Every period, in order, with spans in characters. Any number from 1900 to 2099 is taken for a year."""
    spelled = Spelled(words)
    finder = _Finder(spelled.text, calendar, lambda offset: words[spelled.word_at[offset]].text)
    found: list[PeriodMention] = []
    for offset, index in spelled.word_at.items():
        floor = found[-1].end if found else 0
        if floor <= offset < len(spelled.text) and _opens(words[index].text) and (mention := finder.at(offset, floor)):
            found.append(mention)
    return [
        each._replace(start=words[spelled.word_at[each.start]].start, end=words[spelled.word_at[each.end] - 1].end)
        for each in finder.sharing_years(found)
        if each.start in spelled.word_at and each.end in spelled.word_at
    ]


@lru_cache(maxsize=4096)
def _opens(word: str) -> bool:
    return bool(_OPENING.match(SPELLINGS.get(word, word) + " "))


@dataclass(frozen=True)
class _Finder:
    """Works on standard spellings, so its mentions' spans are offsets into those."""

    text: str
    calendar: Calendar
    typed_at: Callable[[int], str]

    def at(self, offset: int, floor: int) -> PeriodMention | None:
        first = self._single(offset)
        if not first or not first.period:
            return first
        lead = _LEAD.search(self.text, max(floor, offset - 40), offset)
        link = _LINK.match(self.text, first.end)
        comparing = "compare" in self.text[:offset] and not (lead and lead["lead"] == "from")
        if link and (link["link"] != "and" or (lead and lead["lead"] == "between")):
            last = self._single(link.end())
            if last and not (comparing and link["link"] == "to") and (whole := self._range(first, last, lead, link)):
                return whole
        return self._open_ended(first, first.period, lead)

    def sharing_years(self, found: list[PeriodMention]) -> list[PeriodMention]:
        """In "Q1 and Q2 2024" the year belongs to both, but in "May vs May 2024" it cannot."""
        if not any(each.as_of for each in found):
            return found
        found = list(found)
        has_a_year = [bool(re.search(r"\d{4}|fy|year", self.text[each.start : each.end])) for each in found]
        forwards = [(index + 1, index) for index in range(len(found) - 1)]
        for index, neighbour in [pair[::-1] for pair in reversed(forwards)] + forwards:
            mention, dated = found[index], found[neighbour]
            between = self.text[min(mention.end, dated.end) : max(mention.start, dated.start)]
            if not mention.as_of or dated.as_of or not dated.period or len(between.split()) > 3:
                continue
            if has_a_year[neighbour] and days_in(dated.period) < 360:
                year = self.calendar.around("fiscal" if dated.is_fiscal else "year", dated.period.start)
                moved = _attempt(mention.as_of, year.end - DAY)
                if moved and moved != dated.period and moved.start <= self.calendar.today:
                    found[index], has_a_year[index] = mention._replace(period=moved, as_of=None), True
        return found

    def _single(self, offset: int) -> PeriodMention | None:
        if not _OPENING.match(self.text, offset) or _NO_MONTH.match(self.text, offset):
            return None
        matches = [(match, rule) for pattern, rule in rules() if (match := pattern.match(self.text, offset))]
        # In "top 5 May 2024" the number is no day.
        if not matches or (self.text[offset].isdigit() and self._follows_a_rank(offset, matches[0][0])):
            return None
        match, rule = max(matches, key=lambda pair: pair[0].end())
        parts = {name: part for name, part in match.groupdict().items() if part}
        as_of = partial(rule, parts, self.calendar)
        period = _attempt(as_of, self.calendar.today)
        yearless = period and "year" not in parts and period != _attempt(as_of, add(self.calendar.today, 4, "year"))
        return PeriodMention(
            offset, match.end(), period, as_of if yearless else None, is_fiscal=bool(_FISCAL.search(match[0]))
        )

    def _follows_a_rank(self, offset: int, match: re.Match[str]) -> bool:
        return "day" in match.re.groupindex and self.text.endswith(("top ", "bottom ", "best ", "worst "), 0, offset)

    def _range(
        self, first: PeriodMention, last: PeriodMention, lead: re.Match[str] | None, link: re.Match[str]
    ) -> PeriodMention | None:
        def ends_as_of(day: date) -> tuple[Period, Period]:
            assert first.period and last.period
            opening = first.as_of(day if last.as_of else last.period.end - DAY) if first.as_of else first.period
            return opening, last.as_of(add(opening.start, 1, "year") - DAY) if last.as_of else last.period

        def as_of(day: date) -> Period:
            opening, closing = ends_as_of(day)
            start = opening.end if lead and lead["edge"] == "end" else opening.start
            return Period(start=start, end=closing.start if link["edge"] == "start" else closing.end)

        period = _attempt(as_of, self.calendar.today) if last.period else None
        if not period:
            return None
        opens = lead.start() if lead and lead["lead"] in ("from", "between", "since") else first.start
        closes = last.end + len("inclusive ") * self.text.startswith("inclusive ", last.end)
        yearless = as_of if first.as_of and last.as_of else None
        ends = ends_as_of(self.calendar.today)
        return PeriodMention(opens, closes, period, yearless, ends, first.is_fiscal or last.is_fiscal)

    def _open_ended(self, mention: PeriodMention, period: Period, lead: re.Match[str] | None) -> PeriodMention:
        if not (lead or _SO_FAR.match(self.text, mention.end)):
            return mention
        word, edge = (lead["lead"], lead["edge"]) if lead else ("", None)
        if lead and word == "to" and self.typed_at(lead.start()) == "to":
            word = ""  # Only "until" and its like open a range alone.
        tomorrow = self.calendar.today + DAY
        start, end = period.start, period.end
        so_far = _SO_FAR.match(self.text, mention.end) or (
            _ON.match(self.text, mention.end) if word == "from" else None
        )
        if word.startswith(("week", "w /", "wc")):
            week = self.calendar.around("week", start)
            start, end = (end - 7 * DAY, end) if word == "week ending" else (week.start, week.end)
        elif word.startswith(("since", "starting")) or (so_far and (word == "from" or "onward" in so_far[0])):
            start, end = end if edge == "end" else start, tomorrow
        elif word == "after":
            start, end = end, tomorrow
        elif word in ("before", "last to"):
            start, end = EARLIEST, end if edge == "end" else start
        elif word in ("to", "up to", "as of", "as at") or (word == "at" and edge == "end"):
            start, end = EARLIEST, start if edge == "start" else end
        elif so_far or word.startswith("so far"):
            last = _LAST_UNIT.fullmatch(self.text, mention.start, mention.end)
            end = min(end, add(tomorrow, -1, cast(Unit, last[1])) if last else tomorrow)
        else:
            return mention
        opens = lead.start() if lead and word else mention.start
        whole = Period(start=start, end=end) if start < end else None
        closes = so_far.end() if so_far else mention.end
        return PeriodMention(
            opens, closes, whole, is_fiscal=mention.is_fiscal, since=period if word == "since" else None
        )


def _attempt(as_of: Callable[[date], Period], day: date) -> Period | None:
    try:
        period = as_of(day)
    except (ValueError, OverflowError):
        return None
    return period if EARLIEST <= period.start < period.end else None
