"""What a rule asks of a setting, as tests on arrays that can also repair what fails them.

`x` is (rows, columns) throughout, and a condition knows its columns by position. A repair is a
best effort: whoever needs certainty tests afterwards.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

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
    """A constraint on settings."""

    @property
    @abstractmethod
    def columns(self) -> tuple[int, ...]: ...

    @abstractmethod
    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        """Leniency is for measured rows: it forgives rounding, and what a blank hides."""

    def repaired(self, x: Floats, scope: RepairScope) -> Floats:
        """`x`, changed in place where it fails."""
        if len(rows := np.flatnonzero(~self.holds(x))):
            x[rows] = self._repair(x[rows], scope)
        return x

    def _repair(self, x: Floats, scope: RepairScope) -> Floats:
        """Draw one of the columns again."""
        if scope.random and (movable := [c for c in self.columns if c in scope.axes]):
            chosen = scope.random.choice(movable, len(x))
            for column in movable:
                rows = chosen == column
                x[rows, column] = scope.axes[column].draw(rows.sum(), scope.random, may_be_off=True)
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
    """A conjunction if it `needs_all` of its parts, and otherwise a disjunction."""

    parts: tuple[Condition, ...]
    needs_all: bool

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(column for part in self.parts for column in part.columns))

    def holds(self, x: Floats, is_lenient: bool = False) -> Bools:
        join = np.all if self.needs_all else np.any
        return np.asarray(join([part.holds(x, is_lenient) for part in self.parts], axis=0))

    def _repair(self, x: Floats, scope: RepairScope) -> Floats:
        if self.needs_all:
            for part in self.parts:
                x = part.repaired(x, scope)
        elif scope.random:
            chosen = scope.random.integers(len(self.parts), size=len(x))
            for place, part in enumerate(self.parts):
                x[chosen == place] = part.repaired(x[chosen == place], scope)
        return x

    def negated(self) -> Condition:
        return Joined(tuple(part.negated() for part in self.parts), not self.needs_all)


def _compared(excess: Floats, size: Floats, relation: Relation, is_lenient: bool) -> Bools:
    """Whether `excess` stands in this relation to zero, given the size of the terms behind it."""
    slack = size * (EXACT + ROUNDING if is_lenient and relation == "=" else EXACT)
    if relation in ("=", "!="):
        holds = (np.abs(excess) <= slack) == (relation == "=")
    else:
        holds = excess <= slack if relation == "<=" else excess < -slack
    return np.asarray(np.where(np.isnan(excess), is_lenient, holds))


class _MovableTerm(NamedTuple):
    """A term of a linear condition that a repair may change."""

    column: int
    weight: float
    axis: FactorAxis

    @property
    def fineness(self) -> tuple[bool, float]:
        """The last in this order makes up the rest: the widest with no step, or the finest step."""
        if self.axis.is_continuous:
            return True, abs(self.weight) * (self.axis.high - self.axis.low)
        return False, -abs(self.weight) * self.axis.resolution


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

    @property
    def is_balance(self) -> bool:
        """Whether it is an equation between several columns, as a mixture's total is."""
        return self.relation == "=" and len(self.terms) > 1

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

    def _repair(self, x: Floats, scope: RepairScope) -> Floats:
        """Scale the terms, keeping their proportions where their ranges let them."""
        terms = [
            _MovableTerm(column, weight, scope.axes[column])
            for column, weight in zip(self.terms, self.weights, strict=True)
            if column in scope.axes
        ]
        if self.relation == "!=" or not terms:
            return super()._repair(x, scope)
        if not scope.random and not self.is_balance:
            return x
        terms.sort(key=lambda term: term.fineness)
        is_on = np.column_stack([~term.axis.is_off(x[:, term.column]) for term in terms])
        is_on[~is_on.any(axis=1)] = True
        wanted = self._wanted_contributions(x, terms, is_on, scope)
        carry = np.zeros(len(x))  # what rounding took is handed on to the finer terms
        for place, (column, weight, axis) in enumerate(terms):
            rows, is_last = is_on[:, place], ~is_on[:, place + 1 :].any(axis=1)
            taken = np.where(is_last, carry, 0) if axis.is_continuous else carry
            exact = (wanted[:, place] + taken) / weight
            rounded = axis.snap(exact, rounds=bool(scope.random))
            if self.relation == "=":
                rounded[is_last] = axis.snap(exact[is_last], rounds=False)
            x[rows, column] = rounded[rows]
            carry[rows] += (wanted[:, place] - rounded * weight)[rows]
        return x

    def _wanted_contributions(
        self, x: Floats, terms: list[_MovableTerm], is_on: Bools, scope: RepairScope
    ) -> Floats:
        """(rows, terms): each weight times its value, such that the relation holds unrounded."""
        weights = np.array([term.weight for term in terms])
        ends = np.array([[term.axis.low, term.axis.high] for term in terms]).T * weights
        least, room = ends.min(axis=0), np.ptp(ends, axis=0) * is_on
        above_least = np.nan_to_num(x[:, [term.column for term in terms]]) * weights - least
        spare = self.bound - self.total(x) + above_least.sum(axis=1, where=is_on)
        if self.relation != "=":
            # Half of the finest step is kept clear, so that rounding cannot cross the limit.
            finest = abs(weights[-1]) * terms[-1].axis.resolution
            spare = spare - finest * (0.501 if self.relation == "<" else 0.499)
            if scope.random and scope.spreads:  # as sums of uniform draws under a limit are spread
                spare = spare * scope.random.random(len(x)) ** (1 / len(terms))
        return np.asarray(least + _shared_out(spare, above_least.clip(0, room), room))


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

    def _repair(self, x: Floats, scope: RepairScope) -> Floats:
        """An equation is solved for one of its columns, by bisection."""
        movable = [c for c in self.terms if c in scope.axes]
        if self.relation != "=" or not movable:
            return super()._repair(x, scope)
        column = int(scope.random.choice(movable)) if scope.random else movable[-1]
        axis, trial = scope.axes[column], x.copy()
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

    def _repair(self, x: Floats, scope: RepairScope) -> Floats:
        if scope.random and (axis := scope.axes.get(self.column)):
            fitting = [code for code in axis.codes if (code in self.codes) == self.is_among]
            x[:, self.column] = scope.random.choice(fitting or axis.codes, len(x))
        return x
