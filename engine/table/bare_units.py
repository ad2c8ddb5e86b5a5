"""A file's column with no unit, for a column of ours that was converted: which unit is it in?"""

import numpy as np

from engine.base import Floats, InputError
from engine.table.conversion import SAME, Conversion
from engine.table.table import Column

# A reading is ruled out if its values lie outside ours by this much more than the other's do, in
# widths of our range.
MARGIN, RATIO = 0.25, 3


class UnsureUnit(InputError):
    def __init__(self, theirs: Column, ours: Column) -> None:
        super().__init__(
            f"{theirs.name} has no unit in the file, and its values do not show whether it is in "
            f"{ours.unit} or, as it was here at first, in {first_unit(ours)}."
        )
        self.theirs, self.ours = theirs, ours


def first_unit(column: Column) -> str:
    return column.origin.unit or "its earlier unit"


def readings_of(ours: Column) -> dict[str, Conversion]:
    """The two answers to `UnsureUnit`, in words."""
    return {f"It is in {first_unit(ours)}": ours.origin.conversion, f"It is in {ours.unit}": SAME}


def has_two_units(theirs: Column, ours: Column) -> bool:
    is_number = theirs.kind == ours.kind == "number"
    return is_number and not theirs.unit and bool(ours.unit) and ours.origin.conversion != SAME


def bare_conversion(theirs: Column, ours: Column) -> Conversion | None:
    """From whichever unit puts their values near ours. None if both do, or neither."""
    given, known = _amounts(theirs), _amounts(ours)
    if not len(given):
        return SAME
    if not len(known):
        return None
    conversion = ours.origin.conversion
    readings = [given, given * conversion.scale + conversion.offset]
    least_width = 0.1 * np.abs(known).max()
    if not conversion.offset and given.any() and known.any():  # a factor shows on a log scale
        *readings, known = (np.log(np.abs(v[v != 0])) for v in (*readings, known))
        least_width = np.log(2)
    width = max(np.ptp(known), least_width) or 1.0
    as_now, as_first = (
        np.abs(values - values.clip(known.min(), known.max())).mean() / width for values in readings
    )
    if as_first > MARGIN + RATIO * as_now:
        return SAME
    return conversion if as_now > MARGIN + RATIO * as_first else None


def _amounts(column: Column) -> Floats:
    """Its values, and the limits of its bounds."""
    values = np.where(column.missing, column.states.limit, column.values)
    return np.asarray(values[np.isfinite(values)])
