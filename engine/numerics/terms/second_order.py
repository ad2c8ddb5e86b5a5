"""A quadratic whose main effects, interactions and curvatures each have their own variance.

The search shrinks most of those variances to nearly nothing, which makes the quadratic sparse.
"""

from itertools import combinations

import numpy as np

from engine.base import Floats, Ints
from engine.numerics import lapack
from engine.numerics.lapack import Matrix
from engine.numerics.terms.geometry import Part, Vectors
from engine.numerics.terms.parameters import Parameter, Values, normal
from engine.numerics.terms.term import Rows, Summand, Term

REACH = 0.5  # how far it carries on beyond the data, in each column's range
HEREDITY = 0.5  # the share of each parent's ln variance that an interaction inherits


class SecondOrder(Term):
    """An effect's ln variance is `size`, plus `order` if it is of the second, plus its own part."""

    name, wording = "second order", "a sparse quadratic with effect heredity"

    def __init__(self, training: Rows) -> None:
        encoding = self.encoding = training.encoding
        factor, factors = encoding.of_coordinate, len(encoding.used)
        self.centre = training.scaled.mean(axis=0)
        self.spread = np.sqrt(np.bincount(factor, training.scaled.var(axis=0)))[factor]
        is_curved = [len(np.unique(values.round(9))) > 2 for values in training.scaled.T]
        curved = [at for at in np.flatnonzero(~encoding.is_level) if is_curved[at]]
        crossed = [(a, b) for a, b in combinations(range(len(factor)), 2) if factor[a] != factor[b]]
        # Per product: its two coordinates.
        self.left, self.right = (
            np.array([*((at, at) for at in curved), *crossed], int).reshape(-1, 2).T
        )
        self.product_means = self._products(self.coded(training)).mean(axis=0)
        pairs, of_product = np.unique(
            factor[self.left] * factors + factor[self.right], return_inverse=True
        )
        self._reach = _reach(factor, np.divmod(pairs, factors), of_product)
        self.parameters = (
            Parameter("size", normal(1.5, 3), high=14),
            Parameter("order", normal(-1.5, 1.2)),
            Parameter("main", normal(0, 2.5, factors)),
            Parameter("pair", normal(0, 1.5, len(pairs))),
        )

    @property
    def factors(self) -> list[tuple[int, ...]]:
        """Per function of the basis after the constant: the factors that it is a product of."""
        factor = self.encoding.of_coordinate
        pairs = zip(factor[self.left].tolist(), factor[self.right].tolist(), strict=True)
        return [*((one,) for one in factor.tolist()), *pairs]

    def coded(self, rows: Rows) -> Floats:
        """(rows, coordinates): centred, and each factor of unit variance."""
        return np.asarray((rows.scaled.clip(-REACH, 1 + REACH) - self.centre) / self.spread)

    def basis(self, rows: Rows) -> Floats:
        """(rows, functions): a constant, the coordinates, and their products."""
        coded = self.coded(rows)
        return np.hstack(
            [np.ones((len(rows), 1)), coded, self._products(coded) - self.product_means]
        )

    def _products(self, coded: Floats) -> Floats:
        return coded[:, self.left] * coded[:, self.right]

    def variances(self, values: Values) -> Floats:
        """Per function of the basis."""
        return np.exp(sum(reach @ values[name] for name, reach in self._reach.items()))

    def slopes(self, by_log_variance: Floats) -> dict[str, Floats]:
        return {name: by_log_variance @ reach for name, reach in self._reach.items()}

    def sizes(self, values: Values, stretch: float) -> Floats:
        """A longer σ flattens it, as it does the same orders of a Gaussian kernel's series."""
        order = np.repeat([0, 1, 2], [1, len(self.centre), len(self.left)])
        return np.asarray(np.sqrt(self.variances(values)) / stretch**order)

    def locate(self, values: Values, rows: Rows) -> tuple[Part, ...]:
        return (Vectors(self.basis(rows) * self.sizes(values, rows.stretch)),)

    def on(self, rows: Rows) -> Summand:
        return _SecondOrderSummand(self, rows)


def _reach(factor: Ints, parents: tuple[Ints, Ints], of_product: Ints) -> dict[str, Floats]:
    """Per parameter, (functions, elements): how it adds to the ln variance of each function."""
    each_factor, first = np.eye(factor.max() + 1), 1 + len(factor)
    functions = first + len(of_product)
    main, pair = np.zeros((functions, len(each_factor))), np.zeros((functions, len(parents[0])))
    main[1:first] = each_factor[factor]
    main[first:] = HEREDITY * (each_factor[parents[0]] + each_factor[parents[1]])[of_product]
    # A curvature inherits nothing: at an optimum, the main effect is nil.
    main[first:][(parents[0] == parents[1])[of_product]] = 0
    pair[np.arange(first, functions), of_product] = 1
    is_second = np.arange(functions)[:, None] >= first
    return {
        "size": np.ones((functions, 1)),
        "order": is_second.astype(float),
        "main": main,
        "pair": pair,
    }


class _SecondOrderSummand(Summand):
    def __init__(self, term: SecondOrder, rows: Rows) -> None:
        self._term, self._basis = term, term.basis(rows)
        self._mean_squares = np.mean(self._basis**2, axis=0)

    def set(self, values: Values) -> float:
        self._variances = self._term.variances(values)
        return float(self._variances @ self._mean_squares)

    def write(self, matrix: Matrix) -> None:
        self._scaled = np.multiply(self._basis, np.sqrt(self._variances), dtype=matrix.dtype)
        lapack.add_gram(matrix, self._scaled, 1.0)

    def slopes(self, by_matrix: Matrix) -> dict[str, Floats]:
        pulled = lapack.symmetric_product(by_matrix, self._scaled)
        return self._term.slopes(np.einsum("ij,ij->j", pulled, self._scaled, dtype=float) / 2)
