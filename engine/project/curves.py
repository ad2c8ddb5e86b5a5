"""Guess which columns are the points of one curve. None is taken for one until it is predicted."""

from weakref import WeakKeyDictionary

import numpy as np

from engine.base import Floats
from engine.project.roles.cells import ColumnSample
from engine.table.arrays import ArrayColumn
from engine.table.curve_headers import curves_named_by
from engine.table.curves import curves_of
from engine.table.table import Table

MOST_POINTS = 500
FEWEST_BARE_POINTS = 4  # where no header has a unit
FEWEST_RUNS = 3  # to judge the cells by
ALIKE = 0.4  # the correlation of neighbouring points over the runs
SURELY_A_SPECTRUM = 50  # channels
SPECTRAL_UNITS = ("nm", "µm", "um", "cm", "ppm", "eV", "keV", "m/z")
_possible: WeakKeyDictionary[Table, list[ArrayColumn]] = WeakKeyDictionary()


def named_curves(table: Table) -> list[ArrayColumn]:
    """The table's curves, and any others that its headers could be read as."""
    known = curves_of(table)
    taken = {own for curve in known for own in curve.ids}
    taken |= {own for one in table.spectra if len(one) > MOST_POINTS for own in one.ids}
    free = (c for c in table.columns if c.id not in taken and c.role != "noise")
    return [*known, *curves_named_by(free)]


def possible_curves(table: Table) -> list[ArrayColumn]:
    """The table's curves, and the others that both headers and cells speak for."""
    if table not in _possible:
        _possible[table] = [
            curve
            for curve in named_curves(table)
            if curve in table.arrays or (_has_axis(table, curve) and _is_ordered(table, curve))
        ]
    return _possible[table]


def curve_called(table: Table, name: str, *, is_insisted: bool = False) -> ArrayColumn | None:
    """The curve of this name, whatever its cells hold.

    Its headers must read as places on an axis, unless the user has insisted on a curve. A
    column of that name comes first.
    """
    column, wanted = table.names.find(name, any_case=True), name.strip().casefold()
    for curve in named_curves(table):
        if curve.label.casefold() != wanted or (column and column.id not in curve.ids):
            continue
        if is_insisted or curve in table.arrays or _has_axis(table, curve):
            return curve
    return None


def measured_beside(table: Table, curve: ArrayColumn) -> list[ArrayColumn]:
    """The other curves that were probably read during the same runs, and so are no inputs."""
    return [
        other
        for other in possible_curves(table)
        if other not in table.arrays
        and other.axis_unit == curve.axis_unit
        and not (len(other) >= SURELY_A_SPECTRUM and other.ids[0] in table.channel_ids)
        and not any(column.reason in ("chosen", "point") for column in table.columns_of(other))
        and not _looks_set(table, other)
    ]


def _has_axis(table: Table, curve: ArrayColumn) -> bool:
    """Whether the headers' numbers are places on an axis, such as times.

    “Temp 1, Temp 2, Temp 3” only counts its columns, and “900, 902” may be any spectrum.
    """
    if any(column.form == "plain" for column in table.columns_of(curve)):
        return False
    if curve.axis_unit in SPECTRAL_UNITS or len(curve) > MOST_POINTS:
        return False
    if curve.axis_unit == "d" and _are_percentiles(curve.axis):
        return False
    is_counted = curve.axis[0] in (0, 1) and (np.diff(curve.axis) == 1).all()
    if curve.axis_unit:
        return not (is_counted and curve.axis_unit == "pH")
    is_long = len(curve) >= SURELY_A_SPECTRUM
    return bool(curve.name) and len(curve) >= FEWEST_BARE_POINTS and not (is_counted or is_long)


def _are_percentiles(axis: Floats) -> bool:
    """“D10, D50, D90” are the sizes of particles, not days."""
    return bool(axis[0] > 0 and 50 in axis and (axis + axis[::-1] == 100).all())


def _is_ordered(table: Table, curve: ArrayColumn) -> bool:
    """The runs share a shape, or one that is high at one point is high at its next one too."""
    readings = table.matrix(curve)
    readings = readings[np.isfinite(readings).sum(axis=1) > 1]
    if len(readings) < FEWEST_RUNS:  # as in a sheet that is still to be filled in
        return bool(curve.axis_unit)
    readings = np.ma.masked_invalid(readings / (np.abs(np.nan_to_num(readings)).max() or 1.0))
    average, spread = readings.mean(axis=0), readings.std(axis=0)
    if average.std() > spread.mean():
        return True
    return _neighbours_correlation(((readings - average) / spread).filled(np.nan)) > ALIKE


def _neighbours_correlation(standard: Floats) -> float:
    runs, points = np.nonzero(~np.isnan(standard))
    values = standard[runs, points]
    products = (values[1:] * values[:-1])[np.diff(runs) == 0]
    return float(products.mean()) if len(products) else 0.0


def _looks_set(table: Table, curve: ArrayColumn) -> bool:
    """Whether the points look chosen, as the steps of a temperature programme do."""
    columns = (column for column in table.columns_of(curve) if not column.missing.all())
    return all(
        ColumnSample(column, np.flatnonzero(~column.missing)).is_designed for column in columns
    )
