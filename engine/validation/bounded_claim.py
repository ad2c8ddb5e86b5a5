"""The claim about new predictions that a test on unseen rows supports."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats, InputError, phrases
from engine.dataset import Dataset
from engine.validation import bounds
from engine.validation.claim import Claim, Loss
from engine.validation.plain_test import PlainTest
from engine.validation.units import first_rows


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
class BoundedClaim:
    rows: int  # independent ones: a group counts once
    exceeded: int
    bound: float
    normal_bound: float
    mean_bound: float | None
    normal_mean_bound: float | None
    statement: str
    details: tuple[str, ...]
    is_miss: Bools


def bounded_claim(data: Dataset, test: PlainTest, claim: Claim) -> BoundedClaim:
    tested, predicted, once = test.samples, test.predicted, first_rows(test.cluster)
    _check(claim, not tested.outcome.is_numeric)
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
    return BoundedClaim(
        rows,
        exceeded,
        bound,
        rough,
        means[0],
        means[1],
        f"{confidence}, at most {math.ceil(100 * bound - 1e-9)}% of new predictions"
        f"{test.scope} will {beyond}.",
        tuple(details),
        losses > limit,
    )


def _check(claim: Claim, has_classes: bool) -> None:
    if not 0 < claim.delta < 1:
        raise InputError("δ, the risk that the claim is wrong, must lie between 0 and 1.")
    if not has_classes and (claim.limit is None or not 0 <= claim.limit < math.inf):
        raise InputError("Give a limit of zero or more: the loss above which a prediction misses.")
    if claim.cap is not None and not claim.cap > 0:
        raise InputError("The cap on the loss must be above zero.")
