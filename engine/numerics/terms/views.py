"""The smooth term of spectra, structures and wide tables: one length and weight for each view."""

from collections.abc import Sequence

import numpy as np

from engine.base import Floats
from engine.numerics.inputs.block import View
from engine.numerics.lapack import Matrix
from engine.numerics.terms.blend import FORMULA, Blend, BlendMatrix
from engine.numerics.terms.geometry import Part, Places, Vectors
from engine.numerics.terms.parameters import Parameter, Values
from engine.numerics.terms.term import Rows, Smooth, Summand


class Views(Smooth):
    """k = radial(Σ dᵥ² / lengthᵥ²) + Σ weightᵥ · dotᵥ, over the views v.

    The radial views come first. `length` is the logarithm for each of those, and `weight` for all.
    """

    def __init__(
        self, views: Sequence[View], features: int, parameters: tuple[Parameter, ...]
    ) -> None:
        self._views, self._features, self.parameters = views, features, parameters
        self._radial = [view for view in views if view.is_radial]
        self.owner = np.concatenate([view.owner for view in self._radial])
        each = " for each view of the inputs" if len(views) > 1 else ""
        self.wording = f"{FORMULA}, with one length scale and a linear part{each}"

    def lengths(self, values: Values) -> Floats:
        """In the standard deviations of `Encoding`, where a channel has one and a structure too."""
        sharpness = np.zeros(self._features)
        for view, length in zip(self._radial, np.exp(values["length"]), strict=True):
            sharpness[view.columns] += 1 / (length**2 * len(view.columns))
        with np.errstate(divide="ignore"):
            return sharpness**-0.5

    def places(self, values: Values, rows: Rows) -> Places:
        return self._places(values, self.vectors(rows))

    def locate(self, values: Values, rows: Rows) -> tuple[Part, ...]:
        vectors = self.vectors(rows)
        places = self._places(values, vectors)
        if len(vectors) == 1:
            return (places,)
        return places, _weighted(vectors, np.exp(values["weight"] / 2))

    def vectors(self, rows: Rows) -> list[Vectors]:
        return [
            Vectors(
                view.coordinates(rows.features), view.rest(rows.features) if view.rest else None
            )
            for view in self._views
        ]

    def _places(self, values: Values, vectors: list[Vectors]) -> Places:
        """A lone view's dot products serve its linear part too, which halves the work."""
        radial, shrink = Blend(values["blend"]), np.exp(-values["length"])
        if len(vectors) > 1:
            return Places(_weighted(vectors, shrink), radial)
        linear = np.exp(values["weight"][0]) / shrink[0] ** 2
        return Places(vectors[0].scaled(shrink[0]), radial, float(linear))

    def on(self, rows: Rows) -> Summand:
        return _ViewsSummand(np.array([one.between(one) for one in self.vectors(rows)]))


def _weighted(vectors: list[Vectors], factors: Floats) -> Vectors:
    pairs = zip(vectors, factors.tolist(), strict=False)
    return Vectors.joined([one.scaled(factor) for one, factor in pairs])


class _ViewsSummand(Summand):
    """It works on each view's Gram matrix, so a view's width costs nothing in the search."""

    def __init__(self, grams: Floats) -> None:
        self._norms = grams.diagonal(axis1=1, axis2=2)  # (views, rows)
        self._grams: dict[type, Matrix] = {np.float64: grams.reshape(len(grams), -1)}
        self._blend = BlendMatrix()

    def set(self, values: Values) -> float:
        self._sharpness, self._weights = np.exp(-2 * values["length"]), np.exp(values["weight"])
        self._logits = values["blend"]
        return float(1 + self._weights @ self._norms.mean(axis=1))

    def write(self, matrix: Matrix) -> None:
        precision = matrix.dtype.type
        if precision not in self._grams:
            self._grams[precision] = self._grams[np.float64].astype(precision)
        grams, radial = self._grams[precision], len(self._sharpness)
        own = (self._sharpness @ self._norms[:radial]).astype(precision)
        squared = self._blend.squared_distances(matrix)
        np.dot((-2 * self._sharpness).astype(precision), grams[:radial], out=squared.reshape(-1))
        squared += own[:, None] + own
        self._blend.write(self._logits, matrix)
        matrix += (self._weights.astype(precision) @ grams).reshape(matrix.shape)

    def slopes(self, by_matrix: Matrix) -> dict[str, Floats]:
        grams, radial = self._grams[by_matrix.dtype.type], len(self._sharpness)
        on_diagonal = self._norms @ by_matrix.diagonal() / 2
        by_blend, pull = self._blend.slopes(by_matrix)
        by_weight = grams @ by_matrix.ravel() + on_diagonal
        on_norms = self._norms[:radial] @ (pull.sum(axis=0) + pull.sum(axis=1))
        return {
            "length": 2 * self._sharpness * (on_norms - 2 * grams[:radial] @ pull.ravel()),
            "weight": self._weights * by_weight,
            "blend": by_blend,
        }
