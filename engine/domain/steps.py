"""The range and step that a column's measured values show."""

import re

import numpy as np

from engine.base import Bools, Floats
from engine.dataset.relations import decades_from
from engine.domain.axis import FactorAxis

FEWEST_STEPS, MOST_STEPS = 10, 500  # in a range that is cut by the last digit written
MOST_LEVELS = 5  # of a classical design
FEWEST_PAIRS = 5
ROWS_PER_SLIP = 12
_COUNTING = re.compile(r"(?i:\b(?:number|count|(?:no|nr|num|n)\W+of)\b)|#|^n\b")
_PLURAL = re.compile(r"\w{3,}(?:[^siu]s|sses)")
_QUANTITY = re.compile(
    r"time|duration|temp|temperature|ph|conc|concentration|dose|dosage|load|loading|ratio|press|"
    r"pressure|speed|rate|flow|flowrate|eq|equivs?|equivalents?|mass|weight|volume|amount|length|"
    r"width|height|depth|thickness|diameter|distance|gap|angle|solids|gas|content|fraction|percent|"
    r"voltage|current|power|force|energy|frequency|density|humidity|molarity|velocity|viscosity|"
    r"(?:hour|hr|minute|min|second|sec|day|week|degree|volt|watt|amp|bar|\w*gram|\w*litre)s?"
)
_COUNTING_UNITS = ("n", "x", "×", "no", "no.", "pcs", "-")


def is_count(values: Floats, name: str = "", unit: str = "") -> bool:
    """Whether the values are whole numbers that must stay whole.

    Half a wash cannot be run, so they must unless something shows a quantity: a unit, a name such
    as Time, or the coded levels of a design, which lie evenly about zero.
    """
    values = values[~np.isnan(values)]
    if not len(values) or _written_decimals(values) != 0:
        return False
    if values.min() < 0 and values.min() == -values.max():
        return False
    name = _spaced(name)
    if _COUNTING.search(name):
        return True
    if unit:
        return unit in _COUNTING_UNITS or bool(_COUNTING.search(unit)) or _are_things(unit.lower())
    words = words_of(name)
    if words and _are_things(words[-1]):  # as in Temperature cycles
        return True
    return not any(map(_QUANTITY.fullmatch, words))


def words_of(name: str) -> list[str]:
    """In lower case, from any of “Flow rate”, “flow_rate” and “FlowRate”."""
    return re.findall(r"[^\W\d]+", _spaced(name).lower())


def _spaced(name: str) -> str:
    return re.sub(r"_|(?<=[a-z]{2})(?=[A-Z])", " ", name)


def _are_things(word: str) -> bool:
    return bool(_PLURAL.fullmatch(word)) and not _QUANTITY.fullmatch(word)


def measured_axis(values: Floats, may_be_log: bool = True, is_counted: bool = False) -> FactorAxis:
    """From the least to the greatest of the numbers, one for each distinct setting.

    Advice may lie between the levels that were tried, though a count stays whole.
    """
    values = values[~np.isnan(values)]
    tried = np.unique(values)
    if len(tried) < 2:
        only = float(tried[0]) if len(tried) else 0.0
        return FactorAxis(only, only)
    low, high, decimals = float(tried[0]), float(tried[-1]), _written_decimals(values)
    if may_be_log and (least := decades_from(values)):
        step = 1.0 if decimals == 0 and least.is_integer() else None
        return FactorAxis(least, high, step, is_log=True, off=0.0 if low == 0 else None)
    if is_counted:
        return FactorAxis(low, high, 2.0 if _come_in_pairs(tried) else 1.0)
    if decimals is None or (high - low) * 10**decimals > MOST_STEPS:
        return FactorAxis(low, high)
    if round((high - low) * 10**decimals) < FEWEST_STEPS and len(tried) <= MOST_LEVELS:
        decimals += 1
    return FactorAxis(low, high, 1 / 10**decimals)


def _come_in_pairs(tried: Floats) -> bool:
    """As passes there and back do: a long run of even numbers, with no odd one."""
    return len(tried) >= FEWEST_PAIRS and tried[0] in (0, 2) and bool((np.diff(tried) == 2).all())


def _fits(values: Floats, decimals: int) -> Bools:
    return np.asarray(np.abs(values.round(decimals) - values) <= 1e-11 * np.abs(values))


def _written_decimals(values: Floats) -> int | None:
    """As `decimals_of`, but a few stray values may have more, unless at an end or the centre."""
    low, high = values.min(), values.max()
    must_fit = (values == low) | (values == high) | np.isclose(values, (low + high) / 2, atol=0)
    for decimals in range(10):
        fits = _fits(values, decimals)
        slips = values[~fits]
        are_few = len(slips) <= len(values) // ROWS_PER_SLIP
        if are_few and fits[must_fit].all() and len(np.unique(slips)) == len(slips):
            return decimals
    return None


def decimals_of(values: Floats) -> int | None:
    """How many decimals the values are written to; None if they are not rounded."""
    values = values[~np.isnan(values)]
    return next((decimals for decimals in range(10) if _fits(values, decimals).all()), None)
