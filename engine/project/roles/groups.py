"""Find the columns that name what several runs share: a mouse, a batch, a day, a sample."""

import re
from collections.abc import Sequence

import numpy as np

from engine.base import Ints
from engine.project.forms import notation
from engine.project.roles import hints
from engine.project.roles.alone import is_whole
from engine.project.roles.hints import is_named
from engine.table.table import Column, Reason

MANY = 5  # groups: with fewer, only a name tells them from the levels of a factor
MOSTLY = 0.9


def group_reason(
    column: Column, features: Sequence[Column], result: Column | None
) -> Reason | None:
    """Why it is a group, if it is. `features` are the other columns that may be features."""
    if notation(column) or (column.is_numeric and not is_whole(column)):
        return None
    rows = np.flatnonzero(~column.missing)
    group = _codes(column, rows)
    size = np.bincount(group)
    if len(size) < 2 or len(size) == len(rows):
        return None
    if result and _names_scanned_samples(column, features, result):
        return "scans"
    if np.mean(size[group] > 1) < 0.5:
        return None
    if is_named(column, hints.GROUP):
        return "subject"
    is_in_stretches = np.count_nonzero(np.diff(group)) < len(size) / MOSTLY
    is_serial = _is_serial(column, rows) and not (result and _has_trend(column, result))
    if is_named(column, hints.DAY):
        return "subject" if is_serial and is_in_stretches else None
    if len(size) < MANY or is_named(column, hints.SETTING):
        return None
    has_own_setting = len(size) > 2 * MANY and any(
        _share_constant(group, _codes(other, rows)) == 1 for other in features
    )
    is_laid_out = is_in_stretches or has_own_setting
    return "subject" if is_laid_out and (is_serial or is_named(column, hints.CODE)) else None


def _is_serial(column: Column, rows: Ints) -> bool:
    """M01, M02…, or numbers that are given out in turn rather than chosen as round settings."""
    levels = np.unique(column.values[rows])
    if not column.is_numeric:
        stems = {re.sub(r"\d+", "#", label) for label in levels}
        return len(stems) <= len(levels) / 2 and all("#" in stem[1:] for stem in stems)
    steps = np.diff(levels)
    starts_like_a_code = levels[0] == 1 or levels[0] > 100 or is_named(column, hints.CODE)
    return bool(starts_like_a_code and np.median(steps) <= 2 and np.mean(levels % 5 == 0) < 0.5)


def _has_trend(column: Column, result: Column) -> bool:
    """Whether the result moves smoothly with the number, as it does with a quantity.

    This is von Neumann's ratio of the groups' means, which is near 1 for arbitrary codes.
    """
    rows = np.flatnonzero(~column.missing & ~result.missing)
    if not (column.is_numeric and result.is_numeric and len(rows)):
        return False
    group = _codes(column, rows)
    means = np.bincount(group, result.values[rows]) / np.bincount(group)
    return bool(np.sum(np.diff(means) ** 2) < 2 * len(means) * means.var() * 0.3)


def _names_scanned_samples(column: Column, features: Sequence[Column], result: Column) -> bool:
    """Its rows share their result, while at least two readings vary among them."""
    rows = np.flatnonzero(~result.missing)
    # A number, or a label beside classes, fixes the result too often to tell without its name.
    needs_name = column.is_numeric or not result.is_numeric
    if column.missing[rows].any() or (needs_name and not is_named(column, hints.SAMPLE)):
        return False
    sample, outcome = _codes(column, rows), _codes(result, rows)
    if np.sum(np.bincount(sample) > 1) < MANY or _share_constant(sample, outcome) < MOSTLY:
        return False
    if result.is_numeric and outcome.max() < sample.max() / 2:
        return False
    readings = (_codes(other, rows) for other in features if other.kind == "number")
    return sum(r.max() > len(rows) / 3 and _share_constant(sample, r) < 0.5 for r in readings) > 1


def _codes(column: Column, rows: Ints) -> Ints:
    return np.unique(column.values[rows], return_inverse=True)[1]


def _share_constant(group: Ints, codes: Ints) -> float:
    """Among the groups with several rows, the share in which all rows have one code."""
    pairs = np.unique(group * (codes.max() + 1) + codes)
    return float(np.mean(np.bincount(pairs // (codes.max() + 1))[np.bincount(group) > 1] == 1))
