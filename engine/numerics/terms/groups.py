"""A day, batch or subject as a random effect: a shift of all its rows, and a curve of its own."""

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.numerics.kernels import radial_kernel
from engine.numerics.lapack import Matrix
from engine.numerics.terms.geometry import NEW_GROUP, Grouped, Part, Places, Vectors, pairwise
from engine.numerics.terms.parameters import Parameter, Values, normal
from engine.numerics.terms.term import Rows, Summand, Term

FEWEST_CURVES, FEWEST_POINTS = 6, 3  # groups, and rows in each, to tell curves from shifts
FEWEST_PLOTS = 4
LEAST = -17  # ln variance; it must be able to fall below the least noise
MOST_AXES = 2  # columns that change within a group; with more, its rows form no course


class GroupEffect(Term):
    """Its parameters are ln variances, relative to the smooth term's, and the curves' ln length."""

    def __init__(self, training: Rows, grouping: int) -> None:
        assert training.groups is not None
        self.grouping, self.name = grouping, f"group {grouping}"
        self.shift, self.curve, self.length = (
            f"{self.name} {what}" for what in ("shift", "curve", "length")
        )
        codes = training.groups[:, grouping]
        changes = self.changing = _changes_within(training, codes)
        # A factor that never changes within a group has an effect that the shifts can pass for.
        self.is_whole_plot = not changes.all() and FEWEST_PLOTS <= len(np.unique(codes)) < len(
            codes
        )
        self._axes = _course_axes(training, codes, changes)
        self._tried = [np.unique(training.scaled[:, axis]) for axis in self._axes]
        self.wording = "a random shift for each group"
        self.parameters = (Parameter(self.shift, normal(-1.5, 4), low=LEAST),)
        if self.has_curves:
            self.wording = "a random shift and a smooth deviation for each group"
            self.parameters += (
                Parameter(self.curve, normal(-3, 3), low=LEAST),
                Parameter(self.length, normal(-0.5, 0.7), low=-2),
            )

    @property
    def has_curves(self) -> bool:
        return len(self._axes) > 0

    def ranks(self, rows: Rows) -> Floats:
        """(rows, axes), from 0 to 1. Samples are taken closest where a course changes fastest."""
        ranks = [
            np.interp(rows.scaled[:, axis], tried, np.linspace(0, 1, len(tried)))
            for axis, tried in zip(self._axes, self._tried, strict=True)
        ]
        return np.column_stack(ranks)

    def codes(self, rows: Rows) -> Ints:
        if rows.groups is None:
            return np.full(len(rows), NEW_GROUP)
        return rows.groups[:, self.grouping]

    def locate(self, values: Values, rows: Rows) -> tuple[Part, ...]:
        shift = float(np.exp(values[self.shift][0]))
        if not self.has_curves:
            return (Grouped(self.codes(rows), shift),)
        along = Vectors(self.ranks(rows) / np.exp(values[self.length]))
        course = Places(along, radial_kernel("matern32", None, MOST_AXES))
        return (Grouped(self.codes(rows), shift, float(np.exp(values[self.curve][0])), course),)

    def on(self, rows: Rows) -> Summand:
        return _GroupSummand(self, rows)


def _changes_within(training: Rows, codes: Ints) -> Bools:
    """Per coordinate: whether it changes within any group."""
    _, first, of_row = np.unique(codes, return_index=True, return_inverse=True)
    return np.asarray((training.scaled != training.scaled[first[of_row]]).any(axis=0))


def _course_axes(training: Rows, codes: Ints, changes: Bools) -> Ints:
    """The coordinates along which each group runs a course, such as time or dose; or none."""
    encoding, (_, count) = training.encoding, np.unique(codes, return_counts=True)
    is_course = len(np.unique(encoding.owner[changes])) <= MOST_AXES
    if not is_course or np.sum(count >= FEWEST_POINTS) < FEWEST_CURVES:
        return np.empty(0, np.int64)
    return np.flatnonzero(changes & ~encoding.is_level)


class _GroupSummand(Summand):
    """It touches only the cells of the lower triangle whose two rows share a group."""

    def __init__(self, term: GroupEffect, rows: Rows) -> None:
        codes, self._term = term.codes(rows), term
        self._cells = np.flatnonzero(np.tril(codes[:, None] == codes))
        self._counts = np.where(self._cells % (len(rows) + 1) == 0, 0.5, 1.0)
        if term.has_curves:
            self._distances = np.sqrt(3 * pairwise(term.ranks(rows)).ravel()[self._cells])

    def set(self, values: Values) -> float:
        term = self._term
        self._shift = np.exp(values[term.shift])
        self._kernel = self._shift
        if term.has_curves:
            z = self._distances / np.exp(values[term.length])
            decay = np.exp(values[term.curve] - z)
            self._curve, self._by_length = (1 + z) * decay, z * z * decay
            self._kernel = self._shift + self._curve
        return float(self._kernel[0])

    def write(self, matrix: Matrix) -> None:
        matrix.reshape(-1)[self._cells] += self._kernel

    def slopes(self, by_matrix: Matrix) -> dict[str, Floats]:
        term, weights = self._term, by_matrix.reshape(-1)[self._cells] * self._counts
        slopes = {term.shift: self._shift * weights.sum()}
        if term.has_curves:
            slopes[term.curve] = weights[None] @ self._curve
            slopes[term.length] = weights[None] @ self._by_length
        return slopes
