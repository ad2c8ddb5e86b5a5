"""A −1 that may stand for “no reading”. It may also be real, so it is named and never blanked."""

from collections.abc import Iterable

import numpy as np

from engine.base import Ints
from engine.base.phrases import figure, listing
from engine.table.cells import units
from engine.table.table import Column

MOST_CODED_LEVELS = 5
APART = 3  # times the usual step between values


def minus_one_notes(columns: Iterable[Column], row_numbers: Ints) -> list[str]:
    notes = []
    for column in filter(_has_stray_minus_one, columns):
        rows = row_numbers[column.values == -1]
        where = f"{'rows' if len(rows) > 1 else 'row'} {listing([str(row) for row in rows], 3)}"
        least = figure(column.values[column.values >= 0].min(), 4)
        notes.append(
            f"{column.name}: −1 in {where}, where all other values are {least} or more. It was "
            "read as a number. If it means “no reading”, clear it."
        )
    return notes


def _has_stray_minus_one(column: Column) -> bool:
    """It is the only negative value, no level of a design, and impossible or far from the rest."""
    if column.kind != "number" or np.fmin.reduce(column.values, initial=0) != -1:
        return False
    levels = np.unique(column.values[~column.missing])
    steps = np.diff(levels)
    if len(levels) < 2 or levels[1] < 0:
        return False
    if len(levels) <= MOST_CODED_LEVELS and (levels[-1] == 1 or (steps == 1).all()):
        return False
    is_apart = len(steps) > 1 and steps[0] > APART * np.median(steps[1:])
    return bool(is_apart or units.is_amount(column.unit))
