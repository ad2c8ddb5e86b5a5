"""The append-only record of a project's changes, by row and column id.

These records are saved as they stand, so a field may be added with a default, but never renamed.
"""

from typing import Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from engine.base.phrases import cut_short

By = Literal["user", "file", "guess"]
# Why cells differ: they were written, came or went with their row or column, followed a change
# of unit or kind, or follow a formula.
Cause = Literal["edit", "row", "column", "conversion", "formula"]
Mark = Literal["excluded", "sealed", "trusted"]
Value = float | str  # of a cell; a blank one is ""
# Cells, column after column: floats with NaN for a blank, or objects that are each a `Value`.
CellBlock = np.ndarray


class _Record(
    msgspec.Struct, frozen=True, eq=False, omit_defaults=True, forbid_unknown_fields=True
):
    pass


class CellChange(_Record, frozen=True, tag="cells"):
    """The same rows of one or more columns. A side that is None is all blank."""

    rows: tuple[int, ...]
    columns: tuple[int, ...]
    old: CellBlock | None = None
    new: CellBlock | None = None
    cause: Cause = "edit"
    units: tuple[str, ...] = ()  # per column, at the time; empty if none had one

    def __post_init__(self) -> None:
        if not (self.rows and self.columns):
            raise ValueError("no cells")
        for block in (self.old, self.new):
            if block is not None and len(block) != len(self.rows) * len(self.columns):
                raise ValueError("cells that do not fit their rows and columns")
        if self.units and len(self.units) != len(self.columns):
            raise ValueError("units that do not fit their columns")

    def at(self, row: int, column: int) -> tuple[Value, Value]:
        """The old and the new value, by position in `rows` and in `columns`."""
        place = column * len(self.rows) + row
        return _value(self.old, place), _value(self.new, place)

    def unit(self, column: int) -> str:
        return self.units[column] if self.units else ""

    def inverse(self) -> "CellChange":
        return replace(self, old=self.new, new=self.old)


class RowChange(_Record, frozen=True, tag="rows"):
    """Rows that were added or deleted."""

    places: dict[int, int]  # by id: where each stood, in the table that had it
    is_added: bool

    def inverse(self) -> "RowChange":
        return replace(self, is_added=not self.is_added)


class Heading(_Record, frozen=True):
    """A column without its cells."""

    id: int
    place: int
    name: str
    about: dict[str, str]  # its kind, unit, role, formula and so on, where it has one


class ColumnChange(_Record, frozen=True, tag="columns"):
    """Columns that were added or deleted."""

    headings: tuple[Heading, ...]
    is_added: bool

    def inverse(self) -> "ColumnChange":
        return replace(self, is_added=not self.is_added)


class OrderChange(_Record, frozen=True, tag="order"):
    """The ids of the rows or columns that stayed, where they changed places among themselves."""

    of: Literal["rows", "columns"]
    old: tuple[int, ...]
    new: tuple[int, ...]

    def inverse(self) -> "OrderChange":
        return replace(self, old=self.new, new=self.old)


class MarkChange(_Record, frozen=True, tag="marks"):
    """Rows that were excluded, sealed or trusted, or that ceased to be."""

    mark: Mark
    rows: tuple[int, ...]
    is_set: bool
    column: int | None = None  # the result in which they are trusted

    def inverse(self) -> "MarkChange":
        return replace(self, is_set=not self.is_set)


class SettingChange(_Record, frozen=True, tag="setting"):
    """Any other decision, or a property of columns, in the words that it had at the time."""

    name: str
    old: str
    new: str
    columns: tuple[int, ...] = ()  # each of which it holds for
    is_guess: bool = False  # although the entry is the user's or a file's

    def inverse(self) -> "SettingChange":
        return replace(self, old=self.new, new=self.old)


Change = CellChange | RowChange | ColumnChange | OrderChange | MarkChange | SettingChange


class File(_Record, frozen=True):
    """A file that was read, and what was kept here although it had changed in the file."""

    name: str
    sha256: str = ""  # empty for a table that came from no file
    rows: int = 0  # how many it had, if it is the project's first table
    # In each, `old` is the file's value, and `new` the one that stayed.
    kept_cells: tuple[CellChange, ...] = ()
    kept_rows: tuple[int, ...] = ()  # the ids of those that the file no longer has
    kept_columns: tuple[int, ...] = ()


class Filled(_Record, frozen=True):
    """The ids of what the program filled in, which nobody typed."""

    rows: tuple[int, ...] = ()  # planned runs
    columns: tuple[int, ...] = ()  # such as the runs' numbers


class JournalEntry(_Record, frozen=True):
    """One action. Entries refer to earlier ones by their index in the journal."""

    when: str  # ISO 8601, in local time with its offset
    login: str
    label: str
    changes: tuple[Change, ...] = ()
    by: By = "user"
    reason: str = ""
    undoes: int | None = None
    redoes: int | None = None
    explains: tuple[int, ...] = ()  # the entries that `reason` was given for afterwards
    files: tuple[File, ...] = ()
    filled: Filled | None = None

    @property
    def repeats(self) -> int | None:
        """The entry that this one undoes or redoes."""
        return self.redoes if self.undoes is None else self.undoes


Journal = tuple[JournalEntry, ...]


def changes_of(journal: Journal, entry: JournalEntry) -> tuple[Change, ...]:
    """An undo or a redo stores no changes of its own."""
    if entry.undoes is not None:
        return tuple(change.inverse() for change in journal[entry.undoes].changes)
    return entry.changes if entry.redoes is None else journal[entry.redoes].changes


def filled_by(journal: Journal, entry: JournalEntry) -> Filled:
    """For an undo or a redo, what was filled in by the entry that it repeats."""
    first = entry if entry.repeats is None else journal[entry.repeats]
    return first.filled or Filled()


def undone(journal: Journal) -> set[int]:
    """The indices of the entries that were undone, and not redone since."""
    last = {entry.repeats: entry for entry in journal if entry.repeats is not None}
    return {index for index, entry in last.items() if entry.undoes is not None}


def reasons(journal: Journal) -> list[str]:
    """Per entry: the latest reason given for it."""
    found = [entry.reason for entry in journal]
    for entry in journal:
        for index in entry.explains:
            found[index] = entry.reason
    return found


def text_of(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def short_text(value: Value) -> str:
    return value if isinstance(value, str) else cut_short(value)


def _value(block: CellBlock | None, place: int) -> Value:
    value: Value = "" if block is None else block.item(place)
    return value if value == value else ""
