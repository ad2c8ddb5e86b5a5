"""The runs that rules are inferred from, and what counts as evidence for one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats
from engine.dataset import Field
from engine.dataset.totals import binomial_cdf, shuffled
from engine.domain.conditions import Condition
from engine.domain.dependence import Follows
from engine.domain.language import condition_of, rule_text
from engine.domain.region import BoundRule
from engine.domain.steps import decimals_of
from engine.domain.values import Dismissal, Pattern
from engine.numerics.samples import number_settings
from engine.table.formula import Formula, Operand


@dataclass(frozen=True, eq=False)
class ObservedRuns:
    """`x` is (distinct settings, fields). Rules are sought among the `settable` columns."""

    fields: Sequence[Field]
    x: Floats
    settable: Sequence[int]

    @classmethod
    def among(cls, fields: Sequence[Field], x: Floats, settable: Sequence[int]) -> "ObservedRuns":
        """The first row of each setting in `x`, since a repeat is no further evidence."""
        if len(x):
            x = x[np.sort(np.unique(number_settings(x[:, settable]), return_index=True)[1])]
        return cls(fields, x, settable)

    def __len__(self) -> int:
        return len(self.x)

    @property
    def most_exceptions(self) -> int:
        """How many runs may break a rule that is still a rule."""
        return min(max(len(self) // 20, 1), 20) if len(self) >= 10 else 0

    @cached_property
    def varying(self) -> list[int]:
        return [c for c in self.settable if len(np.unique(self.x[:, c])) > 1]

    @cached_property
    def numbers(self) -> list[int]:
        return [c for c in self.varying if not (self.fields[c].levels or self.fields[c].is_date)]

    @cached_property
    def amounts(self) -> list[int]:
        """The columns of numbers that are never negative."""
        return [column for column in self.numbers if not (self.x[:, column] < 0).any()]

    def in_origin_units(self) -> "ObservedRuns":
        """As the file had them, before any change of unit."""
        fields = [replace(field, unit=field.origin_unit or field.unit) for field in self.fields]
        x = [field.to_origin.values(own) for field, own in zip(fields, self.x.T, strict=True)]
        return ObservedRuns(fields, np.column_stack(x), self.settable)

    def is_on(self, column: int) -> Bools:
        """Per run: the factor is in use, so neither blank nor an amount of zero."""
        values = self.x[:, column]
        return np.asarray(~np.isnan(values) & ((values != 0) | bool(self.fields[column].levels)))

    def by_unit(self, columns: Sequence[int]) -> list[list[int]]:
        units = dict.fromkeys(self.fields[column].unit for column in columns)
        return [[c for c in columns if self.fields[c].unit == unit] for unit in units]

    def shuffled(self, columns: Sequence[int]) -> Floats:
        """(many, columns): the runs there would be if these columns were set independently."""
        return shuffled(self.x[:, columns])

    def p_value(self, share: float, broken: int) -> float:
        """Binomial test: that so few runs break a rule which `share` of shuffled runs break."""
        return binomial_cdf(broken, len(self), share)

    def rule(self, pattern: Pattern, template: str, columns: Sequence[int]) -> BoundRule:
        """`template` has {0}, {1} … for the columns."""
        formula = Formula(template, tuple(Operand(self.fields[column].id) for column in columns))
        return self.rule_of_formula(pattern, formula)

    def rule_of_formula(self, pattern: Pattern, formula: Formula) -> BoundRule:
        """A formula that a column follows is written to as many digits as that column is."""
        condition = condition_of(formula, self.fields)
        if isinstance(condition, Follows):
            condition = replace(condition, decimals=decimals_of(self.x[:, condition.columns[0]]))
        return self.rule_of_condition(pattern, rule_text(formula, self.fields), condition, formula)

    def rule_of_condition(
        self, pattern: Pattern, text: str, condition: Condition, formula: Formula | None = None
    ) -> BoundRule:
        kept = int(condition.holds(self.x, True).sum())
        runs = f"all {kept:,}" if kept == len(self) else f"{kept:,} of the {len(self):,}"
        reason = f"True of {runs} settings in the table."
        dismissal = Dismissal(pattern, tuple(self.fields[c].id for c in condition.columns))
        return BoundRule(text, condition, formula, reason, dismissal)


def as_guess(rule: BoundRule, is_guess: bool = True) -> BoundRule:
    """Marked as what may only be a habit, or untried: it is offered, and not put in force."""
    return replace(rule, is_guess=is_guess)


def slots(count: int, between: str) -> str:
    """A template for so many columns, such as “{0} + {1} + {2}”."""
    return between.join(f"{{{slot}}}" for slot in range(count))
