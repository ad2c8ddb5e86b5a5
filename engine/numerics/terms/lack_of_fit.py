"""A smooth term of fixed length: what a quadratic leaves, where that is more than noise."""

import numpy as np

from engine.base import Floats
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.lapack import Matrix
from engine.numerics.terms.blend import Blend
from engine.numerics.terms.geometry import Places, Vectors
from engine.numerics.terms.parameters import Values
from engine.numerics.terms.term import Rows, Smooth, Summand

LENGTH = 0.6  # of the distance between two typical rows
SMOOTH_BLEND = Blend(np.array([0.0, -8.0]))  # half Gaussian and half Matérn 3/2


class LackOfFit(Smooth):
    wording = "a smooth kernel of fixed length"

    def __init__(self, encoding: Encoding) -> None:
        self.encoding, self.owner = encoding, encoding.owner
        self._length = LENGTH * (2 * len(encoding.used)) ** 0.5

    def lengths(self, values: Values) -> Floats:
        lengths = np.full(self.encoding.features, np.inf)
        lengths[self.encoding.used] = self._length
        return lengths

    def places(self, values: Values, rows: Rows) -> Places:
        place = rows.scaled / (self.encoding.spread * self._length)
        return Places(Vectors(place, rows.private.scaled(1 / self._length)), SMOOTH_BLEND)

    def on(self, rows: Rows) -> Summand:
        places = self.places({}, rows)
        return _Fixed(places.between(places))


class _Fixed(Summand):
    def __init__(self, kernel: Floats) -> None:
        self._kernel = kernel

    def set(self, values: Values) -> float:
        return 1.0

    def write(self, matrix: Matrix) -> None:
        matrix[:] = self._kernel

    def slopes(self, by_matrix: Matrix) -> dict[str, Floats]:
        return {}
