"""Predictions for new rows, with their intervals or chances and how far the data support them."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints, Progress, silent
from engine.dataset import Dataset, Field
from engine.explanation.applicability import Applicability, applicability_of
from engine.explanation.digits import Digits, class_text
from engine.explanation.guessed_estimate import widened
from engine.numerics.model import Posterior
from engine.numerics.target import LARGEST_LOG
from engine.validation.nested import LEVEL, Validation

SIZES = 40  # quantiles that stand for the misses
GRID = 6 * np.sinh(np.linspace(-5, 5, 301))  # in bandwidths, close near the middle


@dataclass(frozen=True, eq=False)
class Curves:
    """`value` and the ends of its 90% interval are (queries, points)."""

    at: Floats
    value: Floats
    low: Floats
    high: Floats

    def points(self, row: int) -> list[dict[str, float]]:
        parts = np.column_stack([self.at, self.value[row], self.low[row], self.high[row]])
        return [dict(zip(("at", "value", "low", "high"), p, strict=True)) for p in parts.tolist()]

    def text(self, row: int, data: Dataset) -> str:
        """As “2 h: 18 (15 to 21); 4 h: …”."""
        assert data.axis is not None
        digits = Digits(is_log=data.samples.outcome.is_by_ratio)
        parts = zip(self.at, self.value[row], self.low[row], self.high[row], strict=True)
        return "; ".join(
            f"{data.axis.amount(at)}: {digits.text(data.target, value, low, high)}"
            for at, value, low, high in parts
        )


@dataclass(frozen=True, eq=False)
class Predictions:
    value: Floats  # in the user's unit, or the code of a class
    low: Floats  # NaN for classes
    high: Floats
    chances: Floats | None  # (queries, classes)
    applicability: Applicability
    posterior: Posterior  # from the inputs alone
    digits: Digits
    leaned_on: Floats | None = None  # (queries, lenders): a run's own other results, where used
    curves: Curves | None = None  # the whole of each query's, if the result is a curve

    def text(self, row: int, target: Field, *, has_unit: bool = True) -> str:
        if self.chances is not None:
            return class_text(target, self.value[row], self.chances[row])
        answer = (self.value[row], self.low[row], self.high[row])
        return self.digits.text(target, *answer, has_unit=has_unit)


def predict(
    validation: Validation,
    x: Floats,
    progress: Progress = silent,
    groups: Ints | None = None,
    added_variance: Floats | float = 0.0,
) -> Predictions:
    """Without `groups`, for a new day, batch or subject."""
    posterior = widened(validation.model.posterior(x, progress, groups), added_variance)
    if not validation.samples.outcome.is_numeric:
        low = high = np.full(len(x), np.nan)
        chances = validation.chances(posterior.mean)
    else:
        (low, high), chances = validation.interval(posterior), None
    applicability = applicability_of(validation.samples, validation.model).locate(x)
    value = validation.model.spec.decide(posterior.mean)
    digits = Digits.of(validation.model, validation)
    return Predictions(value, low, high, chances, applicability, posterior, digits)


def held_out_interval(validation: Validation, level: float = LEVEL) -> tuple[Floats, Floats]:
    """Per training row, around its held-out prediction."""
    held, options = validation.held_out, validation.model.target.options
    reach = validation.quantile(level) * held.predictive_sd
    ends = np.array([held.mean[:, 0] - reach, held.mean[:, 0] + reach])
    low, high = options.bounded(np.where(held.is_log, np.exp(ends.clip(max=LARGEST_LOG)), ends))
    return low, high


def chance_above(validation: Validation, posterior: Posterior, threshold: float) -> Floats:
    """That one new measurement exceeds the threshold, going by the held-out misses.

    Their sizes give the distribution's shape. It is scaled to agree with the intervals.
    """
    options, z = validation.model.target.options, validation.held_out.z[validation.calibrating]
    if options.upper is not None and threshold >= options.upper:
        return np.zeros(len(posterior.predictive_sd))
    if options.lower is not None and threshold < options.lower:
        return np.ones(len(posterior.predictive_sd))
    limit = validation.model.target.forward(np.array([threshold]))
    needed = (limit - posterior.mean[:, 0]) / posterior.predictive_sd
    bandwidth = max(float(np.sqrt(np.mean(z**2))), 1e-12) * len(z) ** -0.3  # so never 0 or 100%
    sizes = np.quantile(np.abs(z), (np.arange(SIZES) + 0.5) / SIZES)
    grid = bandwidth * GRID
    tail = _smoothed_tail(np.append(sizes, -sizes), grid, bandwidth)
    reach = np.interp((LEVEL - 1) / 2, -tail, grid)
    return np.asarray(np.interp(needed * reach / max(validation.quantile(), 1e-12), grid, tail))


def _smoothed_tail(z: Floats, needed: Floats, bandwidth: float) -> Floats:
    """The share of misses above each value, by a kernel density of Student's t with 4 degrees."""
    t = ((z - needed[:, None]) / bandwidth).clip(-1e8, 1e8)
    u = t / np.sqrt(1 + t * t / 4)
    return np.asarray((0.5 + 3 / 8 * u * (1 - u * u / 12)).mean(axis=1).clip(0, 1))
