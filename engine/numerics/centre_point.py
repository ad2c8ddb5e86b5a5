"""Find the centre point of a design, which alone can show that the surface is curved.

In a factorial, a Box-Behnken or a central composite design, all other runs lie on one sphere.
Nothing in them foretells the centre, so it is no outlier however far they miss it.
"""

import numpy as np

from engine.base import Bools, Floats

MOST_FACTORS, MOST_ROWS = 12, 400
CENTRAL = 0.2  # of each column's range, from its mean
SOLE_WITNESS = 0.85  # leverage


def is_centre_point(numbers: Floats) -> Bools:
    """Per row of the numeric columns. Its leverage is all but 1, among lines and squares."""
    nowhere = np.zeros(len(numbers), bool)
    if not 0 < numbers.shape[1] <= MOST_FACTORS or not 0 < len(numbers) <= MOST_ROWS:
        return nowhere
    coded = (numbers - numbers.mean(axis=0)) / np.maximum(np.ptp(numbers, axis=0), 1e-300)
    reach = np.abs(coded).max(axis=1)
    if not reach.min() < CENTRAL:  # which a blank also fails
        return nowhere
    is_centre: Bools = (numbers == numbers[reach.argmin()]).all(axis=1)
    model = np.hstack([np.ones((len(coded), 1)), coded, coded**2])
    leverage = np.einsum("ij,ji->i", model, np.linalg.pinv(model, 1e-6))
    if is_centre.all() or leverage[~is_centre].mean() > SOLE_WITNESS:  # every run is needed
        return nowhere
    return is_centre if leverage[is_centre].sum() > SOLE_WITNESS else nowhere
