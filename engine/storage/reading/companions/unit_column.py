"""A column of units, such as nM and µM, beside a column of numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Bools
from engine.base.phrases import count_of, listing, shorten
from engine.storage.reading.companions.companion import (
    Companion,
    Folded,
    unusable_bound,
    words_of,
)
from engine.table.cells import numbers, units
from engine.table.conversion import SAME
from engine.table.table import Column, odd_cells

MOST_STRAYS = 0.1  # the share of rows in units that do not fit, up to which the rest are converted
ERROR_WORDS = frozenset({"±", "sd", "se", "sem", "std", "stdev", "stddev", "uncertainty"})
# Units that are just as often grades, sexes, sizes, elements, states or plain words.
_ALSO_A_LABEL = re.compile(r"[A-Z](?:\w|/[A-Z])?|[a-z]|d[AT]|in|pm|bar|day|cells|counts?|[$€£¥]")
_IN_CAPITALS = re.compile(r"[MUNP]?G/(?:[MD]?L|K?G)")  # as many a LIMS writes mg/L


def is_unmistakable(cell: str) -> bool:
    return not _ALSO_A_LABEL.fullmatch(cell) and units.is_unit(cell)


def spelled(cell: str) -> str:
    unit = units.bare_unit(cell)
    if _IN_CAPITALS.fullmatch(unit):
        return unit.lower().replace("l", "L")
    return "" if unit.casefold() in numbers.MISSING_NUMBERS and unit != "nA" else unit


@dataclass(frozen=True, eq=False)
class UnitColumn(Companion):
    NOUN = "unit"
    HEADINGS = frozenset({"unit", "units", "uom", "einheit", "unité", "unite", "unidad"})

    @cached_property
    def given(self) -> list[str]:
        """The commonest first."""
        return [unit for unit, _ in Counter(self.cells.tolist()).most_common() if unit]

    @property
    def is_likely(self) -> bool:
        if self.is_headed:
            return self._is_unmistakable or all(map(units.is_unit, self.given))
        return self._is_unmistakable and all(map(units.is_unit, self.given))

    @property
    def _is_unmistakable(self) -> bool:
        return any(map(is_unmistakable, self.given))

    def candidates(
        self, left: Column | None, right: Column | None, values: list[Column]
    ) -> list[Column]:
        found = [column for column in (left, *values, right) if column]
        return [column for column in found if not column.unit or self.suits(column)]

    def shows_in(self, column: Column) -> bool:
        """They are blank in the same rows, or converting brings the numbers closer together."""
        is_blank = column.missing & ~column.states.is_bound
        if is_blank.any() and np.array_equal(is_blank, self.cells == ""):
            return True
        before, after = column.values, self._converted(column, self.given[0]).values
        rows = (before > 0) & (after > 0)
        return bool(rows.any() and np.log(after[rows]).std() < np.log(before[rows]).std())

    def suits(self, ours: Column) -> bool:
        return bool(ours.unit) and any(units.conversion(unit, ours.unit) for unit in self.given)

    def objection(self, owner: Column, ours: Column | None) -> str | None:
        shown = listing([shorten(unit, 20) for unit in self.given])
        if owner.unit and not all(units.conversion(u, owner.unit) == SAME for u in self.given):
            return (
                f"{owner.name} is headed {owner.unit}, but “{self.name}” says {shown}. Nothing was "
                "converted. If that column is right, take the unit out of the header."
            )
        is_stray = self._strays(owner, self._goal(owner, ours))
        is_filled = ~owner.missing | owner.states.is_bound
        are_alike = all(units.conversion(unit, self.given[0]) for unit in self.given)
        if not (self._is_unmistakable or are_alike):
            return ""
        # Beside a column that has a unit already, a bare number would be taken to be in that one.
        if (ours and ours.unit) or is_stray.sum() <= MOST_STRAYS * is_filled.sum():
            return None
        lacking = ", or in none" if (is_stray & (self.cells == "")).any() else ""
        return (
            f"{owner.name} is in {shown}{lacking}, going by “{self.name}”. These cannot be "
            "converted into one unit, so both columns were left as they are. Give each quantity "
            "a column of its own, or exclude the rows in other units."
        )

    def folded(self, owner: Column, followers: Sequence[Column], ours: Column | None) -> Folded:
        goal = self._goal(owner, ours)
        columns = [self._converted(column, goal) for column in (owner, *followers)]
        names = listing([column.name for column in columns])
        note = f"{names}: took the unit from the column “{self.name}”."
        others = [u for u in self.given if units.conversion(u, goal) not in (None, SAME)]
        if others:
            note += f" Cells in {listing(others)} were converted to {goal}."
        if strays := int(self._strays(owner, goal).sum()):
            note += f" Kept as text, with no unit that converts to {goal}: "
            note += f"{count_of(strays, 'cell')}."
        elif len(self.given) == 1 and (~owner.missing & (self.cells == "")).any():
            note += f" Cells with no unit were read as {goal} too."
        return Folded(columns, note)

    def _goal(self, owner: Column, ours: Column | None) -> str:
        """The unit that the column has, here or in the open table, or else the commonest."""
        if owner.unit or not self.given:
            return owner.unit
        if ours and self.suits(ours):
            return ours.unit
        return self.given[0]

    def _strays(self, column: Column, goal: str) -> Bools:
        """Per row: it holds a number whose unit does not convert, or is blank among several."""
        unfit = [unit for unit in self.given if units.conversion(unit, goal) is None]
        if len(self.given) > 1:
            unfit.append("")
        has_number = ~column.missing | ~np.isnan(column.states.limit)
        return np.asarray(has_number & np.isin(self.cells, unfit))

    def _converted(self, column: Column, goal: str) -> Column:
        values, odd = column.values.copy(), odd_cells(column)
        is_error = not ERROR_WORDS.isdisjoint(words_of(column.name))
        for unit in self.given:
            if conversion := units.conversion(unit, goal):
                rows = np.flatnonzero(self.cells == unit)
                own = conversion.of_differences if is_error else conversion
                part = column.take(rows).converted(own)
                values[rows], odd[rows] = part.values, odd_cells(part)
        for row in np.flatnonzero(self._strays(column, goal)).tolist():
            text = f"{column.text(row)} {self.cells[row] or '?'}"
            values[row] = np.nan
            odd[row] = unusable_bound(text) if column.states.is_bound[row] else text
        return replace(column, values=values, odd=odd if (odd != "").any() else None, unit=goal)
