"""The run sheet: the runs still to make, with room for their results."""

from engine.base import InputError
from engine.project.project import Project
from engine.project.runs import run_column, waiting_rows
from engine.table.table import Column, Table


def sheet_columns(project: Project) -> tuple[list[Column], list[Column]]:
    """What to set, and what to note or measure, for the waiting runs alone."""
    if not len(rows := waiting_rows(project)):
        raise InputError(
            "No run is waiting for its results. Suggested and designed runs come next."
        )
    given = [
        column.take(rows)
        for column in project.table.columns
        if project.role_of(column) in ("label", "feature", "group") or column.reason == "constant"
        if column not in project.modelled and not column.formula and not column.missing[rows].all()
    ]
    to_note: list[Column] = []
    for column in project.columns_as("condition"):
        if not column.formula and column not in project.modelled:
            (to_note if column.missing[rows].all() else given).append(column.take(rows))
    measured = [column.take(rows) for column in project.modelled if not column.formula]
    return given, to_note + measured


def bench_text(column: Column, row: int) -> str:
    """A cell as it is read at the bench: endless decimals, as of 10 min in hours, are cut short."""
    text = column.text(row)
    is_endless = column.kind == "number" and len(text.partition(".")[2].lstrip("0")) > 8
    return f"{column.values[row]:.6g}" if is_endless and not column.missing[row] else text


def is_sheet_of(project: Project, other: Table) -> bool:
    """Whether a table has this project's columns, and runs that wait here, by their numbers."""
    if (counter := run_column(project)) is None or len(other) > 2 * len(project.table):
        return False
    ours = [counter, *(c for c in project.columns_as("feature") if not c.formula)]
    theirs = [found for c in ours if (found := other.names.find(c.name, c.unit))]
    if len(theirs) < len(ours) or not any(
        other.names.find(c.name, c.unit) for c in project.modelled
    ):
        return False
    waiting = {counter.text(row): row for row in waiting_rows(project).tolist()}
    same = [
        own.text(waiting[number]) == their.text(row)
        for row in range(len(other))
        if (number := theirs[0].text(row)) in waiting
        for own, their in zip(ours[1:], theirs[1:], strict=True)
    ]
    return sum(same) > 0.6 * len(same)  # a few settings may have been corrected
