"""What every edit of the table ends with."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from engine import limits
from engine.base import InputError
from engine.project import formula, roles
from engine.project.project import Project
from engine.project.table import Column, Table


def with_table(project: Project, table: Table, notes: Sequence[str] = ()) -> Project:
    """Recompute formulas, guess roles again and forget rows that are gone."""
    check_size(len(table), len(table.columns))
    present = dict.fromkeys(table.row_ids.tolist())
    kept = dict.fromkeys(row_id for row_id in project.order if row_id in present)
    return replace(
        project,
        table=roles.guess_roles(formula.recompute(table)),
        source=replace(project.source, notes=tuple(notes)) if notes else project.source,
        excluded=project.excluded.intersection(present),
        sealed=project.sealed.intersection(present),
        order=tuple(kept | present) if kept else (),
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
