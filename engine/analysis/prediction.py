"""Predictions for new rows, with their intervals or chances and their standing in the data."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.dataset import Field
from engine.analysis.territory import Standing, territory_of
from engine.analysis.validation import LEVEL, Validation
from engine.analysis.wording import percent, shorten
from engine.base import Floats, Progress, silent
from engine.numerics.model import Forecast


@dataclass(frozen=True, eq=False)
class Predictions:
    value: Floats  # in the user's unit, or the code of a class
    low: Floats  # NaN for classes
    high: Floats
    chances: Floats | None  # (queries, classes)
    standing: Standing
    forecast: Forecast

    def text(self, row: int, target: Field) -> str:
        chances = None if self.chances is None else self.chances[row]
        return answer_text(target, self.value[row], self.low[row], self.high[row], chances)


def answer_text(
    target: Field, value: float, low: float, high: float, chances: Floats | None
) -> str:
    if chances is not None:
        return f"{shorten(target.show(value))} ({percent(chances[int(value)])} likely)"
    reach = (high - low) / 2
    return (
        f"{target.amount(value, reach)} ({target.show(low, reach)} to {target.show(high, reach)})"
    )


def predict(checked: Validation, x: Floats, progress: Progress = silent) -> Predictions:
    forecast = checked.model.forecast(x, progress)
    if checked.samples.classes:
        low = high = np.full(len(x), np.nan)
        chances = checked.chances(forecast.mean)
    else:
        (low, high), chances = checked.interval(forecast), None
    standing = territory_of(checked.samples).locate(x)
    value = checked.model.design.decide(forecast.mean)
    return Predictions(value, low, high, chances, standing, forecast)


def held_out_interval(checked: Validation, level: float = LEVEL) -> tuple[Floats, Floats]:
    """Per training row, around its held-out prediction."""
    held, options = checked.held_out, checked.options
    reach = checked.quantile(level) * held.spread
    ends = np.array([held.mean[:, 0] - reach, held.mean[:, 0] + reach])
    low, high = options.bounded(np.where(held.is_log, np.exp(ends.clip(max=300)), ends))
    return low, high


def chance_above(checked: Validation, forecast: Forecast, threshold: float) -> Floats:
    """That one new measurement exceeds the threshold, going by the held-out misses."""
    from scipy.special import stdtr

    options, z = checked.options, checked.held_out.z[checked.counted]
    if options.upper is not None and threshold >= options.upper:
        return np.zeros(len(forecast.spread))
    if options.lower is not None and threshold < options.lower:
        return np.ones(len(forecast.spread))
    limit = checked.model.target.forward(np.array([threshold]))
    needed = (limit - forecast.mean[:, 0]) / forecast.spread
    blur = max(float(np.std(z)), 1e-12) * len(z) ** -0.3  # so that few rows never give 0 or 100%
    return np.asarray(stdtr(4, (z - needed[:, None]) / blur).mean(axis=1))
