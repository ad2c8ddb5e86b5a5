"""What a rule asks of a setting, as tests on arrays that can also repair what fails them.

`x` is (rows, columns) throughout, and a condition knows its columns by position. A repair is a
best effort: whoever needs certainty tests afterwards.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.base import Bools, Floats
from engine.dataset.totals import ROUNDING
from engine.domain.axis import FactorAxis

EXACT = 1e-9
Relation = Literal["=", "!=", "<=", "<"]


@dataclass(frozen=True)
class RepairScope:
    """What a repair may move. Without `random`, only the columns that follow others move."""

    axes: Mapping[int, FactorAxis]
    random: np.random.Generator | None = None
    spreads: bool = False  # repaired rows go anywhere inside a limit, and not just up to it


class Condition(ABC):
    @property
    @abstractmethod
    def columns(self) -> tuple[int, ...]: ...

    @abstractmethod
    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        """Leniency is for measured rows: it forgives rounding, and what a blank hides."""

    def repaired(self, x: Floats, free: RepairScope) -> Floats:
        """`x`, changed in place where it fails."""
        if len(rows := np.flatnonzero(~self.holds(x))):
            x[rows] = self._repair(x[rows], free)
        return x

    def _repair(self, x: Floats, free: RepairScope) -> Floats:
        """Draw one of the columns again."""
        if free.random and (movable := [c for c in self.columns if c in free.axes]):
            chosen = free.random.choice(movable, len(x))
            for column in movable:
                rows = chosen == column
                x[rows, column] = free.axes[column].draw(rows.sum(), free.random, may_be_off=True)
        return x

    def negated(self) -> "Condition":
        return Not(self)


@dataclass(frozen=True)
class Not(Condition):
    inner: Condition

    @property
    def columns(self) -> tuple[int, ...]:
        return self.inner.columns

    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        return ~self.inner.holds(x)


@dataclass(frozen=True)
class Joined(Condition):
    parts: tuple[Condition, ...]
    needs_all: bool

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(column for part in self.parts for column in part.columns))

    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        join = np.all if self.needs_all else np.any
        return np.asarray(join([part.holds(x, is_lenient) for part in self.parts], axis=0))

    def _repair(self, x: Floats, free: RepairScope) -> Floats:
        if self.needs_all:
            for part in self.parts:
                x = part.repaired(x, free)
        elif free.random:
            chosen = free.random.integers(len(self.parts), size=len(x))
            for place, part in enumerate(self.parts):
                x[chosen == place] = part.repaired(x[chosen == place], free)
        return x

    def negated(self) -> Condition:
        return Joined(tuple(part.negated() for part in self.parts), not self.needs_all)


def _compared(excess: Floats, size: Floats, relation: Relation, is_lenient: bool) -> Bools:
    """Whether `excess` stands in this relation to zero, given the size of the terms behind it."""
    slack = size * (EXACT + ROUNDING * (is_lenient and relation == "="))
    if relation in ("=", "!="):
        holds = (np.abs(excess) <= slack) == (relation == "=")
    else:
        holds = excess <= slack if relation == "<=" else excess < -slack
    return np.asarray(np.where(np.isnan(excess), is_lenient, holds))


@dataclass(frozen=True)
class Linear(Condition):
    """weights · x[terms], in some relation to `bound`."""

    terms: tuple[int, ...]
    weights: tuple[float, ...]
    relation: Relation
    bound: float

    @property
    def columns(self) -> tuple[int, ...]:
        return self.terms

    def total(self, x: Floats) -> Floats:
        """A part that is left blank adds nothing."""
        return np.asarray(np.nan_to_num(x[:, self.terms]) @ self.weights)

    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        size = np.maximum(
            np.nan_to_num(np.abs(x[:, self.terms])) @ np.abs(self.weights), abs(self.bound)
        )
        holds = _compared(self.total(x) - self.bound, size, self.relation, is_lenient)
        if is_lenient and self.relation == "<=" and len(self.terms) > 2:  # rounded parts
            holds |= self.total(x) - self.bound <= ROUNDING / 5 * size
        return holds | np.isnan(x[:, self.terms]).any(axis=1) if is_lenient else holds

    def negated(self) -> Condition:
        if self.relation in ("=", "!="):
            return replace(self, relation="!=" if self.relation == "=" else "=")
        opposite = tuple(-weight for weight in self.weights)
        return Linear(self.terms, opposite, "<" if self.relation == "<=" else "<=", -self.bound)

    def _repair(self, x: Floats, free: RepairScope) -> Floats:
        """Scale the parts, keeping their proportions where their ranges let them."""
        weight = {c: w for c, w in zip(self.terms, self.weights, strict=True) if c in free.axes}
        if self.relation == "!=" or not weight:
            return super()._repair(x, free)
        if not free.random and (self.relation != "=" or len(self.terms) == 1):
            return x
        movable = sorted(weight, key=lambda c: _fineness(free.axes[c], abs(weight[c])))
        axes, weights = [free.axes[c] for c in movable], np.array([weight[c] for c in movable])
        is_on = np.column_stack([~free.axes[c].is_off(x[:, c]) for c in movable])
        is_on[~is_on.any(axis=1)] = True
        ends = np.array([[axis.low, axis.high] for axis in axes]).T * weights
        least, room = ends.min(axis=0), np.ptp(ends, axis=0) * is_on
        parts = np.nan_to_num(x[:, movable]) * weights
        spare = self.bound - self.total(x) + (parts - least * is_on).sum(axis=1, where=is_on)
        if self.relation != "=":
            finest = abs(weights[-1]) * axes[-1].resolution
            spare = spare - finest * (0.499 + 0.002 * (self.relation == "<"))
            if free.random and free.spreads:  # as the sums of even draws under a limit fall
                spare = spare * free.random.random(len(x)) ** (1 / len(axes))
        wanted = least + _shared_out(spare, (parts - least).clip(0, room), room)
        carry = np.zeros(len(x))  # what rounding took is handed on to the finer parts
        for place, (column, axis) in enumerate(zip(movable, axes, strict=True)):
            rows, is_last = is_on[:, place], ~is_on[:, place + 1 :].any(axis=1)
            exact = (wanted[:, place] + carry * (is_last | (not axis.is_continuous))) / weights[
                place
            ]
            rounded = axis.snap(exact, rounds=bool(free.random))
            if self.relation == "=":
                rounded[is_last] = axis.snap(exact[is_last], rounds=False)
            x[rows, column] = rounded[rows]
            carry += rows * (wanted[:, place] - rounded * weights[place])
        return x


def _fineness(axis: FactorAxis, weight: float) -> tuple[bool, float]:
    """The part that sorts last makes up the rest: the widest with no step, or the finest step."""
    return axis.is_continuous, weight * (
        axis.high - axis.low if axis.is_continuous else -axis.resolution
    )


def _shared_out(total: Floats, shares: Floats, room: Floats) -> Floats:
    """(rows, parts) in proportion to `shares`, each within its `room`, summing to `total`."""
    shares, is_full = shares + 1e-13 * room, room <= 0
    for _ in range(room.shape[1]):
        rest = (total - (room * is_full).sum(axis=1)).clip(min=0)
        scale = rest / np.maximum((shares * ~is_full).sum(axis=1), 1e-200)
        parts = np.where(is_full, room, shares * scale[:, None])
        if not (parts > room).any():
            break
        is_full = is_full | (parts > room)
    return np.minimum(parts, room)


@dataclass(frozen=True)
class Nonlinear(Condition):
    """left(x), in some relation to right(x)."""

    terms: tuple[int, ...]
    left: Callable[[Floats], Floats]
    relation: Relation
    right: Callable[[Floats], Floats]

    @property
    def columns(self) -> tuple[int, ...]:
        return self.terms

    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        left, right = self.left(x), self.right(x)
        return _compared(left - right, np.abs(left) + np.abs(right), self.relation, is_lenient)

    def _repair(self, x: Floats, free: RepairScope) -> Floats:
        """An equation is solved for one of its columns, by bisection."""
        movable = [c for c in self.terms if c in free.axes]
        if self.relation != "=" or not movable:
            return super()._repair(x, free)
        column = int(free.random.choice(movable)) if free.random else movable[-1]
        axis, trial = free.axes[column], x.copy()
        low, high = np.full(len(x), axis.low), np.full(len(x), axis.high)
        trial[:, column] = high
        rises = self.left(trial) > self.right(trial)
        for _ in range(52):
            trial[:, column] = middle = (low + high) / 2
            is_past = (self.left(trial) > self.right(trial)) == rises
            low, high = np.where(is_past, low, middle), np.where(is_past, middle, high)
        x[:, column] = axis.snap(high, rounds=False)
        return x


@dataclass(frozen=True)
class AmongLevels(Condition):
    """A category is one of these levels, or with `is_among` false is none of them."""

    column: int
    codes: tuple[float, ...]
    is_among: bool = True

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        values = x[:, self.column]
        return np.asarray(
            (np.isin(values, self.codes) == self.is_among) | (np.isnan(values) & is_lenient)
        )

    def negated(self) -> Condition:
        return replace(self, is_among=not self.is_among)

    def _repair(self, x: Floats, free: RepairScope) -> Floats:
        if free.random and (axis := free.axes.get(self.column)):
            fitting = [code for code in axis.codes if (code in self.codes) == self.is_among]
            x[:, self.column] = free.random.choice(fitting or axis.codes, len(x))
        return x
