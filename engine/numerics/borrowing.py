"""What a fitted model took from `samples.related`. Every tuple here is in that order."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.base import Floats, InputError, Ints, Progress, limits, share, silent
from engine.numerics import fitting
from engine.numerics.inputs.mixture import in_canonical_order
from engine.numerics.loans.lender import FEWEST_SETTINGS, Lender, learnable, without_lacking
from engine.numerics.loans.loan import BorrowerSettings, Loan
from engine.numerics.model import Model
from engine.numerics.options import Options
from engine.numerics.samples import Samples, number_settings

ORDERS = 8  # in which the runs are dealt, to draw a learning curve


@dataclass(frozen=True)
class Likeness:
    name: str
    is_result: bool
    rows: int  # that it has to lend
    is_used: bool = False  # a result needs evidence, and a small campaign can be outgrown
    correlation: float = 0.0  # of the two surfaces, from −1 to 1
    chance: float = 0.0  # that they are related at all
    runs: float = 0.0  # how many more runs of its own would have taught the model as much


def likenesses(model: Model) -> tuple[Likeness, ...]:
    """How alike each source is, and what it would be worth if it were the only one."""
    found = [Likeness(one.name, one.is_result, len(one.rows)) for one in model.samples.related]
    if not model.spec.lenders:
        return tuple(found)
    loans, sound = model.target.loans, ~model.spec.pseudo.is_aside
    y = model.spec.modelled[:, 0] + sum(loan.at(model.samples.features) for loan in loans)
    comparison = BorrowerSettings(model.samples.take(sound), y[sound], model.spec.encoding)
    for lender in model.spec.lenders if comparison.can_tell else ():
        own = comparison.alone(lender)
        likeness = replace(found[lender.place], correlation=own.correlation, chance=own.chance)
        if any(loan.lender is lender for loan in loans):
            runs = _worth(lender, comparison.features, own.correlation)
            likeness = replace(likeness, is_used=True, runs=runs)
        found[lender.place] = likeness
    return tuple(found)


def _worth(lender: Lender, own: Floats, correlation: float) -> float:
    """A share r² of the surface is known as if the source's runs had been made here too.

    The variance that is then left is looked up on the learning curve of the source's kernel.
    """
    features = np.vstack([own, lender.probes])
    noise = lender.model.noise_variance.mean() / lender.spread**2 / lender.prior_variance
    covariance = lender.shape(features)
    covariance += np.diag(noise + 1e-8 * covariance.diagonal())
    random, curve = np.random.default_rng(0), np.zeros(len(features))
    for _ in range(ORDERS):
        order = random.permutation(len(features))
        # Each diagonal entry of a Cholesky factor is a run's SD, given the runs before it.
        curve += np.linalg.cholesky(covariance[np.ix_(order, order)]).diagonal() ** 2
    curve = np.sort(curve)  # rising, so its place counts the runs from the last one back
    alone = curve[-1 - len(own)]
    left = alone - correlation**2 * (alone - curve[0])
    return float(len(lender.probes) - 1 - np.interp(left, curve, np.arange(len(curve))))


def borrowed_weights(model: Model, x: Floats, influence: Floats) -> tuple[Floats, ...]:
    """Per source, (queries, its rows): what each row's result is multiplied by, to predict at `x`.

    `influence` is that of the model's own rows on the same predictions. Those sum to 1 and set the
    level, so a source's weights sum to 0. Results count as each model has them: on its own scale.
    """
    weights = [np.zeros((len(x), len(one.samples))) for one in model.samples.related]
    for loan in model.target.loans:
        shares_at = partial(_lender_shares, model, loan.lender)
        apart = model.steered(shares_at, x) - influence @ shares_at(model.samples.x)
        weights[loan.lender.place][:, loan.lender.rows] = loan.slope * apart
    return tuple(weights)


def _lender_shares(model: Model, lender: Lender, x: Floats) -> Floats:
    return lender.model.influence(model.spec.features(x))


def borrowed_influence(model: Model, x: Floats, influence: Floats) -> tuple[Floats, ...]:
    """`borrowed_weights`, as shares that compare with `influence` whatever a source's unit is.

    They weight its results as if those had the borrower's spread, and ran the same way.
    """
    shares = list(borrowed_weights(model, x, influence))
    for loan in model.target.loans:
        shares[loan.lender.place] = shares[loan.lender.place] / _exchange_rate(model, loan)
    return tuple(shares)


def _exchange_rate(model: Model, loan: Loan) -> float:
    spread = model.target.forward(model.working_y[~model.spec.pseudo.is_aside]).std()
    return float(np.copysign((spread or 1.0) / loan.lender.spread, loan.slope))


def needs_stand_in(samples: Samples) -> bool:
    """Whether it has a related campaign, and too little of its own for a model."""
    if all(one.is_result for one in samples.related):
        return False
    return bool(
        samples.distinct < limits.MIN_SETTINGS or samples.side.all() or not np.ptp(samples.y)
    )


def stand_in(samples: Samples, options: Options, progress: Progress = silent) -> Model:
    """A model to plan with, for a campaign with too few results for one of its own, or none.

    Its rows are the related campaigns', moved to the level of any own results, and then those
    results. Its error says nothing about the new campaign, and must not be shown.
    """
    sources = [one for one in samples.related if not one.is_result]
    usable = [one.samples.take(one.rows) for one in sources if learnable(one.samples, one.rows)]
    if not usable or samples.classes:
        raise InputError(
            f"To plan from a related campaign, it needs at least {FEWEST_SETTINGS} different "
            "settings, with results that are numbers and differ."
        )
    first, *others = (one.with_limits_from(one) for one in usable)
    parts = [first, *(_spread_like(first, other) for other in others)]
    if not len(samples):
        return fitting.fit(_pooled(samples, parts), options, progress)
    theirs = fitting.fit(_pooled(samples, parts), options, share(progress, 0, 0.5))
    samples = samples.with_limits_from(first)
    offset = np.mean(theirs.spec.measured(samples).y - theirs.mean(samples.features)[:, 0])
    if theirs.target.log:
        parts = [replace(part, y=part.y * np.exp(offset)) for part in parts]
    else:
        parts = [replace(part, y=part.y + offset) for part in parts]
    return fitting.fit(_pooled(samples, [*parts, samples]), options, share(progress, 0.5, 1))


def _spread_like(first: Samples, other: Samples) -> Samples:
    standard = (other.y - other.y.mean()) / other.y.std()
    return replace(other, y=first.y.mean() + first.y.std() * standard)


def _pooled(like: Samples, parts: list[Samples]) -> Samples:
    x = np.vstack([part.features for part in parts])
    side: Ints = np.concatenate([part.side for part in parts])
    pooled = Samples(
        x,
        np.concatenate([part.y for part in parts]),
        like.is_category,
        number_settings(in_canonical_order(x, like.structured)),
        censoring=side if side.any() else None,
        structured=like.structured,
        monotone=like.monotone,
    )
    return without_lacking(pooled)
