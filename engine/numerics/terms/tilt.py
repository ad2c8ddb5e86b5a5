"""A factor that grows across the table: the size of the signal, or of the noise."""

import numpy as np

from engine.base import Floats
from engine.numerics.terms.parameters import Parameter, Values, normal
from engine.numerics.terms.term import Rows

LEVEL_SPREAD = 1.4
MARGIN = 0.2  # of the range of the factor's logarithm over the training rows


class Tilt:
    """The factor's logarithm is linear in the coordinates, with one parameter for each."""

    def __init__(self, name: str, training: Rows, width: float) -> None:
        """`width` is the prior's SD of that logarithm over the table."""
        encoding, self.name = training.encoding, name
        spread = np.where(encoding.is_level, LEVEL_SPREAD, encoding.spread)
        self.scales = width / (spread * len(encoding.used) ** 0.5)  # per coordinate
        self.parameter = Parameter(name, normal(0, 1, encoding.width))
        self._training = self.basis(training)

    def basis(self, rows: Rows) -> Floats:
        return np.asarray((rows.inside - rows.encoding.mean) * self.scales)

    def reach(self, values: Values) -> tuple[float, float]:
        """Limits for the logarithm: an untried corner could multiply the columns' factors."""
        measured = self._training @ values[self.name]
        margin = MARGIN * np.ptp(measured)
        return float(measured.min() - margin), float(measured.max() + margin)
