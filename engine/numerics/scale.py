"""Choose between the linear and the log scale, by how likely each makes rows left out."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base import Floats, Progress, share
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.model import encode
from engine.numerics.options import Hyperparameters, Options
from engine.numerics.robust import first_guess, tune_robustly
from engine.numerics.samples import Samples
from engine.numerics.target import can_take_log, spans_decades
from engine.numerics.tuner import Examined, Tuner

TRIAL_SETTINGS = 200
LEAST_SPAN = 2  # the 95th percentile over the 5th; below it a logarithm is all but straight
CLEAR, DECISIVE = 2.0, 3.0  # standard errors
LOG_MAY_COST = 1.05  # in RMSE


@dataclass(frozen=True)
class Scouted:
    """A start for the search, found on some of the rows."""

    start: Hyperparameters
    is_scale_tried: bool  # a sample of those rows chose its scale, so no other sample need do so


def may_suit_log(samples: Samples) -> bool:
    if not can_take_log(samples):
        return False
    low, high = np.quantile(samples.y, [0.05, 0.95])
    return spans_decades(samples) or bool(samples.y.min() > 0 and high > LEAST_SPAN * low)


def tune_on_better_scale(
    samples: Samples,
    options: Options,
    encoding: Encoding,
    progress: Progress,
    scouted: Scouted | None = None,
) -> Examined:
    """Over decades the log scale is the likelier. Within them it has to be clearly better."""
    is_wide, start = spans_decades(samples), scouted.start if scouted else None
    if is_wide and samples.distinct > TRIAL_SETTINGS:
        if scouted and scouted.is_scale_tried:
            log = scouted.start.log_scale
        else:
            log = log_suits_a_sample(samples, options, share(progress, 0, 0.5))
        return tune_robustly(Tuner(samples, options, log, encoding), share(progress, 0.5, 1), start)
    tuner = Tuner(samples, options, False, encoding)
    linear = tune_robustly(tuner, share(progress, 0, 0.7), start)
    tuner, progress = Tuner(samples, options, True, encoding), share(progress, 0.7, 1)
    if not is_wide:
        # The linear scale's hyperparameters are enough to tell if a second search is hopeless.
        untuned = replace(linear.spec.tuned, log_scale=True)
        glance = tuner.examine(untuned, first_guess(tuner), share(progress, 0, 0))
        is_costly = samples.distinct > TRIAL_SETTINGS
        if not _is_likelier(glance, linear, margin=1 if is_costly else -1):
            return linear
    logged = tune_robustly(tuner, progress)
    if is_wide and _is_likelier(logged, linear, margin=DECISIVE):
        return logged
    is_likelier = _is_likelier(logged, linear, margin=0 if is_wide else CLEAR)
    is_worse = misses_more(logged, linear, CLEAR if is_wide else 0, allowed=LOG_MAY_COST)
    return logged if is_likelier and not is_worse else linear


def log_suits_a_sample(samples: Samples, options: Options, progress: Progress) -> bool:
    settings = np.random.default_rng(options.seed).permutation(np.unique(samples.setting))
    trial = samples.take(np.isin(samples.setting, settings[:TRIAL_SETTINGS]))
    if not can_take_log(trial):
        return False
    return tune_on_better_scale(trial, options, encode(trial), progress).spec.target.log


def _is_likelier(logged: Examined, linear: Examined, margin: float) -> bool:
    # An accident suits neither scale, and a bound has no density to compare.
    is_doubted = logged.spec.pseudo.is_doubted | linear.spec.pseudo.is_doubted
    rows = np.flatnonzero(~is_doubted & ~logged.residuals.measured.is_censored)

    def surprises(trial: Examined) -> Floats:
        y, sd = trial.residuals.measured.y[rows], trial.cavity.sd[rows]
        squares = ((y - trial.cavity.mean[rows]) / sd) ** 2
        variance = squares.mean() + 1e-300  # each scale's intervals are calibrated
        jacobian = y if trial.spec.target.log else 0.0
        return np.asarray((np.log(variance) + squares / variance) / 2 + np.log(sd) + jacobian)

    return len(rows) > 1 and _is_above_zero(surprises(linear) - surprises(logged), margin)


def misses_more(first: Examined, second: Examined, margin: float, allowed: float) -> bool:
    """In the result's own unit, where the largest results decide. `allowed` is a ratio of RMSEs."""
    rows = ~(first.spec.pseudo.is_doubted & second.spec.pseudo.is_doubted)
    ours, theirs = (
        trial.samples.outcome.losses(trial.spec.target.back(trial.cavity.mean))[rows]
        for trial in (first, second)
    )
    excess = ours - allowed**2 * theirs
    return _is_above_zero(excess / (np.abs(excess).max() or 1.0), margin)


def _is_above_zero(values: Floats, standard_errors: float) -> bool:
    return bool(values.mean() > standard_errors * values.std() / len(values) ** 0.5)
