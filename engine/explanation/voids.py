"""Corners of two columns that hold no measurement, though each column's own range covers them.

Distance to the nearest row misses these once other columns dilute it, so each pair is looked at
alone. A query's depth in a void is the number of rows that an even design would have put in the
empty rectangle between it and the data.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from engine.base import Bools, Floats, Ints
from engine.base.phrases import shorten
from engine.dataset import Field

# For the edge, and for outside. Chance leaves deeper voids among more pairs of columns, so these
# grow with the logarithm of their number.
MISSING_ROWS = (1.2, 3.5)
NARROWEST = (0.06, 0.12)  # side of the rectangle, as a share of the column's distinct values
MOST_VOIDS, MOST_LEVELS = 300, 40
_Singles = NDArray[np.float32]  # half the work, and precise enough for ranks


@dataclass(frozen=True)
class Side:
    """The values of one column above (1) or below (−1) a limit, or equal to a level (0)."""

    column: int
    sign: int
    rank: float  # of the limit, from 0 to 1 over the column's distinct values

    @property
    def room(self) -> float:
        """The share of the column's distinct values that it covers. A level counts in full."""
        return {1: 1 - self.rank, -1: self.rank, 0: 1.0}[self.sign]


@dataclass(frozen=True)
class Void:
    first: Side
    second: Side
    rows: int  # that could have fallen there

    @property
    def depth(self) -> float:
        return self.rows * self.first.room * self.second.room


class Voids:
    """Those among some `columns` of `features`, which is (distinct settings, all columns)."""

    def __init__(self, features: Floats, is_category: Bools, columns: Ints) -> None:
        self._tried = {
            column: values
            for column in columns.tolist()
            if len(values := np.unique(features[~np.isnan(features[:, column]), column])) > 1
        }
        found, pairs = self._search(features, is_category)
        self._needed = np.multiply(MISSING_ROWS, 1 + 0.35 * np.log(max(pairs, 1)))
        deep = (void for void in found if void.depth > self._needed[0])
        self.found = sorted(deep, key=lambda void: -void.depth)[:MOST_VOIDS]
        self._rows = np.array([void.rows for void in self.found], np.float32)
        sides = [(s.column, s.sign, s.rank) for v in self.found for s in (v.first, v.second)]
        self._sides = np.array(sides, np.float32).reshape(-1, 2, 3).transpose(1, 2, 0)

    def _search(self, features: Floats, is_category: Bools) -> tuple[list[Void], float]:
        """The voids of any depth, and how many pairs of columns or levels were looked at."""
        ranks = self._ranks(features)
        numbers = [column for column in self._tried if not is_category[column]]
        levels = _common_levels(ranks, [column for column in self._tried if is_category[column]])
        order = {column: np.argsort(ranks[:, column]) for column in numbers}
        found: list[Void] = []
        for a, b in combinations(numbers, 2):
            found += _corners(ranks, order[a], a, b)
        for level, column in product(levels, numbers):
            found += _ends(ranks, level, column)
        return found, math.comb(len(numbers), 2) + len(levels) * len(numbers)

    def depths(self, features: Floats) -> list[Floats]:
        """For the edge and for outside, (queries, voids): above zero where it is that deep."""
        ranks = self._ranks(features).astype(np.float32)
        across, up = (_distance_into(ranks, *side) for side in self._sides)
        missing, side = self._rows * across * up, np.minimum(across, up)
        return [
            np.where(side > narrowest, missing - needed, 0)
            for needed, narrowest in zip(self._needed, NARROWEST, strict=True)
        ]

    def describe(self, index: int, fields: Sequence[Field]) -> str:
        def text(side: Side) -> str:
            field, tried = fields[side.column], self._tried[side.column]
            limit = field.amount(tried[round(side.rank * (len(tried) - 1))])
            relation = {1: "above ", -1: "below ", 0: ""}[side.sign]
            return f"{shorten(field.name)} {relation}{shorten(limit)}"

        void = self.found[index]
        return f"{text(void.first)} and {text(void.second)}"

    def _ranks(self, features: Floats) -> Floats:
        """Spacing the distinct values evenly makes a dilution series like any other column."""
        ranks = np.zeros((len(features), max(self._tried, default=0) + 1), order="F")
        for column, tried in self._tried.items():
            ranks[:, column] = np.interp(features[:, column], tried, np.linspace(0, 1, len(tried)))
        return ranks


def _distance_into(ranks: _Singles, column: _Singles, sign: _Singles, rank: _Singles) -> _Singles:
    """(queries, voids): how far each query lies on one `Side` of each void. At its level, 1."""
    beyond = ranks[:, column.astype(int)] - rank
    return np.where(sign == 0, beyond == 0, sign * beyond)


def _corners(ranks: Floats, by_a: Ints, a: int, b: int) -> Iterator[Void]:
    """The steps of the Pareto front towards each of the pair's four corners."""
    rows = by_a[~np.isnan(ranks[:, a] + ranks[:, b])[by_a]]
    for across, up in product((1, -1), repeat=2):
        u, v = ranks[rows[::-across], a], ranks[rows[::-across], b]
        reach = np.maximum.accumulate(up * v)
        steps = np.flatnonzero(np.diff(reach) > 0)
        # Along a trend every row is a step. One in each stretch is enough.
        for step in steps[np.unique(u[steps + 1] // 0.03, return_index=True)[1]].tolist():
            yield Void(Side(a, across, u[step + 1]), Side(b, up, up * reach[step]), len(rows))


def _common_levels(ranks: Floats, categories: list[int]) -> list[Side]:
    counted = [
        (int(count), Side(column, 0, float(rank)))
        for column in categories
        for rank, count in zip(*np.unique(ranks[:, column], return_counts=True), strict=True)
    ]
    return [side for _, side in sorted(counted, key=lambda pair: -pair[0])[:MOST_LEVELS]]


def _ends(ranks: Floats, level: Side, column: int) -> Iterator[Void]:
    """The ends of a number's range that a level did not reach."""
    own = ranks[ranks[:, level.column] == level.rank, column]
    if len(own := own[~np.isnan(own)]):
        yield Void(level, Side(column, 1, own.max()), len(own))
        yield Void(level, Side(column, -1, own.min()), len(own))
