"""Bias, slope and SEP of predictions on an independent test set, as ISO 12099 defines them."""

import math
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints
from engine.validation.loss import mean_of

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Figure:
    value: float
    margin: float | None  # half its confidence interval; None with too few independent rows

    def differs_from(self, ideal: float) -> bool:
        return self.margin is not None and abs(self.value - ideal) > self.margin


@dataclass(frozen=True)
class Agreement:
    bias: Figure  # the mean of predicted − measured
    sep: float | None  # the standard deviation of those differences
    slope: Figure | None  # of measured on predicted; None if the predictions do not vary
    intercept: float | None


def agreement_of(measured: Floats, predicted: Floats, cluster: Ints) -> Agreement:
    """Rows of one cluster miss together, so the margins count clusters, not rows."""
    cluster = np.unique(cluster, return_inverse=True)[1]
    errors, clusters = predicted - measured, int(cluster.max()) + 1
    mean = mean_of(errors, cluster)
    bias = Figure(mean.value, _margin(mean.se, clusters - 1))
    sep = float(errors.std(ddof=1)) if len(errors) > 1 else None
    if len(errors) < 3 or np.ptp(predicted) <= 1e-9 * np.abs(predicted).max():
        return Agreement(bias, sep, None, None)
    slope = _slope(measured - measured.mean(), predicted - predicted.mean(), cluster)
    return Agreement(bias, sep, slope, float(measured.mean() - slope.value * predicted.mean()))


def _slope(y: Floats, x: Floats, cluster: Ints) -> Figure:
    """Least squares, of centred values."""
    rows, clusters = len(x), int(cluster.max()) + 1
    slope = float(x @ y / (x @ x))
    se = math.sqrt(np.sum((y - slope * x) ** 2) / (rows - 2) / (x @ x))
    if 1 < clusters < rows:
        se = max(se, _jackknife_se(y, x, cluster))
    return Figure(slope, _margin(se, min(rows - 2, clusters - 1)))


def _jackknife_se(y: Floats, x: Floats, cluster: Ints) -> float:
    """Of the slope, from leaving out each cluster in turn."""
    count, sum_x, sum_y, sum_xx, sum_xy = (
        term.sum() - np.bincount(cluster, term) for term in (np.ones(len(x)), x, y, x * x, x * y)
    )
    spread = sum_xx - sum_x**2 / count
    if spread.min() <= 1e-9 * (x @ x):  # one cluster alone gives the line its slope
        return math.inf
    slopes = (sum_xy - sum_x * sum_y / count) / spread
    return math.sqrt((len(slopes) - 1) * slopes.var())


def _margin(se: float, degrees_of_freedom: int) -> float | None:
    from scipy.special import stdtrit

    if degrees_of_freedom < 1 or math.isinf(se):
        return None
    return se * float(stdtrit(degrees_of_freedom, (1 + CONFIDENCE) / 2))
