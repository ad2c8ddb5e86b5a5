"""What the user says of the settings that an experiment may take. It needs no result yet."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Literal

from engine.table.conversion import Conversion
from engine.table.formula import Formula

Pattern = Literal["mixture", "ceiling", "count", "applies", "follows", "lookup", "apart"]


@dataclass(frozen=True)
class Factor:
    """The values that one column may take: a range, listed numbers, or levels.

    With none of these, it takes the values that were measured.
    """

    column: int
    low: float | None = None
    high: float | None = None
    step: float | None = None
    levels: tuple[str, ...] = ()
    is_log: bool = False
    listed: tuple[float, ...] = ()
    tolerance: float | None = None  # how far a run may stray from its setting
    is_hard: bool = False  # to change, so the runs of one day or batch share its value
    lost_levels: tuple[str, ...] = ()  # listed ones that seem to have been respelled in the table

    @property
    def is_stated(self) -> bool:
        return bool(self.levels or self.listed) or (self.low, self.high) != (None, None)

    @property
    def is_fixed(self) -> bool:
        """Whether it names one value. For a condition, that is today's."""
        return len(self.levels) + len(self.listed) == 1

    def with_values(self, other: "Factor") -> "Factor":
        """Another range or list, with the same tolerance and the same ease of change."""
        return replace(other, tolerance=self.tolerance, is_hard=self.is_hard)

    def converted(self, conversion: Conversion) -> "Factor":
        low, high = map(conversion.if_given, (self.low, self.high))
        step, tolerance = map(conversion.of_differences.if_given, (self.step, self.tolerance))
        is_log = self.is_log and (low or 0) > 0
        listed = tuple(map(conversion.value, self.listed))
        return replace(
            self, low=low, high=high, step=step, is_log=is_log, listed=listed, tolerance=tolerance
        )


@dataclass(frozen=True)
class Dismissal:
    """A rule that the data show and the user removed."""

    pattern: Pattern
    columns: tuple[int, ...]

    def covers(self, other: "Dismissal") -> bool:
        """More rows or columns may change a rule's members, and must not bring it back."""
        shared = set(self.columns) & set(other.columns)
        return self.pattern == other.pattern and len(shared) > 1


@dataclass(frozen=True)
class StrandedRule:
    """A stated rule or range that an edit cut loose from the table, until mended or removed."""

    text: str
    why: str


Statement = Formula | Factor | StrandedRule


@dataclass(frozen=True)
class Domain:
    factors: tuple[Factor, ...] = ()  # a feature without one spans what was measured
    rules: tuple[Formula, ...] = ()  # that every run must obey; see `engine.domain.language`
    dismissed: tuple[Dismissal, ...] = ()
    block_size: int | None = None  # runs per day or batch
    stranded: tuple[StrandedRule, ...] = ()

    def factor(self, column: int) -> Factor:
        return next((f for f in self.factors if f.column == column), Factor(column))

    def has_dismissed(self, rule: Dismissal | None) -> bool:
        return rule is not None and any(dismissed.covers(rule) for dismissed in self.dismissed)

    def with_factor(self, factor: Factor) -> "Domain":
        if factor == self.factor(factor.column):
            return self
        others = tuple(f for f in self.factors if f.column != factor.column)
        says_nothing = factor == Factor(factor.column)
        return replace(self, factors=others if says_nothing else (*others, factor))

    def with_rule(self, rule: Formula) -> "Domain":
        return self if rule in self.rules else replace(self, rules=(*self.rules, rule))

    def without(self, rule: Statement | Dismissal | None) -> "Domain":
        """One that the data show stays removed, however many rows come to show it."""
        if isinstance(rule, Dismissal):
            return replace(self, dismissed=(*self.dismissed, rule))
        if isinstance(rule, Factor):
            return self.with_factor(rule.with_values(Factor(rule.column)))
        if isinstance(rule, StrandedRule):
            return replace(self, stranded=tuple(own for own in self.stranded if own != rule))
        return replace(self, rules=tuple(own for own in self.rules if own != rule))

    def converted(self, column: int, conversion: Conversion) -> "Domain":
        """The same domain after that column has been converted to another unit."""
        factors = (f.converted(conversion) if f.column == column else f for f in self.factors)
        rules = (rule.converted(column, conversion) for rule in self.rules)
        return replace(self, factors=tuple(factors), rules=tuple(rules))

    def within(self, columns: Container[int]) -> "Domain":
        """Without whatever speaks of a column that is gone."""
        factors = (f for f in self.factors if f.column in columns)
        rules = (r for r in self.rules if all(column in columns for column in r.columns))
        return replace(self, factors=tuple(factors), rules=tuple(rules))
