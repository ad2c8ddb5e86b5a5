"""Each row predicted from the rows before it, by extending one factorisation."""

from dataclasses import replace

import numpy as np

from engine.base import Floats, Progress, silent
from engine.numerics import lapack
from engine.numerics.model import Model
from engine.numerics.options import Hyperparameters, Options
from engine.numerics.robust import extended
from engine.numerics.samples import Samples


def predict_in_order(
    samples: Samples,
    options: Options,
    tuned: Hyperparameters,
    known: int,
    progress: Progress = silent,
) -> Floats:
    """Predict rows `known` onwards. Every row must be a setting of its own.

    Row i of a Cholesky factor extends the factor of the rows above it and looks at no row
    below, so one sweep gives every one-step-ahead miss.
    """
    ordered = replace(samples, setting=np.arange(len(samples)))
    spec = extended(ordered, np.arange(known), options, tuned)
    y, weight = spec.settings.y, spec.settings.centre_share[:, None]
    before = np.maximum(np.cumsum(weight, axis=0) - weight, 1e-12)
    past_mean = (np.cumsum(weight * y, axis=0) - weight * y) / before
    misses = []
    for ridge in Model(spec, progress).ridges:
        gain = ridge.points.gain
        news, level = (
            lapack.whiten(ridge.factor, ridge.y.T).T,
            lapack.whiten(ridge.factor, 1 / gain),
        )
        misses.append((gain * ridge.factor.diagonal())[:, None] * (news - level.T * past_mean))
    return spec.decide(spec.restore(y - spec.average(misses), samples.x))[known:]
