"""One project as its difference from another, so that a long undo history stays small."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.project.project import Project
from engine.table.table import NO_TABLE, Column, Table

SPLICED_FROM_ROWS = 500  # a shorter column is no larger than its patch


@dataclass(frozen=True, eq=False, slots=True)
class _Splice:
    """An array as another's start and end, around a middle of its own."""

    head: int
    middle: NDArray[Any]
    tail: int

    @classmethod
    def between(cls, old: NDArray[Any] | None, new: NDArray[Any]) -> "_Splice":
        if old is None or old.dtype != new.dtype:
            return cls(0, new, 0)
        head = _common_start(old, new)
        tail = _common_start(old[head:][::-1], new[head:][::-1])
        return cls(head, new[head : len(new) - tail].copy(), tail)

    def applied(self, old: NDArray[Any] | None) -> NDArray[Any]:
        if old is None or not (self.head or self.tail):
            return self.middle
        return np.concatenate([old[: self.head], self.middle, old[len(old) - self.tail :]])


def _common_start(a: NDArray[Any], b: NDArray[Any]) -> int:
    a, b = a[: len(b)], b[: len(a)]
    differs = (a != b) & ((a == a) | (b == b))
    return int(differs.argmax()) if differs.any() else len(a)


class _ColumnPatch:
    __slots__ = ("_described", "_odd", "_values")

    def __init__(self, old: Column | None, new: Column) -> None:
        self._values = _Splice.between(old.values if old else None, new.values)
        self._odd = None if new.odd is None else _Splice.between(old.odd if old else None, new.odd)
        self._described = replace(new, values=self._values.middle, odd=None)

    def applied(self, table: Table) -> Column:
        old = _column_if_any(table, self._described.id)
        odd = self._odd.applied(old.odd if old else None) if self._odd else None
        return replace(
            self._described, values=self._values.applied(old.values if old else None), odd=odd
        )


class Patch:
    """`Patch(old, new).applied(old)` equals `new`, yet keeps no long column of either alive."""

    def __init__(self, old: Project, new: Project) -> None:
        self.keeps_table = old.table is new.table
        self._is_whole = len(new.table) < SPLICED_FROM_ROWS
        # The journal only grows, so it is carried on and never restored.
        self._new = replace(new, table=new.table if self._is_whole else NO_TABLE, journal=())
        if not (self.keeps_table or self._is_whole):
            self._row_ids = _Splice.between(old.table.row_ids, new.table.row_ids)
            self._arrays = new.table.arrays
            self._columns = [
                column.id if before is column else _ColumnPatch(before, column)
                for column in new.table.columns
                for before in [_column_if_any(old.table, column.id)]
            ]

    def applied(self, old: Project) -> Project:
        if self._is_whole:
            return self._new
        table = old.table
        if not self.keeps_table:
            columns = tuple(
                table.column(part) if isinstance(part, int) else part.applied(table)
                for part in self._columns
            )
            table = Table(columns, self._row_ids.applied(table.row_ids), self._arrays)
        return replace(self._new, table=table)


def _column_if_any(table: Table, column_id: int) -> Column | None:
    return table.column(column_id) if column_id in table.index_of_id else None
