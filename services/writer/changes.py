"""The words that set a figure against another: ", up USD 5 (10.0%) from USD 50 in 2023"."""

from postroom.plans.describe import join
from postroom.plans.figures import Key, Series
from postroom.schemas.plan import Change
from postroom.services.writer.shapes import beyond, differ_only_in_period
from postroom.services.writer.words import Words, shown, size


def against(series: Series, key: Key, words: Words) -> str:
    """Empty unless the series is a change, with a figure for the row."""
    if not (isinstance(series.expr, Change) and series.parts["amount"].at(key)):
        return ""
    new, old = series.parts["new"].frame.scope, series.parts["old"].frame.scope
    when = words.when(old) or "over all dates"
    if when.startswith("from "):  # Not "from USD 50 from 1 to 9 May".
        when = f"for {words.period(old)}"
    if differ_only_in_period(new, old):
        is_later = bool(new.period and old.period and new.period.start > old.period.start)
        return _moved(series, key, when, over_time=is_later)
    other = join(words.filters(beyond(old, new)) or "overall", when if old.period != new.period else "")
    return _moved(series, key, other, over_time=False)


def since_last_row(series: Series, key: Key, words: Words) -> str:
    """For a change along a timeline."""
    if not (change := series.parts["amount"].at(key)):
        return ""
    before = tuple(change.of[1].by.get(axis) for axis in series.frame.axes)
    return _moved(series, key, words.at_row(series.frame, before), over_time=True)


def _moved(series: Series, key: Key, old_scope: str, *, over_time: bool) -> str:
    change, percent = series.parts["amount"].at(key), series.parts["percent"].at(key)
    assert change, "only a change that has a figure is worded"
    old = change.of[1]
    before = f"{'none' if old.is_absent else shown(old)} {old_scope}"
    if change.value == 0:
        return f", the same as the {before}"
    amount = f"{size(change)} ({size(percent)})" if percent else size(change)
    if over_time:
        return f", {'up' if change.value > 0 else 'down'} {amount} from {before}"
    return f" against {before}, {'higher' if change.value > 0 else 'lower'} by {amount}"
