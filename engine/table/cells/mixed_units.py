"""Cells that carry their own units, such as “5 mg” and “0.2 g”, brought to one unit."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Texts
from engine.table.cells import units


@dataclass(frozen=True, eq=False)
class Quantities:
    """Per cell. The arrays are converted in place."""

    values: Floats
    noise: Floats  # the number after ±, or NaN
    units: Texts  # as written; "" for a bare number

    @property
    def has_bare_above_one(self) -> bool:
        """Whether any bare number is too large to be a fraction."""
        return bool((self.values[self.units == ""] > 1).any())


def to_one_unit(cells: Quantities, rows: Counter[str], stated: str) -> tuple[str, list[str]]:
    """Converts to the header's `stated` unit, or else to the commonest. Returns it, and notes.

    `rows` counts the rows in each unit. A cell whose unit does not fit, or cannot be known,
    becomes NaN.
    """
    if stated:
        return stated, _convert(cells, stated)
    bare = rows.pop("", 0)
    unit = rows.most_common(1)[0][0] if rows.total() > bare / 2 else ""
    if not unit and set(rows) == {"%"}:  # a few cells of a workbook have that format
        if not cells.has_bare_above_one:
            cells.values[cells.units == "%"] /= 100
            cells.noise[cells.units == "%"] /= 100
            return "", ["cells in % were converted to fractions, as the others are"]
        unit = "%"
    notes = _convert(cells, unit)
    # A bare number may be in any of several units, and 0.5 among percentages could mean 50%.
    if notes or (unit == "%" and not cells.has_bare_above_one):
        cells.values[(cells.units == "") & (cells.values != 0)] = np.nan
    elif unit == "%" and bare:
        notes.append("numbers without a % sign were read as percentages too")
    return unit, notes


def _convert(cells: Quantities, unit: str) -> list[str]:
    """Returns a note if any cells were in another unit."""
    converted = []
    for other in sorted(set(cells.units) - {""}):
        rows = cells.units == other
        fitting = units.convert(cells.values[rows], other, unit) if unit else None
        cells.values[rows] = np.nan if fitting is None else fitting
        if fitting is not None and not units.same_unit(other, unit):
            cells.noise[rows] = units.convert(cells.noise[rows], other, unit, is_difference=True)
            converted.append(other)
    return [f"cells in {', '.join(converted)} were converted to {unit}"] if converted else []
