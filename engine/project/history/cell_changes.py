"""The cells in which two tables differ, as blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from engine.base import Bools, Ints
from engine.project.journal import Cause, CellBlock, CellChange, text_of
from engine.table.conversion import SAME
from engine.table.table import Column, Table

ROUNDING = 1e-11  # relative; what a conversion of units there and back may leave


@dataclass(frozen=True)
class RowMatch:
    """Which rows two tables share, and which were deleted or added, as places in each."""

    old_kept: Ints
    new_kept: Ints  # of the same rows, one for one, in the new table's order
    deleted: Ints
    added: Ints

    @classmethod
    def between(cls, old: Table, new: Table) -> "RowMatch":
        if np.array_equal(old.row_ids, new.row_ids):
            every = np.arange(len(old))
            return cls(every, every, every[:0], every[:0])
        is_kept = np.isin(new.row_ids, old.row_ids)
        by_id = np.argsort(old.row_ids)
        old_kept = by_id[np.searchsorted(old.row_ids, new.row_ids[is_kept], sorter=by_id)]
        deleted = np.flatnonzero(~np.isin(old.row_ids, new.row_ids))
        return cls(old_kept, np.flatnonzero(is_kept), deleted, np.flatnonzero(~is_kept))


@dataclass
class _Group:
    cause: Cause
    row_ids: Ints
    columns: list[Column] = field(default_factory=list)
    old: list[CellBlock] = field(default_factory=list)
    new: list[CellBlock] = field(default_factory=list)


class _CellChanges:
    """Columns that changed alike share a block, so a row of a spectrum is one record."""

    def __init__(self) -> None:
        self._groups: dict[tuple[object, ...], _Group] = {}

    def add(
        self,
        cause: Cause,
        column: Column,
        row_ids: Ints,
        old: CellBlock | None,
        new: CellBlock | None,
    ) -> None:
        if not len(row_ids):
            return
        cause = "formula" if column.formula else cause
        sides = (None if old is None else old.dtype, None if new is None else new.dtype)
        key = (cause, row_ids.tobytes(), sides)
        if key not in self._groups:
            self._groups[key] = _Group(cause, row_ids)
        group = self._groups[key]
        group.columns.append(column)
        if old is not None:
            group.old.append(old)
        if new is not None:
            group.new.append(new)

    def blocks(self) -> Iterator[CellChange]:
        for group in self._groups.values():
            old, new = _joined(group.old), _joined(group.new)
            if old is None and new is None:
                continue
            ids = tuple(column.id for column in group.columns)
            units = tuple(column.unit for column in group.columns)
            rows = tuple(group.row_ids.tolist())
            yield CellChange(rows, ids, old, new, group.cause, units if any(units) else ())


def cell_changes(old: Table, new: Table, rows: RowMatch) -> Iterator[CellChange]:
    found = _CellChanges()
    kept, added = new.row_ids[rows.new_kept], new.row_ids[rows.added]
    deleted = old.row_ids[rows.deleted]
    has_same_rows = np.array_equal(old.row_ids, new.row_ids)
    for column in new.columns:
        index = old.index_of_id.get(column.id)
        before = None if index is None else old.columns[index]
        if has_same_rows and before and _shares_cells(before, column):
            continue
        now = _cells(column, rows.new_kept)
        if before is None:
            found.add("column", column, kept, None, now)
        else:
            was = _cells(before, rows.old_kept)
            if len(places := _differing(was, now)):
                found.add(_cause(before, column), column, kept[places], was[places], now[places])
        if len(added):
            found.add("row", column, added, None, _cells(column, rows.added))
    for column in old.columns:
        if column.id not in new.index_of_id:
            found.add("column", column, kept, _cells(column, rows.old_kept), None)
        if len(deleted):
            found.add("row", column, deleted, _cells(column, rows.deleted), None)
    return found.blocks()


def differences_from_source(as_read: Table, table: Table) -> tuple[CellChange, ...]:
    """The cells that differ from the source's, among those that both have, in today's units."""
    found, rows = _CellChanges(), RowMatch.between(as_read, table)
    row_ids = table.row_ids[rows.new_kept]
    for column in table.columns:
        if column.formula or column.id not in as_read.index_of_id:
            continue
        read = as_read.column(column.id)
        if read.kind == column.kind == "number":
            read = read.converted(column.origin.conversion)
        was, now = _cells(read, rows.old_kept), _cells(column, rows.new_kept)
        places = _differing(was, now)
        if read.kind == column.kind == "number" and len(places):
            numbers = read.values[rows.old_kept[places]], column.values[rows.new_kept[places]]
            places = places[~np.isclose(*numbers, rtol=ROUNDING, atol=0)]
        found.add("edit", column, row_ids[places], was[places], now[places])
    return tuple(found.blocks())


def _shares_cells(old: Column, new: Column) -> bool:
    return old.values is new.values and old.odd is new.odd and old.kind == new.kind


def _cause(old: Column, new: Column) -> Cause:
    """An empty column takes its kind from what is typed in it, which is still an edit."""
    had, has = (SAME if c.first is None else c.first.conversion for c in (old, new))
    is_read_anew = old.kind != new.kind and not old.missing.all()
    return "conversion" if had != has or is_read_anew else "edit"


def _cells(column: Column, places: Ints) -> CellBlock:
    """These cells as the journal keeps them. A date, or a number with words, is kept as text."""
    values = column.values[places]
    if not column.is_numeric or (column.kind == "number" and column.odd is None):
        return values
    is_text = np.full(len(places), column.kind == "date")
    if column.odd is not None:
        is_text |= column.odd[places] != ""
    if not is_text.any():
        return values
    cells = values.astype(object)
    cells[np.isnan(values)] = ""
    cells[is_text] = [column.written(place) for place in places[is_text].tolist()]
    return cells


def _differing(old: CellBlock, new: CellBlock) -> Ints:
    """Positions of the cells that read differently: 5 as a number is 5 as a category."""
    if old.dtype == new.dtype and old.tobytes() == new.tobytes():
        return np.empty(0, np.int64)
    places = np.flatnonzero((old != new) & ~(_is_blank(old) & _is_blank(new)))
    if object not in (old.dtype, new.dtype):
        return places
    pairs = zip(old[places].tolist(), new[places].tolist(), strict=True)
    return places.compress([text_of(was) != text_of(now) for was, now in pairs])


def _is_blank(block: CellBlock) -> Bools:
    return np.asarray(block == "" if block.dtype == object else np.isnan(block))


def _joined(parts: list[CellBlock]) -> CellBlock | None:
    if not parts:
        return None
    block = np.concatenate(parts)
    return None if _is_blank(block).all() else block
