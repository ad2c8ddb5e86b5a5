"""One kernel ridge regression, factorised once and then asked for solves."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.base import Floats, InputError, Ints, Progress, silent
from engine.numerics import lapack
from engine.numerics.kernel import Member, Points
from engine.numerics.samples import Settings

INVERSE_BAND = 400  # columns of L⁻¹ held at once
FEWEST_BANDS, NARROWEST_BAND = 4, 100  # a narrow band skips more of the zeros of L⁻¹
# A kept inverse is worked out in single precision, in half the time, where that loses no digit
# that is shown: from so many settings, and with so large a ridge relative to the kernel's diagonal.
SINGLE_FROM_SETTINGS, SINGLE_ABOVE_RIDGE = 3000, 1e-6
# Saved weights must meet so many of their equations, to within this share of the results' spread.
CHECKED_SETTINGS, CHECKED_WITHIN = 64, 1e-5


class Ridge:
    """Works on `Settings.y`: one row per distinct setting, centred and of unit spread."""

    def __init__(
        self,
        member: Member,
        settings: Settings,
        lam_factor: float,
        progress: Progress,
        weights: Floats | None = None,
    ) -> None:
        """If earlier `weights` still solve it, it is factorised only once that is needed."""
        self.member, self.lam_factor = member, lam_factor
        self._has_estimate = settings.estimate is not None
        self.points = member.locate(settings.features, settings.groups, settings.estimate)
        self.diagonal = lam_factor * member.diagonal(self.points, settings)
        asked = self.diagonal
        self.y = settings.y / self.points.gain[:, None]
        self._factor: Floats | None = None
        self._has_inverse = False
        if weights is None or not self._is_solved_by(weights):
            weights = lapack.solve(self.factorize(progress), self.y.T).T
        self.weights = weights.reshape(self.y.shape)
        self.raised_by = float(np.median(self.diagonal / asked))
        self.power = max(float(np.mean(self.weights * self.y)), 1e-300)  # amplitude squared
        if settings.widening.any():  # such rows' misfit says nothing of the signal's size
            self.power = member.amplitude**2

    def _is_solved_by(self, weights: Floats) -> bool:
        """Whether A @ weights is y, going by some rows of A. The weights may be flattened."""
        if weights.size != self.y.size:
            return False
        weights = weights.reshape(self.y.shape)
        rows = np.arange(0, len(weights), len(weights) // CHECKED_SETTINGS + 1)
        product = self.points.take(rows).between(self.points) @ weights
        product += self.diagonal[rows, None] * weights[rows]
        return np.allclose(product, self.y[rows], rtol=0, atol=CHECKED_WITHIN)

    @property
    def factor(self) -> Floats:
        """(settings, settings): the Cholesky factor L of A, the kernel matrix plus `diagonal`."""
        return self.factorize(silent)

    def factorize(self, progress: Progress) -> Floats:
        if self._factor is None:
            self._factor = self._factorized(progress)
        return self._factor

    def _factorized(self, progress: Progress) -> Floats:
        """Where rounding outweighs λ, λ is raised just enough to outweigh the rounding."""
        for floor in (0.0, 1e-12, 1e-9, 1e-6, 1e-4, 1e-2):
            matrix = self.points.lower_triangle(lambda f, s: progress(0.2 * f, s))
            self.diagonal = np.maximum(self.diagonal, floor * matrix.diagonal())
            matrix.flat[:: len(matrix) + 1] += self.diagonal
            with suppress(np.linalg.LinAlgError):
                lapack.factorize(matrix, lambda f, s: progress(0.2 + 0.8 * f, s))
                return matrix
        raise InputError("The model cannot be solved. Raise λ, or return to the tuned values.")

    def ask(
        self, features: Floats, groups: Ints | None, estimate: Floats | None = None
    ) -> "Answer":
        """With no `estimate`, a ridge that has learned from one answers for its average."""
        if estimate is None and self._has_estimate:
            estimate = np.zeros(len(features))
        return Answer(self, self.member.locate(features, groups, estimate))

    @cached_property
    def prior_variance(self) -> Floats:
        """At each setting, over `power`, without what its groups add."""
        return self.points.gain**2 * replace(self.points, groups=()).at_self

    def fitted(self) -> Floats:
        return (self.y - self.diagonal[:, None] * self.weights) * self.points.gain[:, None]

    def inverse_blocks(self, groups: list[Ints], progress: Progress) -> Iterator[Floats]:
        """Each group's own block of A⁻¹, with no second matrix of full size.

        Quickest when the groups come in order of their first setting.
        """
        starts = np.cumsum([0, *map(len, groups)])
        batch_of_group = starts[:-1] // INVERSE_BAND
        for batch in np.unique(batch_of_group):
            members = np.flatnonzero(batch_of_group == batch)
            progress(1 - (1 - members[0] / len(groups)) ** 3, "Validating")
            columns = self._inverse_root(np.concatenate([groups[member] for member in members]))
            for part in np.split(columns, starts[members[1:]] - starts[members[0]]):
                yield part @ part.T

    def inverse(self) -> Floats:
        """(settings, settings): all of A⁻¹."""
        lower = np.tril(self.factor)
        lapack.invert(lower)
        return lower + np.tril(lower, -1).T

    def inverse_diagonal(self, progress: Progress) -> Floats:
        roots = map(self._inverse_root, self._bands(progress))
        return np.concatenate([np.einsum("ij,ij->i", root, root) for root in roots])

    def keep_inverse(self, progress: Progress) -> None:
        """Store L⁻ᵀ above the diagonal of `factor`, which L leaves unused.

        A row of A⁻¹ then takes one pass over part of that triangle, instead of two over all of L.
        """
        whiten = lapack.whiten
        if self._suits_single_precision:
            whiten = lapack.whiten_in_single_precision
        for band in self._bands(progress):
            columns = whiten(*self._system_for_columns(band))
            for row, column in zip(band, columns, strict=True):
                self.factor[row, row + 1 :] = column[row + 1 - band[0] :]
        self._has_inverse = True

    @property
    def _suits_single_precision(self) -> bool:
        """Without a level to tie all rows together, L⁻¹ may decay to slow denormal numbers."""
        is_large = len(self.diagonal) >= SINGLE_FROM_SETTINGS
        is_stable = (self.diagonal > SINGLE_ABOVE_RIDGE * self.points.at_self).all()
        return bool(is_large and is_stable and self.member.kernel.level)

    def _bands(self, progress: Progress) -> Iterator[Ints]:
        """All the settings, some at a time. The first columns of L⁻¹ are the most work."""
        size = len(self.diagonal)
        width = min(max(size // FEWEST_BANDS + 1, NARROWEST_BAND), INVERSE_BAND)
        for top in range(0, size, width):
            progress(1 - (1 - top / size) ** 3, "Validating")
            yield np.arange(top, min(top + width, size))

    def inverse_rows(self, wanted: Ints) -> Floats:
        """Those rows of A⁻¹."""
        if not self._has_inverse:
            return lapack.solve(self.factor, np.arange(len(self.factor)) == wanted[:, None])
        top, roots = int(wanted.min()), self._inverse_root(wanted)
        rest = lapack.upper_product(self.factor[top:, top:], roots)
        rest += roots * (1 / self.factor.diagonal()[top:] - 1)
        return np.hstack([roots @ self.factor[:top, top:].T, rest])

    def inverse_entries(self, columns: Ints, progress: Progress) -> Floats:
        """(settings, k): in each row of A⁻¹, the entries in these columns. Needs `keep_inverse`.

        Each is the product of two rows of L⁻ᵀ, from the place where the later one starts.
        """
        assert self._has_inverse
        factor, own = self.factor, np.arange(len(columns))[:, None]
        pairs = np.maximum(own, columns) * len(factor) + np.minimum(own, columns)
        pairs, of_entry = np.unique(pairs, return_inverse=True)  # A⁻¹ is symmetric
        last, first = np.divmod(pairs, len(factor))
        on_diagonal = 1 / factor.diagonal()[last]
        entries = on_diagonal * np.where(first == last, on_diagonal, factor[first, last])
        starts = np.searchsorted(last, np.arange(len(factor) + 1)).tolist()
        for row, (start, end) in enumerate(pairwise(starts)):
            progress(row / len(factor), "Solving")
            rests = factor[:, row + 1 :]
            entries[start:end] += [rests[row] @ rests[other] for other in first[start:end].tolist()]
        return np.asarray(entries[of_entry.reshape(columns.shape)])

    def _inverse_root(self, wanted: Ints) -> Floats:
        """Those columns of L⁻¹, as rows, without the leading zeros that they share."""
        if not self._has_inverse:
            return lapack.whiten(*self._system_for_columns(wanted))
        top = int(wanted.min())
        roots: Floats = self.factor[wanted, top:]
        for root, row in zip(roots, wanted.tolist(), strict=True):
            root[: row - top], root[row - top] = 0, 1 / self.factor[row, row]
        return roots

    def _system_for_columns(self, wanted: Ints) -> tuple[Floats, lapack.Matrix]:
        """The part of L, and the unit vectors, whose solution is `_inverse_root`."""
        top = int(wanted.min())
        return self.factor[top:, top:], np.arange(top, len(self.factor)) == wanted[:, None]


class Answer:
    """What one ridge says about some queries. Each part is computed when first asked for."""

    def __init__(self, ridge: Ridge, points: Points) -> None:
        self._ridge, self.points = ridge, points
        self.kernel = points.between(ridge.points)

    @property
    def mean(self) -> Floats:
        return self.points.gain[:, None] * (self.kernel @ self._ridge.weights)

    @cached_property
    def _whitened(self) -> Floats:
        if not len(self.kernel):  # with no query, a saved ridge need not be factorised
            return self.kernel
        return lapack.whiten(self._ridge.factor, self.kernel)

    @property
    def variance(self) -> Floats:
        """Of the underlying value, without the noise of measuring it."""
        explained = np.einsum("ij,ij->i", self._whitened, self._whitened)
        left = np.maximum(self.points.at_self - explained, 0)
        return np.asarray(self._ridge.power * self.points.gain**2 * left)

    @property
    def noise_variance(self) -> Floats:
        ridge = self._ridge
        return ridge.power * self.points.gain**2 * self.points.noise * ridge.lam_factor

    @property
    def group_variances(self) -> Floats:
        """(queries, groupings): what a query's new groups add to a measurement."""
        return self._ridge.power * self.points.gain[:, None] ** 2 * self.points.of_new_groups

    def covariance_with(self, query: int) -> Floats:
        prior = self.points.between(self.points.take(slice(query, query + 1)))
        left = prior[:, 0] - self._whitened @ self._whitened[query]
        return np.asarray(self._ridge.power * self.points.gain * self.points.gain[query] * left)

    @property
    def leverage(self) -> Floats:
        """(queries, settings): the mean is this times `Settings.y`."""
        solved = lapack.solve(self._ridge.factor, self.kernel)
        return solved * self.points.gain[:, None] / self._ridge.points.gain
