"""Find the centre point of a design, which alone can show that the surface is curved.

In a factorial, a Box-Behnken or a central composite design, all other runs lie on one sphere.
Nothing in them foretells the centre, so it is no outlier however far they miss it.
"""

from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats

MOST_FACTORS, MOST_ROWS = 12, 400
CENTRAL = 0.2  # of each column's range, from its mean
SOLE_WITNESS = 0.85  # leverage
# Halfway out, the SD of a surface around the parabola, as a share of its whole bend. A true
# quadratic has none, and a broad Gaussian hill about twice this.
DEPARTURE = 0.08


def is_centre_point(numbers: Floats) -> Bools:
    """Per row of the numeric columns. Its leverage is all but 1, among lines and squares."""
    nowhere = np.zeros(len(numbers), bool)
    if not 0 < numbers.shape[1] <= MOST_FACTORS or not 0 < len(numbers) <= MOST_ROWS:
        return nowhere
    coded = _coded(numbers, numbers)
    reach = np.abs(coded).max(axis=1)
    if not reach.min() < CENTRAL:  # which a blank also fails
        return nowhere
    is_centre: Bools = (numbers == numbers[reach.argmin()]).all(axis=1)
    model = _lines_and_squares(coded)
    leverage = np.einsum("ij,ji->i", model, np.linalg.pinv(model, 1e-6))
    if is_centre.all() or leverage[~is_centre].mean() > SOLE_WITNESS:  # every run is needed
        return nowhere
    return is_centre if leverage[is_centre].sum() > SOLE_WITNESS else nowhere


@dataclass(frozen=True, eq=False)
class Hollow:
    """The space between a centre point and the other runs, whose shape no run shows."""

    numbers: Floats  # of the runs
    inwardness: Floats  # coefficients of a paraboloid that is 1 at the centre and 0 at the others
    bend: float  # of the results, from the other runs to the centre

    @classmethod
    def of(cls, numbers: Floats, y: Floats) -> "Hollow | None":
        if not (is_centre := is_centre_point(numbers)).any():
            return None
        model = _lines_and_squares(_coded(numbers, numbers))
        inwardness = np.linalg.lstsq(model, is_centre.astype(float), rcond=1e-6)[0]
        return cls(numbers, inwardness, float(y[is_centre].mean() - y[~is_centre].mean()))

    def departure(self, asked: Floats) -> Floats:
        """Per row, a standard deviation. It is greatest halfway, and nil at either end."""
        coded = np.nan_to_num(_coded(asked, self.numbers)).clip(-10, 10)
        inward = (_lines_and_squares(coded) @ self.inwardness).clip(0, 1)
        return np.asarray(DEPARTURE * abs(self.bend) * 4 * inward * (1 - inward))


def _coded(numbers: Floats, runs: Floats) -> Floats:
    return np.asarray((numbers - runs.mean(axis=0)) / np.maximum(np.ptp(runs, axis=0), 1e-300))


def _lines_and_squares(coded: Floats) -> Floats:
    return np.hstack([np.ones((len(coded), 1)), coded, coded**2])
