"""A curve in rows: when to read a new run, and which rows of the table make up one run."""

from collections.abc import Iterable

import numpy as np

from engine.base import Ints
from engine.dataset import Dataset
from engine.project.project import Project


def schedule(data: Dataset, wanted: Iterable[float]) -> tuple[float, ...]:
    """The times of a typical run, and those `wanted`.

    Runs are seldom read on the dot, so a wanted time replaces a reading that was taken around it.
    """
    runs = [np.unique(data.samples.along[rows]) for rows in data.samples.rows_of_runs]
    count = np.quantile([len(times) for times in runs], 0.5, method="higher")
    usual = np.array([times for times in runs if len(times) == count])
    typical = np.quantile(usual, 0.5, axis=0, method="lower")
    is_kept, wanted = np.ones(len(typical), bool), list(wanted)
    for at in wanted:
        nearest = np.abs(typical - at).argmin()
        if usual[:, nearest].min() <= at <= usual[:, nearest].max():
            is_kept[nearest] = False
    return tuple(sorted({*typical[is_kept].tolist(), *wanted}))


def first_readings(project: Project, data: Dataset, rows: Ints) -> Ints:
    """One of these rows of the table for each run among them. They need no results.

    Repeats that nothing tells apart each have a row at their earliest time.
    """
    if data.axis is None or data.axis.id not in project.table.index_of_id:
        return rows
    axis = project.table.column(data.axis.id)
    shared = [*project.columns_as("feature"), *project.columns_as("group")]
    shared = [column for column in shared if column.id != axis.id and not column.formula]
    runs: dict[tuple[str, ...], list[int]] = {}
    for row in rows.tolist():
        runs.setdefault(tuple(column.text(row) for column in shared), []).append(row)
    is_later = np.zeros(len(project.table), bool)
    for run in runs.values():
        is_later[run] = axis.values[run] > np.fmin.reduce(axis.values[run])
    return rows[~is_later[rows]]
