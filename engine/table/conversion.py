"""A change of unit, as one value that everything stated in the old unit can follow."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats

OFFSET_DECIMALS = 10  # 32 °F is 0 °C, not 1e-14


@dataclass(frozen=True)
class Conversion:
    """The affine map new = scale · old + offset."""

    scale: float = 1.0
    offset: float = 0.0

    def values(self, old: Floats) -> Floats:
        """Rounded, since 0.8 kg and 800 g must be the same setting to the last bit."""
        if self == SAME:
            return old
        new = (old * self.scale + self.offset).ravel().tolist()
        new = [round(value, OFFSET_DECIMALS) for value in new] if self.offset else new
        return np.array([float(f"{value:.14g}") for value in new]).reshape(old.shape)

    def value(self, old: float) -> float:
        return float(self.values(np.array([old]))[0])

    def if_given(self, old: float | None) -> float | None:
        return None if old is None else self.value(old)

    def difference(self, old: float) -> float:
        return self.of_differences.value(old)

    @property
    def of_differences(self) -> "Conversion":
        """For steps, tolerances and errors: 2 °C warmer is 2 K warmer."""
        return Conversion(self.scale)

    @property
    def inverse(self) -> "Conversion":
        return Conversion(1 / self.scale, 0.0 - self.offset / self.scale)

    def then(self, later: "Conversion") -> "Conversion":
        """There and back again is exactly no conversion."""
        scale, offset = self.scale * later.scale, self.offset * later.scale + later.offset
        is_unshifted = abs(offset) <= 1e-11 * abs(later.offset)
        return Conversion(1.0 if abs(scale - 1) < 1e-11 else scale, 0.0 if is_unshifted else offset)


SAME = Conversion()
