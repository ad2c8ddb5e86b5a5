"""A baseline with no formula is unknown at an imagined run, which takes the nearest run's.

That guess misses as neighbouring runs differ, the more so the further it is carried: a linear
variogram.
"""

from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.dataset import Dataset
from engine.explanation.applicability import applicability_of
from engine.numerics.model import Model, Posterior
from engine.numerics.samples import Samples, baseline_column

MOST_COMPARED = 300  # settings, each with its nearest neighbour


def nearest_rows(samples: Samples, x: Floats) -> Ints:
    """Per query: the row that lends it a baseline."""
    return np.asarray(_first_rows(samples)[applicability_of(samples).nearest(x)])


def guess_variance(data: Dataset, model: Model, x: Floats) -> Floats:
    """Per query, on the modelled scale. It is zero where the estimate is the run's own."""
    samples, estimate = data.samples, model.target.estimate
    if estimate is None or data.fields[-1].is_computed or not len(x):
        return np.zeros(len(x))
    lent = samples.x[nearest_rows(samples, x)]
    is_guessed = baseline_column(x) == baseline_column(lent)
    runs = samples.x[_first_rows(samples)]
    runs = runs[~np.isnan(baseline_column(runs))]
    if len(runs) < 2 or not is_guessed.any():
        return np.zeros(len(x))

    def place(rows: Floats) -> Floats:
        return model.spec.encoding.standardized(model.spec.features(rows))

    effects = model.estimate_slope * estimate.centred(baseline_column(runs))
    distance = np.linalg.norm(place(x) - place(lent), axis=1)
    of_unrelated_runs = 2 * effects.var()
    variance = np.minimum(_variogram_slope(place(runs), effects) * distance, of_unrelated_runs)
    return np.where(is_guessed, variance, 0.0)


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

    some = np.arange(0, len(places), -(-len(places) // MOST_COMPARED))
    distances = cdist(places[some], places)
    distances[np.arange(len(some)), some] = np.inf
    squared = (values[some] - values[distances.argmin(axis=1)]) ** 2
    return float(squared.sum() / max(distances.min(axis=1).sum(), 1e-12))
