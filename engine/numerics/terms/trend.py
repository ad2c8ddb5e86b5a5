"""The additive trend: for each number a straight line plus bends, and each level's own effect."""

from functools import cache

import numpy as np

from engine.base import Floats
from engine.numerics import lapack
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.inputs.layout import MANY
from engine.numerics.lapack import Matrix
from engine.numerics.terms.geometry import Part, Vectors
from engine.numerics.terms.parameters import Parameter, Pooled, Values, normal
from engine.numerics.terms.term import Rows, Summand, Term

LEVEL_TREND = -1.0  # centre of the ln weight of a category's own effects
LINE_REACH = 1.0  # how far a line carries on beyond the data, in the column's range
KNOTS, KNOTS_IF_MANY = 9, 4


@cache
def _knot_root(knots: int) -> Floats:
    """Neighbouring knots of a trend are correlated, by a Matérn 3/2 kernel on their rank."""
    rank = np.linspace(0, 1, knots)
    z = 12**0.5 * np.abs(rank[:, None] - rank)
    return np.linalg.cholesky((1 + z) * np.exp(-z)).astype(float)


class Trend(Term):
    """`trend` is each column's ln weight, and `line` that of the straight parts over the bends."""

    name, wording = "trend", "an additive trend for each column"

    def __init__(self, training: Rows, centre: float) -> None:
        """`centre` is that of the prior on the numbers' ln weights."""
        self.encoding: Encoding = training.encoding
        is_level, column = self.encoding.is_level, self.encoding.of_coordinate
        columns = len(self.encoding.used)
        ranks = np.linspace(0, 1, KNOTS if columns <= MANY else KNOTS_IF_MANY)
        numbers = np.sort(training.scaled[:, ~is_level], axis=0)
        quantiles = numbers[np.round(ranks * (len(numbers) - 1)).astype(int)]
        self.knots = [np.unique(knots.round(12)) for knots in quantiles.T]  # numbers come first
        sizes = [*map(len, self.knots), *[1] * int(is_level.sum())]
        self.of_basis = np.append(np.repeat(column, sizes), column[: len(self.knots)])
        self.is_line = np.arange(len(self.of_basis)) >= sum(sizes)
        # A category's trend is its levels' own effects, without which a new level is not average.
        is_category = np.bincount(column, is_level) > 0
        centres = np.where(is_category, LEVEL_TREND, centre) - np.log(columns)
        self.parameters = (
            Parameter("trend", Pooled(centres, 1.0, 3.0)),
            Parameter("line", normal(-1, 3)),
        )

    def basis(self, rows: Rows) -> Floats:
        """(rows, functions): the numbers' bends, the levels, and the numbers' lines."""
        encoding, basis = self.encoding, []
        for values, knots in zip(rows.inside.T, self.knots, strict=False):
            position = np.interp(values, knots, np.arange(len(knots)))
            hats = np.maximum(1 - np.abs(position[:, None] - np.arange(len(knots))), 0)
            basis.append(hats @ _knot_root(len(knots)))
        basis.append(rows.inside[:, encoding.is_level])
        line = (rows.scaled.clip(-LINE_REACH, 1 + LINE_REACH) - encoding.mean) / encoding.spread
        return np.hstack([*basis, line[:, : len(self.knots)]])

    def locate(self, values: Values, rows: Rows) -> tuple[Part, ...]:
        sizes = np.exp((values["trend"][self.of_basis] + values["line"] * self.is_line) / 2)
        private_column = np.searchsorted(self.encoding.used, rows.private.columns)
        private = rows.private.scaled(np.exp(values["trend"][private_column] / 2))
        return (Vectors(self.basis(rows) * sizes, private),)

    def on(self, rows: Rows) -> Summand:
        return _TrendSummand(self, rows)


class _TrendSummand(Summand):
    def __init__(self, term: Trend, rows: Rows) -> None:
        private, owner = rows.private.spelled_out()
        self._basis = np.hstack([term.basis(rows), private])
        self._mean_squares = np.mean(self._basis**2, axis=0)
        self._column = np.append(term.of_basis, np.searchsorted(term.encoding.used, owner))
        self._is_line: Floats = np.append(term.is_line, np.zeros(len(owner)))

    def set(self, values: Values) -> float:
        self._weights = np.exp(values["trend"][self._column] + values["line"] * self._is_line)
        return float(self._weights @ self._mean_squares)

    def write(self, matrix: Matrix) -> None:
        self._trend = np.multiply(self._basis, np.sqrt(self._weights), dtype=matrix.dtype)
        lapack.add_gram(matrix, self._trend, 1.0)

    def slopes(self, by_matrix: Matrix) -> dict[str, Floats]:
        by_weight = lapack.quadratic_forms(by_matrix, self._trend) / 2
        return {
            "trend": np.bincount(self._column, by_weight).astype(float),
            "line": by_weight[None] @ self._is_line,
        }
