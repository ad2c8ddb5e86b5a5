"""Conditions under which a factor is left out, or follows from others."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats
from engine.dataset.totals import ROUNDING
from engine.domain.conditions import EXACT, Condition, RepairScope


@dataclass(frozen=True)
class Usage:
    """A factor is in use unless it is blank or at `zero`, which for a category is NaN."""

    column: int
    zero: float = 0.0

    def is_on(self, x: Floats) -> Bools:
        values = x[:, self.column]
        return np.asarray(~np.isnan(values) & (values != self.zero))

    def switch(self, x: Floats, wanted: Bools, scope: RepairScope) -> None:
        """Put the factor in use in the `wanted` rows and leave it out of the rest, in place."""
        if (axis := scope.axes.get(self.column)) is None:
            return
        is_on, values = self.is_on(x), axis.grid[axis.grid != self.zero]
        x[is_on & ~wanted, self.column] = self.zero if axis.off is None else axis.off
        if len(values) and len(rows := np.flatnonzero(wanted & ~is_on)):
            middle = values[len(values) // 2]
            x[rows, self.column] = axis.draw(len(rows), scope.random) if scope.random else middle


@dataclass(frozen=True)
class Count(Condition):
    """From `least` to `most` of these factors are in use."""

    usages: tuple[Usage, ...]
    least: int
    most: int

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(usage.column for usage in self.usages)

    def used(self, x: Floats) -> Bools:
        return np.column_stack([usage.is_on(x) for usage in self.usages])

    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        count = self.used(x).sum(axis=1)
        return np.asarray((self.least <= count) & (count <= self.most))

    def _repair(self, x: Floats, scope: RepairScope) -> Floats:
        if scope.random:
            used = self.used(x)
            # A random order in which those in use come first, so that few have to change.
            rank = (scope.random.random(used.shape) - used).argsort(axis=1).argsort(axis=1)
            wanted = rank < used.sum(axis=1, keepdims=True).clip(self.least, self.most)
            for usage, is_wanted in zip(self.usages, wanted.T, strict=True):
                usage.switch(x, is_wanted, scope)
        return x


@dataclass(frozen=True)
class Applies(Condition):
    """A factor is left out unless `when` holds. If it `is_needed`, it is in use otherwise."""

    usage: Usage
    when: Condition
    is_needed: bool

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.usage.column, *self.when.columns)

    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        is_on, applies = self.usage.is_on(x), self.when.holds(x)
        holds = is_on == applies if self.is_needed else applies | ~is_on
        if is_lenient:
            holds = holds | (self.when.holds(x, True) != applies)
            holds = holds | (applies & np.isnan(x[:, self.usage.column]))
        return np.asarray(holds)

    def _repair(self, x: Floats, scope: RepairScope) -> Floats:
        self.usage.switch(x, self.when.holds(x), scope)
        return x


class Dependence(Condition):
    """Works out its `dependents`, which nobody sets."""

    dependents: tuple[int, ...]

    def _repair(self, x: Floats, scope: RepairScope) -> Floats:
        return self.complete(x)

    @abstractmethod
    def complete(self, x: Floats) -> Floats:
        """`x`, changed in place."""


@dataclass(frozen=True)
class Follows(Dependence):
    """One column is a formula of others, perhaps rounded as the table has it."""

    dependents: tuple[int]
    sources: tuple[int, ...]
    formula: Callable[[Floats], Floats]
    decimals: int | None = None

    @property
    def columns(self) -> tuple[int, ...]:
        return self.dependents + self.sources

    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        exact = self.formula(x)
        slack = np.abs(exact) * (ROUNDING if is_lenient else EXACT)
        slack += 0 if self.decimals is None else 0.5 * 10.0**-self.decimals
        miss = np.abs(x[:, self.dependents[0]] - exact)
        return np.asarray(np.where(np.isnan(miss), is_lenient, miss <= slack))

    def complete(self, x: Floats) -> Floats:
        exact = self.formula(x)
        x[:, self.dependents[0]] = exact if self.decimals is None else exact.round(self.decimals)
        return x


@dataclass(frozen=True, eq=False)
class Lookup(Dependence):
    """Columns that describe a level, as a solvent's properties do. An unknown level has none."""

    dependents: tuple[int, ...]
    key: int
    keys: Floats  # rising
    values: Floats  # (keys, dependents)

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.key, *self.dependents)

    def _expected(self, x: Floats) -> Floats:
        place = np.searchsorted(self.keys, x[:, self.key]).clip(max=len(self.keys) - 1)
        return np.where((self.keys[place] == x[:, self.key])[:, None], self.values[place], np.nan)

    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        found, expected = x[:, self.dependents], self._expected(x)
        is_same = np.isclose(found, expected, ROUNDING if is_lenient else EXACT, 0, equal_nan=True)
        return np.asarray((is_same | (np.isnan(found + expected) & is_lenient)).all(axis=1))

    def complete(self, x: Floats) -> Floats:
        x[:, self.dependents] = self._expected(x)
        return x
