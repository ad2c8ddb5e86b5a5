"""Where a learning curve is heading: a power law with a floor, averaged over plausible ones."""

import numpy as np

from engine.base import Floats

EXPONENTS = np.linspace(0.02, 1.3, 40)
FLOOR_SHARES = np.linspace(0, 0.995, 40)  # of the squared error that lies above the known noise
LEVELS = np.linspace(-1.5, 1.5, 7)  # doubt about the last point, in its standard errors
RANGE = (0.1, 0.5, 0.9)
FARTHEST = 100  # times the present rows: no curve says anything beyond that


class PowerLaw:
    """error² = floor² + a · rows^(−2 · exponent), with the floor no lower than the noise."""

    def __init__(self, sizes: Floats, errors: Floats, se: Floats, noise: float) -> None:
        errors = np.maximum(errors, max(float(errors.max()), 1e-150) * 1e-3)
        # The sizes share their test rows, so the curve's shape is surer than its height.
        doubt = np.clip(se / errors, 0.02, 0.5)
        exponent, share, level = (g.ravel() for g in np.meshgrid(EXPONENTS, FLOOR_SHARES, LEVELS))
        last = (errors[-1] * np.exp(level * doubt[-1])) ** 2
        known = np.minimum(noise**2, 0.98 * last)
        self._floor = known + share * (last - known)
        self._excess, self._exponent, self._size = last - self._floor, exponent, sizes[-1]
        # Small sizes have not reached the power law yet, and count for less.
        slack = np.hypot(0.6 * doubt, 0.02 + 0.05 * np.log(sizes[-1] / sizes) ** 1.5)
        misfit = (np.log(self._errors(sizes[:, None]) / errors[:, None]) / slack[:, None]) ** 2
        cost = misfit.sum(axis=0) / 2 + (np.log(exponent / 0.45) / 0.6) ** 2 / 2 + share
        self._weight = np.exp(cost.min() - cost)

    def _errors(self, rows: Floats | float) -> Floats:
        return np.asarray(
            np.sqrt(self._floor + self._excess * (rows / self._size) ** (-2 * self._exponent))
        )

    def _range(self, values: Floats) -> tuple[float, float, float]:
        low, middle, high = np.quantile(values, RANGE, weights=self._weight, method="inverted_cdf")
        return float(low), float(middle), float(high)

    def error_at(self, rows: float) -> tuple[float, float, float]:
        """The low, likeliest and high error with this many rows."""
        return self._range(self._errors(rows))

    def gain(self, start: float, stop: float) -> tuple[float, float, float]:
        """The share of the error that going from `start` to `stop` rows removes."""
        return self._range(1 - self._errors(stop) / self._errors(start))

    def rows_for(self, error: float) -> tuple[float, float, float]:
        """The fewest, likeliest and most rows for this error. Infinite if out of reach."""
        room = error**2 - self._floor
        growth = (np.log(self._excess.clip(1e-300)) - np.log(room.clip(1e-300))) / (
            2 * self._exponent
        )
        rows = self._size * np.exp(growth.clip(-50, 50))
        return self._range(np.where((room > 0) & (growth < np.log(FARTHEST)), rows, np.inf))
