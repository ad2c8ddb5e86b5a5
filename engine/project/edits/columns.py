"""Add, remove and redefine columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import InputError
from engine.project import formula
from engine.project.cells import units
from engine.project.cells.columns import Hints, parse_column
from engine.project.edits.settle import free_name, with_columns, with_table
from engine.project.project import Project, Source
from engine.project.table import Column, Kind, Role, Table

SINGLE_ROLES = ("target", "noise", "group", "time", "baseline")


def new_project(table: Table, source: Source) -> Project:
    return with_table(Project(table, source), table)


def blank_project() -> Project:
    columns = tuple(Column(name, "number", np.empty(0)) for name in ("A", "B", "C"))
    return Project(Table(columns, np.empty(0, np.int64)))


def _swap(project: Project, index: int, column: Column, notes: Sequence[str] = ()) -> Project:
    columns = project.table.columns
    return with_columns(project, (*columns[:index], column, *columns[index + 1 :]), notes)


def insert_column(project: Project, at: int, column: Column | None = None) -> Project:
    columns = project.table.columns
    column = column or Column("New column", "number", np.full(len(project.table), np.nan))
    column = replace(column, name=free_name(column.name, (other.name for other in columns)))
    return with_columns(project, (*columns[:at], column, *columns[at:]))


def add_formula(project: Project, name: str, text: str, role: Role | None = None) -> Project:
    if not text.strip():
        raise InputError("Type a formula, such as log(weight) or a / b.")
    last = len(project.table.columns)
    column = Column(name.strip() or text.strip(), "number", np.empty(0), formula=text.strip())
    project = insert_column(project, last, column)
    return set_role(project, [last], role) if role else project


def set_formula(project: Project, index: int, text: str) -> Project:
    """An empty formula keeps the values as plain numbers."""
    return _swap(project, index, replace(project.table.columns[index], formula=text.strip()))


def add_groups(project: Project, row_ids: Sequence[int], clusters: Sequence[int]) -> Project:
    label = {row_id: f"cluster {code + 1}" for row_id, code in zip(row_ids, clusters, strict=True)}
    values = np.array([label.get(row_id, "") for row_id in project.table.row_ids.tolist()], object)
    last = len(project.table.columns)
    return set_role(
        insert_column(project, last, Column("Cluster", "category", values)), [last], "group"
    )


def delete_columns(project: Project, indices: Sequence[int]) -> Project:
    """A formula that loses a source keeps its values as plain numbers."""
    gone = {project.table.columns[index].name for index in indices}
    if len(gone) == len(project.table.columns):
        raise InputError("A table needs at least one column.")
    kept = [
        replace(column, formula="") if gone & set(formula.names_in(column.formula)) else column
        for column in project.table.columns
        if column.name not in gone
    ]
    return with_columns(project, kept)


def rename_column(project: Project, index: int, name: str) -> Project:
    columns, name = list(project.table.columns), " ".join(name.split())
    old = columns[index].name
    if name == old:
        return project
    if not name or any(column.name == name for column in columns):
        raise InputError("A column needs a name that no other column has.")
    columns[index] = replace(columns[index], name=name)
    spans = tuple(replace(s, column=name) if s.column == old else s for s in project.search.spans)
    return with_columns(
        replace(project, search=replace(project.search, spans=spans)),
        (
            replace(c, formula=formula.rename_in(c.formula, old, name)) if c.formula else c
            for c in columns
        ),
    )


def set_kind(project: Project, index: int, kind: Kind) -> Project:
    column = project.table.columns[index]
    if kind == column.kind:
        return project
    cells = [column.text(row) for row in range(len(project.table))]
    parsed = parse_column(column.name, column.unit, cells, Hints(), kind)
    chosen = column.reason == "chosen"
    changed = replace(parsed.column, role=column.role, reason="chosen") if chosen else parsed.column
    return _swap(project, index, changed, parsed.notes)


def set_unit(project: Project, index: int, unit: str, convert: bool) -> Project:
    """Either convert the values, or only correct what the unit is called."""
    column, unit = project.table.columns[index], unit.strip()
    if not (convert and column.unit and column.kind == "number" and not column.formula):
        return project if unit == column.unit else _swap(project, index, replace(column, unit=unit))
    values = units.convert(column.values.copy(), column.unit, unit, column.role == "noise")
    if values is None:
        raise InputError(f"{column.unit} cannot be converted to {unit or 'no unit'}.")
    if column.role == "target":
        project = _with_target_unit(project, column.unit, unit)
    return _swap(project, index, replace(column, unit=unit, values=values))


def _with_target_unit(project: Project, old: str, new: str) -> Project:
    def converted(value: float | None, is_difference: bool = False) -> float | None:
        found = None if value is None else units.convert(np.array([value]), old, new, is_difference)
        return None if found is None else float(found[0])

    options = project.options
    return replace(
        project,
        noise=converted(project.noise, is_difference=True),
        threshold=converted(project.threshold),
        options=replace(options, lower=converted(options.lower), upper=converted(options.upper)),
    )


def set_role(project: Project, indices: Sequence[int], role: Role) -> Project:
    columns = list(project.table.columns)
    if role in SINGLE_ROLES:
        indices = indices[:1]
        columns = _without(columns, (role,))
    if (
        role == "target"
        and project.target
        and project.target is not project.table.columns[indices[0]]
    ):
        project, columns = _for_a_new_target(project), _without(columns, ("noise", "baseline"))
    for index in indices:
        columns[index] = replace(columns[index], role=role, reason="chosen", other="")
    return with_columns(project, columns)


def release_role(project: Project, role: Role) -> Project:
    """A column that would be guessed into the same role again is made a label."""
    for column in project.table.with_role(role):
        if column.reason != "chosen" or column.kind == "date":
            return set_role(project, [project.table.index(column.name)], "label")
        return with_columns(project, _without(list(project.table.columns), (role,)))
    return project


def _without(columns: list[Column], roles: tuple[Role, ...]) -> list[Column]:
    return [replace(c, role="feature", reason="plain") if c.role in roles else c for c in columns]


def _for_a_new_target(project: Project) -> Project:
    """Whatever was stated in the old target's unit no longer holds."""
    options = replace(project.options.as_tuned(), lower=None, upper=None, scale="auto")
    claim = replace(project.claim, limit=None, cap=None)
    return replace(project, options=options, noise=None, threshold=None, claim=claim)
