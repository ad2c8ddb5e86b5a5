"""A table as an immutable value: edits share the arrays that they leave alone."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from operator import is_
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine.base import Bools, Floats, InputError, Ints, Texts
from engine.base.phrases import date_text, listing
from engine.table.arrays import FEWEST_POINTS, ArrayColumn
from engine.table.cells.states import States, converted_texts, states_of
from engine.table.cells.words import Meanings
from engine.table.conversion import SAME, Conversion
from engine.table.formula import Formula
from engine.table.names import Names

Kind = Literal["number", "category", "text", "date"]
# What the model takes the cells for, beyond their kind. Empty while that is open to a guess.
Form = Literal["", "plain", "molecule", "formula"]
# A molecule is modelled as its standardised parent, or as it is drawn. Empty while that is open.
TakenAs = Literal["", "parent", "drawn"]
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
    "point",
]


STRIP = 256  # columns; so many at a time transpose far faster than all at once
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
    taken_as: TakenAs = ""
    # The part of a mixture whose molecule or share this holds, from 1; 0 for none.
    part: int | None = None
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


# Per array, the cells that it last had and their matrix. Kept here, and not with each table, so
# that the tables in a long undo history do not hold a matrix each.
_matrices: WeakKeyDictionary[ArrayColumn, tuple[list[Floats], Floats]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Table:
    """Rows stand in the order they arrived. A row's number, as users see it, is its place + 1."""

    columns: tuple[Column, ...]
    row_ids: Ints  # stay with their rows through every edit
    arrays: tuple[ArrayColumn, ...] = ()  # no column is in two

    def __post_init__(self) -> None:
        """An array loses the points whose columns are gone, or no longer hold measured numbers."""
        if self.arrays:
            measured = {c.id for c in self.columns if c.kind == "number" and not c.formula}
            cut = (array.within(measured) for array in self.arrays)
            object.__setattr__(self, "arrays", tuple(a for a in cut if len(a) >= FEWEST_POINTS))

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

    @property
    def spectra(self) -> tuple[ArrayColumn, ...]:
        return tuple(array for array in self.arrays if array.form == "spectrum")

    def array_of(self, column_id: int) -> ArrayColumn | None:
        for array in self.arrays:
            if column_id in array.point_of_id:
                return array
        return None

    @cached_property
    def channel_ids(self) -> frozenset[int]:
        """Of the columns that are part of a spectrum."""
        return frozenset().union(*(spectrum.ids for spectrum in self.spectra))

    @cached_property
    def whole_columns(self) -> tuple[Column | ArrayColumn, ...]:
        """The columns as a user thinks of them: an array is one, where its first column stands."""
        return tuple(dict.fromkeys(self.array_of(c.id) or c for c in self.columns))

    @cached_property
    def without_spectra(self) -> tuple[Column, ...]:
        """The columns that are shown one by one, as the points of a curve are too."""
        return tuple(column for column in self.columns if column.id not in self.channel_ids)

    def places_of(self, whole: Column | ArrayColumn) -> list[int]:
        ids = [whole.id] if isinstance(whole, Column) else whole.ids
        return [self.index_of_id[own] for own in ids]

    def columns_of(self, whole: Column | ArrayColumn) -> list[Column]:
        """An array's, in the order of its axis."""
        if isinstance(whole, Column):
            return [whole]
        return [self.columns[place] for place in self.places_of(whole)]

    def names_of(self, column_ids: Iterable[int]) -> list[str]:
        """For a sentence. Several channels of a spectrum are named once, by its title."""
        wholes: dict[Column | ArrayColumn, list[int]] = {}
        for own in column_ids:
            wholes.setdefault(self.array_of(own) or self.column(own), []).append(own)
        return [
            whole.part_title(len(ids))
            if isinstance(whole, ArrayColumn) and len(ids) > 1
            else self.column(ids[0]).name
            for whole, ids in wholes.items()
        ]

    def form_of(self, column: Column) -> str:
        """Such as “spectrum” or “molecule”; empty for an ordinary column."""
        if array := self.array_of(column.id):
            return array.form
        return "" if column.form == "plain" else column.form

    def matrix(self, array: ArrayColumn) -> Floats:
        """(rows, points), read-only. Edits that leave the array's cells alone share it."""
        cells = [column.values for column in self.columns_of(array)]
        known = _matrices.get(array)
        if known is None or not all(map(is_, cells, known[0])):
            values = np.empty((len(self), len(cells)))
            for left in range(0, len(cells), STRIP):
                values[:, left : left + STRIP] = np.array(cells[left : left + STRIP]).T
            values.flags.writeable = False
            known = _matrices[array] = (cells, values)
        return known[1]

    def apart(self, column_ids: Iterable[int]) -> "Table":
        """With these columns in no array."""
        others = self.index_of_id.keys() - column_ids
        return replace(self, arrays=tuple(array.within(others) for array in self.arrays))

    def with_array(self, array: ArrayColumn) -> "Table":
        """Any other array gives up the columns that this one has."""
        return replace(self, arrays=(*self.apart(array.ids).arrays, array))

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
            return self.columns.index(found) if found.id == NO_ID else self.index_of_id[found.id]
        known = listing([_name(whole) for whole in self.whole_columns], 12)
        raise InputError(f"There is no column “{name}”. The columns are {known}.")

    def take(self, rows: Ints) -> "Table":
        columns = tuple(column.take(rows) for column in self.columns)
        return Table(columns, self.row_ids[rows], self.arrays)


def _name(whole: Column | ArrayColumn) -> str:
    return whole.name if isinstance(whole, Column) else whole.title


NO_TABLE = Table((), np.empty(0, np.int64))


def odd_cells(column: Column) -> Texts:
    """A copy to write into."""
    return np.full(len(column.values), "", object) if column.odd is None else column.odd.copy()
