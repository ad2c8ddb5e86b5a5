"""Surprises that repeats agree on, each as a narrow bump of its own in the kernel.

Left to the kernel at large, a sharp peak is either smoothed away as noise, or learned at the
price of short lengths everywhere else.
"""

import numpy as np

from engine.base import Floats
from engine.numerics.terms.geometry import Part, Vectors
from engine.numerics.terms.parameters import Values
from engine.numerics.terms.term import Rows, Smooth, Term

FADING = 5.0  # a peak is down to e⁻⁵ of its height at the nearest ordinary setting


class Peaks(Term):
    """One function for each: height · exp(−sharpness · ‖place − top‖²)."""

    name, wording = "peaks", "a narrow bump at each surprise that repeats agreed on"

    def __init__(self, smooth: Smooth, places: Vectors, heights: Floats) -> None:
        """`places` and `heights` are per setting. An ordinary one has no height."""
        is_peak, self._smooth = heights > 0, smooth
        self.tops, self.height = places.take(np.flatnonzero(is_peak)), heights[is_peak]
        squared = self.tops.squared_distances(places)[:, ~is_peak]
        # The same setting in another group is no neighbour.
        nearest = np.where(squared > 0, squared, np.inf).min(axis=1)
        self.sharpness = FADING / nearest.clip(1e-10, 1e10)

    def locate(self, values: Values, rows: Rows) -> tuple[Part, ...]:
        squared = self._smooth.places(values, rows).vectors.squared_distances(self.tops)
        return (Vectors(self.height * np.exp(-self.sharpness * squared)),)
