"""How unlike two settings are, as a model sees them."""

import numpy as np

from engine.base import Floats
from engine.numerics.model import Model


def kernel_distance(model: Model, x: Floats) -> Floats:
    """(queries, settings): the prior standard deviation of the difference between the two.

    Unlike the similarity, this counts the trends, which often carry most of an effect.
    """
    squares, ours, theirs = [], model.target.estimate_basis(x), model.settings.estimate
    # Rows are not alike for having the same cheap estimate.
    by_estimate = 0.0 if ours is None or theirs is None else (ours[:, None] - theirs) ** 2
    for ridge, answer in zip(model.ridges, model.ask(x), strict=True):
        own = (answer.points.gain**2 * answer.points.at_self)[:, None]
        squared = answer.kernel * ridge.points.gain  # the rest is in place: it may be large
        squared *= -2 * answer.points.gain[:, None]
        squared += own
        squared += ridge.prior_variance - by_estimate
        squared *= ridge.power
        squares.append(squared)
    return np.asarray(np.sqrt(model.spec.average(squares).clip(0, np.inf)))
