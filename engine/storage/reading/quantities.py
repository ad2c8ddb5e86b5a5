"""New files of spectra in the table's own quantity, where they say that they hold another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import Floats
from engine.base.phrases import listing
from engine.numerics.inputs.ordinates import (
    CLEAR,
    ORDINATES,
    converted,
    likely_ordinate,
    ordinate_text,
)
from engine.table.channels import arrays_named_by, header_of, sampled
from engine.table.table import Table

CLOSER = 3.0  # times as near to the table's spectra as the files are without the conversion
APART = 10.0  # the least gap between the heights of percentages and of fractions


def on_one_scale(
    curves: Floats, quantities: Sequence[str], names: Sequence[str]
) -> tuple[Floats, list[str]]:
    """(rows, points) `curves`, and a note if fractions and percentages were mixed among them.

    Files do not say which of the two a transmittance is. The commoner is kept.
    """
    heights = np.fmax.reduce(curves, axis=1)
    is_high = heights > np.sqrt(CLEAR["transmittance"] * CLEAR["percent"])
    if is_high.all() or not is_high.any():
        return curves, []
    kinds = np.array(
        [likely_ordinate(curve[None], said) for curve, said in zip(curves, quantities, strict=True)]
    )
    is_percent, is_fraction = is_high & (kinds == "percent"), kinds == "transmittance"
    if not (is_percent.any() and is_fraction.any()):
        return curves, []
    if heights[is_percent].min() < APART * heights[is_fraction].max():  # only a dark sample
        return curves, []
    given, wanted, is_odd = "transmittance", "percent", is_fraction
    if is_fraction.sum() > is_percent.sum():
        given, wanted, is_odd = "percent", "transmittance", is_percent
    odd = listing(list(dict.fromkeys(names[row] for row in np.flatnonzero(is_odd).tolist())))
    change = "fractions to percent" if wanted == "percent" else "percent to fractions"
    note = f"Converted from {change}, as in the other files: {odd}."
    return np.where(is_odd[:, None], converted(curves, given, wanted), curves), [note]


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
