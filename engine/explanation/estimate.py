"""What the model learned of a cheap estimate: the slope of the result on it."""

from dataclasses import dataclass

import numpy as np

from engine.numerics import lapack
from engine.numerics.model import Model

REACH = 1.645  # standard deviations, for a 90% interval


@dataclass(frozen=True)
class Slope:
    """With the other inputs held, and on the scales that the model uses for the two."""

    value: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        return not self.low <= 0 <= self.high


def learned_slope(model: Model) -> Slope | None:
    """None without an estimate, or with one that never varies."""
    estimate, basis = model.target.estimate, model.settings.estimate
    if estimate is None or basis is None or not estimate.prior_sd:
        return None
    variances = []
    for ridge in model.ridges:
        whitened = lapack.whiten(ridge.factor, basis / ridge.points.gain)
        variances.append(ridge.power * max(1 - float(np.sum(whitened**2)), 0))
    unit = model.settings.spread * estimate.prior_sd / estimate.sd
    reach = REACH * unit * float(np.sqrt(model.spec.average(np.array(variances))))
    return Slope(model.estimate_slope, model.estimate_slope - reach, model.estimate_slope + reach)
