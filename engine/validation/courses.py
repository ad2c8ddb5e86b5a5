"""Recognise time courses that no column names, and take each as a group.

Rows that agree in every input but one ordered column may be one run, sampled along the way. The
evidence is that they are missed by far more when they are all left out than when one is.
"""

import re
from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.dataset import Dataset, Field
from engine.numerics import fitting
from engine.numerics.leave_out import leave_groups_out, leave_one_out
from engine.numerics.options import Options
from engine.numerics.samples import Samples, number_settings
from engine.validation.units import first_rows, units_of, with_unit_named

FEWEST_COURSES, FEWEST_POINTS = 6, 4
MOSTLY = 0.8  # of the settings must lie in a course
TRIAL_ROWS, TRIAL_COURSES = 150, 8
MISS_TOGETHER = 1.3  # the error with a course left out, over that with one row left out
NAME = "Curve"
_TIME_UNITS = {"s", "min", "h", "d", "days", "weeks", "months"}
_TIME = re.compile(r"time|hour|day|week|month|minute|cycle|(?:^|[\W_])(?:t|age)(?:$|[\W_])", re.I)


def with_courses_grouped(data: Dataset, options: Options, sealed_rows: int = 0) -> Dataset:
    """Unless something is held out whole already. Its group's field has no column, and no id.

    Rows that are set aside count towards the number of courses that it takes.
    """
    samples = data.samples
    is_open = options.curves and not data.group and samples.outcome.is_numeric
    if not is_open or samples.inputs.is_many or not samples.inputs.is_plain.all():
        return data
    fewest = max(int(FEWEST_COURSES * len(samples) / (len(samples) + sealed_rows)), 2)
    if (found := _candidate(data, fewest)) is None:
        return data
    axis, course = found
    if not _miss_together(samples, course):
        return data
    arrival = np.argsort(np.argsort(np.unique(course, return_index=True)[1]))[course]
    groups = np.column_stack([*([] if samples.groups is None else samples.groups.T), arrival])
    grouped = replace(
        data,
        samples=replace(samples, groups=groups, turn=None),
        groups=(*data.groups, run_field(data.row_numbers[first_rows(course)])),
        course_axis=axis,
    )
    return with_unit_named(grouped)


def run_field(row_numbers: Ints) -> Field:
    """For curves that no column names, by the row that each starts in."""
    return Field(NAME, levels=tuple(f"of row {number}" for number in row_numbers))


def with_axis_found(data: Dataset) -> Dataset:
    """Groups that are held out whole, and each go along one number alone, are curves."""
    samples = data.samples
    is_open = samples.axis is None and samples.outcome.is_numeric and not samples.inputs.is_many
    if not is_open or samples.groups is None or not units_of(samples).is_held.any():
        return data
    group = number_settings(samples.groups.astype(float))
    first = samples.features[np.unique(group, return_index=True)[1][group]]
    is_blank = np.isnan(first) & np.isnan(samples.features)
    changing = np.flatnonzero(((samples.features != first) & ~is_blank).any(axis=0))
    if len(changing) != 1 or changing[0] not in samples.inputs.numbers:
        return data
    along = samples.features[:, changing[0]]
    points = np.bincount(np.unique(np.column_stack([group, along]), axis=0)[:, 0].astype(int))
    if np.isnan(along).any() or np.median(points) < FEWEST_POINTS:
        return data
    return replace(data, samples=replace(samples, axis=int(changing[0])))


def _candidate(data: Dataset, fewest: int) -> tuple[int, Ints] | None:
    """The column that gives the longest courses, and each row's course; by the settings alone."""
    samples = data.samples
    _, first, of_row = np.unique(samples.setting, return_index=True, return_inverse=True)
    settings, found = samples.features[first], []
    levels = np.array([len(np.unique(values)) for values in settings.T])
    for column in samples.inputs.numbers if len(levels) > 1 else ():
        others = np.delete(settings, column, axis=1)
        most_levels = np.delete(levels, column).max()
        if levels[column] < FEWEST_POINTS or most_levels > len(settings) / 2:
            continue
        course = number_settings(others)
        is_long = np.bincount(course) >= FEWEST_POINTS
        if is_long.sum() < fewest or is_long[course].mean() < MOSTLY:
            continue
        # A factorial has such lines along every factor, and its runs are independent.
        is_sampled = _is_time(data.fields[column]) and levels[column] > FEWEST_POINTS
        if is_sampled or not _is_grid(others[first_rows(course)]):
            found.append((int(column), course[of_row]))
    return min(found, key=lambda one: one[1].max(), default=None)


def _is_time(field: Field) -> bool:
    return field.unit in _TIME_UNITS or bool(_TIME.search(field.name))


def _is_grid(courses: Floats) -> bool:
    """Whether most of these settings differ from some other in one column alone."""
    if courses.shape[1] == 1:
        return True
    has_neighbour = np.zeros(len(courses), bool)
    for column in range(courses.shape[1]):
        line = number_settings(np.delete(courses, column, axis=1))
        has_neighbour |= np.bincount(line)[line] > 1
    return bool(has_neighbour.mean() > MOSTLY)


def _miss_together(samples: Samples, course: Ints) -> bool:
    """On a sample of the courses, in a model that gives each a shift of its own."""
    random = np.random.default_rng(0)
    order = random.permutation(course.max() + 1)
    enough = np.searchsorted(np.cumsum(np.bincount(course)[order]), TRIAL_ROWS)
    rows = np.flatnonzero(np.isin(course, order[: max(enough, TRIAL_COURSES)]))
    rows = np.sort(random.permutation(rows)[: 2 * TRIAL_ROWS])
    trial = replace(samples, groups=course[:, None]).take(rows)
    model = fitting.fit(trial, Options(scale="linear"))
    assert model.settings.groups is not None
    together, alone = (
        trial.outcome.losses(model.spec.decide(left_out.mean))[~model.is_doubted].mean()
        for left_out in (leave_groups_out(model, model.settings.groups[:, 0]), leave_one_out(model))
    )
    return bool(together > MISS_TOGETHER**2 * alone)
