"""Turn held-out misses into honest intervals, and held-out scores into probabilities."""

import math

import numpy as np

from engine.base import Floats, InputError

INVERSE_TEMPERATURES = np.geomspace(0.05, 60, 60)


def conformal_quantile(z: Floats, clusters: float, level: float) -> float:
    """How many of the model's standard deviations cover `level` of new measurements."""
    if not 0 < level < 1:
        raise InputError("An interval's level must lie between 0 and 1.")
    size = np.abs(z)
    wanted = level * (clusters + 1) / clusters
    if wanted <= 1:
        return float(np.quantile(size, wanted, method="inverted_cdf"))
    from scipy.special import stdtrit  # too few rows to see that far into the tail

    return float(max(size.max(), math.sqrt(np.mean(size**2)) * stdtrit(clusters, (1 + level) / 2)))


def probabilities(scores: Floats, inverse_temperature: float) -> Floats:
    odds = np.exp(inverse_temperature * (scores - scores.max(axis=-1, keepdims=True)))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def fit_inverse_temperature(scores: Floats, labels: Floats) -> float:
    """The likeliest softmax scale. Labels are softened, so few rows never give certainty."""
    rows, classes = scores.shape
    truth = (np.eye(classes)[labels.astype(int)] * rows + 1) / (rows + classes)
    surprise = [
        -np.sum(truth * np.log(probabilities(scores, inverse_temperature) + 1e-300))
        for inverse_temperature in INVERSE_TEMPERATURES
    ]
    return float(INVERSE_TEMPERATURES[np.argmin(surprise)])
