"""Cells that hold a bound, such as “<0.05” or “n.d.”, as the numbers that a model learns from."""

from dataclasses import replace

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.base.phrases import shorten
from engine.dataset import Field
from engine.numerics.samples import Samples
from engine.table.cells.states import State
from engine.table.table import Column

BEYOND = 0.25  # of a limit with no physical bound behind it: how far past it the value is put


def sides(column: Column) -> Ints:
    """Per row: −1 below a limit, 1 above one, and otherwise 0."""
    state = column.states.state
    return np.asarray((state == State.ABOVE).astype(np.int64) - (state == State.BELOW))


def has_result(column: Column) -> Bools:
    """A value or a bound, as against a failure or nothing yet."""
    if column.odd is None or column.kind != "number":
        return ~column.missing
    return ~column.missing | column.states.is_bound


def limits(column: Column, field: Field) -> Floats:
    """Per row: the limit in the cell, or else the column's; NaN if neither."""
    limit = column.states.limit
    if field.detection_limit is None:
        return limit
    return np.where(np.isnan(limit) & (sides(column) < 0), field.detection_limit, limit)


def detection_limit(column: Column, rows: Ints | slice = slice(None)) -> float | None:
    """For cells that name none: the one typed, or else the commonest “<” limit in these rows."""
    if column.detection_limit is not None or column.kind != "number":
        return column.detection_limit
    stated = column.states.limit[rows][sides(column)[rows] < 0]
    values, counts = np.unique(stated[~np.isnan(stated)], return_counts=True)
    return float(values[counts == counts.max()][-1]) if len(values) else None


def described(field: Field, column: Column, rows: Ints, is_target: bool) -> Field:
    field = replace(field, detection_limit=detection_limit(column, rows))
    if is_target or column.kind != "number":
        return field
    values = stand_ins(column, field)
    bounds = np.flatnonzero(column.states.is_bound & ~np.isnan(values)).tolist()
    return replace(field, stand_ins=tuple({values.item(r): column.text(r) for r in bounds}.items()))


def worded_bounds(column: Column, row_ids: Ints, rows: Ints) -> dict[int, str]:
    """By row id, the text of those of these rows that are bounds with no number, as “n.d.”."""
    if column.odd is None or column.kind != "number":
        return {}
    worded = rows[column.states.lacks_limit[rows]].tolist()
    return {int(row_ids[row]): shorten(column.text(row), 20) for row in worded}


def with_bounds(samples: Samples, column: Column, rows: Ints, target: Field) -> Samples:
    """With the bounds in these rows of the result `column` as censored results."""
    if column.odd is None or column.kind != "number" or not (side := sides(column)[rows]).any():
        return samples
    limit = limits(column, target)[rows]
    unstated = (side != 0) & np.isnan(limit)
    y = np.where(side != 0, np.nan_to_num(limit), samples.y)
    samples = replace(samples, y=y, censoring=side, unstated=unstated if unstated.any() else None)
    return samples.with_limits_from(samples)


def stand_ins(column: Column, field: Field) -> Floats:
    """A feature's values, with each bound put between its limit and the physical bound.

    The place depends on that cell alone, so it is the same in any fold, file or unit.
    """
    if column.odd is None or column.kind != "number":
        return np.asarray(column.values, float)
    back = field.from_column.then(field.to_origin)
    side, limit = sides(column), back.values(limits(column, field))
    below = np.where(limit > 0, limit / 2, np.nan_to_num(limit - BEYOND * np.abs(limit)))
    above = limit + BEYOND * np.abs(limit)
    if "%" in (field.origin_unit or field.unit):
        above = np.where(limit <= 100, np.minimum(above, (limit + 100) / 2), above)
    placed = back.inverse.values(np.where(side < 0, below, above))
    return np.where(side != 0, placed, column.values)
