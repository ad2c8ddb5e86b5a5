"""A frozen model in today's names, units and row numbers, and the proof that it has not moved."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base import Bools, Floats, Progress
from engine.base.phrases import percent
from engine.dataset import Dataset
from engine.explanation.prediction import predict
from engine.findings.finding import Finding
from engine.findings.monitoring import model_moved, rows_changed
from engine.numerics.options import Hyperparameters, Tuning
from engine.project.converting import conversion_between, converted
from engine.project.frozen import Frozen
from engine.project.project import Project
from engine.project.versions import program_version
from engine.study import arrays
from engine.study.routine import since_freeze
from engine.study.study import Study
from engine.table.conversion import SAME, Conversion
from engine.table.table import Table
from engine.validation.nested import Validation

CHECKED_ROWS = 8
ROUNDING = 0.01  # of the model's error, or of a chance: what another processor may differ by


@dataclass(frozen=True)
class Pinned:
    """What keeps a fit of a frozen model's basis the same model, among today's rows."""

    tunings: tuple[Tuning, ...]  # the model's own search first
    moved: tuple[tuple[int, int], ...]  # the ids of rows whose number has changed, and that number

    def tunings_under(self, searched: str) -> tuple[Tuning, ...]:
        """A change of unit, or of the program, gives the same rows another fingerprint."""
        own, *others = self.tunings
        return (*others, replace(own, fingerprint=searched))

    def renumbered(self, data: Dataset) -> Dataset:
        moved = dict(self.moved)
        then = zip(data.row_ids.tolist(), data.row_numbers.tolist(), strict=True)
        return replace(data, row_numbers=np.array([moved.get(own, number) for own, number in then]))


def basis_of(frozen: Frozen, project: Project) -> Project:
    """The project as it was frozen, with the names and units that its columns have now."""
    basis, table = frozen.basis, project.table
    kept = [(c, table.column(c.id)) for c in basis.table.columns if c.id in table.index_of_id]
    for was, now in kept:
        if was.unit != now.unit:
            change = conversion_between(was, now) if was.kind == "number" else SAME
            basis = converted(basis, basis.table.column(was.id), now.unit, change)
    renamed = [
        replace(basis.table.column(was.id), name=now.name, first=basis.table.column(was.id).origin)
        for was, now in kept
        if was.name != now.name
    ]
    return replace(basis, table=basis.table.with_columns(*renamed)) if renamed else basis


def training_table(study: Study) -> Table:
    """The rows that any study's model learned from, as they were then."""
    project, frozen = study.project, study.project.frozen_model
    table = basis_of(frozen, project).table if frozen else project.table
    return table.take(np.array([table.place_of_id[own] for own in study.data.row_ids.tolist()]))


def pinned_for(frozen: Frozen, project: Project) -> Pinned:
    """A row that has been deleted gets the negative of the number that it had."""
    place_of = project.table.place_of_id
    moved = tuple(
        (own, place_of[own] + 1 if own in place_of else -number)
        for number, own in enumerate(frozen.basis.table.row_ids.tolist(), 1)
        if place_of.get(own) != number - 1
    )
    tuning, *others = frozen.tunings
    if (change := _target_conversion(frozen, project)) != SAME:
        folds = tuple(_in_unit(fold, change) for fold in tuning.folds)
        tuning = replace(tuning, model=_in_unit(tuning.model, change), folds=folds, validated=None)
    return Pinned((tuning, *others), moved)


def _target_conversion(frozen: Frozen, project: Project) -> Conversion:
    was = frozen.basis.table.column(frozen.column)
    return conversion_between(was, project.table.column(frozen.column))


def _in_unit(tuned: Hyperparameters, change: Conversion) -> Hyperparameters:
    """The kernel's parameters are relative to the spread, but a row's adjustment is not."""
    scale = 1.0 if tuned.log_scale else change.scale
    adjustments = tuple(
        (row, change.value(value), variance * scale**2, doubt, peak * scale)
        for row, value, variance, doubt, peak in tuned.adjustments
    )
    return replace(tuned, adjustments=adjustments)


def check_predictions(validation: Validation) -> Floats:
    """Of a few training rows, by the model and held out: at its own rows, any model is close."""
    count = len(validation.samples)
    rows = np.unique(np.linspace(0, count - 1, CHECKED_ROWS).round().astype(int))
    found = predict(validation, validation.samples.x[rows])
    if found.chances is not None:
        return np.concatenate([found.chances, validation.held_out.chances[rows]]).ravel()
    return np.concatenate([found.value, found.low, found.high, validation.predictions[rows]])


def as_frozen(study: Study, frozen: Frozen, progress: Progress) -> Study:
    """Its findings stay true, but their remedies would change nothing.

    Those on single rows of the calibration become notes, to leave the banner to new samples.
    """
    project = study.project
    own = (
        replace(
            finding,
            fix=None,
            alternative=None,
            severity="note" if finding.row_ids else finding.severity,
        )
        for finding in study.diagnoses
        if all(row_id in project.table.place_of_id for row_id in finding.row_ids)
    )
    moved = _about_checks(frozen, project, study.data, study.validation)
    drifted = since_freeze(study).answer(progress).warnings
    return replace(
        study,
        about_error=f"Frozen since {frozen.day}. {study.about_error}",
        diagnoses=tuple(filter(None, [moved, *drifted, _about_edits(study, frozen), *own])),
    )


def _about_edits(study: Study, frozen: Frozen) -> Finding | None:
    """A note on the model's rows that the table no longer holds as they were."""
    project, fields = study.project, study.data.fields
    then, now = basis_of(frozen, project).table, project.table
    learned = np.unique(study.data.row_ids).tolist()
    kept = [own for own in learned if own in now.place_of_id]
    old, new = (np.array([t.place_of_id[own] for own in kept], np.int64) for t in (then, now))
    is_same = _agree(arrays.matrix(then, old, fields), arrays.matrix(now, new, fields)).all(axis=1)
    for result in frozen.result_columns:
        is_same &= _agree(then.column(result.id).values[old], now.column(result.id).values[new])
    is_same &= ~now.is_among(project.excluded)[new]
    if not (count := len(learned) - int(is_same.sum())):
        return None
    return rows_changed(count, now.row_ids[new[~is_same]].tolist())


def _agree(first: NDArray[Any], second: NDArray[Any]) -> Bools:
    """Cell by cell, but for the rounding of a change of unit."""
    if first.dtype == object:
        return np.asarray(first == second)
    return np.asarray(np.isclose(first, second, rtol=1e-9, atol=0, equal_nan=True))


def _about_checks(
    frozen: Frozen, project: Project, data: Dataset, validation: Validation
) -> Finding | None:
    """A warning if the model, as it is solved here and now, is not the one that was frozen."""
    then = _target_conversion(frozen, project).values(np.array(frozen.checks))
    now, is_numeric = check_predictions(validation), data.samples.outcome.is_numeric
    versions = frozen.version, program_version(frozen.basis)
    if len(now) != len(then):
        return model_moved(*versions, "")
    gap = float(np.abs(now - then).max())
    if gap <= ROUNDING * (validation.in_unit.error.value if is_numeric else 1.0):
        return None
    return model_moved(*versions, data.target.size(gap) if is_numeric else percent(gap))
