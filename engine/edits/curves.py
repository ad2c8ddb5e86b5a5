"""Make some columns one result that is a curve."""

from collections.abc import Sequence
from dataclasses import replace

from engine.base import InputError
from engine.edits.points import as_point, with_curve
from engine.project import curves
from engine.project.project import Project
from engine.table.arrays import ArrayColumn
from engine.table.curve_headers import FEWEST_POINTS, curves_named_by, points_named_by
from engine.table.curves import curve_of, lead_of
from engine.table.table import Column, Table


def curve_from(table: Table, indices: Sequence[int]) -> ArrayColumn:
    """The curve that the headers of exactly these columns give, whatever their cells hold."""
    curve = next(curves_named_by(table.columns[index] for index in indices), None)
    if curve is None or len(curve) < len(indices):
        raise InputError(
            f"A curve is {FEWEST_POINTS} or more columns of numbers whose headers give their "
            "places, such as Release 1 h, Release 2 h, Release 4 h. Select those columns first."
        )
    return curve


def joined(project: Project, curve: ArrayColumn) -> tuple[Project, Column]:
    """The project with these columns joined as a curve, and the column that leads the curve.

    The lead is yet to be marked as a result.
    """
    table = project.table
    if curve not in table.arrays:
        table = _with_those_beside(with_curve(table, curve, "outcome"), curve)
    return replace(project, table=table), lead_of(table, curve)


def result_called(project: Project, name: str, *, as_curve: bool = False) -> tuple[Project, Column]:
    """The column of this name. For a curve's name: its lead, once its columns are joined."""
    if curve := curves.curve_called(project.table, name, is_insisted=as_curve):
        return joined(project, curve)
    if as_curve:
        raise InputError(f"No columns are named like “{name} 1”, “{name} 2” and “{name} 3”.")
    return project, project.table.columns[project.table.index(name)]


def curve_around(table: Table, column: Column) -> ArrayColumn | None:
    """The curve that this column is a mere point of, unless it has been singled out."""
    if known := curve_of(table, column.id):
        return known if column.reason == "point" else None
    if column.reason in ("chosen", "point") or not points_named_by(column):
        return None
    return next((one for one in curves.possible_curves(table) if column.id in one.ids), None)


def with_one_point(project: Project, column: Column) -> Project:
    """Marks a curve's other points as measured, before this one becomes a result by itself."""
    table = project.table
    if (curve := curve_around(table, column)) is None:
        return project
    is_known = curve in table.arrays
    points = [c for c in table.columns_of(curve) if is_known or c.reason != "chosen"]
    table = table.apart(curve.ids).with_columns(*map(as_point, points))
    return replace(project, table=table if is_known else _with_those_beside(table, curve))


def _with_those_beside(table: Table, curve: ArrayColumn) -> Table:
    for other in curves.measured_beside(table, curve):
        if set(other.ids).isdisjoint(curve.ids):
            table = with_curve(table, other, "outcome")
    return table
