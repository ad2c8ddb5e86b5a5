"""Guess what each column is for. A role that the user chose is never changed."""

from collections.abc import Sequence
from dataclasses import replace

from engine.numerics.inputs.layout import WIDE
from engine.project.project import Project
from engine.project.roles import alone, copies
from engine.project.roles.copies import giveaways
from engine.project.roles.measured import other_results
from engine.project.roles.reasons import MEASURED, ROLES, unused, why
from engine.project.roles.sample_names import sample_column
from engine.table.table import Column, Reason, Role, Table

__all__ = ["MEASURED", "ROLES", "giveaways", "guess_roles", "single_features", "unused", "why"]

SPARE = ("copy", "date", "running")  # reasons, from the most to the least likely to be a feature
KEPT = ("chosen", "error", "subject", "scans", *MEASURED)  # later edits never undo these


def guess_roles(table: Table, *, by_blanks: bool = False) -> Table:
    """The roles that all results share. They do not depend on which one is shown.

    Blank cells are evidence only with `by_blanks`, since rows that are half typed have them too.
    """
    results = [c for c in table.columns if (c.role, c.reason) == ("result", "chosen")]
    is_wide = len(table.columns) > WIDE
    columns = [
        column
        if _is_kept(column, table, results)
        or (column.form, column.reason) == ("spectrum", "plain")
        or (is_wide and place > 2 and alone.is_settled(column))
        else _as(column, *alone.own_role(column, table))
        for place, column in enumerate(table.columns)
    ]
    _leave_out_giveaways(columns, results, table)
    for result in results:
        if (place := sample_column(columns, result)) is not None:
            columns[place] = _as(columns[place], "group", "scans")
    for place, first in () if is_wide else copies.twins(columns, results):
        columns[place] = _as(columns[place], "ignored", "twin", first.id)
    for result in results:
        for place, reason in other_results(columns, result, by_blanks).items():
            columns[place] = _as(columns[place], "result", reason, result.id)
    _leave_out_giveaways(columns, [c for c in columns if c.reason in MEASURED], table)
    if results and not any(column.role == "feature" for column in columns):
        # With nothing else to go on, a counter, a date or an exact line is the feature.
        spare = [
            place
            for reason in SPARE
            for place, column in enumerate(columns)
            if column.reason == reason
            and not alone.is_named_a_counter(column)
            and not any(copies.is_computed_from(table, column, result) for result in results)
        ]
        for place in spare[:1]:
            columns[place] = _as(columns[place], "feature", "plain")
    _keep_one_of_each(columns)
    return replace(table, columns=tuple(columns))


def single_features(project: Project) -> list[Column]:
    """The target's features, without the channels of a spectrum."""
    return [column for column in project.features if column.form != "spectrum"]


def _leave_out_giveaways(columns: list[Column], results: Sequence[Column], table: Table) -> None:
    for result in results:
        for place in map(table.index_of_id.__getitem__, giveaways(table, columns, result)):
            columns[place] = _as(columns[place], "ignored", "copy", result.id)


def _is_kept(column: Column, table: Table, results: Sequence[Column]) -> bool:
    has_cause = column.other is None or column.other in table.index_of_id
    return column.reason in KEPT and has_cause and (column.reason not in MEASURED or bool(results))


def _keep_one_of_each(columns: list[Column]) -> None:
    """One time, one group, and one noise column for each result; a chosen one if there is."""
    seen = set()
    for place, column in sorted(enumerate(columns), key=lambda pair: pair[1].reason != "chosen"):
        if column.role in ("time", "noise", "group"):
            if (key := (column.role, column.other)) in seen:
                columns[place] = replace(column, role="ignored" if key[0] == "noise" else "label")
            seen.add(key)


def _as(column: Column, role: Role, reason: Reason, other: int | None = None) -> Column:
    if (column.role, column.reason, column.other) == (role, reason, other):
        return column
    return replace(column, role=role, reason=reason, other=other)
