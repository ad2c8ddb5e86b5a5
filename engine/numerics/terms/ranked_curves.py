"""Curves that change abruptly from one level of a factor to the next, but run smoothly along it.

    k(a, b) = Matérn 3/2(axis) · [common + own · exp(−mean |difference in each factor| / REACH)]

Every coordinate is a rank. With so long a reach the factors act almost one by one, each by a step
between its levels that stops at the outermost: much as in a forest of trees.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.base import Floats, Ints
from engine.numerics.lapack import Matrix
from engine.numerics.terms.geometry import Part, Vectors
from engine.numerics.terms.parameters import Parameter, Values, normal
from engine.numerics.terms.term import Rows, Summand, Term

REACH = 3.0  # standard deviations of a factor's rank


@dataclass(frozen=True, eq=False)
class Ranking:
    """One coordinate's place: straight between those of the values tried, and level beyond."""

    tried: Floats
    places: Floats

    @classmethod
    def among_runs(cls, values: Floats, weight: float) -> "Ranking":
        """By mid-ranks, scaled to a standard deviation of `weight`. `values` is per run."""
        tried, of_run, count = np.unique(values, return_inverse=True, return_counts=True)
        ranks = np.cumsum(count) - count / 2
        return cls(tried, ranks * weight / (ranks[of_run].std() or 1.0))

    @classmethod
    def evenly(cls, values: Floats) -> "Ranking":
        """From 0 to 1. Samples are taken closest where a curve changes fastest."""
        tried = np.unique(values)
        return cls(tried, np.linspace(0, 1, len(tried)))

    def __call__(self, values: Floats) -> Floats:
        return np.interp(values, self.tried, self.places)


class RankedCurves(Term):
    name, wording = "ranked curves", "a kernel on the factors' ranks times one along the curve"
    parameters = (
        Parameter("common curve", normal(4, 2), high=12),
        Parameter("own curves", normal(6, 1), low=5, high=12),  # it dwarfs the smooth term
        Parameter("curve length", normal(-0.7, 0.7), low=-3),
    )

    def __init__(self, training: Rows, runs: Ints, axis: int) -> None:
        """`axis` is a coordinate, and `runs` has each row's code."""
        encoding, first = training.encoding, np.unique(runs, return_index=True)[1]
        self.axis, self.along = axis, Ranking.evenly(training.scaled[:, axis])
        # A category counts as much as a number, however many coordinates its levels take.
        shares = 1 / np.bincount(encoding.of_coordinate)[encoding.of_coordinate]
        weights = shares / (REACH * (len(encoding.used) - 1))
        self.factors = {
            at: Ranking.among_runs(training.scaled[first, at], weights[at])
            for at in range(encoding.width)
            if at != axis
        }

    def placed(self, values: Values, rows: Rows) -> "PlacedCurves":
        factors = np.column_stack([rank(rows.scaled[:, at]) for at, rank in self.factors.items()])
        along, rate = self.along(rows.scaled[:, self.axis]), np.exp(-values["curve length"][0])
        common, own = (float(np.exp(values[name][0])) for name in ("common curve", "own curves"))
        return PlacedCurves(factors, along, 3**0.5 * float(rate), common, own)

    def locate(self, values: Values, rows: Rows) -> tuple[Part, ...]:
        return (Vectors(np.empty((len(rows), 0)), self.placed(values, rows)),)

    def on(self, rows: Rows) -> Summand:
        return _RankedSummand(self, rows)


@dataclass(frozen=True, eq=False)
class PlacedCurves:
    """Rows that are known only by the kernel between them."""

    factors: Floats
    along: Floats
    rate: float  # √3 over the length along the axis
    common: float
    own: float

    @property
    def norms(self) -> Floats:
        return np.full(len(self.along), self.common + self.own)

    def likeness(self, other: "PlacedCurves") -> Floats:
        from scipy.spatial.distance import cdist

        return np.asarray(np.exp(-cdist(self.factors, other.factors, "cityblock")))

    def dots(self, other: "PlacedCurves") -> Floats:
        apart = self.rate * np.abs(self.along[:, None] - other.along)
        size = self.common + self.own * self.likeness(other)
        return np.asarray(size * (1 + apart) * np.exp(-apart))

    def take(self, rows: slice | Ints) -> "PlacedCurves":
        return replace(self, factors=self.factors[rows], along=self.along[rows])

    def scaled(self, factor: float) -> "PlacedCurves":
        return replace(self, common=self.common * factor**2, own=self.own * factor**2)


class _RankedSummand(Summand):
    def __init__(self, term: RankedCurves, rows: Rows) -> None:
        placed = term.placed({one.name: np.zeros(1) for one in term.parameters}, rows)
        self._likeness = placed.likeness(placed)
        self._apart = placed.rate * np.abs(placed.along[:, None] - placed.along)
        self._counts = np.tri(len(rows)) - np.eye(len(rows)) / 2  # of each cell in the slopes

    def set(self, values: Values) -> float:
        self._common, self._own = np.exp(values["common curve"]), np.exp(values["own curves"])
        self._z = self._apart / np.exp(values["curve length"])
        self._decay = np.exp(-self._z)
        self._size = self._common + self._own * self._likeness
        return float(self._common[0] + self._own[0])

    def write(self, matrix: Matrix) -> None:
        matrix += self._size * (1 + self._z) * self._decay

    def slopes(self, by_matrix: Matrix) -> dict[str, Floats]:
        pull = np.tril(by_matrix) * self._counts * self._decay
        along = pull * (1 + self._z)
        return {
            "common curve": self._common * along.sum(),
            "own curves": self._own * np.vdot(along, self._likeness),
            "curve length": np.array([np.vdot(pull * self._size, self._z**2)]),
        }
