"""Recognise the same columns and rows in two readings of a file that may have been edited."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.base import Ints
from engine.table.names import Names
from engine.table.table import Column, Table

MOST_COMPARED = 50  # columns; so many tell any rows apart
MOST_UNNAMED = 300  # columns that are sought by their contents
BLANK = 0

Pairs = Sequence[tuple[Column, Column]]


def cells_of(column: Column) -> list[Any]:
    """Equal where the cells are. A blank is ""."""
    if not column.is_numeric:
        return list(column.values.tolist())
    odd = [""] * len(column.values) if column.odd is None else column.odd.tolist()
    return [v if v == v else text for v, text in zip(column.values.tolist(), odd, strict=True)]


def overlap(old: Column, new: Column) -> float:
    """The share of the old column's filled cells that stand anywhere in the new one."""
    before = Counter(cell for cell in cells_of(old) if cell != "")
    return (before & Counter(cells_of(new))).total() / before.total() if before else 1.0


def pair_columns(old: Table, new: Table) -> list[tuple[Column, Column]]:
    """By name; then by contents, for a header that was mended or read from another line."""
    names, pairs = Names(old.columns), dict[Column, Column]()
    for column in sorted(
        new.columns, key=lambda c: (f := names.find(c.name)) is None or f.name != c.name
    ):
        if (found := names.find(column.name, column.unit)) and found not in pairs:
            pairs[found] = column
    taken = set(pairs.values())
    spare = [column for column in new.columns if column not in taken][:MOST_UNNAMED]
    for column in [c for c in old.columns if c not in pairs and not c.missing.all()][:MOST_UNNAMED]:
        if found := next((other for other in spare if _is_same(column, other)), None):
            pairs[column] = found
            spare.remove(found)
    return [(column, pairs[column]) for column in old.columns if column in pairs]


def _is_same(old: Column, new: Column) -> bool:
    """One of the two may hold its own header as a cell, and so be text."""
    before, now = (Counter(map(c.text, range(min(len(c.values), 500)))) for c in (old, new))
    return (before & now).total() >= 0.8 * before.total()


def pair_rows(pairs: Pairs, old_rows: Ints, new_rows: Ints, changes: int) -> dict[int, int]:
    """Old place to new place. Rows pair if they are the same, and else if most cells agree.

    Filling in a blank is free, and up to `changes` other cells may differ.
    """
    if not (pairs and len(old_rows) and len(new_rows)):
        return {}
    old, new = _codes(pairs[:: len(pairs) // MOST_COMPARED + 1])
    waiting: dict[bytes, deque[int]] = defaultdict(deque)
    for row in new_rows.tolist():
        waiting[new[row].tobytes()].append(row)
    found = {
        row: same.popleft() for row in old_rows.tolist() if (same := waiting[old[row].tobytes()])
    }
    spare = np.setdiff1d(new_rows, list(found.values())).astype(np.int64)
    for allowed in range(changes + 1):
        for row in (row for row in old_rows.tolist() if row not in found and len(spare)):
            filled = old[row] != BLANK
            agree = (new[spare][:, filled] == old[row, filled]).sum(axis=1)
            differ = filled.sum() - agree
            if not changes:  # typed apart, so either side may have the blank
                differ -= (new[spare][:, filled] == BLANK).sum(axis=1)
            fits = np.flatnonzero((differ <= allowed) & (2 * agree >= old.shape[1]) & (agree > 0))
            if len(fits):
                best = fits[np.lexsort([np.abs(spare[fits] - row), -agree[fits]])[0]]
                found[row], spare = int(spare[best]), np.delete(spare, best)
    return found


def _codes(pairs: Pairs) -> tuple[Ints, Ints]:
    """Each side as (rows, columns) of integers that are equal where the cells are."""
    sides: tuple[list[list[int]], list[list[int]]] = ([], [])
    for pair in pairs:
        code: dict[Any, int] = {"": BLANK}
        for side, column in zip(sides, pair, strict=True):
            side.append([code.setdefault(cell, len(code)) for cell in cells_of(column)])
    old, new = (np.ascontiguousarray(np.array(side, np.int64).T) for side in sides)
    return old, new
