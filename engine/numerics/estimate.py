"""A cheap estimate e of the result, which enters the model as slope · e.

A first guess at the slope is part of the baseline. The rest is a linear term of the kernel, so the
slope's uncertainty is in every interval, and a row that is left out takes its say with it.
"""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats

AGAINST_FITTED = 2.0  # in nats: how much better than 1 or 0 a slope of the rows' own must fit
FEWEST_TO_FIT = 4  # rows
# The prior SD of what one SD of the estimate adds to the first guess, over the kernel's amplitude.
# A slope that was fitted to the same rows must count for nothing.
NEAR, VAGUE = 0.5, 10.0
LOWEST_SHARE = 1e-3  # of the smallest estimate: what a logarithm takes in place of zero


@dataclass(frozen=True)
class CheapEstimate:
    """As one fold's rows teach it. Its methods take the column's own values, with NaN for none."""

    floor: float | None  # given where its logarithm is used
    mean: float = 0.0  # which stands in for a blank
    sd: float = 1.0
    level: float = 0.0  # the baseline at that mean
    first_slope: float = 0.0
    prior_sd: float = 0.0

    @classmethod
    def of(cls, values: Floats, y: Floats, log: bool) -> "CheapEstimate":
        """`y` is on the modelled scale. On a log scale so is an estimate that is above zero."""
        known = ~np.isnan(values)
        if not known.any():
            return cls(None, level=float(y.mean()))
        floor = LOWEST_SHARE * values[known].min() if log and values[known].min() > 0 else None
        e, y = np.log(values[known]) if floor else values[known], y[known]
        mean, sd = float(e.mean()), float(e.std())
        if sd <= 1e-12 * abs(mean):  # nothing can speak against the slope of 1
            return cls(floor, mean, level=mean, first_slope=1.0)
        slope = _first_slope(e - mean, y - y.mean())
        level = mean if slope == 1 else float(y.mean())
        return cls(floor, mean, sd, level, slope, NEAR if slope in (0, 1) else VAGUE)

    @property
    def one_above(self) -> float:
        """The value that lies one SD above the mean."""
        return self.mean + self.sd if self.floor is None else float(np.exp(self.mean + self.sd))

    def centred(self, values: Floats) -> Floats:
        e = values if self.floor is None else np.log(np.maximum(values, self.floor))
        return np.where(np.isnan(e), 0.0, e - self.mean)

    def baseline(self, values: Floats) -> Floats:
        return self.level + self.first_slope * self.centred(values)

    def basis(self, values: Floats) -> Floats:
        """The linear term's kernel is the product of two rows' values of this."""
        return (self.centred(values) * (self.prior_sd / self.sd)).clip(-1e6, 1e6)


def _first_slope(e: Floats, y: Floats) -> float:
    """1, 0 or that of least squares, by a straight line's marginal likelihood."""
    rows, fitted = len(y), float(e @ y / (e @ e))

    def misfit(slope: float) -> float:
        return float(np.log(np.sum((y - slope * e) ** 2) + 1e-20 * (y @ y) + 1e-300)) / 2

    costs = {1.0: (rows - 1) * misfit(1), 0.0: (rows - 1) * misfit(0)}
    if rows >= FEWEST_TO_FIT:
        occam = misfit(0) + np.log(rows) / 2
        costs.setdefault(fitted, (rows - 2) * misfit(fitted) + occam + AGAINST_FITTED)
    return min(costs, key=costs.__getitem__)
