"""Pareto fronts, and the hypervolume that a new point adds to one. More is better throughout."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.base import Floats, Ints

MOST_BOXES = 400
Excess = Callable[[Floats], Floats]
"""Of one result: (levels,) to (candidates, levels), the expected amount above each level."""


def front(points: Floats) -> Ints:
    """Positions of the non-dominated rows of (points, results), the best in the first one first."""
    left, kept = np.lexsort(-points.T[::-1]), []
    while len(left):
        kept.append(left[0])
        left = left[(points[left] > points[left[0]]).any(axis=1)]
    return np.array(kept, np.int64)


class NondominatedBoxes:
    """The space above a reference point that no known point dominates, as disjoint boxes.

    For independent results, expected hypervolume improvement (EHVI) is then a sum over boxes of
    products over results. With one result it is the expected improvement.
    """

    def __init__(self, reference: Floats, points: Floats) -> None:
        self._lower, self._upper = reference[None].copy(), np.full((1, len(reference)), np.inf)
        self.volume = 0.0  # dominated by the points
        points = points[(points > reference).all(axis=1)]
        points = points[front(points)]
        # The largest first, so that a front too intricate to keep whole loses only slivers.
        for point in points[np.argsort(-(points - reference).prod(axis=1), kind="stable")]:
            if len(self._lower) < MOST_BOXES:
                self.add(point)

    def add(self, point: Floats) -> None:
        """Cut what the point dominates out of each box that it reaches into."""
        is_cut = (self._lower < point).all(axis=1)
        lowers, uppers = [self._lower[~is_cut]], [self._upper[~is_cut]]
        lower, upper = self._lower[is_cut], self._upper[is_cut]
        for result, level in enumerate(point):
            is_above = upper[:, result] > level
            lowers.append(lower[is_above])
            uppers.append(upper[is_above])
            lowers[-1][:, result] = level
            upper[:, result] = np.minimum(upper[:, result], level)
        self.volume += float((upper - lower).prod(axis=1).sum())
        self._lower, self._upper = np.vstack(lowers), np.vstack(uppers)

    def improvement(self, excesses: Sequence[Excess]) -> Floats:
        """Per candidate, the hypervolume that it is expected to add."""
        product: Floats | float = 1.0
        for excess, lower, upper in zip(excesses, self._lower.T, self._upper.T, strict=True):
            levels, place = np.unique([lower, upper], return_inverse=True)
            above = excess(levels[:-1])  # the last level is infinite
            above = np.column_stack([above, np.zeros(len(above))])
            bottom, top = place.reshape(2, -1)
            product = product * np.maximum(above[:, bottom] - above[:, top], 0)
        return np.asarray(np.sum(product, axis=1))


def normal_excess(mean: Floats, sd: Floats, levels: Floats) -> Floats:
    """(candidates, levels): E max(Y − level, 0) for normal Y."""
    from scipy.special import ndtr

    gap, sd = mean[:, None] - levels, np.maximum(sd, 1e-150)[:, None]
    z = (gap / sd).clip(-40, 40)
    return np.asarray(np.maximum(gap * ndtr(z) + sd * np.exp(-z * z / 2) / (2 * np.pi) ** 0.5, 0))
