"""Which feature columns make up each input, and whether there are too many to treat singly."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from engine.base import Bools, Floats, Ints, Progress
from engine.numerics.inputs.block import Block
from engine.numerics.inputs.categories import Categories
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.inputs.numbers import Numbers

MANY = 30  # inputs; with more, the rows say little about each one alone
WIDE = 200  # with more, they share one length and are not compared in pairs

Kind = Literal["number", "category", "spectrum", "molecule", "formula"]


@dataclass(frozen=True, eq=False)
class Input:
    """What a user counts as one thing: a column, or all the channels of a spectrum."""

    columns: Ints
    kind: Kind
    is_single: ClassVar[bool] = True  # its column can be varied, or examined, on its own

    @property
    def absorbed(self) -> tuple[int, ...]:
        """Columns of numbers that reach the model only through its block."""
        return ()

    def block(self, features: Floats, count: Floats) -> Block | None:
        """Its own transform. Plain numbers and categories have none: each kind shares one."""
        return None

    def prepare(self, features: Floats, progress: Progress) -> None:
        """Slow work that is the same for every fold, done ahead where it can be watched."""

    def difference(self, own: Floats, other: Floats) -> str:
        """How `other` differs from `own`, both over `columns`; empty if its value says it all."""
        return ""


@dataclass(frozen=True, eq=False)
class Inputs:
    """Says what the columns are, and learns nothing from the rows."""

    is_category: Bools  # per feature
    structured: tuple[Input, ...] = ()

    def __len__(self) -> int:
        return int(self.is_plain.sum()) + len(self.structured)

    @property
    def is_many(self) -> bool:
        return len(self) > MANY

    @property
    def is_wide(self) -> bool:
        return len(self) > WIDE

    @cached_property
    def is_plain(self) -> Bools:
        """Per feature: an ordinary number or category."""
        plain = np.ones(len(self.is_category), bool)
        for one in self.structured:
            plain[one.columns] = False
        return plain

    @cached_property
    def each(self) -> tuple[Input, ...]:
        """In the order of their first columns."""
        plain = [
            Input(np.array([column]), "category" if self.is_category[column] else "number")
            for column in np.flatnonzero(self.is_plain)
        ]
        return tuple(sorted([*plain, *self.structured], key=lambda one: one.columns[0]))

    @cached_property
    def of_column(self) -> Ints:
        """Per feature, the position of its input in `each`."""
        owner = np.empty(len(self.is_category), np.int64)
        for position, one in enumerate(self.each):
            owner[one.columns] = position
        return owner

    @cached_property
    def singles(self) -> Ints:
        """The columns to examine one by one: no channels, and only the first of a wide table."""
        single = self.is_plain.copy()
        for one in self.structured:
            single[one.columns] = one.is_single
        return np.flatnonzero(single)[:WIDE]

    @property
    def numbers(self) -> Ints:
        """Those of `singles` that hold numbers."""
        return self.singles[~self.is_category[self.singles]]

    def encode(self, features: Floats, count: Floats) -> Encoding:
        """`features` is (settings, columns), and `count` the rows behind each setting."""
        numbers = np.flatnonzero(self.is_plain & ~self.is_category)
        if absorbed := [column for one in self.structured for column in one.absorbed]:
            numbers = np.setdiff1d(numbers, absorbed)
        categories = np.flatnonzero(self.is_plain & self.is_category)
        blocks = [
            Numbers(numbers, features, count) if len(numbers) else None,
            Categories(categories, features, count) if len(categories) else None,
            *(one.block(features, count) for one in self.structured),
        ]
        return Encoding([block for block in blocks if block], len(self.is_category))
