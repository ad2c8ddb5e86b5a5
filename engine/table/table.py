"""A table as an immutable value: edits share the arrays that they leave alone."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.base import Bools, InputError, Ints, Texts
from engine.base.phrases import date_text, listing
from engine.table.cells.states import States, converted_texts, states_of
from engine.table.cells.words import Meanings
from engine.table.conversion import SAME, Conversion
from engine.table.formula import Formula
from engine.table.names import Names

Kind = Literal["number", "category", "text", "date"]
# What the model takes the cells for, beyond their kind. Empty while that is open to a guess.
Form = Literal["", "plain", "spectrum", "molecule", "formula"]
# A column is the "target" or the "baseline" only for one result: see `Project.role_of`.
Role = Literal[
    "feature",
    "condition",
    "result",
    "target",
    "label",
    "noise",
    "group",
    "time",
    "baseline",
    "ignored",
]
INPUT_ROLES: tuple[Role, ...] = ("feature", "condition")  # those that a result is predicted from
Reason = Literal[
    "chosen",
    "plain",
    "running",
    "design",
    "names",
    "date",
    "constant",
    "twin",
    "copy",
    "outcome",
    "identity",
    "blanks",
    "bounded",
    "reference",
    "joined",
    "error",
    "subject",
    "scans",
    "repeat",
]


NO_ID = -1  # of a column that has not joined a project yet


@dataclass(frozen=True)
class Origin:
    """What a column was when it first held data. Guesses go by this, so renaming changes none."""

    name: str
    unit: str
    conversion: Conversion = SAME  # from the values it had then to those it has now


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers and dates (days since 1970) are floats, NaN when missing. The rest are str, or ""."""

    name: str  # distinct within a table, without the unit
    kind: Kind
    values: NDArray[Any]
    unit: str = ""
    role: Role = "feature"  # shared by all the results
    reason: Reason = "plain"  # for the role
    other: int | None = None  # the column that the reason refers to; for noise, whose it is
    odd: Texts | None = None  # per row, the text of a cell that is not just a number
    formula: Formula | None = None
    id: int = NO_ID  # stays with it through every edit
    first: Origin | None = None  # None until it is renamed or given another unit
    detection_limit: float | None = None  # typed, for cells such as “n.d.” that name none
    form: Form = ""
    meanings: Meanings = ()  # what the user has said that the words in its cells mean

    @property
    def origin(self) -> Origin:
        return self.first or Origin(self.name, self.unit)

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "date")

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def missing(self) -> Bools:
        return np.isnan(self.values) if self.is_numeric else np.asarray(self.values == "")

    @cached_property
    def states(self) -> States:
        return states_of(self.missing, self.odd, self.meanings)

    @property
    def has_remark(self) -> Bools:
        """Per row: its number was read from a cell such as “~87”."""
        if self.odd is None:
            return np.zeros(len(self.values), bool)
        return np.asarray((self.odd != "") & ~self.missing)

    def written(self, row: int) -> str:
        """The cell with any remark that stood beside its number."""
        return self.text(row) if self.odd is None else str(self.odd[row]) or self.text(row)

    def text(self, row: int) -> str:
        """The cell as it is copied and exported. A number comes without its remark."""
        value = self.values.item(row)
        if not self.is_numeric:
            return str(value)
        if math.isnan(value):
            return "" if self.odd is None else str(self.odd[row])
        return date_text(value) if self.kind == "date" else f"{value:.15g}"

    def converted(self, conversion: Conversion) -> "Column":
        """Its values and its bounds, but not the name of its unit."""
        if conversion == SAME:
            return self
        odd = None if self.odd is None else converted_texts(self.odd, self.values, conversion.value)
        limit = conversion.if_given(self.detection_limit)
        return replace(self, values=conversion.values(self.values), odd=odd, detection_limit=limit)

    def take(self, rows: Ints) -> "Column":
        odd = None if self.odd is None else self.odd[rows]
        return replace(self, values=self.values[rows], odd=odd)


@dataclass(frozen=True, eq=False)
class Table:
    """Rows stand in the order they arrived. A row's number, as users see it, is its place + 1."""

    columns: tuple[Column, ...]
    row_ids: Ints  # stay with their rows through every edit

    def __len__(self) -> int:
        return len(self.row_ids)

    @cached_property
    def place_of_id(self) -> dict[int, int]:
        return {row_id: place for place, row_id in enumerate(self.row_ids.tolist())}

    @cached_property
    def names(self) -> Names:
        return Names(self.columns)

    @cached_property
    def index_of_id(self) -> dict[int, int]:
        return {column.id: index for index, column in enumerate(self.columns)}

    def is_among(self, row_ids: frozenset[int]) -> Bools:
        """Per row: whether its id is one of these."""
        return np.isin(self.row_ids, np.fromiter(row_ids, np.int64, len(row_ids)))

    def column(self, column_id: int) -> Column:
        return self.columns[self.index_of_id[column_id]]

    def with_columns(self, *changed: Column) -> "Table":
        """With these in place of the columns that have their ids."""
        by_id = {column.id: column for column in changed}
        return replace(self, columns=tuple(by_id.get(c.id, c) for c in self.columns))

    def with_ids(self, taken: Iterable[int] = ()) -> "Table":
        """Each new column gets an id that is neither in use nor `taken`."""
        if NO_ID not in self.index_of_id:
            return self
        fresh = count(max(*self.index_of_id, *taken, NO_ID) + 1)
        columns = (replace(c, id=next(fresh)) if c.id == NO_ID else c for c in self.columns)
        return replace(self, columns=tuple(columns))

    def index(self, name: str) -> int:
        """Find a column by its header text, with or without its unit."""
        if found := self.names.find(name, any_case=True):
            return self.columns.index(found)
        known = listing([column.name for column in self.columns], 12)
        raise InputError(f"There is no column “{name}”. The columns are {known}.")

    def take(self, rows: Ints) -> "Table":
        return Table(tuple(column.take(rows) for column in self.columns), self.row_ids[rows])


def odd_cells(column: Column) -> Texts:
    """A copy to write into."""
    return np.full(len(column.values), "", object) if column.odd is None else column.odd.copy()
