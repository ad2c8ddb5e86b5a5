"""Find the column that names samples which were each scanned several times."""

import re
from collections.abc import Sequence

import numpy as np

from engine.base import Ints
from engine.table.table import Column

FEWEST_SAMPLES = 5
MOSTLY = 0.9  # of the samples
EDGE_COLUMNS = 12  # such a column is near one end of the table
_SAMPLE = re.compile(r"sample|specimen|probe|tablet|(?:^|[\W_])id(?:$|[\W_])", re.I)


def sample_column(columns: Sequence[Column], result: Column) -> int | None:
    """The place of one whose rows share their result, while at least two readings vary."""
    rows = np.flatnonzero(~result.missing)
    if len(rows) <= FEWEST_SAMPLES or any(column.role == "group" for column in columns):
        return None
    places = range(len(columns))
    ends: list[int] = list(dict.fromkeys([*places[:EDGE_COLUMNS], *places[-EDGE_COLUMNS:]]))
    for place in ends:
        column = columns[place]
        if column.reason not in ("plain", "names", "running") or column.missing[rows].any():
            continue
        # A number, or a label beside classes, fixes the result too often to tell without its name.
        is_named = _SAMPLE.search(column.origin.name)
        if not is_named and (column.is_numeric or not result.is_numeric):
            continue
        sample = _codes(column, rows)
        if (np.bincount(sample) > 1).sum() < FEWEST_SAMPLES:
            continue
        outcome = _codes(result, rows)
        is_own = not result.is_numeric or outcome.max() >= sample.max() / 2
        if is_own and _share_constant(sample, outcome) >= MOSTLY:
            others = (columns[p] for p in ends if columns[p].role == "feature")
            readings = [_codes(other, rows) for other in others if other.kind == "number"]
            varied = (
                r.max() > len(rows) / 3 and _share_constant(sample, r) < 0.5 for r in readings
            )
            if sum(varied) >= 2:
                return place
    return None


def _codes(column: Column, rows: Ints) -> Ints:
    return np.unique(column.values[rows], return_inverse=True)[1]


def _share_constant(sample: Ints, codes: Ints) -> float:
    """Among the samples with several rows, the share in which all rows have one code."""
    pairs = np.unique(sample * (codes.max() + 1) + codes)
    return float(np.mean(np.bincount(pairs // (codes.max() + 1))[np.bincount(sample) > 1] == 1))
