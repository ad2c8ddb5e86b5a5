"""Type, paste and fill cells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.base import Floats, InputError
from engine.edits.decimal_mark import fitting_mark
from engine.edits.rows import grown
from engine.edits.settle import free_name, with_table
from engine.project.project import Project
from engine.project.sealing import check_open
from engine.table.cells import labels, numbers, remarks
from engine.table.cells.amounts import Decimals
from engine.table.cells.columns import Hints, parse_column
from engine.table.matching import blank_like
from engine.table.table import Column, Origin, odd_cells


def set_cells(
    project: Project, rows: Sequence[int], texts: Mapping[int, Sequence[str]], decimal: str = "."
) -> Project:
    """Put `texts`, by column, into the rows at these places. The table grows to fit.

    `decimal` is the user's own mark, which settles a cell such as 1,234.
    """
    check_open(project, rows, texts)
    table = project.table
    if (more := max(rows) + 1 - len(table)) > 0:
        table = grown(project, more)
    columns = list(table.columns)
    names = {column.name for column in columns}
    while len(columns) <= max(texts):
        names.add(name := free_name(f"Column {len(columns) + 1}", names))
        columns.append(Column(name, "number", np.full(len(table), np.nan)))
    if all(columns[index].formula for index in texts):
        raise InputError("That column is computed. Change its formula instead.")
    sample = [cell for cells in list(texts.values())[:100] for cell in cells[:30]]
    shown = numbers.decimal_mark(map(numbers.parse_number, sample))
    notes: list[str] = []
    for index, cells in texts.items():
        if not columns[index].formula:
            hints = Hints(Decimals(shown or _foreign_mark(columns[index], cells, decimal), decimal))
            columns[index], noise = _written(columns[index], rows, cells, hints, notes)
            if noise is not None:
                _note_noise(columns, columns[index], rows, noise)
    if more <= 0 and all(map(_same, columns, table.columns)) and len(columns) == len(table.columns):
        return project
    return with_table(project, replace(table, columns=tuple(columns)), notes)


def add_rows(project: Project, rows: Sequence[Mapping[int, str]]) -> Project:
    """New last rows, from cells by column id. A column that never varies is carried on."""
    table = project.table
    texts = {table.index_of_id[own]: [row[own] for row in rows] for own in rows[0]}
    for index, column in enumerate(table.columns):
        if column.reason == "constant" and len(known := np.flatnonzero(~column.missing)):
            texts.setdefault(index, [column.text(known[0])] * len(rows))
    return set_cells(project, range(len(table), len(table) + len(rows)), texts)


def fill_down(project: Project, rows: Sequence[int], indices: Sequence[int]) -> Project:
    """Copy the first of the rows into the others."""
    check_open(project, rows, indices)
    columns = [project.table.columns[index] for index in indices]
    texts = [[column.text(rows[0])] * (len(rows) - 1) for column in columns]
    if len(rows) == 1:
        return project
    return set_cells(project, rows[1:], dict(zip(indices, texts, strict=True)))


def _foreign_mark(column: Column, cells: Sequence[str], own: str) -> str:
    """The decimal mark that is not the user's `own`, if the cells fit the column better with it.

    So 1,250 among values near 1 is no thousand. The user's own mark is always a decimal one.
    """
    other = "," if own == "." else "."
    doubtful = [cell for cell in cells[:30] if other in cell and _is_ambiguous(cell)]
    if not doubtful or column.kind != "number":
        return ""
    return other if fitting_mark(doubtful, column.unit, column.values) == other else ""


def _is_ambiguous(cell: str) -> bool:
    number = numbers.parse_number(remarks.without_remark(cell))
    return bool(number and number.is_ambiguous)


def _has_unit(cell: str) -> bool:
    number = numbers.parse_number(remarks.without_remark(cell))
    return bool(number and number.unit)


def _with_amounts_as_text(parsed: Column, cells: Sequence[str]) -> Column:
    """“5 g” stays text in a column with no unit, since nothing says what its numbers are in."""
    has_unit = [_has_unit(cell) for cell in cells]
    texts = np.array([cell.strip() for cell in cells], object)
    odd = np.where(has_unit, texts, odd_cells(parsed))
    return replace(parsed, values=np.where(has_unit, np.nan, parsed.values), odd=odd)


def _written(
    column: Column, rows: Sequence[int], cells: Sequence[str], hints: Hints, notes: list[str]
) -> tuple[Column, Floats | None]:
    """The column with the cells in these rows, and any ± that they came with. Adds to `notes`.

    An empty column takes the kind of whatever first goes into it.
    """
    is_empty = bool(column.missing.all()) and column.odd is None and any(cells)
    parsed = parse_column(column.name, column.unit, cells, hints, None if is_empty else column.kind)
    new = parsed.column
    if is_empty:
        kind = "category" if new.kind == "text" else new.kind
        column = blank_like(replace(column, kind=kind, unit=new.unit), len(column.values))
    elif new.unit != column.unit:
        new = _with_amounts_as_text(new, cells)
    values, written = column.values.copy(), new.values.tolist()
    if column.kind == "category":
        written = labels.unify(written, set(np.delete(values, rows).tolist()))
    values[rows] = written
    odd = odd_cells(column)
    odd[rows] = "" if new.odd is None else new.odd
    notes += [note for note in parsed.notes if "ambiguous" in note or "converted" in note]
    return replace(column, values=values, odd=odd if any(odd) else None), parsed.noise


def _note_noise(columns: list[Column], owner: Column, rows: Sequence[int], noise: Floats) -> None:
    """The second number of 12.3 ± 0.4 goes to the column's own noise column."""
    owned = (n for n, c in enumerate(columns) if (c.role, c.other) == ("noise", owner.id))
    if (index := next(owned, len(columns))) == len(columns):
        name = free_name(f"{owner.name} ±", (column.name for column in columns))
        blank = np.full(len(owner.values), np.nan)
        first = Origin(f"{owner.origin.name} ±", owner.unit)
        columns.append(Column(name, "number", blank, owner.unit, first=first))
    if columns[index].kind == "number":
        values = columns[index].values.copy()
        values[rows] = noise
        columns[index] = replace(columns[index], values=values)


def _same(new: Column, old: Column) -> bool:
    if new is old:
        return True
    odd = [None if column.odd is None else column.odd.tolist() for column in (new, old)]
    is_alike = new.kind == old.kind and odd[0] == odd[1]
    return is_alike and np.array_equal(new.values, old.values, equal_nan=new.is_numeric)
