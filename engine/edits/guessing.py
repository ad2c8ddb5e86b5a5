"""Which columns have their roles guessed again after an edit. Typing in a cell affects few."""

from dataclasses import replace

from engine.project import roles
from engine.project.project import Project
from engine.project.roles.copies import twins
from engine.table.table import Column, Table

SETTLED_FROM_CELLS = 12  # a column that is being typed in shows what it is by then


def with_roles(project: Project, table: Table) -> Table:
    """The project's table after an edit: its new columns get roles, and the rest keep theirs."""
    ids = _ids_to_guess(project, table)
    for column in table.columns:
        if column.other is None or column.other in table.index_of_id or column.reason == "chosen":
            continue
        # The column that its reason speaks of is gone.
        if column.role == "result" and (project.is_set_up or column.reason == "joined"):
            table = table.with_columns(replace(column, reason="outcome", other=None))
        else:
            ids.add(column.id)
    return roles.guess_roles(table, ids)


def _ids_to_guess(project: Project, table: Table) -> set[int]:
    """The columns that are new or much changed. Before set-up, a new result reopens them all."""
    old, ids = project.table, set[int]()
    for column in table.columns:
        before = old.column(column.id) if column.id in old.index_of_id else None
        if before is None or _is_renewed(project, before, column) or _has_lapsed(table, column):
            ids.add(column.id)
    if project.is_set_up:
        return ids
    ids |= (old.channel_ids ^ table.channel_ids) & table.index_of_id.keys()
    if any(column.id in ids and column.role == "result" for column in project.modelled):
        return set(table.index_of_id)
    return ids


def _has_lapsed(table: Table, column: Column) -> bool:
    """Whether a column that was left out as a constant or a twin is one no longer."""
    if column.reason == "constant":
        return len(set(column.values[~column.missing].tolist())) > 1
    if column.reason != "twin" or column.other not in table.index_of_id:
        return False
    first = table.column(column.other)
    if first.role not in ("feature", "condition", "group"):
        return True
    results = [other for other in table.columns if other.role == "result"]
    return not any(twins([first, replace(column, role=first.role)], results, [column.id]))


def _is_renewed(project: Project, before: Column, now: Column) -> bool:
    """Whether it is so unlike what it was that the old guess says nothing about it."""
    if before.formula != now.formula or (before.kind == "text") != (now.kind == "text"):
        return True
    if not project.is_set_up and (before.kind, before.form) != (now.kind, now.form):
        return True
    if before.values is now.values or now.id in project.table.channel_ids:
        return False
    had, has = (int((~column.missing).sum()) for column in (before, now))
    if project.is_set_up:
        return had == 0 < has
    return had < has and (had < SETTLED_FROM_CELLS or has >= 2 * had)
