"""Recognise the same columns in two readings of a file: by name, or else by their cells."""

import numpy as np

from engine.table.alignment import MOST_COMPARED, texts_of
from engine.table.cells import units
from engine.table.cells.columns import Hints, parse_column
from engine.table.conversion import SAME, Conversion
from engine.table.fingerprints import BLANK, Prints, common, fingerprints, row_digests, versions
from engine.table.names import Names
from engine.table.table import Column, Table

MOST_UNNAMED = 300  # columns that are sought by their cells
RENAMED_FROM = 0.75  # of its cells, which must stand in the same rows under the new name


def overlap(old: Prints, new: Prints) -> float:
    """Of the side with fewer filled cells, the share that stands anywhere on the other.

    `old` is (versions, rows).
    """
    given, filled = new[new != BLANK], int(np.count_nonzero(old[0]))
    if not (filled and len(given)):
        return 1.0
    return max(common(version, given) for version in old[:2]) / min(filled, len(given))


def to_old_unit(old: Column, new: Column) -> Conversion:
    """A header that changed over the same numbers was only corrected."""
    if not (old.unit and new.unit and old.unit != new.unit and old.kind == new.kind == "number"):
        return SAME
    conversion = units.conversion(new.unit, old.unit) or SAME
    converted, unconverted = (
        overlap(versions(column, new), fingerprints(new))
        for column in (old.converted(conversion.inverse), old)
    )
    return conversion if converted >= unconverted else SAME


def pair_columns(old: Table, new: Table) -> dict[Column, Column]:
    """From each old column to the new one that it became, if any."""
    pairs = Names(old.columns).pair(new.columns)
    lost, spare = _unpaired(old, set(pairs)), _unpaired(new, set(pairs.values()))
    if not (spare and lost):
        return pairs
    old_rows, new_rows = _row_keys(pairs, len(old), len(new))
    for column in lost:
        if renamed := _with_same_cells(column, spare, old_rows, new_rows):
            pairs[column] = renamed
            spare.remove(renamed)
    return pairs


def _unpaired(table: Table, paired: set[Column]) -> list[Column]:
    return [c for c in table.columns if c not in paired and not c.missing.all()][:MOST_UNNAMED]


def _with_same_cells(
    old: Column, candidates: list[Column], old_rows: Prints, new_rows: Prints
) -> Column | None:
    """The first of the candidates that has the most cells of `old` in place, if that is enough."""
    shares = {}
    for new in candidates:
        shares[new] = _share_in_place(old, new, old_rows, new_rows)
        if shares[new] == 1:
            break
    enough = [new for new in shares if shares[new] >= RENAMED_FROM]
    return max(enough, key=shares.__getitem__, default=None)


def _row_keys(pairs: dict[Column, Column], old_count: int, new_count: int) -> tuple[Prints, Prints]:
    """For each side, a digest of each row's cells in the named columns that are much as before."""
    named = [(a, b) for a, b in pairs.items() if not _counts_rows(b)][:MOST_COMPARED]
    sides = [(fingerprints(a), fingerprints(b)) for a, b in named]
    steady = [(a, b) for a, b in sides if common(a, b) >= 0.9 * min(old_count, new_count)]
    old, new = (
        row_digests(np.reshape([pair[side] for pair in steady], (-1, count)).T.astype(np.uint32))
        for side, count in enumerate((old_count, new_count))
    )
    return old.astype(np.uint32), new.astype(np.uint32)


def _counts_rows(column: Column) -> bool:
    """Such a column may have been filled down anew after a sort."""
    return column.kind == "number" and bool((np.diff(column.values) == 1).all())


def _share_in_place(old: Column, new: Column, old_rows: Prints, new_rows: Prints) -> float:
    """Of the filled cells in rows that both sides have, the share that is the same."""
    if old.kind != new.kind:  # one of them may hold its own header as a cell, and so be text
        new = parse_column(new.name, new.unit, texts_of(new), Hints(), old.kind).column
    if old.kind == "number" and not new.missing.all():
        old = old.converted(to_old_unit(old, new).inverse)
        if np.nanmin(old.values) > np.nanmax(new.values) + 1 or (
            np.nanmin(new.values) > np.nanmax(old.values) + 1
        ):
            return 0.0
    was, now = versions(old, new)[:2], fingerprints(new)
    is_old, is_new = was[0] != BLANK, now != BLANK
    same = max(common((old_rows + v)[is_old], (new_rows + now)[is_new]) for v in was)
    return same / max(common(old_rows[is_old], new_rows[is_new]), 1)
