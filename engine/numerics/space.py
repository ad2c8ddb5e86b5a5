"""The form of every kernel: gain(a) gain(b) [radial(‖a − b‖²) + trend(a) · trend(b)]."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Floats, Ints, Progress, silent
from engine.numerics import lapack
from engine.numerics.threads import side_by_side

BAND_CELLS = 60_000  # a band of the kernel matrix this big stays in the processor's cache
MIN_BAND_ROWS = 16


@dataclass(frozen=True, eq=False)
class Points:
    """Rows as one kernel sees them."""

    place: Floats  # distance here is in units of σ
    trend: Floats
    gain: Floats
    ridge: Floats  # the fitted noise of one more measurement here, relative to the signal

    @classmethod
    def plain(cls, place: Floats, lam: float) -> "Points":
        rows = len(place)
        return cls(place, np.empty((rows, 0)), np.ones(rows), np.full(rows, lam))

    def __len__(self) -> int:
        return len(self.place)

    @cached_property
    def norms(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self.place, self.place))

    def take(self, rows: slice | Ints) -> "Points":
        return Points(self.place[rows], self.trend[rows], self.gain[rows], self.ridge[rows])


@dataclass(frozen=True, eq=False)
class Space:
    locate: Callable[[Floats], Points]
    radial: Callable[[Floats], Floats]
    ridge: Callable[[Points, Floats, Floats | None], Floats]
    """The diagonal, from the settings' points, counts and known variances."""
    lengths: Floats  # per feature, in standard deviations; infinite for one that is not used
    amplitude: float  # of the signal, when the search ended
    linear: float = 0.0  # weight of a plain dot product of the places
    stretch: float = 1.0  # multiplies σ

    def stretched(self, factor: float) -> "Space":
        return replace(self, stretch=factor)

    def between(self, a: Points, b: Points, *, trend: bool = True) -> Floats:
        """The kernel without the gains, (a, b). Without `trend` it is the similarity."""
        kernel = self._from_dots(a.place @ b.place.T, a.norms, b.norms, trend)
        if trend and a.trend.size:
            kernel += a.trend @ b.trend.T
        return kernel

    def at_self(self, points: Points) -> Floats:
        trend = (points.trend**2).sum(axis=1) + self.linear * points.norms
        return np.asarray(self.radial(np.zeros(1)) + trend)

    def lower_triangle(self, points: Points, progress: Progress = silent) -> Floats:
        """The kernel matrix of the points, with nothing dependable above the diagonal."""
        size, norms = len(points), points.norms
        matrix = np.zeros((size, size))
        lapack.add_gram(matrix, points.place, 1.0)
        height = max(BAND_CELLS // size, MIN_BAND_ROWS)

        def fill(top: int) -> None:
            if top % (32 * height) == 0:
                progress((top / size) ** 2, "Solving")
            band = matrix[top : top + height, : top + height]
            band[:] = self._from_dots(band, norms[top : top + height], norms[: top + height], True)

        side_by_side(fill, range(0, size, height), size // 10)
        lapack.add_gram(matrix, points.trend, 1.0)
        return matrix

    def _from_dots(self, dots: Floats, left: Floats, right: Floats, trend: bool) -> Floats:
        kernel = self.radial(squared_distances(dots, left, right, self.stretch))
        return kernel + self.linear * dots if trend and self.linear else kernel


def squared_distances(dots: Floats, left: Floats, right: Floats, sigma: float = 1.0) -> Floats:
    """From dot products and squared norms. Rounding never parts a row from its own copy."""
    weight = (1 - 1e-14) / sigma**2
    squared = dots * (-2 / sigma**2)
    squared += (weight * left)[:, None]
    squared += weight * right
    return np.maximum(squared, 0, out=squared)


def pairwise(place: Floats) -> Floats:
    dots = place @ place.T
    return squared_distances(dots, dots.diagonal(), dots.diagonal())


def nearest_distance(place: Floats, probes: int = 300) -> float:
    """The median distance from a row to its nearest distinct neighbour."""
    norms = np.einsum("ij,ij->i", place, place)
    step = -(-len(place) // probes)
    squared = squared_distances(place[::step] @ place.T, norms[::step], norms)
    nearest = np.where(squared > 0, squared, np.inf).min(axis=1)
    nearest = nearest[np.isfinite(nearest)]
    return float(np.sqrt(np.median(nearest))) if len(nearest) else 1.0
