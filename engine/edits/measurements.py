"""What the user knows about measurements: which are sound, and what a word means."""

import math
from dataclasses import replace

from engine.base import InputError
from engine.project.project import Project
from engine.table.cells import words


def trust_rows(project: Project, row_ids: frozenset[int], is_trusted: bool = True) -> Project:
    """A trusted row's result of the target counts in full, however surprising it is."""
    trusted = project.response.trusted
    return project.with_response(trusted=trusted | row_ids if is_trusted else trusted - row_ids)


def set_detection_limit(project: Project, index: int, limit: float | None) -> Project:
    """For the cells of a column that say “n.d.” or “<LOD”. None takes the smallest in it."""
    column = project.table.columns[index]
    if column.kind != "number":
        raise InputError(f"{column.name} holds no numbers, so it has no detection limit.")
    if limit is not None and not math.isfinite(limit):
        raise InputError("A detection limit must be a number.")
    changed = replace(column, detection_limit=limit)
    return replace(project, table=project.table.with_columns(changed))


def set_meaning(project: Project, index: int, word: str, meaning: words.Meaning) -> Project:
    """For every cell of a column that holds this word, now or later."""
    column = project.table.columns[index]
    meanings = dict(column.meanings) | {words.key(word): meaning}
    if meanings == dict(column.meanings):
        return project
    changed = replace(column, meanings=tuple(sorted(meanings.items())))
    return replace(project, table=project.table.with_columns(changed))
