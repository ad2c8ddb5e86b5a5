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


@pytest.mark.parametrize(
    ("title", "values", "step"),
    [
        ("Wash", [1, 2, 3] * 5, 1),
        ("X", [2, 4, 6, 8, 10] * 3, 2),
        ("Stirred", [0, 1] * 8, 1),
        ("Layers", [3, 4, 5] * 5, 1),
        ("Freeze cycles", [10, 20, 30] * 5, 10),
        ("n_plies", [4, 8, 12] * 5, 4),
        ("Size", [3, 4, 5, 6, 7, 8, 9] * 2, 1),
        ("Pulses", [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000] * 3 + [2.5], 1),
    ],
)
def test_a_count_stays_whole(title, values, step):
    assert axis_of(title, values).step == step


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
