"""Pseudo-observations: how each row enters the ridge regression.

A bound, a blank feature or an accident makes a row say less than a full measurement. Each such
row gets a pseudo-observation and a variance of its own, so the model stays a weighted sum of rows.
"""

from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats, Ints

Adjustment = tuple[int, float, float, float, float]  # a row, and its part of `PseudoObservations`
DOUBTED = 0.5


@dataclass(frozen=True, eq=False)
class PseudoObservations:
    """Per row."""

    value: Floats  # the result; for a bound, a likely value beyond it. In the user's unit
    variance: Floats  # on top of the noise of a measurement, on the modelled scale
    doubt: Floats  # the share of its say that the row loses as a likely accident
    peak: Floats  # the size of a surprise that its repeats agree on, on the modelled scale

    @classmethod
    def of(cls, y: Floats, adjustments: tuple[Adjustment, ...] = ()) -> "PseudoObservations":
        """The results as they are, but for some adjusted rows."""
        columns = np.vstack([y, np.zeros((3, len(y)))])
        if adjustments:
            changed = np.array(adjustments).T
            columns[:, changed[0].astype(int)] = changed[1:]
        return cls(*columns)

    def adjustments(self, y: Floats) -> tuple[Adjustment, ...]:
        rows = np.flatnonzero((self.value != y) | (self.variance > 0) | (self.peak > 0))
        return tuple(zip(rows.tolist(), *self._columns[:, rows].tolist(), strict=True))

    @property
    def is_doubted(self) -> Bools:
        return np.asarray(self.doubt > DOUBTED)

    @property
    def is_aside(self) -> Bools:
        """Left out of what describes the ordinary rows: scaling, baselines and the search."""
        return np.asarray(self.is_doubted | (self.peak > 0))

    def take(self, rows: Ints | Bools) -> "PseudoObservations":
        return PseudoObservations(*self._columns[:, rows])

    def with_rows(self, rows: Ints, other: "PseudoObservations") -> "PseudoObservations":
        columns = self._columns
        columns[:, rows] = other._columns
        return PseudoObservations(*columns)

    @property
    def _columns(self) -> Floats:
        return np.array([self.value, self.variance, self.doubt, self.peak])
