"""What the model learned of a cheap estimate: the slope of the result on it."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats
from engine.base.phrases import justified
from engine.dataset import Dataset
from engine.numerics import lapack
from engine.numerics.model import Model
from engine.numerics.samples import baseline_column
from engine.validation.nested import Validation

LEAST_REACH = 1.645  # standard deviations, for a 90% interval


@dataclass(frozen=True)
class Slope:
    """With the other inputs held, and on the scales that the model uses for the two."""

    value: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        return not self.low <= 0 <= self.high


def learned_slope(validation: Validation) -> Slope | None:
    """None without an estimate that varies. Its interval is widened as those of predictions are."""
    model = validation.model
    estimate, basis = model.target.estimate, model.settings.estimate
    if estimate is None or basis is None or not estimate.prior_sd:
        return None
    variances = []
    for ridge in model.ridges:
        whitened = lapack.whiten(ridge.factor, basis / ridge.points.gain)
        variances.append(ridge.power * max(1 - float(np.sum(whitened**2)), 0))
    unit = model.settings.spread * estimate.prior_sd / estimate.sd
    sd = unit * float(np.sqrt(model.spec.average(np.array(variances))))
    reach = max(validation.quantile(), LEAST_REACH) * sd
    return Slope(model.estimate_slope, model.estimate_slope - reach, model.estimate_slope + reach)


def slope_sentence(data: Dataset, model: Model, slope: Slope) -> str:
    target, name, estimate = data.target.name, data.fields[-1].name, model.target.estimate
    reach = (slope.high - slope.low) / 2 or abs(slope.value) / 1000 or 1.0
    value, low, high = (justified(one, reach) for one in (slope.value, slope.low, slope.high))
    size = f"{value} (90% interval {low} to {high})"
    if estimate and estimate.floor:
        return f"With the other inputs held, {target} goes as {name} to the power {size}."
    if model.target.log:
        target = f"the natural logarithm of {target}"
    return f"With the other inputs held, {target} changes by {size} for each 1 of {name}."


def beyond_first_slope(model: Model, x: Floats) -> Floats:
    """Per query, on the modelled scale: what the learned slope adds to `Target.baseline`."""
    if (estimate := model.target.estimate) is None:
        return np.zeros(len(x))
    return (model.estimate_slope - estimate.first_slope) * estimate.centred(baseline_column(x))
