"""Read the cells that an earlier ridgelab kept as text, because a remark stood by their number."""

from dataclasses import replace

from engine.edits.decimal_mark import fitting_mark
from engine.project.project import Project
from engine.table import computed
from engine.table.cells import amounts, remarks
from engine.table.cells.amounts import Decimals
from engine.table.table import Column, Table


def with_remarks_read(project: Project) -> Project:
    """The source's table is read likewise, or a reload would take these cells for edits."""
    as_read = None if project.as_read is None else _reread_table(project.as_read)
    return replace(project, table=_reread_table(project.table), as_read=as_read)


def _reread_table(table: Table) -> Table:
    changed = [new for column in table.columns if (new := _reread(column)) is not column]
    return computed.recompute(table.with_columns(*changed)) if changed else table


def _reread(column: Column) -> Column:
    if column.odd is None or column.kind != "number":
        return column
    rows = [row for row, text in enumerate(column.odd) if text and remarks.split_remark(text)]
    if not rows:
        return column
    # Text was left as it was when the column changed its unit, so it is in the first one.
    origin = column.origin
    cells = [column.text(row) for row in rows]
    # The file's own decimal mark is not on record.
    mark = fitting_mark(cells, origin.unit, origin.conversion.inverse.values(column.values))
    read = amounts.read_amounts(cells, origin.unit, Decimals(mark))
    if read.unit != origin.unit or read.odd is None:  # nothing says what the other cells are in
        return column
    part = replace(column, values=read.values, odd=read.odd).converted(origin.conversion)
    assert part.odd is not None
    values, odd = column.values.copy(), column.odd.copy()
    values[rows], odd[rows] = part.values, part.odd
    return replace(column, values=values, odd=odd)
