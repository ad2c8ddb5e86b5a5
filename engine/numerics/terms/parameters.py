"""A term's named parameters, and their priors. A prior gives its negative log, and the slope."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.base import Floats

Values = Mapping[str, Floats]  # by parameter name; nearly all are logarithms
SHORTEST_LOG_LENGTH = -5  # any shorter, and rounding in the distances outweighs λ


@dataclass(frozen=True, eq=False)
class Normal:
    centre: Floats
    sd: Floats | float

    def __call__(self, values: Floats) -> tuple[float, Floats]:
        z = (values - self.centre) / self.sd
        return float(z @ z) / 2, z / self.sd


@dataclass(frozen=True, eq=False)
class Pooled:
    """Hierarchical: a Student-t with 3 degrees around the values' mean, and a normal on that."""

    centre: Floats
    width: float  # of the values around their mean
    sd: float  # of the mean

    def __call__(self, values: Floats) -> tuple[float, Floats]:
        offsets = values - self.centre
        mean = offsets.sum() / len(offsets)
        t, z = (offsets - mean) / self.width, mean / self.sd
        pull = 4 / self.width * t / (3 + t * t)
        cost = 2 * np.log1p(t * t / 3).sum() + z * z / 2
        return cost, pull + (z / self.sd - pull.sum()) / len(offsets)


@dataclass(frozen=True, eq=False)
class Bimodal:
    """A normal around whichever of two centres is nearer."""

    centre: Floats
    other: Floats
    sd: float

    def __call__(self, values: Floats) -> tuple[float, Floats]:
        modes = (Normal(centre, self.sd)(values) for centre in (self.centre, self.other))
        return min(modes, key=lambda mode: mode[0])


@dataclass(frozen=True, eq=False)
class Parameter:
    """A vector. The search keeps each element from `low` to `high`."""

    name: str
    prior: Normal | Pooled | Bimodal
    low: float = -10
    high: float | None = 7
    first_try: Floats | None = None  # where the search starts, if not at the prior's centre

    @property
    def start(self) -> Floats:
        return self.prior.centre if self.first_try is None else self.first_try


def normal(centre: float, sd: float, size: int = 1) -> Normal:
    return Normal(np.full(size, centre), sd)
