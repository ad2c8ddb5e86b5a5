"""Columns that say the same as another: twins of a feature, and giveaways of a result."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from engine.base import Bools
from engine.dataset.relations import unit_vectors
from engine.numerics.inputs.layout import WIDE
from engine.project.forms import notation
from engine.table import computed
from engine.table.table import Column, Table

FEWEST_ROWS = 6  # with fewer, columns agree by chance


def giveaways(table: Table, columns: Sequence[Column], target: Column) -> frozenset[int]:
    """The guessed features that are computed from the target, copy it, or average to it."""
    guessed = [c for c in columns if (c.role, c.reason) == ("feature", "plain")]
    guessed = [column for column in guessed if column.id != target.id]
    found = [column for column in guessed if is_computed_from(table, column, target)]
    if len(columns) <= WIDE and (rows := ~target.missing).sum() >= FEWEST_ROWS:
        own = _pattern(target, rows)
        found += [column for column in guessed if _pattern(column, rows) == own]
        found += _readings_of([column for column in guessed if column not in found], target)
    return frozenset(column.id for column in found)


def is_computed_from(table: Table, column: Column, target: Column) -> bool:
    return bool(column.formula) and target.id in computed.sources(table, column)


def twins(
    columns: Sequence[Column], results: Sequence[Column], open_ids: Collection[int]
) -> Iterator[tuple[Column, Column]]:
    """Each open column that repeats another in other words or units, and that other."""
    if not columns:
        return
    rows = np.ones(len(columns[0].values), bool)
    if results:  # rows still being typed or waiting for a result do not break a twin
        rows = ~np.all([result.missing for result in results], axis=0)
    if rows.sum() < FEWEST_ROWS:
        return
    # Of a name and its structure, the structure says more.
    ranked = sorted(
        columns, key=lambda c: (c.id in open_ids, c.form != "molecule", not notation(c))
    )
    seen: dict[bytes, Column] = {}
    for column in ranked:
        first = seen.setdefault(_pattern(column, rows), column)
        if first is not column and column.id in open_ids:
            yield column, first


def _pattern(column: Column, rows: Bools) -> bytes:
    values = column.values[rows]
    if not column.is_numeric or column.role == "group":
        codes: dict[str, int] = {}
        return b"c" + np.array([codes.setdefault(label, len(codes)) for label in values]).tobytes()
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    with np.errstate(all="ignore"):
        return b"n" + bytes(
            np.nan_to_num(((values - low) / (high - low)).round(7), nan=-1).tobytes()
        )


def _readings_of(columns: Sequence[Column], target: Column) -> list[Column]:
    """The columns that are repeat readings whose mean is the target, and so give it away."""
    if target.kind != "number":
        return []
    rows = ~target.missing
    y = target.origin.conversion.inverse.values(target.values[rows])
    with np.errstate(all="ignore"):
        near = {
            column: values
            for column in columns
            if column.kind == "number"
            for values in [column.origin.conversion.inverse.values(column.values[rows])]
            if abs(np.nansum(values - y)) < 0.6 * len(y) * y.std()
            and unit_vectors(values[:, None])[:, 0] @ unit_vectors(y[:, None])[:, 0] > 0.4
        }
        readings = np.array(list(near.values())).reshape(-1, len(y))
        mean = np.nansum(readings, axis=0) / (~np.isnan(readings)).sum(axis=0)
        is_their_mean = len(near) > 1 and np.abs(mean - y).max() < 0.005 * np.ptp(y)
    return list(near) if is_their_mean else []
