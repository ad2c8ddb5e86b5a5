"""A column that only says how to read the numbers of another."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from engine.base import Texts
from engine.table.table import Column

_VALUE_WORDS = frozenset({"value", "result", "wert", "ergebnis", "valeur", "valor"})


def words_of(name: str) -> set[str]:
    """Of “Dose unit”, “dose_unit” or “DoseUnit”."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return set(re.findall(r"[^\W_]+|±", spaced.casefold()))


def unusable_bound(text: str) -> str:
    """The brackets keep it from being read as a bound, with a limit in the wrong unit or none."""
    return f"({text})"


@dataclass(frozen=True)
class Folded:
    """What comes of reading a companion into the column that it belongs to, its owner."""

    columns: Sequence[Column]  # those that changed
    note: str
    rest: Column | None = None  # the companion's other cells, if it held anything else


@dataclass(frozen=True, eq=False)
class Companion(ABC):
    name: str
    cells: Texts  # per row, in one spelling; "" for a blank

    HEADINGS: ClassVar[frozenset[str]]  # words in the names of such columns
    NOUN: ClassVar[str]  # the one of them to recommend

    @property
    def is_headed(self) -> bool:
        return not self.HEADINGS.isdisjoint(words_of(self.name))

    def is_named_after(self, column: Column) -> bool:
        """As “Dose unit” is after “Dose”, and “Standard Units” after “Standard Value”."""
        stem = words_of(self.name) - self.HEADINGS
        return self.is_headed and bool(stem) and stem == words_of(column.name) - _VALUE_WORDS

    def goes_with_value(self, column: Column) -> bool:
        """Plain “Units”, and plain “Value” or “Result”."""
        return words_of(self.name) <= self.HEADINGS and words_of(column.name) <= _VALUE_WORDS

    @property
    @abstractmethod
    def is_likely(self) -> bool:
        """Whether the cells are of this kind at all, whatever stands beside them."""

    @abstractmethod
    def candidates(
        self, left: Column | None, right: Column | None, values: list[Column]
    ) -> list[Column]:
        """The possible owners, the customary one first. `values` are named as just that."""

    @abstractmethod
    def shows_in(self, column: Column) -> bool:
        """Whether the column's numbers bear out that these cells are about them."""

    @abstractmethod
    def suits(self, ours: Column) -> bool:
        """Whether a column of an open table looks as if it had taken in such cells before."""

    @abstractmethod
    def objection(self, owner: Column, ours: Column | None) -> str | None:
        """Why it must stay a column: a note, or "" if none is needed. None if it need not."""

    @abstractmethod
    def folded(self, owner: Column, followers: Sequence[Column], ours: Column | None) -> Folded:
        """`followers` are the owner's errors, limits and repeats."""
