"""The results of rows set aside for the final test stay unseen until the rows are restored."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from engine.base import InputError
from engine.project.project import Project
from engine.table.table import Column, Table


def hidden_ids(project: Project) -> frozenset[int]:
    """The columns hidden in sealed rows: results, and whatever is copied or computed from one."""
    if not project.sealed:
        return frozenset()
    columns = project.table.columns
    hidden = {c.id for c in columns if c.id == project.shown or c.role == "result"}
    hidden = hidden or {r.column for r in project.responses if r.column is not None}
    hidden |= project.response.giveaways | {c.id for c in columns if c.reason == "copy"}
    for column in columns:
        if column.formula and column.formula.columns & hidden:
            hidden.add(column.id)
    return frozenset(hidden)


def visible_table(project: Project) -> Table:
    """The table with sealed results blank, for whatever shows, searches, sorts or exports."""
    table = project.table
    if not (hidden := hidden_ids(project)):
        return table
    is_sealed = table.is_among(project.sealed)

    def masked(column: Column) -> Column:
        values = column.values.copy()
        values[is_sealed] = np.nan if column.is_numeric else ""
        odd = None if column.odd is None else np.where(is_sealed, "", column.odd)
        return replace(column, values=values, odd=odd)

    return table.with_columns(*(masked(table.column(own)) for own in hidden))


def beside_sealed(project: Project, samples: Iterable[Sequence[int]]) -> set[int]:
    """The open rows of samples that are set aside. A value there would give the sealed one away."""
    is_sealed = project.table.is_among(project.sealed)
    sealed = (rows for rows in samples if is_sealed[list(rows)].any())
    return {row for rows in sealed for row in rows if not is_sealed[row]}


def without_sealed(notes: Iterable[str], names: Iterable[str]) -> list[str]:
    """The notes, less those on these hidden columns, since notes on reading quote cells."""
    patterns = [re.compile(rf"(?<!\w){re.escape(name)}(?!\w)") for name in names]
    return [note for note in notes if not any(pattern.search(note) for pattern in patterns)]


def without_earlier_quotes(project: Project) -> Project:
    """The latest notes may be older than the seal, and older than a column's name."""
    hidden = [project.table.column(own) for own in hidden_ids(project)]
    names = [name for column in hidden for name in (column.name, column.origin.name)]
    notes = tuple(without_sealed(project.source.notes, names))
    return replace(project, source=replace(project.source, notes=notes))


def check_open(project: Project, rows: Sequence[int], indices: Iterable[int]) -> None:
    """Refuse to read or write a hidden cell among these places, which may lie past the table."""
    table, hidden = project.table, hidden_ids(project)
    touched = hidden.intersection(table.columns[i].id for i in indices if i < len(table.columns))
    for row in rows if touched else ():
        if row < len(table) and int(table.row_ids[row]) in project.sealed:
            raise InputError(
                f"Row {row + 1} is set aside for the final test, so its "
                f"{table.column(min(touched)).name} is hidden and locked. Restore the row first."
            )
