"""The two moves that robust tuning is made of: a search, and a look at each row's residual."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats, Progress, share
from engine.numerics import censoring, textbook
from engine.numerics.accidents import Residuals
from engine.numerics.auto import committee
from engine.numerics.cavity import Cavity, left_out
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.loans import loan
from engine.numerics.model import Model, ModelSpec, Problem
from engine.numerics.options import Hyperparameters, Options
from engine.numerics.pseudo_observations import PseudoObservations
from engine.numerics.samples import Samples
from engine.numerics.target import as_measured, log_floor

EP_SWEEPS, DAMPING = 3, 0.7
START_AFRESH = 1.3  # if the suspects made up so much of the spread, they misled the last search


@dataclass(frozen=True, eq=False)
class Examined:
    """Some rows against what a model expects of each without having seen it."""

    spec: ModelSpec
    samples: Samples
    cavity: Cavity
    model: Model | None = None  # of `spec`, if it was solved on the way

    @cached_property
    def residuals(self) -> Residuals:
        measured = self.spec.measured(self.samples)
        return Residuals(self.samples, measured, self.cavity.mean, self.cavity.sd)

    def pseudo(self, doubt: Floats, peak: Floats | float = 0.0) -> PseudoObservations:
        """The rows' next pseudo-observations, with this much doubt in each."""
        measured = self.residuals.measured
        value, variance = self.samples.y, self.cavity.gaps + self.residuals.variances(doubt)
        if measured.is_censored.any():
            beyond, vagueness = censoring.sites(measured, self.cavity)
            value = np.where(measured.is_censored, self.spec.target.inverse(beyond), value)
            variance += vagueness
        value = self.residuals.clipped(value, doubt, self.spec.target.log)
        return PseudoObservations(value, variance, doubt, peak + np.zeros(len(doubt)))

    @property
    def usual(self) -> Floats:
        """The results of the model's ordinary rows."""
        pseudo = self.spec.pseudo
        return self.spec.target.forward(pseudo.value[~pseudo.is_aside])


class Tuner:
    """For results that are numbers, on one scale."""

    def __init__(self, samples: Samples, options: Options, log: bool, encoding: Encoding) -> None:
        self.samples, self.options, self.log, self._encoding = samples, options, log, encoding
        self.measured = as_measured(samples, log_floor(samples, log))
        self.has_gaps = np.isnan(samples.x).any(axis=1)
        self.has_partial_rows = bool(self.has_gaps.any() or self.measured.is_censored.any())

    def problem(self, pseudo: PseudoObservations) -> Problem:
        return Problem(self.samples, self.options, self.log, pseudo, self._encoding)

    def spec(self, tuned: Hyperparameters, pseudo: PseudoObservations) -> ModelSpec:
        tuned = replace(tuned, adjustments=pseudo.adjustments(self.samples.y))
        return ModelSpec(self.samples, self.options, tuned, self._encoding)

    def search_again(
        self, last: Examined, pseudo: PseudoObservations, progress: Progress
    ) -> Hyperparameters:
        problem = self.problem(pseudo)
        is_near = last.spec.settings.spread < START_AFRESH * problem.settings.spread
        return search(problem, progress, last.spec.tuned if is_near else None)

    def examine(
        self, tuned: Hyperparameters, pseudo: PseudoObservations, progress: Progress
    ) -> Examined:
        """Bounds and blanks are first settled by expectation propagation's parallel sweeps."""
        found = self._left_out(tuned, pseudo, progress)
        for _ in range(EP_SWEEPS if self.has_partial_rows else 0):
            new = found.pseudo(pseudo.doubt)
            pseudo = replace(new, value=pseudo.value + DAMPING * (new.value - pseudo.value))
            found = self._left_out(tuned, pseudo, progress)
        return found

    def retune(self, last: Examined, aside: Bools, progress: Progress) -> Examined:
        """Search again without the rows set aside, and look at every row anew."""
        pseudo = last.pseudo(aside.astype(float))
        tuned = self.search_again(last, pseudo, progress)
        return self.examine(tuned, pseudo, share(progress, 1, 1))

    def _left_out(
        self, tuned: Hyperparameters, pseudo: PseudoObservations, progress: Progress
    ) -> Examined:
        spec = self.spec(tuned, pseudo)
        return Examined(spec, self.samples, *left_out(spec, progress))


def search(
    problem: Problem, progress: Progress, warm: Hyperparameters | None = None
) -> Hyperparameters:
    """One search for the kernel's hyperparameters, with the rows as `problem` has them."""
    progress(0, "Tuning")
    encoding, settings, options = problem.encoding, problem.settings, problem.options
    if not encoding.width:
        tuned = Hyperparameters(1.0, 1.0)
    elif options.model == "textbook":
        tuned = textbook.tune(encoding, settings, options, progress, warm)
    else:
        tuned = committee.tune(encoding, settings, options.seed, progress, warm)
        tuned = loan.with_share(problem.target.loans, tuned, encoding, settings)
    return replace(tuned, log_scale=problem.target.log)
