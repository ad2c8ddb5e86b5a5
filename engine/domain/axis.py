"""The values that one factor may take."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats
from engine.table.conversion import Conversion

FINEST_GRID = 2001
OFF_SHARE = 0.25  # of random draws, for a factor that may be left out


@dataclass(frozen=True)
class FactorAxis:
    """A range, in steps from `low` if it has a step; or level codes; or listed numbers."""

    low: float = 0.0
    high: float = 0.0
    step: float | None = None
    is_log: bool = False
    codes: tuple[int, ...] = ()
    listed: tuple[float, ...] = ()  # rising
    off: float | None = None  # also allowed, and means that the factor is left out: 0 or NaN

    def converted(self, conversion: Conversion) -> "FactorAxis":
        """Of a range. With another zero, as from °C to K, ratios mean nothing."""
        low, high = map(conversion.value, (self.low, self.high))
        step, off = conversion.of_differences.if_given(self.step), conversion.if_given(self.off)
        return FactorAxis(low, high, step, self.is_log and not conversion.offset, off=off)

    @property
    def is_continuous(self) -> bool:
        return self.low < self.high and not (self.step or self.codes or self.listed)

    @cached_property
    def resolution(self) -> float:
        """The step, or for a range without one the last digit worth writing down."""
        span = self.high - self.low
        if self.step or self.listed or not span:
            return self.step or span or 1.0
        return 10.0 ** math.floor(math.log10(span / 50))

    @cached_property
    def grid(self) -> Floats:
        """Every value, rising, without `off`; or an even selection of very many."""
        if self.codes or self.listed:
            return np.array(self.codes or self.listed, float)
        return np.unique(self.at(np.linspace(0, 1, FINEST_GRID)))

    def unit(self, values: Floats) -> Floats:
        """0 at `low` and 1 at `high`, by ratio on a log range and by rank among listed values."""
        if self.codes or self.listed:
            return np.interp(values, self.grid, np.linspace(0, 1, len(self.grid)))
        if self.is_log:
            ratio = np.log(np.maximum(values, self.low) / self.low)
            return np.asarray(ratio / (math.log(self.high / self.low) or 1))
        return (values - self.low) / (self.high - self.low or 1)

    def at(self, unit: Floats) -> Floats:
        """The allowed values nearest to these places on the scale of `unit`."""
        unit = unit.clip(0, 1)
        if self.codes or self.listed:
            return np.asarray(self.grid[np.rint(unit * (len(self.grid) - 1)).astype(int)])
        if self.is_log:
            return self.snap(_significant(self.low * (self.high / self.low) ** unit, self._digits))
        return self.snap(self.low + unit * (self.high - self.low))

    def draw(self, count: int, random: np.random.Generator, may_be_off: bool = False) -> Floats:
        """Evenly over the grid, or over the logarithm."""
        values = self.at(random.random(count)) if self.is_log else random.choice(self.grid, count)
        if may_be_off and self.off is not None:
            values[random.random(count) < OFF_SHARE] = self.off
        return values

    def snap(self, values: Floats, *, rounds: bool = True) -> Floats:
        """The nearest allowed values. `rounds` keeps the digits of a stepless range readable."""
        if self.codes or self.listed:
            snapped = self.grid[np.searchsorted((self.grid[1:] + self.grid[:-1]) / 2, values)]
        elif self.step:
            last = math.floor((self.high - self.low) / self.step + 1e-9)
            snapped = self.low + self.step * np.rint((values - self.low) / self.step).clip(0, last)
        elif not rounds:
            snapped = values.clip(self.low, self.high)
        elif self.is_log:
            snapped = _significant(values, self._digits).clip(self.low, self.high)
        else:
            rounded = self.resolution * np.rint(values / self.resolution)
            snapped = rounded.clip(self.low, self.high)
        return np.where(self.is_off(values), values, self._tidy(snapped))

    def holds(self, values: Floats) -> Bools:
        """Whether each value is allowed, but for rounding error."""
        close = 1e-9 * (np.abs(values) if self.is_log else max(abs(self.low), abs(self.high)))
        is_near = np.abs(self.snap(values, rounds=False) - values) <= close
        return np.asarray(is_near | self.is_off(values))

    def is_off(self, values: Floats) -> Bools:
        if self.off is None:
            return np.zeros(len(values), bool)
        return np.isnan(values) if math.isnan(self.off) else np.asarray(values == self.off)

    @property
    def _digits(self) -> int:
        return 2 if self.high >= 5 * self.low else 3

    def _tidy(self, values: Floats) -> Floats:
        """So that 0.1 + 0.2 is the 0.3 that a file holds."""
        if self.codes or self.listed:
            return values
        if self.is_log:
            return _significant(values, 12)
        size = max(abs(self.low), abs(self.high)) or 1.0
        return values.round(11 - math.floor(math.log10(size))) + 0.0


def _significant(values: Floats, digits: int) -> Floats:
    """Rounded to so many significant digits."""
    power = digits - 1 - np.floor(np.log10(np.where(values > 0, values, 1)))
    up, down = 10.0 ** power.clip(min=0), 10.0 ** (-power).clip(min=0)
    return np.asarray(np.rint(values * up / down) / up * down)
