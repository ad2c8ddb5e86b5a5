"""From a curve in columns to the rows that a curve in rows has: one for each point of each run."""

from dataclasses import replace

import numpy as np

from engine.base import Bools, InputError, Ints
from engine.base.phrases import count_of
from engine.dataset import Dataset, Field
from engine.numerics.auto.curves import MOST_SETTINGS
from engine.numerics.samples import Samples, number_settings
from engine.project.project import Project
from engine.study import detection
from engine.table.arrays import ArrayColumn
from engine.table.curve_headers import time_unit
from engine.table.curves import curve_of, points_in
from engine.table.table import NO_ID, Column, Table
from engine.validation.courses import run_field
from engine.validation.units import FEWEST_GROUPS

FEWEST_KEPT = 7  # of each run's points


def axis_fields(project: Project) -> list[Field]:
    """The axis of the target as an input, if that is a curve in columns. No column holds it."""
    curve = curve_of(project.table, project.shown)
    if curve is None or project.shown is None:
        return []
    name, unit = _axis_title(curve.axis_unit)
    if project.table.names.find(name, any_case=True):  # such as the time of a reaction
        name = f"{name} on the curve"
    at, times = float(curve.axis[curve.point_of_id[project.shown]]), tuple(curve.axis.tolist())
    own = NO_ID - 1 - project.shown
    return [Field(name, unit, id=own, is_condition=True, at=at, times=times)]


def _axis_title(unit: str) -> tuple[str, str]:
    if time_unit(unit):
        return "Time", unit
    if unit.casefold() in ("ph", "cycle", "cycles"):
        return ("pH" if unit.casefold() == "ph" else "Cycle"), ""
    return {"°C": "Temperature", "K": "Temperature"}.get(unit, "Position"), unit


def unfolded(project: Project, table: Table, rows: Ints, runs: Samples, target: Field) -> Samples:
    """`runs` has an entry for each of these rows, and the result has one for each reading."""
    curve, points = _points(project, table)
    run, point = np.nonzero(_is_read(points, rows))
    return _at_points(runs, curve, [column.take(rows) for column in points], run, point, target)


def unfolded_dataset(project: Project, data: Dataset) -> Dataset:
    """Each row of the table gives several of the dataset, which share its id and its number."""
    (curve, points), rows = _points(project, project.table), data.row_numbers - 1
    if len(rows) < FEWEST_GROUPS:
        raise InputError(
            f"Too few runs: {data.target.name} is measured in {count_of(len(rows), 'run')}, and a "
            f"model needs at least {FEWEST_GROUPS}."
        )
    is_read = _is_read(points, rows)
    run, point = np.nonzero(_thinned(is_read))
    points = [column.take(rows) for column in points]
    runs = data.samples
    groups = [*([] if runs.groups is None else runs.groups.T), np.arange(len(runs))]
    runs = replace(runs, groups=np.column_stack(groups))
    return replace(
        data.take(run),
        samples=_at_points(runs, curve, points, run, point, data.target),
        groups=(*data.groups, run_field(data.row_numbers)),
        point_ids=np.array(curve.ids)[point],
        thinned_out=int(is_read.sum()) - len(run),
        worded_bounds=None,
    )


def _points(project: Project, table: Table) -> tuple[ArrayColumn, list[Column]]:
    curve = curve_of(project.table, project.shown)
    assert curve is not None and project.target is not None
    return curve, points_in(table, curve, project.target)


def _is_read(points: list[Column], rows: Ints) -> Bools:
    """(rows, points)."""
    return np.array([detection.has_result(column)[rows] for column in points]).T


def _thinned(is_read: Bools) -> Bools:
    """To as many as the member for curves can take.

    Every run keeps its ends. Between them the runs take turns, so that no time goes unseen.
    """
    if is_read.sum() <= MOST_SETTINGS:
        return is_read
    most, is_kept = max(MOST_SETTINGS // len(is_read), FEWEST_KEPT), np.zeros_like(is_read)
    starts = np.random.default_rng(0).random(len(is_read))
    for run, start in enumerate(starts):
        read = np.flatnonzero(is_read[run])
        shares = np.append((np.arange(most - 2) + start) / (most - 2), [0, 1])
        kept = read if len(read) <= most else read[np.rint(shares * (len(read) - 1)).astype(int)]
        is_kept[run, kept] = True
    return is_kept


def _at_points(
    runs: Samples, curve: ArrayColumn, points: list[Column], run: Ints, point: Ints, target: Field
) -> Samples:
    samples, axis = runs.take(run), len(runs.is_category) - 1
    samples.x[:, axis] = curve.axis[point]
    y = np.array([column.values for column in points])[point, run]
    samples = replace(
        samples,
        y=y,
        setting=number_settings(samples.features),
        censoring=None,
        unstated=None,
        axis=axis,
    )
    if not np.isnan(y).any():
        return samples
    texts = np.array([[column.text(row) for row in range(len(runs))] for column in points], object)
    meanings = tuple(dict(pair for column in points for pair in column.meanings).items())
    cells = Column("", "number", y, odd=np.where(np.isnan(y), texts[point, run], ""))
    cells = replace(cells, meanings=meanings)
    return detection.with_bounds(samples, cells, np.arange(len(y)), target)
