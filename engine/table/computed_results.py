"""A computed result in the rows where one of its parts is a bound, a failure or lost.

Left blank, the total of “<0.05” and 0.3 would drop just the cleanest runs from its model.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import Floats, Texts
from engine.table.cells.states import State
from engine.table.formula import Formula
from engine.table.table import Column

NUDGE = 1e-6  # of a limit, to see which way the formula goes beyond it


def with_odd_parts(column: Column, to_its_left: Sequence[Column]) -> Column:
    """`column` has its formula's plain values. One that is not a result keeps them.

    A part below a limit counts as that limit, which is cautious for a total. The result is itself
    a bound if every part is one, or if nothing limits how far off it may be.
    """
    formula, rows = column.formula, len(column.values)
    if formula is None or column.role != "result":
        return column if column.odd is None else replace(column, odd=None)
    parts = [part for part in to_its_left if part.id in formula.columns]
    if all(part.odd is None for part in parts):
        return replace(column, values=_rounded(column.values), odd=None)
    at_limit = formula.evaluate({part.id: _at_limit(part) for part in parts}, rows)
    odd = _bound_texts(formula, parts, at_limit)
    for state, word in ((State.LOST, "lost"), (State.FAILED, "failed")):
        odd[np.any([part.states.state == state for part in parts], axis=0)] = word
    values = np.where(odd == "", _rounded(at_limit), np.nan)
    return replace(column, values=values, odd=odd if (odd != "").any() else None)


def _bound_texts(formula: Formula, parts: list[Column], at_limit: Floats) -> Texts:
    """Per row: a text such as “<0.1” if the result is itself a bound, and otherwise ""."""
    rows = len(at_limit)
    beyond = formula.evaluate({part.id: _beyond(part) for part in parts}, rows)
    farthest = formula.evaluate({part.id: _farthest(part) for part in parts}, rows)
    is_bound = np.array([part.states.is_bound for part in parts])
    is_open = is_bound.all(axis=0) | np.isnan(farthest)
    is_open &= is_bound.any(axis=0) & ~np.isnan(at_limit + beyond) & (beyond != at_limit)
    texts = np.full(rows, "", object)
    for row in np.flatnonzero(is_open):
        texts[row] = f"{'<' if beyond[row] < at_limit[row] else '>'}{at_limit[row]:.12g}"
    return texts


def _rounded(values: Floats) -> Floats:
    """So that 0.1 + 0.2 meets a limit of 0.3."""
    return np.array([float(f"{value:.12g}") for value in values.tolist()])


def _at_limit(part: Column) -> Floats:
    """“n.d.” counts as the column's stated detection limit, or else as zero."""
    states = part.states
    limit = np.where(states.lacks_limit, part.detection_limit or 0.0, states.limit)
    return np.where(states.is_bound, limit, part.values)


def _beyond(part: Column) -> Floats:
    """With each bound a little past its limit."""
    values, state = _at_limit(part), part.states.state
    side = (state == State.ABOVE).astype(float) - (state == State.BELOW)
    return np.asarray(values + side * NUDGE * np.abs(values))


def _farthest(part: Column) -> Floats:
    """An amount below a limit is at least zero. Nothing limits any other bound, which is NaN."""
    is_amount = (part.states.state == State.BELOW) & (_at_limit(part) >= 0)
    return np.where(is_amount, 0.0, part.values)
