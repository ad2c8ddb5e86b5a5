"""A baseline with no formula is unknown at an imagined run, which takes the nearest run's.

That guess misses as neighbouring runs differ, the more so the further it is carried: a linear
variogram.
"""

import math
from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.dataset import Dataset
from engine.explanation.applicability import applicability_of
from engine.numerics.model import Model, Posterior
from engine.numerics.samples import Samples, baseline_column

MOST_COMPARED = 300  # settings, each with its nearest neighbour


def nearest_rows(samples: Samples, x: Floats) -> Ints:
    """Per query: the first row of the nearest setting, which lends it a baseline."""
    return np.asarray(_first_rows(samples)[applicability_of(samples).nearest(x)])


class GuessedBaseline:
    """The variance that some queries owe to a guessed baseline, on the modelled scale."""

    def __init__(self, data: Dataset, model: Model, x: Floats) -> None:
        self.variance: Floats = np.zeros(len(x))  # zero where the estimate is the run's own
        samples, estimate = data.samples, model.target.estimate
        if estimate is None or data.fields[-1].is_computed or not len(x):
            return
        runs = samples.x[_first_rows(samples)]
        runs = runs[~np.isnan(baseline_column(runs))]
        if len(runs) < 2:
            return

        def place(rows: Floats) -> Floats:
            return model.spec.encoding.standardized(model.spec.features(rows))

        self._lender = nearest_rows(samples, x)
        lent = samples.x[self._lender]
        self._steps = place(x) - place(lent)
        self._distance = np.linalg.norm(self._steps, axis=1)
        effects = model.estimate_slope * estimate.centred(baseline_column(runs))
        of_unrelated_runs = 2 * effects.var()
        variance = _variogram_slope(place(runs), effects) * self._distance
        is_guessed = baseline_column(x) == baseline_column(lent)
        self.variance = np.where(is_guessed, np.minimum(variance, of_unrelated_runs), 0.0)

    def covariance_with(self, query: int) -> Floats:
        """Guesses that are carried the same way from one run miss alike (Brownian motion)."""
        if not self.variance[query]:
            return np.zeros(len(self.variance))
        apart = np.linalg.norm(self._steps - self._steps[query], axis=1)
        shared = (self._distance + self._distance[query] - apart) / 2
        scale = np.sqrt(self.variance / np.maximum(self._distance, 1e-300))
        return np.where(self._lender == self._lender[query], shared * scale * scale[query], 0.0)


def widened(posterior: Posterior, variance: Floats | float) -> Posterior:
    return replace(
        posterior,
        latent_sd=np.hypot(posterior.latent_sd, np.sqrt(variance)),
        predictive_sd=np.hypot(posterior.predictive_sd, np.sqrt(variance)),
    )


def _first_rows(samples: Samples) -> Ints:
    return np.unique(samples.setting, return_index=True)[1]


def _variogram_slope(places: Floats, values: Floats) -> float:
    """The squared difference between nearest neighbours, per unit of their distance."""
    from scipy.spatial.distance import cdist

    some = np.arange(0, len(places), math.ceil(len(places) / MOST_COMPARED))
    distances = cdist(places[some], places)
    distances[np.arange(len(some)), some] = np.inf
    squared = (values[some] - values[distances.argmin(axis=1)]) ** 2
    return float(squared.sum() / max(distances.min(axis=1).sum(), 1e-12))
