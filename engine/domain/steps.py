"""The range and step that a column's measured values show."""

import math
import re

import numpy as np

from engine.base import Bools, Floats
from engine.dataset.relations import decades_from
from engine.domain.axis import Axis

FEWEST_STEPS, MOST_STEPS = 10, 500  # in a range that is cut by the last digit written
MOST_LEVELS = 5  # of a classical design
ROWS_PER_SLIP = 12
_COUNT_NAME = re.compile(
    r"\b(?:number|num|no|nr|n|count)\b|#|^\W*(?:[^\W\d_]+\W+)?[^\W\d_]{2,}(?:[^\Wsiu\d]s|sses)\W*$",
    re.IGNORECASE,
)
_QUANTITY_NAME = re.compile(
    r"time|temp|\bph\b|conc|dose|load|ratio\b|press|speed|rate\b|flow|equiv|\beq\b|mass|weight|"
    r"volume|amount|length|width|solids|hours|minutes|seconds|days|weeks|degrees|\w*grams|\bgas\b",
    re.IGNORECASE,
)


def is_count(values: Floats, name: str = "", unit: str = "") -> bool:
    """Whole numbers of things, such as washes, which cannot be set between.

    They have no unit, and either go up in ones or twos from next to nothing, or are named as
    things are counted. A name such as Time overrules both.
    """
    values, words = values[~np.isnan(values)], name.replace("_", " ")
    if unit or not len(values) or values.min() < 0 or _written_decimals(values) != 0:
        return False
    if _QUANTITY_NAME.search(words):
        return False
    return bool(_COUNT_NAME.search(words)) or (values.min() <= 2 and _common_step(values) <= 2)


def measured_axis(values: Floats, may_be_log: bool = True, is_counted: bool = False) -> Axis:
    """From the least to the greatest of the numbers, one for each distinct setting.

    A count keeps its step. Anything else may lie between the levels that were tried.
    """
    values = values[~np.isnan(values)]
    tried = np.unique(values)
    if len(tried) < 2:
        return Axis(float(tried.sum()), float(tried.sum()))
    low, high, decimals = float(tried[0]), float(tried[-1]), _written_decimals(values)
    if may_be_log and (least := decades_from(values)):
        step = 1.0 if decimals == 0 and least.is_integer() else None
        return Axis(least, high, step, is_log=True, off=0.0 if low == 0 else None)
    if is_counted:
        return Axis(low, high, _common_step(values))
    if decimals is None or (high - low) * 10**decimals > MOST_STEPS:
        return Axis(low, high)
    if round((high - low) * 10**decimals) < FEWEST_STEPS and len(tried) <= MOST_LEVELS:
        decimals += 1
    return Axis(low, high, 1 / 10**decimals)


def _common_step(values: Floats) -> float:
    """The greatest that the whole values all keep."""
    whole = np.unique(values[_fits(values, 0)]).round()
    return float(math.gcd(*map(int, np.diff(whole))) or 1)


def _fits(values: Floats, decimals: int) -> Bools:
    return np.asarray(np.isclose(values.round(decimals), values, rtol=1e-11, atol=0))


def _written_decimals(values: Floats) -> int | None:
    """As `decimals_of`, but for a few slips. An end, a centre or a repeated value is none."""
    low, high = values.min(), values.max()
    must_fit = (values == low) | (values == high) | np.isclose(values, (low + high) / 2, atol=0)
    for decimals in range(10):
        fits = _fits(values, decimals)
        slips = values[~fits]
        are_few = len(np.unique(slips)) == len(slips) <= len(values) // ROWS_PER_SLIP
        if are_few and fits[must_fit].all():
            return decimals
    return None


def decimals_of(values: Floats) -> int | None:
    """How many decimals the values are written to; None if they are not rounded."""
    values = values[~np.isnan(values)]
    return next((decimals for decimals in range(10) if _fits(values, decimals).all()), None)
