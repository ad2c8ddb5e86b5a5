"""Find the columns that name what several runs share: a mouse, a batch, a day, a sample.

A factor that is taken for a group ruins the model, so where the cells could be either, the answer
is "maybe": the column stays as it is, and the set-up asks.
"""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from engine.base import Floats, Ints
from engine.project.forms import notation
from engine.project.roles import hints
from engine.project.roles.alone import is_whole
from engine.project.roles.hints import is_named
from engine.project.roles.trend import has_trend
from engine.table.table import Column

Verdict = Literal["yes", "maybe", "no"]

FEW = 5  # levels: with fewer, only a name tells groups from the levels of a factor
MANY = 10  # levels: a factor seldom has as many that are merely numbered
MOSTLY = 0.9


def is_shared(column: Column, features: Sequence[Column], result: Column | None) -> Verdict:
    """Whether it is a group. `features` are the other columns that may be features."""
    if not _may_hold_codes(column):
        return "no"
    levels = _Levels(column, features, result)
    if len(levels.size) < 2 or np.mean(levels.size[levels.of_row] > 1) < 0.5:
        return "no"
    if is_named(column, hints.GROUP):
        return _under_a_groups_name(levels)
    if is_named(column, hints.DAY_OR_THING):
        return _under_an_ambiguous_name(levels)
    if len(levels.size) < FEW or is_named(column, hints.SETTING):
        return "no"
    return _under_any_name(levels)


class _Levels:
    """The distinct values of a column, and how they lie among the rows and the other columns."""

    def __init__(self, column: Column, features: Sequence[Column], result: Column | None) -> None:
        self.column, self._features, self._result = column, features, result
        self._rows = np.flatnonzero(~column.missing)
        self._values, self.of_row, self.size = np.unique(
            column.values[self._rows], return_inverse=True, return_counts=True
        )

    def numbers(self) -> Floats | None:
        """The levels, or the numbers in labels that differ in nothing else, such as D1 and D7."""
        if self.column.is_numeric:
            return self._values
        digits = [re.findall(r"\d+", label) for label in self._values]
        if len(self._stems()) > 1 or any(len(found) != 1 for found in digits):
            return None
        return np.array(digits, dtype=float).ravel()

    def are_words(self) -> bool:
        """Such as glass and steel, and unlike A and B, or P1 and P2."""
        if self.column.is_numeric:
            return False
        return any(len(stem) > 1 and "#" not in stem for stem in self._stems())

    def are_round(self) -> bool:
        """Such as 50, 60 and 75, which were chosen rather than given out."""
        numbers = self.numbers()
        return numbers is not None and bool(np.mean(numbers % 5 == 0) > 0.5)

    def are_serial(self) -> bool:
        """M01, M02…, or numbers that were given out in turn."""
        if self.are_round():
            return False
        if not self.column.is_numeric:
            stems = self._stems()
            return len(stems) <= len(self.size) / 2 and all("#" in stem[1:] for stem in stems)
        starts_like_a_code = self._values[0] == 1 or self._values[0] > 100
        return bool(starts_like_a_code and np.median(np.diff(self._values)) <= 2)

    def stand_together(self) -> bool:
        return bool(np.count_nonzero(np.diff(self.of_row)) < len(self.size) / MOSTLY)

    def own_settings(self) -> list[Column]:
        """The features that never change within a level."""
        return [
            other
            for other in self._features
            if _share_constant(self.of_row, _codes(other, self._rows)) == 1
        ]

    def repeat_the_settings(self) -> bool:
        """Each level has the same values of every feature, as the times of a time course do."""
        codes = (_codes(other, self._rows) for other in self._features)
        return all(
            len(np.unique(own * len(self.size) + self.of_row)) == (own.max() + 1) * len(self.size)
            for own in codes
        )

    def show_a_trend(self) -> bool:
        numbers = self.numbers()
        if numbers is None or self._result is None:
            return False
        return has_trend(numbers[self.of_row], self._rows, self._features, self._result)

    def _stems(self) -> set[str]:
        return {re.sub(r"\d+", "#", label) for label in self._values}


def _under_a_groups_name(levels: _Levels) -> Verdict:
    """Batches may drift and animals be numbered by diet, so a trend says nothing here."""
    are_kinds = levels.are_words() and is_named(levels.column, hints.DAY_OR_THING)
    are_amounts = levels.column.is_numeric and levels.are_round()
    is_factor_like = are_amounts or (are_kinds and len(levels.size) < MANY)
    return "maybe" if is_factor_like else "yes"


def _under_an_ambiguous_name(levels: _Levels) -> Verdict:
    if not levels.are_serial():
        return "no" if levels.column.is_numeric else "maybe"
    if len(levels.size) < FEW and levels.repeat_the_settings():
        return "maybe"  # too few to show a trend that turns
    return "yes" if levels.stand_together() and not levels.show_a_trend() else "maybe"


def _under_any_name(levels: _Levels) -> Verdict:
    is_coded = levels.are_serial() or is_named(levels.column, hints.CODE)
    if not is_coded:
        return "no"
    together, settings = levels.stand_together(), levels.own_settings()
    if levels.column.is_numeric and levels.show_a_trend():
        return "maybe" if settings else "no"  # batches may be numbered in order of a setting
    if len(levels.size) >= MANY:
        return "yes" if together or settings else "no"
    if together and any(setting.is_numeric for setting in settings):
        return "yes"
    return "maybe" if together or settings else "no"


def _may_hold_codes(column: Column) -> bool:
    return not notation(column) and (is_whole(column) or not column.is_numeric)


def names_scanned_samples(column: Column, features: Sequence[Column], result: Column) -> bool:
    """Its rows share their result, while at least two readings vary among them."""
    if not _may_hold_codes(column):
        return False
    rows = np.flatnonzero(~result.missing)
    # A number, or a label beside classes, fixes the result too often to tell without its name.
    needs_name = column.is_numeric or not result.is_numeric
    if column.missing[rows].any() or (needs_name and not is_named(column, hints.SAMPLE)):
        return False
    sample, outcome = _codes(column, rows), _codes(result, rows)
    if np.sum(np.bincount(sample) > 1) < FEW or _share_constant(sample, outcome) < MOSTLY:
        return False
    if result.is_numeric and outcome.max() < sample.max() / 2:
        return False
    readings = (_codes(other, rows) for other in features if other.kind == "number")
    return sum(r.max() > len(rows) / 3 and _share_constant(sample, r) < 0.5 for r in readings) > 1


def _codes(column: Column, rows: Ints) -> Ints:
    return np.unique(column.values[rows], return_inverse=True)[1]


def _share_constant(group: Ints, codes: Ints) -> float:
    """Among the groups with several rows, the share in which all rows have one code."""
    pairs = np.unique(group * (codes.max() + 1) + codes)
    return float(np.mean(np.bincount(pairs // (codes.max() + 1))[np.bincount(group) > 1] == 1))
