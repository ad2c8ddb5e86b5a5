"""Take a file's rows anew, keeping what was decided about them."""

from collections import Counter
from dataclasses import replace

from engine.project import formula, matching
from engine.project.edits.settle import with_table
from engine.project.project import Project, Source
from engine.project.table import Table


def reload(project: Project, fresh: Table, source: Source) -> Project:
    """The file's rows anew, under the roles, formulas and exclusions already decided."""
    old, columns = matching.Names(project.table.columns), []
    for column in fresh.columns:
        before = old.find(column.name, column.unit)
        if before and before.reason == "chosen":
            column = replace(column, role=before.role, reason="chosen")
        if before and before.kind == column.kind == "number" and not before.formula:
            column = replace(matching.like(column, before), name=column.name)
        columns.append(column)
    for column in project.table.columns:
        names = {"pi", *(other.name for other in columns)}
        if (
            column.formula
            and column.name not in names
            and set(formula.names_in(column.formula)) <= names
        ):
            columns.append(column)
    table = formula.recompute(Table(tuple(columns), fresh.row_ids))
    excluded, sealed = (
        _same_rows(project.table, table, ids) for ids in (project.excluded, project.sealed)
    )
    if lost := len(project.excluded) + len(project.sealed) - len(excluded) - len(sealed):
        note = f"Excluded or set-aside rows that changed in the file are in use again: {lost}."
        source = replace(source, notes=(*source.notes, note)) if lost > 0 else source
    return with_table(
        replace(project, source=source, excluded=excluded, sealed=sealed, order=()), table
    )


def _same_rows(old: Table, new: Table, row_ids: frozenset[int]) -> frozenset[int]:
    """Rows are recognised by their contents, since the file may have been sorted or extended."""
    if not row_ids:
        return row_ids
    shared = {c.name for c in old.columns} & {c.name for c in new.columns}
    names = sorted(shared)[:: len(shared) // 50 + 1]

    def contents(table: Table) -> list[tuple[str, ...]]:
        columns = [table.columns[table.index(name)] for name in names]
        return [tuple(column.text(row) for column in columns) for row in range(len(table))]

    before = contents(old)
    wanted = Counter(before[old.place_of_id[row_id]] for row_id in row_ids)
    found = set()
    for row_id, row in zip(new.row_ids.tolist(), contents(new), strict=True):
        if wanted[row] > 0:
            wanted[row] -= 1
            found.add(row_id)
    return frozenset(found)
