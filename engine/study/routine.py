"""A frozen model in routine use: the samples that came after it, and how it has done on them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Bools, Floats, Ints, Progress
from engine.base.phrases import count_of, listing
from engine.explanation.applicability import INSIDE, OUTSIDE, applicability_of
from engine.explanation.prediction import Predictions
from engine.findings.finding import Finding
from engine.findings.monitoring import about_chart, mostly_outside
from engine.numerics.samples import Samples, number_settings
from engine.project.forms import has_spectrum
from engine.project.frozen import Frozen
from engine.project.project import Project
from engine.project.row_names import RowNames, sample_names
from engine.project.runs import run_rows
from engine.study import arrays, detection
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
    charted: Ints  # per sample of the chart: its first row, as a position in `rows`
    times: Floats | None  # per sample of the chart, if a time column dates them all
    judgement: Finding  # of the chart
    warnings: tuple[Finding, ...]
    left_out: tuple[str, ...]  # sentences on measured rows that the chart lacks

    @property
    def is_outside(self) -> Bools:
        return np.asarray(self.predictions.standing.status == OUTSIDE)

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
    domain, standing = applicability_of(study.model.samples), found.standing
    return [
        "" if status == INSIDE else domain.describe(standing, query, study.data.fields)
        for query, status in enumerate(standing.status.tolist())
    ]


def _routine(study: Study, frozen: Frozen, progress: Progress) -> Routine:
    project, data, table = study.project, study.data, study.project.table
    rows = _later_rows(project, frozen)
    samples = arrays.samples_of(project, table, rows, data.fields, data.target, data.groups)
    found = answers_for(data, study.validation, table, rows, samples.x, progress)
    names = sample_names(project, rows)
    is_outside = found.standing.status == OUTSIDE
    is_counted, left_out = detection.has_result(table.column(frozen.column))[rows], []
    for is_out, why in (
        (_is_seen(study, frozen, samples, names), "that the model had learned from"),
        (samples.side != 0, "with only a bound as the result"),
        (is_outside, "flagged as outside the data"),
    ):
        if count := int((is_out & is_counted).sum()):
            left_out.append(f"Not counted: {count_of(count, 'row')} {why}.")
        is_counted &= ~is_out
    left_out += _about_lone_values(project, frozen)
    counted = np.flatnonzero(is_counted)
    chart, first = _chart(study, samples.take(counted), [names[at] for at in counted])
    charted = counted[first]
    called = [names[at] or f"in row {rows[at] + 1}" for at in charted]
    judgement = about_chart(data, chart, called, table.row_ids[rows[charted]].tolist())
    warnings = [judgement] if judgement.severity == "warning" else []
    latest = is_outside[-WINDOW:]
    if latest.sum() >= max(FEWEST, len(latest) / 2):
        warnings.append(mostly_outside(int(latest.sum()), len(latest)))
    times = None if samples.time is None or np.isnan(samples.time).any() else samples.time[charted]
    flags = flags_of(study, found)
    return Routine(
        rows, names, found, flags, chart, charted, times, judgement, (*warnings,), (*left_out,)
    )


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
    is_lone &= ~table.column(frozen.column).missing
    is_lone[run_rows(project)] = False
    if not len(rows := np.flatnonzero(is_lone)):
        return []
    named = listing([RowNames(project).text(row) for row in rows.tolist()])
    return [f"A lab value still waits for its sample in row {named}."]


def _is_seen(study: Study, frozen: Frozen, later: Samples, names: list[str]) -> Bools:
    """Per row: a training row again, or another scan of a sample that was trained on."""
    training = study.data.samples
    both = np.vstack([training.features, later.features])
    if not has_spectrum(study.project):  # a setting can be run anew, but no spectrum comes twice
        both = np.column_stack([both, np.concatenate([training.y, later.y])])
    number = number_settings(both)
    is_copy = np.isin(number[len(training) :], number[: len(training)])
    places = [frozen.basis.table.place_of_id[own] for own in study.data.row_ids.tolist()]
    trained = zip(sample_names(frozen.basis, np.array(places)), training.y.tolist(), strict=True)
    known = {(key(name), y) for name, y in trained if name for key in (name_key, sample_key)}
    is_rescan = [
        (name_key(name), y) in known or (sample_key(name), y) in known
        for name, y in zip(names, later.y.tolist(), strict=True)
    ]
    return np.asarray(is_copy | np.array(is_rescan, bool))


def _chart(study: Study, measured: Samples, names: list[str]) -> tuple[ControlChart, Ints]:
    """With each sample's first row. Scans, repeats and the rows of a group count once."""
    stated = StatedError.of(study.validation, study.errors)
    if not len(measured):
        return control_chart(np.empty(0), np.empty(0), stated), np.empty(0, np.int64)
    scans = [
        f"{sample_key(name)} {y}" if name else str(row)
        for row, (name, y) in enumerate(zip(names, measured.y.tolist(), strict=True))
    ]
    unit = joined(
        units_among(measured, study.validation.units), np.unique(scans, return_inverse=True)[1]
    )
    first = first_rows(unit)
    outcome = replace(measured, ratio_floor=study.validation.samples.ratio_floor).outcome
    # As for the stated error: in a new group, and with no help from the row's other results.
    groups = study.validation.like_tested(measured).groups
    misses = outcome.misses(study.model.predict(measured.x, groups=groups))
    signed = -misses if outcome.is_numeric else misses
    in_order = unit[first]
    means = (unit_means(unit, values)[in_order] for values in (signed, misses**2))
    return control_chart(next(means), next(means), stated), first


def samples_table(study: Study, routine: Routine) -> list[list[str]]:
    """The column names, and a line for each of its rows."""
    target, title = study.data.target, study.data.samples.outcome.prediction_title
    measured = study.project.table.column(target.id)
    lines = [["Row", "Sample", title, "Measured", "Flag"]]
    for at, row in enumerate(routine.rows.tolist()):
        predicted = routine.predictions.text(at, target)
        lines.append(
            [str(row + 1), routine.names[at], predicted, measured.written(row), routine.flags[at]]
        )
    return lines
