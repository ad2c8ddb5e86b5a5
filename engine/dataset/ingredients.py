"""Ingredients that make a whole. Where the filled ones already make it, a blank means none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.dataset import Field, Whole

FEWEST_ROWS, MOST_COLUMNS = 5, 100
ROUNDING = 0.006  # of the whole
MOSTLY = 0.75  # of the rows must make it; the others hold a slip, or a true blank


def with_wholes(fields: Sequence[Field], x: Floats) -> tuple[Field, ...]:
    """The fields, with each part of a mixture told its whole. `x` is (rows, fields)."""
    marked = list(fields)
    plain = [c for c, f in enumerate(fields) if not (f.levels or f.is_date or f.channel)]
    if len(x) >= FEWEST_ROWS and len(plain) > 1 and len(fields) <= MOST_COLUMNS:
        amounts = _amounts(x, fields, plain)
        varies = (amounts.min(axis=0) >= 0) & (np.ptp(amounts, axis=0) > 0)
        columns, amounts = np.array(plain)[varies], amounts[:, varies]
        for parts in _candidates(
            amounts, [fields[column].origin_unit or fields[column].unit for column in columns]
        ):
            total = _whole(amounts[:, parts])
            if total and not any(marked[column].whole for column in columns[parts]):
                own = columns[parts]
                whole = Whole(int(own[0]), total, bool(np.isnan(x[:, own]).any()))
                for column in own:
                    marked[column] = replace(fields[column], whole=whole)
    return tuple(marked)


def filled(x: Floats, fields: Sequence[Field]) -> Floats:
    """With zero in the blanks that stand for none of an ingredient."""
    for whole in {field.whole for field in fields if field.whole}:
        parts = [column for column, field in enumerate(fields) if field.whole == whole]
        if np.isnan(x[:, parts]).any():
            is_whole = _makes(_amounts(x, fields, parts).sum(axis=1), whole.total)
            x = x.copy()
            x[:, parts] = np.where(is_whole[:, None], np.nan_to_num(x[:, parts]), x[:, parts])
    return x


def _amounts(x: Floats, fields: Sequence[Field], columns: Sequence[int]) -> Floats:
    """In the units that they came in, and zero for a blank."""
    return np.nan_to_num(np.column_stack([fields[c].to_origin.values(x[:, c]) for c in columns]))


def _makes(sums: Floats, total: float) -> Bools:
    return np.asarray(np.abs(sums - total) <= ROUNDING * total)


def _whole(parts: Floats) -> float:
    """What the parts add up to, if that is far steadier than they are; else zero."""
    sums = parts.sum(axis=1)
    total = float(f"{np.median(sums):.4g}")
    is_whole = _makes(sums, total)
    if parts.shape[1] < 2 or is_whole.mean() < MOSTLY:
        return 0.0
    return total if sums[is_whole].std() < 0.05 * parts[is_whole].std(axis=0).max() else 0.0


def _candidates(amounts: Floats, units: list[str]) -> Iterator[Ints]:
    """Columns with like weights in the sum that is steadiest, by least trimmed squares.

    Too few rows cannot tell the weights, and then columns in one unit are tried.
    """
    rows, kept = np.arange(len(amounts)), int(np.ceil(MOSTLY * len(amounts)))
    if kept <= len(units) + 1:
        yield from (np.flatnonzero(np.array(units) == unit) for unit in dict.fromkeys(units))
    elif len(units) > 1:
        size = amounts.max(axis=0)
        for _ in range(3):
            weights = np.linalg.lstsq(amounts[rows] / size, np.ones(len(rows)))[0] / size
            rows = np.argsort(np.abs(amounts @ weights - 1), kind="stable")[:kept]
        groups = (np.flatnonzero(np.abs(weights - own) < 0.25 * own) for own in weights)
        yield from {tuple(group): group for group in groups if len(group) > 1}.values()
