"""Keep the points of each curve together through an edit of the table."""

from dataclasses import replace

from engine.project.project import Project
from engine.table.arrays import ArrayColumn
from engine.table.curve_headers import curves_named_by
from engine.table.curves import curves_of, lead_of
from engine.table.table import Column, Reason, Table


def as_point(column: Column) -> Column:
    """The column as a curve's point: measured, so no input, but with no model of its own."""
    return replace(column, role="result", reason="point", other=None, form="")


def with_curve(table: Table, curve: ArrayColumn, reason: Reason) -> Table:
    """`reason` is why the whole is a result."""
    table = table.with_columns(*map(as_point, table.columns_of(curve))).with_array(curve)
    return table.with_columns(replace(lead_of(table, curve), reason=reason))


def with_points_settled(project: Project, table: Table) -> tuple[Project, Table]:
    """Brings the curves of `table`, which is the project's after an edit, up to date.

    A point that is no longer a result leaves its curve. A new column whose header continues a curve
    joins it.
    """
    if not curves_of(table):
        return project, table
    old = project.table
    points = (column for curve in curves_of(table) for column in table.columns_of(curve))
    table = table.apart(column.id for column in points if column.role != "result")
    new = [column for column in table.columns if column.id not in old.index_of_id]
    for curve in curves_of(table) if new else ():
        table = _extended(table, curve, new)
    for curve in curves_of(table):
        before = next((own for own in curves_of(old) if set(own.ids) & set(curve.ids)), None)
        if before and (lead := lead_of(old, before)).id not in curve.ids:
            heir = replace(lead_of(table, curve), reason=lead.reason)
            project, table = _handed_over(project, lead.id, heir.id), table.with_columns(heir)
    return project, table


def joining_points(project: Project, table: Table) -> list[str]:
    """The names of the columns that are new in `table`, and will join one of its curves."""
    _, settled = with_points_settled(project, table)
    points = (column for curve in curves_of(settled) for column in settled.columns_of(curve))
    return [column.name for column in points if column.id not in project.table.index_of_id]


def _extended(table: Table, curve: ArrayColumn, new: list[Column]) -> Table:
    for longer in curves_named_by([*table.columns_of(curve), *new]):
        if set(longer.ids) > set(curve.ids):
            joining = [as_point(column) for column in new if column.id in longer.ids]
            return table.with_columns(*joining).with_array(longer)
    return table


def _handed_over(project: Project, lead: int, heir: int) -> Project:
    """Moves a curve's decisions from its old lead column, which has left it, to the new one."""
    responses = tuple(
        replace(response, column=heir) if response.column == lead else response
        for response in project.responses
        if response.column != heir
    )
    shown = heir if project.shown == lead else project.shown
    return replace(project, responses=responses, shown=shown)
