"""The search on plain numbers, and a few of the benchmark's trials."""

from datetime import date, timedelta
from random import Random

import pytest
from pytest import approx

from benchmarks.causes.trials import is_right, trials
from postroom.plans.explaining.cells import Breakdown, Cell, Evidence, change_in_ratio, contribution, in_mix
from postroom.plans.explaining.drivers import drivers
from postroom.plans.explaining.timing import Onset, is_unusual, onset


def found(**rows):
    cells = {(name,): Cell(*numbers) for name, numbers in rows.items()}
    named = drivers(Evidence(Cell.sum(cells.values()), [Breakdown(("region",), cells)]), {})
    return named and named.first


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ({"a": (900, 810), "b": (60, 54), "c": (40, 36)}, ""),
        ({"a": (900, 890), "b": (60, 10), "c": (40, 39)}, "b"),
        ({"a": (100, 50), "b": (100, 100)}, "a"),
        ({"a": (100, 80), "b": (100, 82)}, ""),
        ({"a": (100, 50)}, ""),
        ({"a": (100, 0), "b": (500, 500), "c": (300, 300)}, "a"),
        ({"a": (0, 100), "b": (500, 500), "c": (300, 300)}, "a"),
        ({"a": (50, -200), "b": (-80, -82), "c": (300, 295)}, "a"),
        ({"a": (100, 40), "b": (100, 50), "c": (100, 101), "d": (100, 99), "e": (100, 100), "f": (90, 90)}, "ab"),
        ({"a": (300, 100), "b": (100, 190), "c": (100, 101), "d": (100, 99), "e": (100, 100)}, "a"),
    ],
)
def test_a_driver_holds_much_of_the_change_and_moved_differently(rows, names):
    driver = found(**rows)
    assert "".join(name for (name,) in (driver.keys if driver else ())) == names


def test_a_ratio_that_fell_while_every_row_s_rose_is_driven_by_the_mix():
    driver = found(desktop=(80, 22, 800, 200), mobile=(4, 24, 200, 800))
    assert driver.view is in_mix


@pytest.mark.parametrize("seed", range(20))
def test_the_contributions_of_a_ratio_s_rows_add_up_to_its_change(seed):
    random = Random(seed)
    cells = [Cell(*(random.choice([0, random.uniform(1, 99)]) for _ in range(4))) for _ in range(6)]
    whole = Cell.sum([*cells, last := Cell(1, 2, 3, 4)])
    assert sum(contribution(cell, whole) for cell in (*cells, last)) == approx(change_in_ratio(whole))


@pytest.mark.parametrize(
    ("level", "began"),
    [
        (lambda day: 100 if day < 38 else 70, Onset(date(2025, 6, 8))),
        (lambda day: 100 - day / 2, Onset(None)),
        (lambda day: 100, None),
        (lambda day: 100 if day < 38 else 130, None),
    ],
)
def test_a_fall_has_a_first_day_only_if_it_is_a_step_down(level, began):
    random, days = Random(1), [date(2025, 5, 1) + timedelta(each) for each in range(61)]
    timeline = {
        day: level(at) * random.uniform(0.97, 1.03) * (2 if day.weekday() > 4 else 1) for at, day in enumerate(days)
    }
    assert onset(timeline, -1, is_daily=True) == began


def test_a_move_is_unusual_only_beside_calm_ones():
    assert is_unusual(-0.2, [0.02, -0.01, 0.03, -0.02, 0.01, 0.0])
    assert not is_unusual(-0.2, [0.2, -0.25, 0.1, -0.15, 0.3, -0.1])
    assert not is_unusual(-0.2, [0, 0, 0, 0, 0.3, -0.3])


@pytest.mark.system
@pytest.mark.parametrize("kind", ["one of 1,000 values", "a row of a correlated dimension", "none: everything moved"])
async def test_planted_trials(kind):
    assert [is_right(cause, why) async for cause, why in trials(kind, range(2))] == [True, True]
