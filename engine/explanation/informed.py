"""Predictions for runs that already have some of their other results.

A run's other result tells where the related surface lies at its setting. It also tells how that
one run strayed from the surface, and a run that strays in one result may stray in both.
Where neither surface is well known, a straight line from one result to the other may say more.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.numerics import calibration
from engine.numerics.leave_out import leave_one_out
from engine.numerics.loans.lender import Lender
from engine.numerics.model import Model
from engine.numerics.related import Related
from engine.numerics.samples import Samples
from engine.validation.nested import LEVEL, Validation

FEWEST_TESTED = 6  # held-out runs that have the same other results, to judge an interval by
LINE_SHARES = (0.0, 0.5, 1.0)  # of the way from the model's prediction to the line's
LINE_EXPLAINS = 0.5  # the least share of the variance, for a line to be tried
CHANCE_T = 2.0  # a link whose squared t is below this is left out, and one near it is shrunk


@dataclass(frozen=True, eq=False)
class Informed:
    """Per query, in the result's unit. A query that leans on nothing has its usual prediction."""

    value: Floats
    low: Floats
    high: Floats
    leans_on: Bools  # (queries, sources)


def informed(
    validation: Validation,
    x: Floats,
    others: Floats,
    groups: Ints | None = None,
    level: float = LEVEL,
) -> Informed:
    """`others` is (queries, sources), in the order of `samples.related`: each query's own result
    there, or NaN. The query may be among the source's rows or not.

    They are leaned on only if that helped the held-out runs, whose misses then set the interval.
    """
    model = validation.model
    posterior = model.posterior(x, groups=groups)
    mean, reach = posterior.mean[:, 0], validation.quantile(level) * posterior.predictive_sd
    shifts = _shifts(model, x, others)
    gaps = _gaps_to_line(model, mean + shifts.sum(axis=1), others)
    could_lean = (shifts != 0) | (gaps != 0)
    leans_on = np.zeros_like(could_lean)
    for sources in np.unique(could_lean[could_lean.any(axis=1)], axis=0):
        if (tested := _held_out_test(validation, sources)) is None:
            continue
        line_share, z = tested
        rows = np.flatnonzero((could_lean == sources).all(axis=1))
        moves = shifts[rows] + line_share * gaps[rows]
        leans_on[rows] = moves != 0
        mean[rows] += moves.sum(axis=1)
        own_reach = calibration.conformal_quantile(z, len(z), level) * _own_sd(model, x[rows])
        reach[rows] = np.where(moves.any(axis=1), own_reach, reach[rows])
    back = model.target.back
    return Informed(back(mean), back(mean - reach), back(mean + reach), leans_on)


def _held_out_test(validation: Validation, sources: Bools) -> tuple[float, Floats] | None:
    """The line's best share, and the standardised misses of the runs with these other results.

    None if knowing them did not help.
    """
    others = np.where(sources, _other_results(validation.model.samples), np.nan)
    is_tested = validation.calibrating & np.isfinite(others[:, sources]).all(axis=1)
    if is_tested.sum() < FEWEST_TESTED:
        return None
    z, plain_z = [], []
    for index in np.unique(validation.fold_of_row[is_tested]).tolist():
        rows = np.flatnonzero(is_tested & (validation.fold_of_row == index))
        model, tested = validation.fold_model(index), validation.samples.take(rows)
        measured, sd = model.spec.measured(tested), _own_sd(model, tested.x)
        mean = validation.held_out.mean[rows, 0]
        shifted = mean + _shifts(model, tested.x, others[rows]).sum(axis=1)
        gap = _gaps_to_line(model, shifted, others[rows]).sum(axis=1)
        plain_z.append(measured.misses(mean) / sd)
        z.append([measured.misses(shifted + share * gap) / sd for share in LINE_SHARES])
    by_share = np.concatenate(z, axis=1)
    losses = np.sum(by_share**2, axis=1)
    best = int(losses.argmin())
    if losses[best] >= np.sum(np.concatenate(plain_z) ** 2):
        return None
    return LINE_SHARES[best], by_share[best]


def _gaps_to_line(model: Model, mean: Floats, others: Floats) -> Floats:
    """(queries, sources): from `mean` to the least-squares line on the closest other result."""
    gaps, own = np.zeros(others.shape), _other_results(model.samples)
    if model.target.log:  # results that go by ratios are compared by ratios
        own, others = (np.log(np.where(one > 0, one, np.nan)) for one in (own, others))
    is_sound = (model.samples.side == 0) & ~model.is_doubted
    y = model.spec.measured(model.samples).y
    closest = LINE_EXPLAINS
    for place in (lender.place for lender in model.spec.lenders if lender.is_result):
        rows = is_sound & np.isfinite(own[:, place])
        if rows.sum() < FEWEST_TESTED - 1 or not (np.ptp(own[rows, place]) and np.ptp(y[rows])):
            continue
        explained = np.corrcoef(own[rows, place], y[rows])[0, 1] ** 2
        if explained > closest:
            line = np.polynomial.Polynomial.fit(own[rows, place], y[rows], 1)
            closest, gaps = explained, np.zeros(others.shape)
            gaps[:, place] = np.nan_to_num(line(others[:, place]) - mean)
    return gaps


def _own_sd(model: Model, x: Floats) -> Floats:
    """Of one measurement, by the lead member: that knows nothing of a source's uncertainty."""
    answer = model.ridges[0].ask(model.spec.features(x), None)
    variance = answer.variance + answer.noise_variance + model.known_variance
    return np.asarray(model.settings.spread * np.sqrt(variance))


def _shifts(model: Model, x: Floats, others: Floats) -> Floats:
    """(queries, sources): how far each other result moves a prediction, on the modelled scale."""
    shifts = np.zeros(others.shape)
    lenders = [lender for lender in model.spec.lenders if lender.is_result]
    if not lenders:
        return shifts
    slopes = {loan.lender: loan.slope for loan in model.target.loans}
    own = _other_results(model.samples)
    misses = model.spec.measured(model.samples).misses(leave_one_out(model).mean[:, 0])
    for lender in lenders:
        split = partial(_split_innovation, lender, lender in slopes)
        _, residuals = split(model.samples.features, own[:, lender.place])
        residuals[model.is_doubted] = 0
        link = _shrunk_slope(residuals[residuals != 0], misses[residuals != 0])
        misses = misses - link * residuals
        moved, residual = split(model.spec.features(x), others[:, lender.place])
        shifts[:, lender.place] = slopes.get(lender, 0.0) * moved + link * residual
    return shifts


def _split_innovation(
    lender: Lender, is_used: bool, features: Floats, results: Floats
) -> tuple[Floats, Floats]:
    """How far each result moves the lender's surface, and its residual from the moved one."""
    model = lender.model
    is_known = results > 0 if model.target.log else np.isfinite(results)
    if not is_used:  # the prediction has heard nothing of this result, so all of it is residual
        innovation = model.target.forward(results) - lender.unseen_mean(features)
        return np.zeros(len(results)), np.where(is_known, innovation, 0.0)
    posterior = model.posterior(features)
    innovation = np.where(is_known, model.target.forward(results) - posterior.mean[:, 0], 0.0)
    gain = (posterior.latent_sd / posterior.predictive_sd) ** 2
    gain[lender.has_learned(features, results)] = 0
    return gain * innovation, (1 - gain) * innovation


def _shrunk_slope(residuals: Floats, misses: Floats) -> float:
    """The least-squares slope, less the part of it that chance would give."""
    if len(residuals) < FEWEST_TESTED - 1:
        return 0.0
    sum_of_squares = residuals @ residuals
    slope = residuals @ misses / sum_of_squares
    variance = np.sum((misses - slope * residuals) ** 2) / (len(residuals) - 1) / sum_of_squares
    if slope**2 <= CHANCE_T * variance:
        return 0.0
    return float(slope - CHANCE_T * variance / slope)


def _other_results(samples: Samples) -> Floats:
    """(rows, sources): what each of these runs measured in each other result, or NaN."""
    return np.column_stack([_of_same_run(source, len(samples)) for source in samples.related])


def _of_same_run(source: Related, rows: int) -> Floats:
    results = np.full(rows, np.nan)
    for runs in source.ties[:1]:
        _, own, theirs = np.intersect1d(runs.own, runs.theirs, return_indices=True)
        results[own] = np.where(source.samples.side == 0, source.samples.y, np.nan)[theirs]
    return results
