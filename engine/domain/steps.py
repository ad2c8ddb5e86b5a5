"""The range and step that a column's measured values show."""

import math
from collections import Counter

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.dataset.relations import decades_from
from engine.domain.axis import Axis

MOST_STEPS = 200
ENOUGH_ROWS = 8  # for one of them to be an odd one out


def measured_axis(values: Floats, may_be_log: bool = True) -> Axis:
    """Of numbers, one for each distinct setting. Blanks are skipped."""
    values = values[~np.isnan(values)]
    tried, counts = np.unique(values, return_counts=True)
    if len(tried) < 2:
        return Axis(float(tried.sum()), float(tried.sum()))
    if may_be_log and (least := decades_from(values)):
        is_whole = _is_pattern(tried, counts, tried == tried.round())
        low, high = (float(math.ceil(least)), tried[-1] // 1) if is_whole else (least, tried[-1])
        step = 1.0 if is_whole else None
        return Axis(low, float(high), step, is_log=True, off=0.0 if tried[0] == 0 else None)
    for step in _possible_steps(tried):
        for start in tried[np.argsort(-counts, kind="stable")[:3]]:
            steps = (tried - start) / step
            if _is_pattern(tried, counts, is_on := np.abs(steps - steps.round()) < 1e-6):
                return _within(tried[0], tried[-1], step, tried[is_on][0])
    step = 10.0 ** math.floor(math.log10(np.ptp(tried) / 20))
    is_whole = _is_pattern(tried, counts, tried == tried.round())
    return _within(tried[0], tried[-1], max(step, 1.0) if is_whole else step, 0.0)


def _possible_steps(tried: Floats) -> list[float]:
    """Largest first: the commonest gaps between values, and round numbers."""
    if len(tried) > 1.2 * MOST_STEPS:
        return []
    span = float(np.ptp(tried))
    gaps = Counter(float(f"{gap:.10g}") for gap in (*np.diff(tried), *(tried[2:] - tried[:-2])))
    power = math.floor(math.log10(span))
    rounds = (float(f"{m}e{power - below}") for m in (1, 2, 2.5, 5) for below in range(3))
    steps = {*rounds, *(gap for gap, _ in gaps.most_common(12))}
    return sorted((step for step in steps if span / MOST_STEPS <= step <= span), reverse=True)


def _is_pattern(tried: Floats, counts: Ints, fits: Bools) -> bool:
    """Whether the values that do not fit are few enough to be slips.

    A value midway between the only two others is a centre point, and no slip.
    """
    odd, rows = counts[~fits], counts.sum()
    if not len(odd):
        return True
    if rows < ENOUGH_ROWS or len(odd) > max(len(tried) // 10, 1) or odd.sum() > max(rows // 12, 1):
        return False
    is_centre = math.isclose(tried[~fits][0], tried[fits].mean())
    return bool(fits.sum() > 2 or (counts[fits].min() > 2 and fits.sum() == 2 and not is_centre))


def _within(low: float, high: float, step: float, start: float) -> Axis:
    first, last = math.ceil((low - start) / step - 1e-6), math.floor((high - start) / step + 1e-6)
    digits = 10 - math.floor(math.log10(step))
    ends = (round(float(start + step * count), digits) + 0.0 for count in (first, last))
    return Axis(next(ends), next(ends), step)


def decimals_of(values: Floats) -> int | None:
    """How many decimals the values are written to; None if they are not rounded."""
    values = values[~np.isnan(values)]
    for decimals in range(10):
        if np.allclose(values.round(decimals), values, rtol=1e-11, atol=0):
            return decimals
    return None
