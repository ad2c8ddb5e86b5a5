"""A column of <, = and > beside a column of numbers, which makes some of them bounds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Bools, Ints
from engine.base.phrases import count_of
from engine.storage.reading.companions.companion import Companion, Folded, unusable_bound
from engine.table.cells import numbers
from engine.table.table import Column, odd_cells

SIDES = {"<": -1, "<=": -1, "≤": -1, ">": 1, ">=": 1, "≥": 1, "=": 0, "~": 0}
_SPELLINGS = {"<<": "<", ">>": ">", "=<": "<=", "=>": ">=", "==": "=", "≈": "~"}
EDGE = 0.9  # limits lie beyond this share of the plain values


def spelled(cell: str) -> str:
    """ChEMBL puts each sign in quotes, so that a spreadsheet does not take = for a formula."""
    bare = cell.strip("'\" ")
    sign = _SPELLINGS.get(bare, bare)
    if sign in SIDES:
        return sign
    return "" if cell.casefold() in numbers.MISSING_NUMBERS else cell


@dataclass(frozen=True, eq=False)
class SignColumn(Companion):
    NOUN = "relation"
    HEADINGS = frozenset(
        {"relation", "qualifier", "qual", "operator", "modifier", "sign", "prefix", "flag"}
        | {"censor", "censored", "censoring", "remark", "vorzeichen"}
    )

    @cached_property
    def side(self) -> Ints:
        """Per row: −1 below, 1 above, and otherwise 0."""
        return np.array([SIDES.get(cell, 0) for cell in self.cells.tolist()], np.int64)

    @cached_property
    def _is_other(self) -> Bools:
        """Per row: a laboratory's other flags, such as J for an estimate."""
        return ~np.isin(self.cells, ["", *SIDES])

    @property
    def is_likely(self) -> bool:
        return bool(self.side.any() or ("=" in self.cells and not self._is_other.any()))

    def candidates(
        self, left: Column | None, right: Column | None, values: list[Column]
    ) -> list[Column]:
        if left and right and self._compares(left, right):
            return []
        return [column for column in (*values, right, left) if column]

    def _compares(self, left: Column, right: Column) -> bool:
        """The signs say which of two columns is the larger."""
        is_true = np.sign(left.values - right.values) == self.side
        return len(set(self.side.tolist())) > 1 and bool(is_true.all())

    def shows_in(self, column: Column) -> bool:
        """Limits repeat, and lie at the end of the values that their sign points to."""
        plain = column.values[(self.side == 0) & ~column.missing]
        verdicts = []
        for side in (-1, 1):
            limits = side * column.values[(self.side == side) & ~column.missing]
            if len(limits) and len(plain):
                is_repeated = len(np.unique(limits)) <= max(len(limits) / 2, 1)
                verdicts.append(is_repeated and np.median(limits) > np.quantile(side * plain, EDGE))
        return bool(verdicts) and all(verdicts)

    def suits(self, ours: Column) -> bool:
        return bool(ours.states.is_bound.any())

    def objection(self, owner: Column, ours: Column | None) -> str | None:
        is_two_classes = ours is None and set(self.side.tolist()) == {-1, 1}
        is_expected = self.is_headed or (ours is not None and self.suits(ours))
        if not self.side.any() or self.shows_in(owner) or (is_expected and not is_two_classes):
            return None
        return (
            f"“{self.name}” holds < or >, but the numbers of {owner.name} in those rows do not "
            f"look like limits, so it stays a column. To read bounds, write them as in <5."
        )

    def folded(self, owner: Column, followers: Sequence[Column], ours: Column | None) -> Folded:
        values, odd = owner.values.copy(), odd_cells(owner)
        for row in np.flatnonzero(self.side).tolist():
            sign = self.cells[row]
            if not odd[row] or not np.isnan(values[row]):
                values[row], odd[row] = np.nan, sign + owner.text(row)
            elif odd[row].lstrip("-")[:1].isdigit():  # a number in a unit that does not fit
                odd[row] = unusable_bound(sign + odd[row])
        bounded = replace(owner, values=values, odd=odd if (odd != "").any() else None)
        count = int((bounded.states.is_bound & (self.side != 0)).sum())
        note = f"{owner.name}: took the signs from the column “{self.name}”"
        note += f", which make {count_of(count, 'bound')}." if count else ", and none is < or >."
        if "~" in self.cells:
            note += " A number marked ~ was read as it stands."
        if not self._is_other.any():
            return Folded([bounded], note)
        rest = Column(self.name, "category", np.where(self._is_other, self.cells, ""))
        return Folded([bounded], f"{note} Its other flags stay in that column.", rest)
