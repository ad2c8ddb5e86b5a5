"""The range and step that a table shows: between a design's levels, unless it counts things."""

import numpy as np
import pytest

from engine.edits.naming import rename_column
from engine.study.region import region_of
from tests.domains import seen
from tests.support import project_of, smooth


def axis_of(title, values):
    return seen({title: values, "Other": np.arange(len(values)) * 1.37 % 5}).axes[0]


@pytest.mark.parametrize(
    ("title", "values", "step"),
    [
        ("Temp", [40, 60, 80] * 5, 1),
        ("Oven", [20, 40, 60, 80] * 5 + [63.5], 1),
        ("pH", [6, 7, 8] * 5, 0.1),
        ("Time", [1, 2, 3] * 5, 0.1),
        ("Hours", [1, 2, 3] * 5, 0.1),
        ("Soak (h)", [1, 2, 3] * 5, 0.1),
        ("Thickness", [4, 6, 8] * 5, 0.1),
        ("Additive", [0, 5, 10] * 5, 1),
        ("A", [-1, 0, 1] * 5, 0.1),
        ("B", [1, 2] * 8 + [1.5], 0.1),
        ("C", [0, 1, 2, 3] * 8 + [2.5] * 2, 0.1),
        ("Salt", [0.1, 0.2, 0.3] * 5, 0.01),
        ("Star", [77.93, 80, 85, 90, 92.07] * 3, None),
    ],
)
def test_a_quantity_may_lie_between_its_levels(title, values, step):
    axis = axis_of(title, values)
    assert (axis.low, axis.high, axis.step) == (min(values), max(values), step)


@pytest.mark.parametrize("values", [[1, 2, 3], [3, 5, 7], [0, 1], [0, 60, 120]])
@pytest.mark.parametrize(
    "title",
    [
        *("Wash", "X", "N", "Layers", "n_plies", "Number of doses", "No. of times washed", "Doses"),
        *("Number of pressings", "Freeze thaw cycles", "Temperature cycles", "Dose count"),
        *("Times washed", "Template", "Rinse (times)", "Coating (n)", "Number of days"),
    ],
)
def test_whole_numbers_stay_whole_unless_they_are_shown_to_be_a_quantity(title, values):
    assert axis_of(title, values * 6).step == 1


@pytest.mark.parametrize("title", ["Volts", "Watts", "Mins", "CycleTime", "temp_1", "Rest (days)"])
def test_a_quantity_is_not_locked_to_its_levels(title):
    assert axis_of(title, [0, 60, 120] * 5).step == 1
    assert axis_of(title, [1, 2, 3] * 5).step == 0.1


@pytest.mark.parametrize(
    ("values", "step"), [([2, 4, 6, 8, 10], 2), ([2, 4, 6], 1), ([0, 30, 60, 90, 120], 1)]
)
def test_only_a_long_run_of_even_numbers_is_taken_for_pairs(values, step):
    assert axis_of("Passes", values * 4).step == step


def test_a_count_over_decades_stays_whole_despite_a_slip():
    assert axis_of("Pulses", [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000] * 3 + [2.5]).step == 1


@pytest.mark.parametrize("seed", range(40))
def test_a_range_reaches_from_the_least_run_to_the_greatest(seed):
    random = np.random.default_rng(seed)
    scale = 10.0 ** random.integers(-3, 5)
    levels = (random.uniform(-1, 3, random.integers(2, 9)) * scale).round(random.integers(0, 6))
    values = np.append(np.tile(levels, 8), levels.min() - random.choice([0, 0.037 * scale]))
    axis = axis_of(random.choice(["Temp", "Coats"]), values)
    assert (axis.low, axis.high) == (values.min(), values.max())
    assert axis.holds(np.array([values.min(), values.max()])).all()


def test_renaming_a_count_does_not_make_it_a_quantity():
    frame = smooth(30).rename(columns={"c": "Layers"}).assign(Layers=[3, 4, 5] * 10)
    assert region_of(rename_column(project_of(frame), 2, "Depth")).axes[2].step == 1
