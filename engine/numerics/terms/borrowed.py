"""What a source's model adds to the kernel: its kind of shape, and its own uncertainty."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Floats, Ints
from engine.numerics import lapack
from engine.numerics.kernel import Points
from engine.numerics.ridge import Ridge
from engine.numerics.terms.geometry import Part, Vectors
from engine.numerics.terms.parameters import Values
from engine.numerics.terms.term import Rows, Term


@dataclass(frozen=True, eq=False)
class Borrowed(Term):
    """One ridge's prior and posterior covariances, each with a weight."""

    name, wording = "borrowed", "the covariance of the related rows' own model"

    ridge: Ridge
    prior: float
    posterior: float

    def locate(self, values: Values, rows: Rows) -> tuple[Part, ...]:
        points = self.ridge.member.locate(rows.features)
        return (Vectors(rows.features[:, :0], _Seen(self, points, points.gain)),)

    def expansion(self, features: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """This term's weighted sum over some rows, as a weighted sum of the ridge's own kernel.

        Gives the weights on the ridge's settings, and on those rows.
        """
        points = self.ridge.member.locate(features)
        weights = points.gain[:, None] * weights
        solved = lapack.solve(self.ridge.factor, points.between(self.ridge.points))
        return -self.posterior * solved.T @ weights, (self.prior + self.posterior) * weights


@dataclass(frozen=True, eq=False)
class _Seen:
    """Rows as the source's ridge sees them."""

    term: Borrowed
    points: Points
    size: Floats

    @cached_property
    def _kernel(self) -> Floats:
        return self.points.between(self.term.ridge.points)

    @cached_property
    def _solved(self) -> Floats:
        return lapack.solve(self.term.ridge.factor, self._kernel)

    @property
    def norms(self) -> Floats:
        whitened = lapack.whiten(self.term.ridge.factor, self._kernel)
        explained = np.einsum("ij,ij->i", whitened, whitened)
        return self.size**2 * self._weighted(self.points.at_self, explained)

    def dots(self, other: "_Seen") -> Floats:
        prior, explained = self.points.between(other.points), self._kernel @ other._solved.T
        return np.outer(self.size, other.size) * self._weighted(prior, explained)

    def take(self, rows: slice | Ints) -> "_Seen":
        return _Seen(self.term, self.points.take(rows), self.size[rows])

    def scaled(self, factor: float) -> "_Seen":
        return replace(self, size=self.size * factor)

    def _weighted(self, prior: Floats, explained: Floats) -> Floats:
        return self.term.prior * prior + self.term.posterior * (prior - explained)
