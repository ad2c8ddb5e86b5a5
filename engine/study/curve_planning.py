"""A curve in planning: nobody sets its axis, and a run is judged by its readings."""

from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.dataset import Dataset, Field
from engine.planning.curve_goals import timed_goals
from engine.planning.goals import Goal
from engine.project.project import Project
from engine.study.schedule import schedule
from engine.table.curves import at_place, curve_of
from engine.table.table import Column


def held_axis(data: Dataset, goal: Goal) -> Field | None:
    """In rows, the axis is a column that can be set, until a goal names places on it."""
    axis = data.axis
    if axis is None or axis.is_axis:
        return axis
    if not goal.timed:
        return None
    times = schedule(data, (part.at or 0.0 for part in timed_goals(goal, axis)))
    return replace(axis, is_condition=True, at=schedule(data, ())[-1], times=times)


def goals_by_column(project: Project) -> dict[int, Goal]:
    """By id. A goal at a place on a curve belongs to the column that is read there, if one is."""
    goals = project.goals
    for own, goal in list(goals.items()):
        if curve := curve_of(project.table, own):
            columns = dict(zip(curve.axis.tolist(), curve.ids, strict=True))
            goals |= {columns[part.at]: part for part in goal.timed if part.at in columns}
    return goals


def held_at(data: Dataset, x: Floats) -> Floats:
    """Settings in the columns of `data`, at the place of its target if that has one."""
    if data.target.at is None:
        return x
    x = x.copy()
    x[:, data.samples.axis] = data.target.at
    return data.complete(x)


def measured_at(project: Project, data: Dataset) -> Column:
    """Per row of the table: its run's curve, at the place of the target of `data`."""
    column, at = project.table.column(data.target.id), data.target.at
    assert at is not None
    if data.point_ids is not None:
        return at_place(project.table, column, at)
    samples, values = data.samples, np.full(len(project.table), np.nan)
    for rows in samples.rows_of_runs:
        along = samples.along[rows]
        values[data.row_numbers[rows] - 1] = np.interp(at, along, samples.y[rows], np.nan, np.nan)
    return replace(column, values=values, odd=None)


def later_points(data: Dataset) -> Ints:
    """Of a curve in rows: the rows of the table that are not the first of their run."""
    if data.point_ids is not None:
        return np.empty(0, np.int64)
    later = np.concatenate([rows[1:] for rows in data.samples.rows_of_runs])
    return np.asarray(data.row_numbers[later] - 1)
