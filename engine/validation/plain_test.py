"""A plain validation: the model's predictions of new rows, beside what was measured."""

import hashlib
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.base import Floats, InputError, Ints
from engine.dataset import Dataset
from engine.dataset.groups import nouns_of, with_course_codes
from engine.numerics.inputs.mixture import in_canonical_order
from engine.numerics.outcome import Numeric, Outcome
from engine.numerics.samples import Samples, number_settings
from engine.numerics.terms.geometry import NEW_GROUP
from engine.validation import loss
from engine.validation.agreement import CONFIDENCE, Agreement, agreement_of
from engine.validation.nested import Validation
from engine.validation.scans import groups_among_scans
from engine.validation.units import units_among

Comparison = Literal["above", "in line", "below", "unsure"]
NOTABLE = 1.25  # the least ratio of two errors that is worth acting on


@dataclass(frozen=True, eq=False)
class HeldOutScore:
    """On one scale: the result's unit, or log₁₀ units."""

    error: loss.Estimate  # RMSEP, or the share misjudged
    agreement: Agreement | None  # None for classes, and if every result is a bound
    bounds: int = 0  # rows that `agreement` leaves out


@dataclass(frozen=True, eq=False)
class PlainTest:
    samples: Samples  # the test rows, in the result's unit
    predicted: Floats
    cluster: Ints  # equal for repeats, and for the rows of a group
    in_unit: HeldOutScore
    judged: HeldOutScore  # on the scale of the stated error
    against_stated: Comparison
    scope: str  # completes "new predictions", if they are only those for some groups
    notes: tuple[str, ...]

    @property
    def units(self) -> int:
        """Independent rows: a group counts once."""
        return len(np.unique(self.cluster))

    @property
    def fingerprint(self) -> str:
        """Of the results in any order, so that it outlasts a change of the model's features.

        Classes alone would not tell two sets of rows apart, so their features go with them.
        """
        cells = self.samples.y
        if not self.samples.outcome.is_numeric:
            cells = np.append(cells, np.nan_to_num(self.samples.features))
        return hashlib.sha256(np.sort(cells).astype("<f8").tobytes()).hexdigest()[:8]


def plain_test(data: Dataset, validation: Validation, tested: Samples) -> PlainTest:
    tested, notes = _unseen(data.samples, tested.in_unit.take(~np.isnan(tested.y)))
    if data.has_scans and tested.tied is None:
        tested = replace(tested, tied=groups_among_scans(tested))
    tested = replace(tested, groups=with_course_codes(data, tested.x, tested.groups))
    predicted = validation.model.predict(tested.x, groups=validation.like_tested(tested).groups)
    notes += _about_known_groups(data, validation, tested)
    cluster = units_among(tested, validation.units)
    in_unit = judged = _score(tested.outcome, predicted, cluster)
    if (floor := validation.samples.ratio_floor) is not None:
        judged = _score(replace(tested, ratio_floor=floor).outcome, predicted, cluster)
    against = _against_stated(judged.error, len(np.unique(cluster)), validation)
    scope = _scope(data, validation)
    return PlainTest(tested, predicted, cluster, in_unit, judged, against, scope, tuple(notes))


def _score(outcome: Outcome, predicted: Floats, cluster: Ints) -> HeldOutScore:
    """A bound can be missed, but has no value to draw a line through."""
    error = loss.error_of(outcome.losses(predicted), cluster, outcome)
    if not isinstance(outcome, Numeric):
        return HeldOutScore(error, None)
    exact, bounds = ~outcome.is_censored, int(outcome.is_censored.sum())
    if not exact.any():
        return HeldOutScore(error, None, bounds)
    measured, predicted = outcome.judged(outcome.y)[exact], outcome.judged(predicted)[exact]
    return HeldOutScore(error, agreement_of(measured, predicted, cluster[exact]), bounds)


def _against_stated(error: loss.Estimate, units: int, validation: Validation) -> Comparison:
    stated, ours = validation.error, error.value
    if stated.value / NOTABLE <= ours <= stated.value * NOTABLE:
        return "in line"
    if not _differ(error, units, validation):
        return "unsure"
    return "above" if ours > stated.value else "below"


def _differ(error: loss.Estimate, units: int, validation: Validation) -> bool:
    """Two RMSEs by the F test, as in ISO 12099; two shares by Fisher's exact test."""
    from scipy import stats

    stated = validation.error
    trained = len(np.unique(validation.cluster[validation.counted]))
    if not validation.samples.outcome.is_numeric:
        wrong = round(error.value * units), round(stated.value * trained)
        counts = [[wrong[0], units - wrong[0]], [wrong[1], trained - wrong[1]]]
        return bool(stats.fisher_exact(counts).pvalue < 1 - CONFIDENCE)
    if min(error.value, stated.value) == 0:
        return True
    freedom = (
        _degrees_of_freedom(error, units),
        _degrees_of_freedom(stated, trained),
    )
    below = stats.f.cdf((error.value / stated.value) ** 2, *freedom)
    return bool(2 * min(below, 1 - below) < 1 - CONFIDENCE)


def _degrees_of_freedom(error: loss.Estimate, units: int) -> float:
    """One for each unit, or fewer where a few large misses make up the error (Satterthwaite)."""
    if error.se == 0:
        return units
    return float(np.clip((error.value / error.se) ** 2 / 2, 1, units))


def _scope(data: Dataset, validation: Validation) -> str:
    """Groups too few to hold out are not sampled by a test either, so it speaks for its own."""
    nouns = nouns_of(data, ~validation.units.is_held)
    return f" for the same {nouns} as in the test" if nouns else ""


def _about_known_groups(data: Dataset, validation: Validation, tested: Samples) -> list[str]:
    known = validation.model.known(tested.groups)
    if known is None:
        return []
    is_known = (known != NEW_GROUP) & validation.units.is_held
    if not (rows := int(is_known.any(axis=1).sum())):
        return []
    nouns = nouns_of(data, is_known.any(axis=0))
    return [f"Predicted as for a new {nouns}, though theirs was also trained on: {rows}."]


def _unseen(training: Samples, tested: Samples) -> tuple[Samples, list[str]]:
    """Leave out copies of training rows: the model has seen them."""
    if not len(tested):
        raise InputError("None of the test rows has a measured target.")
    both = in_canonical_order(np.vstack([training.features, tested.features]), training.structured)
    whole = np.column_stack([both, np.concatenate([training.y, tested.y])])
    is_repeat, is_copy = (
        np.isin(number[len(training) :], number[: len(training)])
        for number in (number_settings(both), number_settings(whole))
    )
    if is_copy.all():
        raise InputError("Every test row is a copy of a training row. A test needs new rows.")
    notes = []
    if is_copy.any():
        notes.append(f"Left out as copies of training rows: {int(is_copy.sum())}.")
    if repeats := int((is_repeat & ~is_copy).sum()):
        notes.append(f"At settings also trained on, and so easier than new ones: {repeats}.")
    return tested.take(~is_copy), notes
