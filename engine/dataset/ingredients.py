"""Ingredients that make a whole. Where the filled ones already make it, a blank means none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import Floats
from engine.dataset import Field, Whole
from engine.dataset.totals import find_totals, makes

MOST_COLUMNS = 100


def with_wholes(fields: Sequence[Field], x: Floats) -> tuple[Field, ...]:
    """The fields, with each part of a mixture told its whole. `x` is (rows, fields)."""
    marked = list(fields)
    plain = [c for c, f in enumerate(fields) if not (f.levels or f.is_date or f.spectrum)]
    if len(plain) > 1 and len(fields) <= MOST_COLUMNS:
        units = [fields[column].origin_unit or fields[column].unit for column in plain]
        for total in find_totals(_amounts(x, fields, plain), units):
            parts = [plain[place] for place in total.parts]
            whole = Whole(parts[0], total.value, bool(np.isnan(x[:, parts]).any()))
            for column in parts:
                marked[column] = replace(fields[column], whole=whole)
    return tuple(marked)


def filled(x: Floats, fields: Sequence[Field]) -> Floats:
    """With zero in the blanks that stand for none of an ingredient."""
    for whole in {field.whole for field in fields if field.whole}:
        parts = [column for column, field in enumerate(fields) if field.whole == whole]
        if np.isnan(x[:, parts]).any():
            is_whole = makes(np.nansum(_amounts(x, fields, parts), axis=1), whole.total)
            x = x.copy()
            x[:, parts] = np.where(is_whole[:, None], np.nan_to_num(x[:, parts]), x[:, parts])
    return x


def _amounts(x: Floats, fields: Sequence[Field], columns: Sequence[int]) -> Floats:
    """In the units that they came in."""
    return np.column_stack([fields[c].to_origin.values(x[:, c]) for c in columns])
