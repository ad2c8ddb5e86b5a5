"""A frozen model in routine use: the samples that came after it, and how it has done on them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Bools, Floats, Ints, Progress
from engine.base.phrases import count_of, listing
from engine.dataset import Dataset
from engine.explanation.applicability import INSIDE, OUTSIDE
from engine.explanation.prediction import Predictions
from engine.findings.finding import Finding
from engine.findings.monitoring import about_chart, mostly_outside
from engine.numerics.inputs.mixture import in_canonical_order
from engine.numerics.samples import number_settings
from engine.project.forms import has_spectrum
from engine.project.frozen import Frozen
from engine.project.project import Project
from engine.project.row_names import RowNames, sample_names
from engine.project.runs import run_rows
from engine.study import arrays, curves, detection
from engine.study.answers import answers_for
from engine.study.store import FEW, Question
from engine.study.study import Draft, Study
from engine.table.sample_names import name_key, sample_key
from engine.validation.monitoring import FEWEST, WINDOW, ControlChart, StatedError, control_chart
from engine.validation.units import first_rows, joined, unit_means, units_among


@dataclass(frozen=True, eq=False)
class Routine:
    """The first four are per row that had no result at the freeze, oldest first."""

    rows: Ints  # places in the table
    names: list[str]
    predictions: Predictions
    flags: list[str]  # why a row is not inside the data
    chart: ControlChart
    charted: Dataset  # the first row of each sample of the chart
    judgement: Finding  # of the chart
    left_out: tuple[str, ...]  # sentences on lab values that the chart lacks

    @property
    def times(self) -> Floats | None:
        """Per sample of the chart, if a time column dates them all."""
        times = self.charted.samples.time
        return None if times is None or np.isnan(times).any() else times

    @property
    def warnings(self) -> list[Finding]:
        found = [self.judgement] if self.judgement.severity == "warning" else []
        if _is_mostly(self.is_outside):
            latest = self.is_outside[-WINDOW:]
            found.append(mostly_outside(int(latest.sum()), len(latest)))
        return found

    @property
    def is_outside(self) -> Bools:
        return np.asarray(self.predictions.applicability.status == OUTSIDE)

    @property
    def statement(self) -> str:
        found = dict.fromkeys([*self.warnings, self.judgement])
        said = [f"{one.message} {one.remedy}".rstrip() for one in found]
        return " ".join([*said, *self.left_out])


def since_freeze(study: Study) -> Question[Routine]:
    project, frozen = study.project, study.project.frozen_model
    assert frozen is not None

    def work(progress: Progress) -> Iterator[Routine]:
        yield _routine(study, frozen, progress)

    key = (study.key, study.table_digest, project.excluded, project.sealed, frozen.measured_ids)
    return Question(study.store, "since the freeze", key, work, most=FEW)


def flags_of(study: Draft, found: Predictions) -> list[str]:
    """Per query: why it lies at the data's edge or outside, or nothing."""
    applicability = found.applicability
    reasons = np.column_stack(
        [applicability.status, applicability.cause, applicability.column, applicability.detail]
    )
    _, first, of_query = np.unique(reasons, axis=0, return_index=True, return_inverse=True)
    texts = [  # each once, since a file to predict may have a million rows
        "" if applicability.status[at] == INSIDE else applicability.describe(at, study.data.fields)
        for at in first.tolist()
    ]
    return [texts[at] for at in of_query.ravel().tolist()]


def _routine(study: Study, frozen: Frozen, progress: Progress) -> Routine:
    project, data, table = study.project, study.data, study.project.table
    rows = _later_rows(project, frozen)
    samples = arrays.samples_of(project, table, rows, data.fields, data.target, data.groups)
    found = answers_for(data, study.validation, table, rows, samples.x, progress)
    names = sample_names(project, rows)
    later = replace(data, samples=samples, row_ids=table.row_ids[rows], row_numbers=rows + 1)
    later = replace(later, row_names=names, point_ids=None)
    is_counted = detection.has_result(project.whole(table.column(frozen.column)))[rows]
    is_bound = samples.side != 0
    if data.samples.outcome.is_by_ratio:  # where a zero only says "too little to measure"
        is_bound |= samples.y <= 0
    uncounted = []
    is_odd = found.applicability.status == OUTSIDE
    if _is_mostly(is_odd[is_counted]):  # then they are the routine, and must be judged
        is_odd[:] = False
    for is_out, why in (
        (_is_seen(study, frozen, later), "that the model had learned from"),
        (is_bound, "with only a bound as the result"),
        (is_odd, "flagged as outside the data"),
    ):
        if count := int((is_out & is_counted).sum()):
            uncounted.append(f"{count_of(count, 'row')} {why}")
        is_counted &= ~is_out
    left_out = [f"Not counted: {listing(uncounted)}."] if uncounted else []
    left_out += _about_lone_values(project, frozen)
    chart, charted = _chart(study, later.take(np.flatnonzero(is_counted)))
    judgement, flags = about_chart(charted, chart), flags_of(study, found)
    return Routine(rows, names, found, flags, chart, charted, judgement, tuple(left_out))


def _is_mostly(is_outside: Bools) -> bool:
    """Of the latest rows."""
    latest = is_outside[-WINDOW:]
    return bool(latest.sum() >= max(FEWEST, len(latest) / 2))


def _later_rows(project: Project, frozen: Frozen) -> Ints:
    rows = run_rows(project)
    rows = rows[~project.table.is_among(frozen.measured_ids | project.sealed)[rows]]
    for column in project.columns_as("time"):  # rows with no time go last
        rows = rows[np.argsort(column.values[rows], kind="stable")]
    return rows


def _about_lone_values(project: Project, frozen: Frozen) -> list[str]:
    """Lab values that came under a name that no sample has."""
    table = project.table
    is_lone = ~table.is_among(frozen.measured_ids | project.sealed | project.excluded)
    is_lone &= ~project.whole(table.column(frozen.column)).missing
    is_lone[run_rows(project)] = False
    if not len(rows := np.flatnonzero(is_lone)):
        return []
    named = listing([RowNames(project).text(row) for row in rows.tolist()])
    return [f"A lab value still waits for its sample in row {named}."]


def _is_seen(study: Study, frozen: Frozen, rows: Dataset) -> Bools:
    """Per row: a training row again, or another scan of a sample that was trained on."""
    training, later = study.data.samples, rows.samples
    both = in_canonical_order(np.vstack([training.features, later.features]), training.structured)
    if not has_spectrum(study.project):  # a setting can be run anew, but no spectrum comes twice
        both = np.column_stack([both, np.concatenate([training.y, later.y])])
    number = number_settings(both)
    is_copy = np.isin(number[len(training) :], number[: len(training)])
    places = [frozen.basis.table.place_of_id[own] for own in study.data.row_ids.tolist()]
    trained = zip(sample_names(frozen.basis, np.array(places)), training.y.tolist(), strict=True)
    known = {(key(name), y) for name, y in trained if name for key in (name_key, sample_key)}
    is_rescan = [
        (name_key(name), y) in known or (sample_key(name), y) in known
        for name, y in zip(rows.row_names, later.y.tolist(), strict=True)
    ]
    return np.asarray(is_copy | np.array(is_rescan, bool))


def _chart(study: Study, measured: Dataset) -> tuple[ControlChart, Dataset]:
    """With each sample's first row. Scans, repeats and the rows of a group count once."""
    validation, samples = study.validation, measured.samples
    stated = StatedError.of(validation, study.errors)
    if not len(samples):
        return control_chart(np.empty(0), np.empty(0), stated), measured
    scans = [
        f"{sample_key(name)} {y}" if name else str(row)
        for row, (name, y) in enumerate(zip(measured.row_names, samples.y.tolist(), strict=True))
    ]
    of_scans = np.unique(scans, return_inverse=True)[1]
    unit = joined(units_among(samples, validation.units), of_scans)
    readings = replace(samples, tied=unit, ratio_floor=validation.samples.ratio_floor)
    charted = replace(measured, samples=replace(readings, tied=samples.tied))
    if study.data.point_ids is not None:  # each row holds a curve
        project, rows = study.project, measured.row_numbers - 1
        readings = curves.unfolded(project, project.table, rows, readings, measured.target)
    assert readings.tied is not None
    # As for the stated error: in a new group, and with no help from the row's other results.
    predicted = study.model.predict(readings.x, groups=validation.like_tested(readings).groups)
    misses, first = readings.outcome.misses(predicted), first_rows(unit)
    too_high = unit_means(readings.tied, -misses if samples.outcome.is_numeric else misses)
    losses = unit_means(readings.tied, misses**2)
    return control_chart(too_high[unit[first]], losses[unit[first]], stated), charted.take(first)


def samples_table(study: Study, routine: Routine) -> list[list[str]]:
    """The column names, and a line for each of its rows."""
    target, title = study.data.target, study.data.samples.outcome.prediction_title
    measured = study.project.table.column(target.id)
    # Of a curve, it gives the one point that stands for it.
    heading = "Measured" if study.data.point_ids is None else measured.name
    lines = [["Row", "Sample", title, heading, "Flag"]]
    for at, row in enumerate(routine.rows.tolist()):
        predicted = routine.predictions.text(at, target)
        lines.append(
            [str(row + 1), routine.names[at], predicted, measured.written(row), routine.flags[at]]
        )
    return lines
