"""Choose the target, mark results, and give columns their roles."""

from collections.abc import Sequence
from dataclasses import replace

from engine.base import InputError
from engine.edits.curves import curve_around, curve_from, joined, with_one_point
from engine.edits.settle import fitted_to, with_table
from engine.project.project import Project
from engine.project.roles import guess_roles
from engine.table.arrays import ArrayColumn
from engine.table.curves import curves_of
from engine.table.table import Column, Role, Table

OF_ONE_RESULT = ("noise", "baseline")


def set_role(project: Project, indices: Sequence[int], role: Role) -> Project:
    columns = [project.table.columns[index] for index in indices]
    if role == "target":
        return show(project, columns[0].id)
    if role == "result":
        return _set_results(project, columns)
    if role in OF_ONE_RESULT and project.shown in (None, columns[0].id):
        raise InputError(f"Choose the column to predict first, and then another as its {role}.")
    if role == "baseline":
        return project.with_response(baseline=columns[0].id)
    released: list[Column] = []
    if role in ("noise", "time"):  # there is only one of each
        columns = columns[:1]
        released = [_unassigned(c) for c in project.columns_as(role) if c not in columns]
    owner = project.shown if role == "noise" else None
    chosen = [replace(column, role=role, reason="chosen", other=owner) for column in columns]
    project = _no_longer_target_or_baseline(project, columns)
    table = project.table.with_columns(*released, *chosen)
    return with_table(project, guess_roles(table, [column.id for column in released]))


def _set_results(project: Project, columns: Sequence[Column]) -> Project:
    """The further points of a curve are passed over, since its lead stands for them."""
    points = {own for curve in curves_of(project.table) for own in curve.ids}
    marked = [c for c in columns if c.reason != "point" or c.id not in points]
    return mark_results(project, marked) if marked else project


def _no_longer_target_or_baseline(project: Project, columns: Sequence[Column]) -> Project:
    """If the target is among these columns, the next result takes its place."""
    if project.response.baseline in {column.id for column in columns}:
        project = project.with_response(baseline=None)
    if project.target in columns:
        others = (column.id for column in project.modelled if column not in columns)
        project = replace(project, shown=next(others, None))
    return project


def confirm_set_up(project: Project) -> Project:
    return replace(project, is_set_up=True)


def release_role(project: Project, role: Role) -> Project:
    """Leave nothing in a role that one column holds. A guessed holder is made a label."""
    if not (holders := project.columns_as(role)):
        return project
    column = holders[0]
    if role == "baseline":
        return project.with_response(baseline=None)
    if role == "target":
        is_sole = project.modelled == (column,) and column.role == "result"
        project = replace(project, shown=None)
        if not is_sole or project.is_set_up or project.table.array_of(column.id):
            return project
        return _guessed_again(project, project.table.with_columns(_unassigned(column)))
    table = guess_roles(project.table.with_columns(_unassigned(column)), [column.id])
    if table.column(column.id).role == role:
        return set_role(project, [table.index_of_id[column.id]], "label")
    return with_table(project, table)


def show(project: Project, column_id: int) -> Project:
    """Make a column the target. The first one picked is a result from then on.

    Any other column keeps its role, so that a look at it changes no result's model.
    """
    column, table = project.table.column(column_id), project.table
    if curve_around(table, column):
        return mark_results(project, [column]).showing(column_id)
    project = _with_response_for(project, column).showing(column_id)
    if column.role == "result":
        is_marked = column.reason == "chosen"
        return project if is_marked else replace(project, table=table.with_columns(_marked(column)))
    if all(other.role != "result" for other in table.columns):
        return mark_results(project, [column])
    return project


def show_curve(project: Project, curve: ArrayColumn) -> Project:
    """Make all these columns one result, and the target."""
    project, lead = joined(project, curve)
    return mark_results(project, [lead]).showing(lead.id)


def set_curve(project: Project, indices: Sequence[int]) -> Project:
    return show_curve(project, curve_from(project.table, indices))


def mark_results(project: Project, columns: Sequence[Column]) -> Project:
    """Each gets a model of its own. With no target yet, the first is shown.

    What was picked first is evidence on the other columns, so their roles are guessed again.
    """
    is_first = not any(column.role == "result" for column in project.modelled)
    for column in columns:
        project = _with_response_for(with_one_point(project, column), column)
    project = project.showing(columns[0].id) if project.shown is None else project
    marked = project.table.with_columns(*map(_marked, columns))
    if is_first and all(column.reason == "chosen" for column in marked.columns):
        project = confirm_set_up(project)  # as in a planned campaign: there is nothing to ask
    if is_first and not project.is_set_up:
        return _guessed_again(project, marked)
    computed = [column.id for column in project.features if column.formula]
    return with_table(project, guess_roles(marked, computed))


def _guessed_again(project: Project, table: Table) -> Project:
    return with_table(project, guess_roles(table, table.index_of_id))


def _with_response_for(project: Project, column: Column) -> Project:
    if any(response.column == column.id for response in project.responses):
        return project
    added = fitted_to(project.table, project.response.for_another(column.id))
    kept = (response for response in project.responses if response.column is not None)
    return replace(project, responses=(*kept, added))


def _marked(column: Column) -> Column:
    return replace(column, role="result", reason="chosen", other=None)


def _unassigned(column: Column) -> Column:
    return replace(column, role="feature", reason="plain", other=None)
