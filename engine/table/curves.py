"""A result that is a curve, with a column for each point and a row for each run.

One of its columns, the lead, stands for the whole curve wherever a result is named by an id.
"""

from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.table.arrays import ArrayColumn
from engine.table.cells import units
from engine.table.cells.states import State
from engine.table.conversion import SAME
from engine.table.curve_headers import own_unit
from engine.table.table import Column, Table


def curve_of(table: Table, column_id: int | None) -> ArrayColumn | None:
    array = None if column_id is None else table.array_of(column_id)
    return array if array and array.form == "curve" else None


def curves_of(table: Table) -> list[ArrayColumn]:
    return [array for array in table.arrays if array.form == "curve"]


def columns_holding(table: Table, result: Column) -> list[Column]:
    """All the points of a curve, in their order, or else this one column."""
    return table.columns_of(curve_of(table, result.id) or result)


def lead_of(table: Table, curve: ArrayColumn) -> Column:
    """The column that stands for the curve: by default, the last that most runs have reached."""
    columns = table.columns_of(curve)
    if lead := next((c for c in columns if c.role == "result" and c.reason != "point"), None):
        return lead
    is_known = ~np.isnan(table.matrix(curve))
    runs_reaching = np.logical_or.accumulate(is_known[:, ::-1], axis=1).sum(axis=0)[::-1]
    return columns[int(np.flatnonzero(2 * runs_reaching >= runs_reaching[0])[-1])]


def points_in(table: Table, curve: ArrayColumn, lead: Column) -> list[Column]:
    """Its columns in any table that has them, in the unit of the lead."""
    unit, columns = own_unit(lead), table.columns_of(curve)
    return [
        column.converted(units.conversion(own_unit(column), unit) or SAME)
        if unit and own_unit(column) not in ("", unit)
        else column
        for column in columns
    ]


def read_off(axis: Floats, readings: Floats, at: float) -> Floats:
    """Per run, its value `at` a place by linear interpolation; NaN outside its readings.

    `readings` is (runs, points), with NaN for a blank.
    """
    values = np.full(len(readings), np.nan)
    for run in np.flatnonzero((is_known := ~np.isnan(readings)).any(axis=1)):
        own = is_known[run]
        values[run] = np.interp(at, axis[own], readings[run, own], np.nan, np.nan)
    return values


def whole(table: Table, column: Column) -> Column:
    """A result as one cell for each run, whose state says what became of that run.

    For a curve, the cell is the run's last value; failing that, a bound, then “failed”, “lost”
    or pending. The column takes the curve's name. Any other column is returned as it is.
    """
    if (curve := curve_of(table, column.id)) is None:
        return column
    points = points_in(table, curve, column)
    return replace(_merged(points, column), name=curve.label, unit=own_unit(column), first=None)


def _merged(points: list[Column], lead: Column) -> Column:
    """Per run, the last of the cells whose state ranks highest."""
    states = np.array([point.states.state for point in points])
    rank = np.zeros(len(State), np.int64)
    rank[[State.LOST, State.FAILED, State.BELOW, State.ABOVE, State.VALUE]] = 1, 2, 3, 3, 4
    chosen: Ints = len(points) - 1 - rank[states][::-1].argmax(axis=0)
    rows = np.arange(states.shape[1])
    values = np.array([point.values for point in points])[chosen, rows]
    if all(point.odd is None for point in points):
        return replace(lead, values=values)
    texts = [np.full(len(rows), "", object) if p.odd is None else p.odd for p in points]
    meanings = tuple(dict(pair for point in points for pair in point.meanings).items())
    return replace(lead, values=values, odd=np.array(texts)[chosen, rows], meanings=meanings)


def at_place(table: Table, lead: Column, at: float) -> Column:
    """The runs' curves at one place, which may lie between two points.

    It is blank for a run that has no readings on both sides.
    """
    curve = curve_of(table, lead.id)
    assert curve is not None
    points, run = points_in(table, curve, lead), whole(table, lead)
    values = read_off(curve.axis, np.array([point.values for point in points]).T, at)
    nearest = points[int(np.abs(curve.axis - at).argmin())]
    if nearest.odd is None and run.odd is None:
        return replace(run, values=values)
    odd = np.full(len(values), "", object)
    if run.odd is not None:
        odd = np.where(run.missing, run.odd, odd)
    if nearest.odd is not None and at in curve.axis:  # a bound says more than a line across it
        is_bound = nearest.states.is_bound
        odd, values = np.where(is_bound, nearest.odd, odd), np.where(is_bound, np.nan, values)
    return replace(run, values=values, odd=odd)
