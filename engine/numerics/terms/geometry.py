"""Rows as terms see them. Each kind of part knows its own kernel between two sets of rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Floats, Ints, Progress, silent
from engine.numerics import lapack
from engine.numerics.inputs.block import Implicit, Parts
from engine.numerics.threads import side_by_side

BAND_CELLS = 60_000  # a band of the kernel matrix this big stays in the processor's cache
MIN_BAND_ROWS = 16
OWN_COPY = 1 - 1e-14  # shrinks squared norms, so that a row is never a hair away from itself
NEW_GROUP = -1  # the code of a group that the model has not seen

Radial = Callable[[Floats], Floats]  # a kernel, as a function of the squared distance


@dataclass(frozen=True, eq=False)
class Vectors:
    """The kernel is the dot product."""

    explicit: Floats  # (rows, coordinates)
    implicit: Implicit | None = None  # further coordinates, known only by their dot products

    @classmethod
    def joined(cls, several: Sequence["Vectors"]) -> "Vectors":
        """End to end, which adds their kernels."""
        implicit = tuple(one.implicit for one in several if one.implicit is not None)
        explicit = np.hstack([one.explicit for one in several])
        return cls(explicit, Parts(implicit) if implicit else None)

    def scaled(self, factor: float) -> "Vectors":
        implicit = None if self.implicit is None else self.implicit.scaled(factor)
        return Vectors(self.explicit * factor, implicit)

    def take(self, rows: slice | Ints) -> "Vectors":
        implicit = None if self.implicit is None else self.implicit.take(rows)
        return Vectors(self.explicit[rows], implicit)

    @cached_property
    def at_self(self) -> Floats:
        norms: Floats = np.einsum("ij,ij->i", self.explicit, self.explicit)
        return norms + self.implicit.norms if self.implicit else norms

    def between(self, other: "Vectors") -> Floats:
        dots = self.explicit @ other.explicit.T
        if self.implicit and other.implicit:
            dots += self.implicit.dots(other.implicit)
        return dots

    def squared_distances(self, other: "Vectors") -> Floats:
        return squared_distances(self.between(other), self.at_self, other.at_self)

    def add_to(self, lower: Floats) -> None:
        lapack.add_gram(lower, self.explicit, 1.0)
        if implicit := self.implicit:
            for rows, columns in _bands(len(lower)):
                lower[rows, columns] += implicit.take(rows).dots(implicit.take(columns))


@dataclass(frozen=True, eq=False)
class Places:
    """The kernel is radial(‖a − b‖² / stretch²) + linear · a·b."""

    vectors: Vectors  # distance here is in units of the tuned σ
    radial: Radial
    linear: float = 0.0
    stretch: float = 1.0

    def take(self, rows: slice | Ints) -> "Places":
        return replace(self, vectors=self.vectors.take(rows))

    @property
    def at_self(self) -> Floats:
        return self.radial(np.zeros(1)) + self.linear * self.vectors.at_self

    def between(self, other: "Places") -> Floats:
        dots = self.vectors.between(other.vectors)
        return self._from_dots(dots, self.vectors.at_self, other.vectors.at_self)

    def similarity(self, other: "Places") -> Floats:
        """The radial part alone, which is 1 for the same place."""
        return replace(self, linear=0.0).between(other) / self.radial(np.zeros(1))

    def lower_triangle(self, progress: Progress = silent) -> Floats:
        """The kernel matrix, with nothing dependable above the diagonal."""
        norms = self.vectors.at_self
        size, bands = len(norms), _bands(len(norms))
        matrix = np.zeros((size, size))
        self.vectors.add_to(matrix)

        def fill(index: int) -> None:
            rows, columns = bands[index]
            if index % 32 == 0:
                progress((rows.start / size) ** 2, "Solving")
            band = matrix[rows, columns]
            band[:] = self._from_dots(band, norms[rows], norms[columns])

        side_by_side(fill, range(len(bands)), size // 10)
        return matrix

    def _from_dots(self, dots: Floats, left: Floats, right: Floats) -> Floats:
        kernel = self.radial(squared_distances(dots, left, right, self.stretch))
        return kernel + self.linear * dots if self.linear else kernel


@dataclass(frozen=True, eq=False)
class Grouped:
    """The kernel is zero between groups. Within one it is shift + curve · course(a, b)."""

    codes: Ints
    shift: float
    curve: float = 0.0
    course: Places | None = None  # where each row lies along its group's own curve

    def take(self, rows: slice | Ints) -> "Grouped":
        course = self.course.take(rows) if self.course else None
        return replace(self, codes=self.codes[rows], course=course)

    @property
    def at_self(self) -> Floats:
        """Zero in a new group: what no row can teach is scatter, and not part of the function."""
        return np.where(self.codes == NEW_GROUP, 0.0, self.shift + self.curve)

    def between(self, other: "Grouped") -> Floats:
        is_same = (self.codes[:, None] == other.codes) & (other.codes != NEW_GROUP)
        if self.course and other.course and is_same.any():
            return np.asarray(
                is_same * (self.shift + self.curve * self.course.between(other.course))
            )
        return np.asarray(is_same * self.shift)

    def add_to(self, lower: Floats) -> None:
        for rows, columns in _bands(len(lower)):
            lower[rows, columns] += self.take(rows).between(self.take(columns))


Part = Vectors | Places | Grouped


def _bands(size: int) -> list[tuple[slice, slice]]:
    """The rows and columns of horizontal strips that cover a lower triangle."""
    height = max(BAND_CELLS // size, MIN_BAND_ROWS)
    return [(slice(top, top + height), slice(top + height)) for top in range(0, size, height)]


def squared_distances(dots: Floats, left: Floats, right: Floats, sigma: float = 1.0) -> Floats:
    """From dot products and squared norms. Rounding never parts a row from its own copy."""
    weight = OWN_COPY / sigma**2
    squared = dots * (-2 / sigma**2)
    squared += (weight * left)[:, None]
    squared += weight * right
    return squared.clip(0, np.inf, out=squared)  # three times quicker than np.maximum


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
