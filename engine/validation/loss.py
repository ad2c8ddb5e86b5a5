"""Errors with their standard errors, from the losses of rows that come in clusters."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints
from engine.numerics.outcome import Outcome


@dataclass(frozen=True)
class Estimate:
    value: float
    se: float  # standard error


def mean_of(values: Floats, cluster: Ints) -> Estimate:
    """Rows of one unit are not independent, so the standard error counts units."""
    mean = values.mean()
    totals = np.bincount(np.unique(cluster, return_inverse=True)[1], values - mean)
    if len(totals) < 2:
        return Estimate(float(mean), float(abs(mean)))
    return Estimate(float(mean), float(np.std(totals, ddof=1) * len(totals) ** 0.5 / len(values)))


def error_of(loss: Floats, cluster: Ints, outcome: Outcome) -> Estimate:
    scale = float(loss.max()) or 1.0  # squares of squares could overflow
    mean = mean_of(loss / scale, cluster)
    error = float(outcome.error(scale * mean.value))
    return Estimate(error, scale / outcome.loss_per_error(error, error) * mean.se)


def error_change(loss: Floats, reference: Floats, cluster: Ints, outcome: Outcome) -> Estimate:
    """The error of `loss` less that of `reference`, paired row by row."""
    ours, theirs = (float(outcome.error(each.mean())) for each in (loss, reference))
    return mean_of((loss - reference) / outcome.loss_per_error(ours, theirs), cluster)


def effective_size(values: Floats, cluster: Ints) -> float:
    """How many independent rows would give their mean as surely: from the clusters to the rows."""
    clusters, se = len(np.unique(cluster)), mean_of(values, cluster).se
    return float(np.clip(values.var() / max(se**2, 1e-300), clusters, len(values)))
