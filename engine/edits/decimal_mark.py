"""Is 1,250 about one, or over a thousand? The column's other values tell."""

from collections.abc import Sequence

import numpy as np

from engine.base import Floats
from engine.table.cells.amounts import Decimals, read_amounts


def fitting_mark(cells: Sequence[str], unit: str, known: Floats) -> str:
    """The decimal mark that puts the cells nearest, by ratio, to the `known` values in `unit`.

    Empty if no value is known but zero.
    """
    sizes = np.abs(known[np.isfinite(known) & (known != 0)])
    if not len(sizes):
        return ""
    typical = np.median(sizes)

    def distance(mark: str) -> float:
        read = np.abs(read_amounts(list(cells), unit, Decimals(mark)).values)
        return float(np.abs(np.log(read[read > 0] / typical)).sum())

    return min(".,", key=distance)
