"""Add, remove, order and set aside rows."""

from dataclasses import replace

import numpy as np

from engine.base import InputError, Ints
from engine.edits.settle import check_size, with_table
from engine.project.project import Project
from engine.project.sealing import visible_table, without_earlier_quotes
from engine.study import arrays
from engine.table.table import Column, Table
from engine.validation.units import units_of


def shown_order(project: Project) -> Ints:
    """Places in the table, from the top of the screen down."""
    if not project.order:
        return np.arange(len(project.table))
    return np.array([project.table.place_of_id[row_id] for row_id in project.order], np.int64)


def fresh_ids(project: Project, count: int) -> Ints:
    """Ids for new rows. None was a deleted row's, which a reload would take it for."""
    tables = (project.table, project.as_read or project.table)
    last = max(int(table.row_ids.max(initial=project.last_row_id)) for table in tables)
    return np.arange(count) + last + 1


def grown(project: Project, count: int, at: int | None = None) -> Table:
    """The table with blank rows before place `at`, or at the end."""
    table = project.table
    check_size(len(table) + count, len(table.columns))
    at = len(table) if at is None else at
    numbers, texts = np.full(count, np.nan), np.full(count, "", object)
    columns = [
        replace(
            column,
            values=np.concatenate([v[:at], numbers if column.is_numeric else texts, v[at:]]),
            odd=None if odd is None else np.concatenate([odd[:at], texts, odd[at:]]),
        )
        for column in table.columns
        for v, odd in [(column.values, column.odd)]
    ]
    return Table(
        tuple(columns), np.insert(table.row_ids, at, fresh_ids(project, count)), table.arrays
    )


def insert_rows(project: Project, at: int, count: int) -> Project:
    table = grown(project, count, at)
    if project.order and at < len(project.table):
        spot = project.order.index(int(project.table.row_ids[at]))
        added = table.row_ids[at : at + count].tolist()
        project = replace(project, order=(*project.order[:spot], *added, *project.order[spot:]))
    return with_table(project, table)


def delete_rows(project: Project, row_ids: frozenset[int]) -> Project:
    kept = np.flatnonzero(~project.table.is_among(row_ids))
    return with_table(project, project.table.take(kept)).after(project)


def exclude_rows(project: Project, row_ids: frozenset[int]) -> Project:
    return replace(project, excluded=project.excluded | row_ids, sealed=project.sealed - row_ids)


def restore_rows(project: Project, row_ids: frozenset[int]) -> Project:
    return replace(project, excluded=project.excluded - row_ids, sealed=project.sealed - row_ids)


def sort_rows(project: Project, column: int, descending: bool) -> Project:
    """Only the order on screen changes, so row numbers and the model do not. Blanks go last."""
    shown, by = shown_order(project), visible_table(project).columns[column]
    rank = _ranks(by)[shown]
    shown = shown[np.lexsort([-rank if descending else rank, by.missing[shown]])]
    return replace(project, order=tuple(project.table.row_ids[shown].tolist()))


def sort_direction(project: Project, column: Column) -> int:
    """1 or −1 if the sorted rows rise or fall in this column, going by a sample; otherwise 0."""
    some = project.order[:: len(project.order) // 300 + 1]
    column = column.take(np.array([project.table.place_of_id[own] for own in some], np.int64))
    steps = np.diff(_ranks(column)[~column.missing])
    return int((steps > 0).any()) - int((steps < 0).any())


def _ranks(column: Column) -> Ints:
    keys = column.values
    if not column.is_numeric:
        keys = np.array([f"{text.casefold()}\0{text}" for text in keys], object)
    return np.unique(keys, return_inverse=True)[1]


def seal_rows(project: Project, row_ids: frozenset[int]) -> Project:
    """Set rows aside for the final test, with their repeats and the rest of their groups."""
    data = arrays.dataset(replace(project, sealed=frozenset()))
    cluster = units_of(data.samples).of_row
    is_sealed = np.isin(cluster, cluster[np.isin(data.row_ids, list(row_ids | project.sealed))])
    if not np.isin(data.row_ids, list(row_ids)).any():
        raise InputError("Only rows with a measured target, and not excluded, can be set aside.")
    sealed = replace(project, sealed=frozenset(data.row_ids[is_sealed].tolist()))
    arrays.dataset(sealed)  # refuses if too little would be left to learn from
    return without_earlier_quotes(sealed)


def seal_share(project: Project, share: float, latest: bool) -> Project:
    project = replace(project, sealed=frozenset())
    data = arrays.dataset(project)
    cluster = units_of(data.samples).of_row
    count = max(round(share * (cluster.max() + 1)), 1)
    if latest:
        chosen = list(dict.fromkeys(cluster[data.arrival()].tolist()))[-count:]
    else:
        random = np.random.default_rng([project.options.seed, 1])
        chosen = random.permutation(cluster.max() + 1)[:count].tolist()
    return seal_rows(project, frozenset(data.row_ids[np.isin(cluster, chosen)].tolist()))
