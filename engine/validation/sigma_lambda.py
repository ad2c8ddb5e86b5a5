"""Held-out error over the plane of σ and λ, on the validation's own folds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Floats, Progress
from engine.numerics.model import Model, ModelSpec
from engine.numerics.surface import predict_over_lambdas
from engine.numerics.threads import side_by_side
from engine.validation.nested import Validation
from engine.validation.thinning import compared_rows

MOST_SETTINGS = 450  # per fold: an eigendecomposition costs a dozen solves
MOST_TESTED = 1000
SIGMA_STEPS, LAMBDA_STEPS = 21, 41


@dataclass(frozen=True, eq=False)
class ErrorSurface:
    sigmas: Floats
    lambdas: Floats
    error: Floats  # (σ, λ); NaN where not yet computed
    sampled: int  # the settings that each fold was cut to, or 0

    @property
    def caveat(self) -> str:
        cut = f"Each fold is cut to {self.sampled} settings here, so the errors are higher."
        return cut if self.sampled else ""

    @property
    def best(self) -> tuple[float, float]:
        across, up = np.unravel_index(np.nanargmin(self.error), self.error.shape)
        return float(self.sigmas[across]), float(self.lambdas[up])


def ranges(model: Model, nearest: float) -> tuple[tuple[float, float], tuple[float, float]]:
    """The stretch of σ and of λ that the sliders and the map cover. Sliding never changes it."""
    options, tuned = model.spec.options, model.spec.tuned
    sigmas = (tuned.sigma, options.sigma or tuned.sigma, nearest)
    lambdas = (tuned.lam, options.lam or tuned.lam)
    return (
        (min(sigmas) / 8, max(sigmas) * 100),
        (min(1e-6, min(lambdas) / 3), max(1e3, max(lambdas) * 3)),
    )


def surface(validation: Validation, progress: Progress) -> Iterator[ErrorSurface]:
    """Yields after each σ, from the middle outwards."""
    samples, spec = validation.samples, validation.model.spec
    sigma_range, lam_range = ranges(validation.model, validation.model.nearest_sigma)
    sigmas = np.geomspace(*sigma_range, SIGMA_STEPS)
    lambdas = np.geomspace(*lam_range, LAMBDA_STEPS)
    random = np.random.default_rng(validation.options.seed)
    specs: list[ModelSpec] = []
    for index, fold in enumerate(validation.folds):
        progress(0, "Mapping σ and λ")
        kept = random.permutation(np.unique(samples.repeat[fold.train]))[:MOST_SETTINGS]
        specs.append(
            validation.fold_spec(index, fold.train[np.isin(samples.repeat[fold.train], kept)])
        )
    is_cut = any(
        len(d.samples) < len(f.train) for d, f in zip(specs, validation.folds, strict=True)
    )
    found = ErrorSurface(
        sigmas, lambdas, np.full((SIGMA_STEPS, LAMBDA_STEPS), np.nan), MOST_SETTINGS * is_cut
    )
    for done, step in enumerate(np.argsort(np.abs(np.log(sigmas / spec.tuned.sigma)))):

        def fold_losses(index: int, done: int = done, sigma: float = sigmas[step]) -> Floats:
            progress(done / SIGMA_STEPS, "Mapping σ and λ")
            rows = compared_rows(validation.folds[index], validation.model.is_doubted, MOST_TESTED)
            tested = validation.as_tested(rows)
            factors = (sigma / spec.sigma, lambdas / spec.lam)
            return tested.outcome.losses(predict_over_lambdas(specs[index], tested, *factors))

        losses = np.hstack(side_by_side(fold_losses, range(len(specs)), samples.size))
        error = found.error.copy()
        error[step] = samples.outcome.error(losses.mean(axis=1))
        yield (found := replace(found, error=error))
