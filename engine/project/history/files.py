"""The files that a change read, and what each entry did to the table."""

from collections.abc import Iterator
from math import isclose

import numpy as np

from engine.base.phrases import count_of
from engine.project.history.cell_changes import ROUNDING, differences_from_source
from engine.project.journal import (
    CellChange,
    ColumnChange,
    File,
    JournalEntry,
    RowChange,
    SettingChange,
    Value,
)
from engine.project.project import Project, Source
from engine.table.table import Table

Overruled = dict[tuple[int, int], tuple[Value, Value]]


def file_of(source: Source) -> File:
    return File(source.name, source.sha256)


def files_read(old: Project, new: Project) -> Iterator[File]:
    """The source if it was read anew, and the files that were appended or joined."""
    was, now = old.source, new.source
    if (was.name, was.sha256, was.choices) != (now.name, now.sha256, now.choices):
        yield _reloaded(old, new)
    for source in new.merged[len(old.merged) :]:
        yield File(source.name, source.sha256, kept_cells=new.kept_cells)


def tally(entry: JournalEntry) -> list[str]:
    """What it did to the table, such as “3 rows added”. It quotes no cell."""
    counts: dict[tuple[str, str], int] = {}
    for change in entry.changes:
        match change:
            case RowChange():
                key, count = ("row", _verb(change)), len(change.places)
            case ColumnChange():
                key, count = ("column", _verb(change)), len(change.headings)
            case CellChange(cause="edit"):
                key, count = ("cell", "changed"), _size(change)
            case SettingChange(name="name"):
                key, count = ("column", "renamed"), len(change.columns)
            case _:
                continue
        counts[key] = counts.get(key, 0) + count
    return [f"{count_of(count, noun)} {verb}" for (noun, verb), count in counts.items()]


def kept_tally(file: File) -> list[str]:
    """What stayed although the file differed, such as “2 cells”."""
    counts = {
        "cell": sum(map(_size, file.kept_cells)),
        "row": len(file.kept_rows),
        "column": len(file.kept_columns),
    }
    return [count_of(count, noun) for noun, count in counts.items() if count]


def _verb(change: RowChange | ColumnChange) -> str:
    return "added" if change.is_added else "deleted"


def _size(cells: CellChange) -> int:
    return len(cells.rows) * len(cells.columns)


def _reloaded(old: Project, new: Project) -> File:
    before, after = old.as_read, new.as_read
    if before is None or after is None:
        return file_of(new.source)
    rows = before.place_of_id.keys() - after.place_of_id.keys()
    columns = before.index_of_id.keys() - after.index_of_id.keys()
    return File(
        new.source.name,
        new.source.sha256,
        kept_cells=tuple(_kept_cells(_overruled(before, old.table), _overruled(after, new.table))),
        kept_rows=tuple(row for row in new.table.place_of_id if row in rows),
        kept_columns=tuple(column for column in new.table.index_of_id if column in columns),
    )


def _overruled(as_read: Table, table: Table) -> Overruled:
    """By row and column id: the source's value and the table's, where they differ."""
    return {
        (row, column): cells.at(down, across)
        for cells in differences_from_source(as_read, table)
        for across, column in enumerate(cells.columns)
        for down, row in enumerate(cells.rows)
    }


def _kept_cells(before: Overruled, after: Overruled) -> Iterator[CellChange]:
    """An edit is no conflict while the source says what it said before."""
    for (row, column), (theirs, ours) in after.items():
        said_before = before.get((row, column), ("", ""))[0]
        if not _is_same(theirs, said_before):
            yield CellChange(
                (row,), (column,), np.array([theirs], object), np.array([ours], object)
            )


def _is_same(a: Value, b: Value) -> bool:
    if isinstance(a, float) and isinstance(b, float):
        return isclose(a, b, rel_tol=ROUNDING)
    return a == b
