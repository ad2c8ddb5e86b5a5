"""Tell a quantity from an arbitrary code, by whether the result follows it."""

from collections.abc import Sequence

import numpy as np

from engine.base import Floats, Ints
from engine.project.roles.cells import ColumnSample
from engine.table.table import Column

SMOOTH = 0.3  # von Neumann's ratio, which is near 1 for arbitrary codes
OFF_THE_ARC = 0.1  # of the variance of the levels' means
FEWEST_FOR_AN_ARC = 5  # levels: a parabola passes near any fewer


def has_trend(numbers: Floats, rows: Ints, features: Sequence[Column], result: Column) -> bool:
    """Whether the result only rises, only falls, or moves smoothly with the rows' numbers."""
    is_measured = ~result.missing[rows]
    levels, level = np.unique(numbers[is_measured], return_inverse=True)
    if len(levels) < 2:
        return False
    means = _adjusted_means(level, rows[is_measured], features, result)
    steps, spread = np.diff(means), len(means) * means.var()
    if (steps > 0).all() or (steps < 0).all() or np.sum(steps**2) < 2 * spread * SMOOTH:
        return True
    if len(levels) < FEWEST_FOR_AN_ARC:
        return False
    place = np.arange(len(levels))
    arc = np.polyval(np.polyfit(place, means, 2), place)
    return bool(np.sum((means - arc) ** 2) < spread * OFF_THE_ARC)


def _adjusted_means(level: Ints, rows: Ints, features: Sequence[Column], result: Column) -> Floats:
    """The result's mean at each level, less the slopes that the features show within levels."""
    size = np.bincount(level)
    numeric = [column for column in features if column.is_numeric]
    complete = [column for column in numeric if not column.missing[rows].any()]
    afforded = complete[: (len(rows) - len(size)) // 3]
    values = np.column_stack([ColumnSample(column, rows).values for column in (result, *afforded)])
    values /= np.abs(values).max(axis=0).clip(min=1e-300)
    means = np.column_stack([np.bincount(level, one) / size for one in values.T])
    within = (values - means[level]).round(12)  # or rounding gives a level's own setting a slope
    slopes = np.linalg.lstsq(within[:, 1:], within[:, 0])[0]
    return np.asarray(means[:, 0] - means[:, 1:] @ slopes)
