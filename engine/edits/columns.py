"""Add, remove and redefine columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import InputError
from engine.edits.roles import set_role
from engine.edits.settle import free_name, with_columns, with_table
from engine.project.project import Project, Source
from engine.project.sealing import check_open
from engine.table import computed
from engine.table.cells.columns import Hints, ParsedColumn, parse_column
from engine.table.table import NO_TABLE, Column, Kind, Table


def new_project(table: Table, source: Source) -> Project:
    table = table.with_ids()
    return with_table(Project(NO_TABLE, source, as_read=table), table)


def blank_project() -> Project:
    columns = tuple(Column(name, "number", np.empty(0)) for name in ("A", "B", "C"))
    return Project(Table(columns, np.empty(0, np.int64)).with_ids())


def insert_column(project: Project, at: int, column: Column | None = None) -> Project:
    columns = project.table.columns
    column = column or Column("New column", "number", np.full(len(project.table), np.nan))
    column = replace(column, name=free_name(column.name, (other.name for other in columns)))
    return with_columns(project, (*columns[:at], column, *columns[at:]))


def add_formula(project: Project, name: str, text: str, is_baseline: bool = False) -> Project:
    """A new computed column. One that is a baseline serves the target alone."""
    if not text.strip():
        raise InputError("Type a formula, such as log(weight) or a / b.")
    last = len(project.table.columns)
    formula = computed.parse_at(project.table, last, text)
    column = Column(name.strip() or text.strip(), "number", np.empty(0), formula=formula)
    if not is_baseline:
        return insert_column(project, last, column)
    project = insert_column(project, last, replace(column, role="ignored", reason="chosen"))
    return set_role(project, [last], "baseline")


def set_formula(project: Project, index: int, text: str) -> Project:
    """An empty formula keeps the values as plain numbers."""
    table = project.table
    formula = computed.parse_at(table, index, text) if text.strip() else None
    if formula is None:  # as plain numbers, nothing would say that they are to be hidden
        check_open(project, range(len(table)), [index])
    return with_table(project, table.with_columns(replace(table.columns[index], formula=formula)))


def add_groups(project: Project, row_ids: Sequence[int], clusters: Sequence[int]) -> Project:
    label = {row_id: f"cluster {code + 1}" for row_id, code in zip(row_ids, clusters, strict=True)}
    values = np.array([label.get(row_id, "") for row_id in project.table.row_ids.tolist()], object)
    last = len(project.table.columns)
    project = insert_column(project, last, Column("Cluster", "category", values))
    return set_role(project, [last], "group").with_filled(columns=[project.table.columns[last].id])


def delete_columns(project: Project, indices: Sequence[int]) -> Project:
    """Their rules and ranges go with them, so first show the user their `dependents`."""
    gone = set(indices)
    kept = [column for index, column in enumerate(project.table.columns) if index not in gone]
    if not kept:
        raise InputError("A table needs at least one column.")
    domain = project.domain.within({column.id for column in kept})
    return with_columns(replace(project, domain=domain), kept)


def as_kind(column: Column, kind: Kind) -> ParsedColumn:
    """The same column with its cells read again, as that kind."""
    if kind == column.kind:
        return ParsedColumn(column)
    cells = [column.written(row) for row in range(len(column.values))]
    parsed = parse_column(column.name, column.unit, cells, Hints(), kind)
    read = parsed.column
    changed = replace(column, kind=kind, values=read.values, odd=read.odd, unit=read.unit)
    return replace(parsed, column=changed)


def set_kind(project: Project, index: int, kind: Kind) -> Project:
    table, column = project.table, project.table.columns[index]
    if kind == column.kind and column.form in ("", "plain"):
        return project
    readers = [c.name for c in table.columns if c.formula and column.id in c.formula.columns]
    if readers and kind in ("category", "text"):
        raise InputError(f"{readers[0]} is computed from {column.name}, which must stay a number.")
    parsed = as_kind(column, kind)
    changed = replace(parsed.column, form="plain") if column.form else parsed.column
    return with_table(project, table.with_columns(changed), parsed.notes)
