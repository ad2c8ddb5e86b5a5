"""The guess that a model of curves has to beat: the shape that all the runs share."""

import numpy as np

from engine.base import Floats, Ints
from engine.numerics.samples import Samples

STRAY = 1e-9  # the weight of a run at a time that it did not reach, which counts if none did


def null_guess(samples: Samples, train: Ints, test: Ints) -> Floats:
    """Per tested row: the best guess that heeds no factor."""
    known = samples.take(train)
    if samples.has_curves:
        return average_curve(known, samples.along[test])
    return np.full(len(test), known.outcome.null_prediction())


def average_curve(known: Samples, at: Floats) -> Floats:
    """The mean of the runs' curves at these places, each drawn straight from point to point."""
    along, is_by_ratio = known.along, known.ratio_floor is not None
    y = np.log(np.maximum(known.y, known.ratio_floor)) if known.ratio_floor else known.y
    total, weight = np.zeros(len(at)), np.zeros(len(at))
    for rows in known.rows_of_runs:
        share = np.where((at >= along[rows[0]]) & (at <= along[rows[-1]]), 1.0, STRAY)
        total += share * np.interp(at, along[rows], y[rows])
        weight += share
    return np.exp(total / weight) if is_by_ratio else total / weight
