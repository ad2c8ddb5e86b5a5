"""The final test: one look at rows that were kept back, and the claim that it supports."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Bools, Floats, InputError, phrases
from engine.dataset import Dataset
from engine.dataset.groups import nouns_of, with_course_codes
from engine.numerics.samples import Samples, number_settings
from engine.numerics.terms.geometry import NEW_GROUP
from engine.validation import bounds, loss
from engine.validation.claim import Claim, Loss
from engine.validation.nested import Validation
from engine.validation.scans import groups_among_scans
from engine.validation.units import first_rows, units_among


@dataclass(frozen=True)
class LossKind:
    title: str
    of: Callable[[Floats, Claim], Floats]  # of predicted − measured
    beyond: str  # completes "predictions will …"


LOSSES: dict[Loss, LossKind] = {
    "absolute": LossKind("Size of the miss", lambda miss, _: np.abs(miss), "miss by more than {}"),
    "squared": LossKind("Squared miss", lambda miss, _: miss**2, "have a squared miss above {}"),
    "tolerance": LossKind(
        "Miss beyond a tolerance",
        lambda miss, claim: np.maximum(np.abs(miss) - claim.tolerance, 0),
        "overstep the tolerance by more than {}",
    ),
    "lopsided": LossKind(
        "Different costs for too high and too low",
        lambda miss, claim: np.where(miss > 0, claim.cost_high * miss, -claim.cost_low * miss),
        "cost more than {}",
    ),
}


@dataclass(frozen=True, eq=False)
class FinalTest:
    rows: int  # independent ones: a group counts once
    exceeded: int
    error: loss.Estimate
    bound: float
    normal_bound: float
    mean_bound: float | None
    normal_mean_bound: float | None
    statement: str
    details: tuple[str, ...]
    measured: Floats
    predicted: Floats
    is_miss: Bools


def final_test(data: Dataset, validation: Validation, tested: Samples, claim: Claim) -> FinalTest:
    _check(claim, not tested.outcome.is_numeric)
    tested, notes = _unseen(data.samples, tested.in_unit.take(~np.isnan(tested.y)))
    if data.has_scans and tested.tied is None:
        tested = replace(tested, tied=groups_among_scans(tested))
    tested = replace(tested, groups=with_course_codes(data, tested.x, tested.groups))
    predicted = validation.model.predict(tested.x, groups=validation.like_tested(tested).groups)
    notes += _about_known_groups(data, validation, tested)
    cluster = units_among(tested, validation.units)
    once = first_rows(cluster)
    if len(once) < len(tested):
        notes.append(
            f"Repeats and groups count once, so {len(tested)} rows give {len(once)} for the bound."
        )
    if not tested.outcome.is_numeric:
        losses, limit, cap, beyond = tested.outcome.losses(predicted), 0.5, None, "be misjudged"
    else:
        kind, limit, cap = LOSSES[claim.loss], claim.limit or 0.0, claim.cap
        losses = kind.of(-tested.outcome.misses(predicted), claim)
        in_unit = claim.loss in ("absolute", "tolerance")
        beyond = kind.beyond.format(data.target.amount(limit) if in_unit else phrases.figure(limit))
    rows, exceeded = len(once), int((losses[once] > limit).sum())
    bound = bounds.exact_bound(rows, exceeded, claim.delta)
    rough = bounds.normal_bound(rows, exceeded, claim.delta)
    confidence = f"With {100 * (1 - claim.delta):g}% confidence"
    details = [
        f"{exceeded} of {phrases.count_of(rows, 'test row')} did. The bound is exact "
        f"(Clopper–Pearson); the normal approximation gives {phrases.percent(min(rough, 1))}."
    ]
    means: list[float | None] = [None, None]
    if cap:
        mean = float(np.minimum(losses[once], cap).mean() / cap)
        sure = cap * min(bounds.mean_bound(rows, mean, claim.delta), 1)
        means = [sure, approximate := cap * bounds.normal_mean_bound(rows, mean, claim.delta)]
        details.append(
            f"{confidence}, the mean loss, capped at {phrases.figure(cap)}, is at most "
            f"{phrases.figure(sure)} (Hoeffding); the approximation gives "
            f"{phrases.figure(approximate)}."
        )
    elif tested.outcome.is_numeric:
        details.append("A bound on the mean loss needs a cap on the loss of one prediction.")
    tighter = math.ceil(50 * (bound + exceeded / rows)) / 100
    if tighter < bound and (needed := bounds.rows_needed(exceeded / rows, tighter, claim.delta)):
        details.append(
            f"To claim {phrases.percent(tighter)} you would need about {needed:,} test rows."
        )
    return FinalTest(
        rows,
        exceeded,
        loss.error_of(tested.outcome.losses(predicted), cluster, tested.outcome),
        bound,
        rough,
        means[0],
        means[1],
        f"{confidence}, at most {math.ceil(100 * bound - 1e-9)}% of new predictions"
        f"{_scope(data, validation)} will {beyond}.",
        (*details, *notes),
        tested.y,
        predicted,
        losses > limit,
    )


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


def _check(claim: Claim, has_classes: bool) -> None:
    if not 0 < claim.delta < 1:
        raise InputError("δ, the risk that the claim is wrong, must lie between 0 and 1.")
    if not has_classes and (claim.limit is None or not 0 <= claim.limit < math.inf):
        raise InputError("Give a limit of zero or more: the loss above which a prediction misses.")
    if claim.cap is not None and not claim.cap > 0:
        raise InputError("The cap on the loss must be above zero.")


def _unseen(training: Samples, tested: Samples) -> tuple[Samples, list[str]]:
    """Leave out copies of training rows: the model has seen them."""
    if not len(tested):
        raise InputError("None of the test rows has a measured target.")
    both = np.vstack([training.features, tested.features])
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
