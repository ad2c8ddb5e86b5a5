"""New files of spectra in the table's own quantity, where they say that they hold another."""

from dataclasses import replace

import numpy as np

from engine.base import Floats
from engine.numerics.inputs.ordinates import ORDINATES, converted, likely_ordinate, ordinate_text
from engine.table.channels import arrays_named_by, header_of, sampled
from engine.table.table import Table

CLOSER = 3.0  # times as near to the table's spectra as the files are without the conversion


def like_the_table(
    curves: Floats, axis: Floats, quantity: str, table: Table | None
) -> tuple[Floats, str]:
    """(rows, points) `curves`, and a note if they were converted.

    A table seldom says what it holds, so its own spectra are the evidence.
    """
    ours = (one for one in (table.spectra if table else ()) if np.array_equal(one.axis, axis))
    if not (table and quantity) or (spectrum := next(ours, None)) is None:
        return curves, ""
    known = sampled(table.columns_of(spectrum))
    known = known[~np.isnan(known).any(axis=1)]
    if not len(known):
        return curves, ""
    usual, given = np.median(known, axis=0), likely_ordinate(curves, quantity)
    gaps = {
        name: float(np.nanmedian(abs(converted(curves, given, name) - usual))) for name in ORDINATES
    }
    wanted = min(gaps, key=gaps.__getitem__)
    if not CLOSER * gaps[wanted] < gaps[given]:
        return curves, ""
    change = f"from {ordinate_text(given)} to {ordinate_text(wanted)}"
    return converted(curves, given, wanted), f"Converted {change}, which the table holds."


def as_spectrum(table: Table, quantity: str) -> Table:
    """Files of spectra need no guess, however few or rough they are. Any quantity is kept."""
    table = table.with_ids()
    headers = [header_of(column) for column in table.columns]
    for array in arrays_named_by(headers, list(table.index_of_id)):
        table = table.with_array(replace(array, quantity=quantity))
    return table
