"""A typed cell. A frozen model's lab value also goes to the other scans of its sample."""

from dataclasses import replace

import numpy as np

from engine.base import Bools
from engine.base.phrases import listing, shorten
from engine.edits.cells import set_cells
from engine.project.project import Project
from engine.project.row_names import name_column
from engine.table.alignment import rows_by_key, texts_of
from engine.table.cells.states import State
from engine.table.sample_names import MOST_SCANS, sample_key
from engine.table.table import Column

FEWEST_AGREEING = 3  # samples


def type_cell(project: Project, row: int, index: int, text: str, decimal: str = ".") -> Project:
    scans = _waiting_scans(project, row, index) if text.strip() else []
    typed = set_cells(project, [row, *scans], {index: [text] * (1 + len(scans))}, decimal)
    if not scans:
        return typed
    numbers = listing([str(scan + 1) for scan in scans], MOST_SCANS)
    name = shorten(project.table.columns[index].name)
    rows = f"rows {numbers}" if len(scans) > 1 else f"row {numbers}"
    note = f"This {name} also went to {rows}, as scans of one sample share it."
    return replace(typed, source=replace(typed.source, notes=(note,)))


def _waiting_scans(project: Project, row: int, index: int) -> list[int]:
    """The other rows of that row's sample, if none of them has this result yet."""
    table = project.table
    if row >= len(table) or index >= len(table.columns):
        return []
    result = table.columns[index]
    is_frozen = any(frozen.column == result.id for frozen in project.frozen)
    if not is_frozen or (names := name_column(project)) is None:
        return []
    is_open = ~table.is_among(project.sealed | project.excluded)
    samples = list(rows_by_key([sample_key(name) for name in texts_of(names)]).values())
    scans = next((rows for rows in samples if row in rows), [])
    is_waiting = is_open[scans] & (result.states.state[scans] == State.PENDING)
    if len(scans) > MOST_SCANS or not is_waiting.all():
        return []
    return (
        [scan for scan in scans if scan != row] if _always_share(result, samples, is_open) else []
    )


def _always_share(result: Column, samples: list[list[int]], is_open: Bools) -> bool:
    """S7-1 and S7-2 may be scans or two samples. The values of the earlier ones tell which."""
    is_known = is_open & ~result.missing
    measured = ([row for row in rows if is_known[row]] for rows in samples)
    distinct = [len(np.unique(result.values[rows])) for rows in measured if len(rows) > 1]
    return len(distinct) >= FEWEST_AGREEING and max(distinct) == 1
