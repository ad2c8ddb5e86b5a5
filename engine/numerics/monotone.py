"""The statement that a result only rises, or only falls, with some of its inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from engine.base import Floats

if TYPE_CHECKING:
    from engine.numerics.samples import Samples

REACH = 1.0  # beyond the data, in each column's range. Further on, a prediction stays level
FAR_SHARE = 0.3  # of the lines: those whose other settings may lie beyond the data
NUDGE = 0.1  # of a column's range: how far a line strays from one that had a drop


@dataclass(frozen=True)
class Monotone:
    signs: tuple[tuple[int, int], ...]  # a column of numbers, and 1 if the result rises or else −1
    # Given rows in which one column was moved, it lets formulas and mixtures follow.
    follow: Callable[[Floats, int], Floats] | None = None
    is_thorough: bool = True  # a fold is asked only about rows, and needs no hunt for the last dip


def within_reach(samples: "Samples", x: Floats) -> Floats:
    """With each stated column held to the stretch over which the statement is enforced."""
    if samples.monotone is None:
        return x
    columns, x = [column for column, _ in samples.monotone.signs], x.copy()
    low, high = (end.reduce(samples.x[:, columns]) for end in (np.fmin, np.fmax))
    margin = REACH * (high - low)
    x[:, columns] = x[:, columns].clip(low - margin, high + margin)
    return x


class ProbeLines:
    """Seeded random lines through the inputs, each along one stated column."""

    def __init__(self, monotone: Monotone, samples: "Samples") -> None:
        """A column that the samples never vary has no lines."""
        x, inputs = samples.x, samples.inputs
        self._x, self._follow = x, monotone.follow
        self._low, self._high = np.fmin.reduce(x), np.fmax.reduce(x)
        self._span = self._high - self._low
        self._singles = inputs.singles
        self._numbers = inputs.numbers[self._span[inputs.numbers] > 0]
        self.signs = [(column, sign) for column, sign in monotone.signs if self._span[column] > 0]
        self._least, self._most = self._low - REACH * self._span, self._high + REACH * self._span
        self._random = np.random.default_rng(0)

    def through(self, anchors: Floats, column: int, values: Floats) -> Floats:
        """(lines, points, columns): each anchor, with its row of `values` put in."""
        x = np.repeat(anchors, values.shape[1], axis=0)
        x[:, column] = values.ravel()
        if self._follow:
            x = self._follow(x, column)
        return x.reshape(*values.shape, -1)

    def draw(self, count: int, column: int, sign: int, near: Floats) -> Floats:
        """Each runs the way in which the result should rise. Half pass close to rows of `near`."""
        anchors = self._x[self._random.integers(len(self._x), size=count)]
        redrawn = self._random.choice([0, 0.3, 1], (count, 1))  # the share of its columns
        if len(near):
            anchors[::2] = self._nudged(near[self._random.integers(len(near), size=count)][::2])
            redrawn[::2] = 0.2
        is_redrawn = self._random.random(anchors.shape) < redrawn
        anchors = np.where(is_redrawn, self._anywhere(anchors), anchors)
        return self.through(anchors, column, self._stops(count, column)[:, ::sign])

    def tried(self, column: int, ranks: Floats) -> Floats:
        """The column's distinct measured values that lie nearest these ranks, from 0 to 1."""
        return np.asarray(np.nanquantile(np.unique(self._x[:, column]), ranks, method="nearest"))

    def _nudged(self, x: Floats) -> Floats:
        numbers = self._numbers
        steps = self._random.normal(0, NUDGE, (len(x), len(numbers))) * self._span[numbers]
        x[:, numbers] = (x[:, numbers] + steps).clip(self._least[numbers], self._most[numbers])
        return x

    def _anywhere(self, like: Floats) -> Floats:
        """New levels and numbers, often on an edge, where the model is least sure."""
        x, random, numbers = like.copy(), self._random, self._numbers
        donors = random.integers(len(self._x), size=(len(x), len(self._singles)))
        x[:, self._singles] = self._x[donors, self._singles]
        shape = (len(x), len(numbers))
        reach = REACH * (random.random((len(x), 1)) < FAR_SHARE)
        place = random.uniform(-0.25, 1.25, shape).clip(0, 1) * (1 + 2 * reach) - reach
        x[:, numbers] = self._low[numbers] + self._span[numbers] * place
        return x

    def _stops(self, count: int, column: int) -> Floats:
        """(lines, points), rising: at tried values, among them, evenly, and beyond both ends.

        Each has a close companion, to catch a short dip.
        """
        random = self._random

        def strata(parts: int) -> Floats:
            return (np.arange(parts) + random.random((count, parts))) / parts

        low, high, span = self._low[column], self._high[column], self._span[column]
        ends = np.array([self._least[column], low, high, self._most[column]])
        stops = np.hstack(
            [
                self.tried(column, strata(3)),
                np.nanquantile(self._x[:, column], strata(2)),
                low + span * strata(3),
                low - REACH * span * strata(1) ** 2,
                high + REACH * span * strata(1) ** 2,
                np.tile(ends, (count, 1)),
            ]
        )
        steps = random.choice([-span, span], stops.shape) * 10 ** random.uniform(
            -3, -1, stops.shape
        )
        return np.sort(np.hstack([stops, (stops + steps).clip(ends[0], ends[-1])]), axis=1)
