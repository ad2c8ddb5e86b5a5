"""Tuning on rows as labs have them: a first search, then bounds and blanks, then outliers."""

import numpy as np

from engine.base import Ints, Progress, share
from engine.base.limits import SMALLEST
from engine.numerics.accidents import Residuals
from engine.numerics.cavity import unseen
from engine.numerics.model import ModelSpec
from engine.numerics.options import Hyperparameters, Options
from engine.numerics.outcome import Numeric
from engine.numerics.outliers import may_doubt, without_outliers
from engine.numerics.pseudo_observations import PseudoObservations
from engine.numerics.samples import Samples
from engine.numerics.tuner import Examined, Tuner, search

EP_ROUNDS = 2  # searches that follow expectation propagation's new pseudo-observations


def tune_robustly(
    tuner: Tuner, progress: Progress, warm: Hyperparameters | None = None
) -> Examined:
    """The first search begins at `warm`, if that has the tuner's scale."""
    if warm and warm.log_scale != tuner.log:
        warm = None
    pseudo = first_guess(tuner)
    tuned = search(tuner.problem(pseudo), share(progress, 0, 0.7), warm)
    found = tuner.examine(tuned, pseudo, share(progress, 0.7, 0.7, "Tuning"))
    for _ in range(EP_ROUNDS if tuner.has_partial_rows else 0):
        found = tuner.retune(found, pseudo.is_doubted, share(progress, 0.8, 0.8, "Tuning"))
    if not may_doubt(tuner.samples, tuner.options):
        return found
    return without_outliers(tuner, found, share(progress, 0.8, 1, "Tuning"))


def first_guess(tuner: Tuner) -> PseudoObservations:
    """Before any model: a bound counts as its limit, a blank feature might explain any result,
    and a result far from all the others is a suspect.
    """
    y, ones = tuner.measured.y, np.ones(len(tuner.samples))
    scaled = Numeric(np.log(y) if tuner.log else y, tuner.measured.side)
    low, median, high = np.quantile(scaled.y, [0.1, 0.5, 0.9])
    sd = max((high - low) / 2.56 or scaled.y.std() or 1.0, SMALLEST)
    residuals = Residuals(tuner.samples, scaled, median * ones, sd * ones)
    doubt = ones * (may_doubt(tuner.samples, tuner.options) & residuals.suspects(ones == 0, 1.0))
    variance = sd**2 * tuner.has_gaps + residuals.variances(doubt)
    return PseudoObservations(residuals.clipped(y, doubt, tuner.log), variance, doubt, 0 * ones)


def extended(samples: Samples, known: Ints, options: Options, tuned: Hyperparameters) -> ModelSpec:
    """A model of all the rows that was scaled and tuned on the `known` ones.

    Each other row is judged by the known ones alone, so its result sways no third row's weight.
    """
    samples = samples.with_limits_from(samples.take(known))
    spec = ModelSpec(samples.take(known), options, tuned)
    pseudo = PseudoObservations.of(samples.y).with_rows(known, spec.pseudo)
    others = np.setdiff1d(np.arange(len(samples)), known)
    if samples.outcome.is_numeric and len(others):
        judge = ModelSpec(spec.samples, options.as_searched(), tuned)
        pseudo = pseudo.with_rows(others, _as_judged_by(judge, samples.take(others)))
    return spec.on(samples, pseudo)


def _as_judged_by(judge: ModelSpec, rows: Samples) -> PseudoObservations:
    """The pseudo-observations of rows that the model has not seen."""
    found = Examined(judge, rows, unseen(judge, rows))
    doubt = found.residuals.doubts(found.residuals.own, found.usual, 1.0)
    return found.pseudo(doubt * may_doubt(judge.samples, judge.options))
