"""What every edit of the table ends with."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from engine.base import InputError, limits
from engine.edits.guessing import with_roles
from engine.edits.points import with_points_settled
from engine.project import roles
from engine.project.forms import guess_forms
from engine.project.project import Project
from engine.project.response import OWN_AXIS, Response
from engine.project.stated import carried_over
from engine.project.substances import with_substances_guessed
from engine.table import computed
from engine.table.table import Column, Table


def with_table(project: Project, table: Table, notes: Sequence[str] = ()) -> Project:
    """Recompute formulas, guess what new columns are, and forget what is gone."""
    check_size(len(table), len(table.columns))
    table = computed.recompute(table.with_ids(taken_ids(project)))
    project, table = with_points_settled(project, table)
    table = with_substances_guessed(with_roles(project, guess_forms(table)))
    present = dict.fromkeys(table.row_ids.tolist())
    kept = dict.fromkeys(row_id for row_id in project.order if row_id in present)
    responses = [r for r in project.responses if r.column is None or r.column in table.index_of_id]
    return replace(
        project,
        table=table,
        source=replace(project.source, notes=tuple(notes)) if notes else project.source,
        responses=tuple(fitted_to(table, response) for response in responses),
        shown=project.shown if project.shown in table.index_of_id else None,
        excluded=project.excluded.intersection(present),
        sealed=project.sealed.intersection(present),
        order=tuple(kept | present) if kept else (),
        domain=carried_over(project.domain, project.table, table),
        recipe=project.recipe.within(table.index_of_id),
        related=tuple(one.within(table.index_of_id) for one in project.related),
    ).after(project)


def taken_ids(project: Project) -> list[int]:
    """A deleted column's id is never given out again."""
    read = project.as_read.index_of_id if project.as_read else ()
    looked_at = (look.column for look in project.looks)
    return [project.last_column_id, *project.table.index_of_id, *read, *looked_at]


def fitted_to(table: Table, response: Response) -> Response:
    """A result's giveaways are left out for all; those of any other target, for it alone."""
    target = None if response.column is None else table.column(response.column)
    is_apart = target is not None and target.role != "result"
    gone = (response.rises | response.falls).difference(table.index_of_id, [OWN_AXIS])
    return replace(
        response,
        trusted=frozenset(row for row in response.trusted if row in table.place_of_id),
        baseline=response.baseline if response.baseline in table.index_of_id else None,
        rises=response.rises - gone,
        falls=response.falls - gone,
        giveaways=roles.giveaways(table, table.columns, target)
        if target and is_apart
        else frozenset(),
    )


def with_columns(project: Project, columns: Iterable[Column], notes: Sequence[str] = ()) -> Project:
    return with_table(project, replace(project.table, columns=tuple(columns)), notes)


def check_size(rows: int, columns: int) -> None:
    if columns > limits.MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit is {limits.MAX_COLUMNS:,}. Average "
            "neighbouring columns, or keep the ones that matter."
        )
    if rows * columns > limits.MAX_CELLS:
        raise InputError(
            f"The table has over {limits.MAX_CELLS:,} cells. Open a sample of its rows; "
            "“ridgelab predict” reads larger files of rows to predict."
        )


def free_name(wanted: str, taken: Iterable[str]) -> str:
    taken = taken if isinstance(taken, set) else set(taken)
    name, copy = wanted, 1
    while name in taken:
        name = f"{wanted} {(copy := copy + 1)}"
    return name
