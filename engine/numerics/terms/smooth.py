"""The smooth term of ordinary tables: a length for each column (ARD), and a warp."""

import numpy as np

from engine.base import Floats, Ints
from engine.numerics import lapack
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.lapack import Matrix
from engine.numerics.terms.blend import FORMULA, Blend, BlendMatrix
from engine.numerics.terms.geometry import Places, Vectors
from engine.numerics.terms.parameters import SHORTEST_LOG_LENGTH, Parameter, Pooled, Values, normal
from engine.numerics.terms.term import Rows, Smooth, Summand

LEVEL_SD = 0.6  # how far one level may stand out from the others, in log distance


class WarpedSmooth(Smooth):
    """`shape` bends a number like a logarithm or its mirror, and weights a level."""

    wording = f"{FORMULA}, with a length scale and a warp for each column"

    def __init__(self, encoding: Encoding, length_width: float, blend: Parameter) -> None:
        """`length_width` is how far the columns' ln lengths may differ."""
        self.encoding, self.owner = encoding, encoding.owner
        columns = len(encoding.used)
        lengths = Pooled(np.full(columns, (np.log(columns) + 1) / 2), length_width, 1.5)
        self.parameters = (
            Parameter("length", lengths, low=SHORTEST_LOG_LENGTH),
            Parameter("shape", normal(0, 1, encoding.width)),
            blend,
        )

    def lengths(self, values: Values) -> Floats:
        lengths = np.full(self.encoding.features, np.inf)
        lengths[self.encoding.used] = np.exp(values["length"])
        return lengths

    def places(self, values: Values, rows: Rows) -> Places:
        private = rows.private.scaled(1 / self.lengths(values)[rows.private.columns])
        return Places(Vectors(self.warped(values, rows)[0], private), Blend(values["blend"]))

    def bends(self, values: Values) -> Floats:
        """Per coordinate. None is exactly zero, since the warp divides by it."""
        shape = values["shape"]
        return np.where(self.encoding.is_level | (np.abs(shape) < 1e-5), 1e-5, shape)

    def warped(self, values: Values, rows: Rows) -> tuple[Floats, Floats]:
        """The places, (rows, coordinates), and their slope in `shape`.

        The warp bends the range from 0 to 1, and runs straight outside it.
        """
        encoding, bend = self.encoding, self.bends(values)
        base = np.expm1(bend) * rows.inside
        bent = np.log1p(base) / bend
        level_weight = LEVEL_SD * encoding.is_level * values["shape"]
        factor = np.exp(-values["length"][encoding.of_coordinate] - level_weight) / encoding.spread
        place = (bent + rows.scaled - rows.inside) * factor
        by_bend = (np.exp(bend) * rows.inside / (1 + base) - bent) * (factor / bend)
        return place, np.where(encoding.is_level, -LEVEL_SD * place, by_bend)

    def on(self, rows: Rows) -> Summand:
        return _WarpedSummand(self, rows)


class _WarpedSummand(Summand):
    def __init__(self, term: WarpedSmooth, rows: Rows) -> None:
        self._term, self._rows, self._blend = term, rows, BlendMatrix()
        self._private, owner = rows.private.spelled_out()
        self._private_column: Ints = np.searchsorted(term.encoding.used, owner)
        self._column = np.append(term.encoding.of_coordinate, self._private_column)
        self._ones = np.ones((len(rows), 1))

    def set(self, values: Values) -> float:
        place, self._by_shape = self._term.warped(values, self._rows)
        if self._private.size:
            lengths = np.exp(values["length"][self._private_column])
            place = np.hstack([place, self._private / lengths])
        self._place, self._logits = place - place.sum(axis=0) / len(place), values["blend"]
        return 1.0

    def write(self, matrix: Matrix) -> None:
        place, ones = self._place, self._ones
        norms = np.einsum("ij,ij->i", place, place)[:, None]
        self._left: Matrix = np.concatenate([place, ones, norms], axis=1, dtype=matrix.dtype)
        right: Matrix = np.concatenate([-2 * place, norms, ones], axis=1, dtype=matrix.dtype)
        np.matmul(self._left, right.T, out=self._blend.squared_distances(matrix))
        self._blend.write(self._logits, matrix)

    def slopes(self, by_matrix: Matrix) -> dict[str, Floats]:
        by_blend, pull = self._blend.slopes(by_matrix)
        pulled = lapack.symmetric_product(pull, self._left[:, :-1])
        by_place = 2 * (pulled[:, :-1] - pulled[:, -1:] * self._place)
        width = self._by_shape.shape[1]
        return {
            "length": -np.bincount(self._column, np.einsum("ij,ij->j", by_place, self._place)),
            "shape": np.einsum("ij,ij->j", by_place[:, :width], self._by_shape),
            "blend": by_blend,
        }
