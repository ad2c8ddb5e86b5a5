"""Tune a model on some rows, choosing the target's scale on the way, and solve it."""

import numpy as np

from engine.base import Progress, share, silent
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.model import Model, ModelSpec, Problem, encode
from engine.numerics.options import Hyperparameters, Options
from engine.numerics.robust import tune_robustly
from engine.numerics.samples import Samples
from engine.numerics.target import can_take_log, spans_decades
from engine.numerics.tuner import Examined, Tuner, search
from engine.numerics.working import Working

SCALE_TRIAL_SETTINGS = 200
LOG_MAY_COST = 1.05  # in RMSE: the error is reported in the user's unit


def fit(
    samples: Samples,
    options: Options,
    progress: Progress = silent,
    tuned: Hyperparameters | None = None,
    warm: Hyperparameters | None = None,
) -> Model:
    """With `tuned`, the outcome of an earlier search on the same rows, there is no search.

    With `warm`, that of a search on nearly the same rows, the search starts there, on its scale.
    """
    for one in samples.structured:
        one.prepare(samples.features, share(progress, 0, 0.3))
        progress = share(progress, 0.3, 1)
    encoding = encode(samples)
    if tuned is None:
        spec, model = _tuned(samples, options, encoding, share(progress, 0, 0.6), warm)
        if spec.options == options:
            return model or Model(spec, share(progress, 0.6, 1))
        tuned = spec.tuned
    return Model(ModelSpec(samples, options, tuned, encoding), share(progress, 0.6, 1))


def tune(samples: Samples, options: Options, progress: Progress = silent) -> Hyperparameters:
    return _tuned(samples, options, encode(samples), progress)[0].tuned


def _tuned(
    samples: Samples,
    options: Options,
    encoding: Encoding,
    progress: Progress,
    warm: Hyperparameters | None = None,
) -> tuple[ModelSpec, Model | None]:
    """The model as searched: unsolved, and solved if that was done on the way."""
    options, samples = options.as_searched(), samples.with_limits_from(samples)
    if not samples.outcome.is_numeric:
        problem = Problem(samples, options, False, Working.of(samples.y), encoding)
        return ModelSpec(samples, options, search(problem, progress, warm), encoding), None
    log = warm.log_scale if warm else options.scale == "log"
    if not warm and options.scale == "auto" and can_take_log(samples) and spans_decades(samples):
        settings = np.random.default_rng(options.seed).permutation(np.unique(samples.setting))
        if len(settings) <= SCALE_TRIAL_SETTINGS:
            found = _better_scale(samples, options, encoding, progress)
            return found.spec, found.model
        trial = samples.take(np.isin(samples.setting, settings[:SCALE_TRIAL_SETTINGS]))
        step, progress = share(progress, 0, 0.5), share(progress, 0.5, 1)
        if can_take_log(trial):
            log = _better_scale(trial, options, encode(trial), step).spec.target.log
    found = tune_robustly(Tuner(samples, options, log, encoding), progress, warm)
    return found.spec, found.model


def _better_scale(
    samples: Samples, options: Options, encoding: Encoding, progress: Progress
) -> Examined:
    """The log scale wins if it makes left-out rows likelier and misses them by no more."""
    linear, logged = trials = [
        tune_robustly(
            Tuner(samples, options, log, encoding), share(progress, log / 2, (log + 1) / 2)
        )
        for log in (False, True)
    ]
    # An accident suits neither scale, and a bound has no density to compare.
    doubters = sum(trial.spec.working.is_doubted.astype(int) for trial in trials)
    is_exact = (doubters == 0) & ~logged.residuals.measured.is_censored
    if not is_exact.any():
        return linear
    surprises, errors = [], []
    for trial in trials:
        target, mean = trial.spec.target, trial.cavity.mean
        y, sd = trial.residuals.measured.y[is_exact], trial.cavity.sd[is_exact]
        z = (y - mean[is_exact]) / sd
        surprises.append(np.log(np.mean(z**2) + 1e-300) / 2 + np.mean(np.log(sd) + target.log * y))
        errors.append(np.sqrt(samples.outcome.losses(target.back(mean))[doubters < 2].mean()))
    wins = surprises[1] < surprises[0] and errors[1] < LOG_MAY_COST * errors[0]
    return logged if wins else linear
