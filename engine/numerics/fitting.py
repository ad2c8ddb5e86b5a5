"""Tune a model on some rows, choosing the target's scale on the way, and solve it."""

from dataclasses import replace

from engine.base import Floats, Progress, share, silent
from engine.numerics.auto import committee
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.loans.lender import lenders
from engine.numerics.model import Model, ModelSpec, Problem, encode
from engine.numerics.options import Hyperparameters, Options
from engine.numerics.pseudo_observations import PseudoObservations
from engine.numerics.robust import first_guess, tune_robustly
from engine.numerics.samples import Samples
from engine.numerics.scale import (
    TRIAL_SETTINGS,
    Scouted,
    log_suits_a_sample,
    may_suit_log,
    misses_more,
    tune_on_better_scale,
)
from engine.numerics.target import can_take_log, spans_decades
from engine.numerics.threads import blas_threads_for
from engine.numerics.tuner import Examined, Tuner, search


def fit(
    samples: Samples,
    options: Options,
    progress: Progress = silent,
    tuned: Hyperparameters | None = None,
    warm: Hyperparameters | None = None,
    scouted: Scouted | None = None,
    weights: Floats | None = None,
) -> Model:
    """With `tuned`, the outcome of an earlier search on the same rows, there is no search.

    With `warm`, that of a search on nearly the same rows, the search starts there, on its scale.
    With `scouted`, found by `scout` on some of these rows, it starts there if it has that scale.
    With `weights` that still solve the model, it is factorised only once that is needed.
    """
    samples = samples.in_unit
    for one in samples.structured:
        one.prepare(samples.features, share(progress, 0, 0.3))
        progress = share(progress, 0.3, 1)
    if samples.related:  # their searches come first, where they can be watched and cancelled
        log = tuned.log_scale if tuned else options.scale == "log"
        lenders(samples, options, log, share(progress, 0, 0.3))
        progress = share(progress, 0.3, 1)
    encoding = encode(samples)
    model = None
    if tuned is None:
        # Setting the limit once spares each of a small table's searches the cost of doing so.
        with blas_threads_for(len(samples)):
            step = share(progress, 0, 0.6)
            spec, model = _tuned(samples, options, encoding, step, warm, scouted)
        if spec.options != options:
            spec, model = ModelSpec(samples, options, spec.tuned, encoding), None
    else:
        spec = ModelSpec(samples, options, tuned, encoding)
    model = model or Model(spec, share(progress, 0.6, 1), weights)
    model.constraints(share(progress, 1, 1))  # found here, where the work can be cancelled
    return model


def tune(samples: Samples, options: Options, progress: Progress = silent) -> Hyperparameters:
    return _tuned(samples.in_unit, options, encode(samples), progress)[0].tuned


def scout(samples: Samples, size: int, options: Options, progress: Progress) -> Scouted:
    """A start for `fit` on `size` settings, among them those of these rows."""
    samples, options = samples.in_unit.with_limits_from(samples), options.as_searched()
    log = options.scale == "log" and can_take_log(samples)
    is_wide = options.scale == "auto" and may_suit_log(samples) and spans_decades(samples)
    if is_wide:
        log = log_suits_a_sample(samples, options, progress)
    is_scale_tried = is_wide and samples.distinct >= TRIAL_SETTINGS
    if samples.structured:  # which kernels they get depends on the rows, so none has a start
        return Scouted(Hyperparameters(1.0, 1.0, log), is_scale_tried)
    tuner = Tuner(samples, options, log, encode(samples))
    problem = tuner.problem(first_guess(tuner))
    found = committee.scouted(problem.encoding, problem.settings, size, options.seed, progress)
    return Scouted(replace(found, log_scale=log), is_scale_tried)


def _tuned(
    samples: Samples,
    options: Options,
    encoding: Encoding,
    progress: Progress,
    warm: Hyperparameters | None = None,
    scouted: Scouted | None = None,
) -> tuple[ModelSpec, Model | None]:
    """The model as searched: unsolved, and solved if that was done on the way."""
    options, samples = options.as_searched(), samples.with_limits_from(samples)
    if not samples.outcome.is_numeric:
        problem = Problem(samples, options, False, PseudoObservations.of(samples.y), encoding)
        return ModelSpec(samples, options, search(problem, progress, warm), encoding), None
    found = _examined(samples, options, encoding, progress, warm, scouted)
    lent = [loan.lender.model.samples.distinct for loan in found.spec.target.loans]
    if lent and samples.distinct >= max(lent):
        # A source that is no larger may bring more of its own errors than it has to teach.
        alone = _examined(
            replace(samples, related=()), options, encoding, share(progress, 1, 1), warm
        )
        if misses_more(found, alone, margin=0, allowed=1):
            return ModelSpec(samples, options, alone.spec.tuned, encoding), None
    return found.spec, found.model


def _examined(
    samples: Samples,
    options: Options,
    encoding: Encoding,
    progress: Progress,
    warm: Hyperparameters | None,
    scouted: Scouted | None = None,
) -> Examined:
    if warm:
        return tune_robustly(Tuner(samples, options, warm.log_scale, encoding), progress, warm)
    if options.scale != "auto" or not may_suit_log(samples):
        tuner = Tuner(samples, options, options.scale == "log", encoding)
        return tune_robustly(tuner, progress, scouted.start if scouted else None)
    return tune_on_better_scale(samples, options, encoding, progress, scouted)
