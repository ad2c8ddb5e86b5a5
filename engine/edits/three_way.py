"""The one three-way merge: the table's cells, a file's, and what was last read or printed."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from engine.base import Bools, Ints
from engine.base.phrases import shorten
from engine.project.exchange import FileRecord
from engine.project.project import Project
from engine.project.sealing import hidden_ids
from engine.table.alignment import ABSENT, MOST_COMPARED
from engine.table.fingerprints import BLANK, Prints, side_by_side, versions
from engine.table.matching import blank_like, joined
from engine.table.table import Column, Table, odd_cells


def places_in(ids: Ints, wanted: Ints) -> Ints:
    """Where each of `wanted` stands among `ids`, or ABSENT."""
    place_of = {own: place for place, own in enumerate(ids.tolist())}
    return np.array([place_of.get(own, ABSENT) for own in wanted.tolist()], np.int64)


def cells_at(column: Column, places: Ints) -> Column:
    """Those cells, and a blank for each that is ABSENT."""
    if (places != ABSENT).all():
        return column.take(places)
    return joined(column, blank_like(column, 1)).take(places)


def differs(a: Column, b: Column, tolerance: float = 1e-11) -> Bools:
    """Row by row. The tolerance is relative, and for numbers only."""
    if not a.is_numeric:
        return np.asarray(a.values != b.values)
    slack = 1e-9 * abs(a.origin.conversion.offset)
    is_close = np.isclose(a.values, b.values, tolerance if a.kind == "number" else 0, slack, True)
    if a.odd is None and b.odd is None:
        return np.asarray(~is_close)
    return np.asarray(~is_close | (odd_cells(a) != odd_cells(b)))


def in_first_unit(column: Column) -> Column:
    """The column in the unit that it arrived in, so that its fingerprints outlast a conversion."""
    return column.converted(column.origin.conversion.inverse) if column.kind == "number" else column


def compared_ids(table: Table, columns: Iterable[Column]) -> list[int]:
    """The columns by which rows are told apart: labels, results, and a sample of the others."""
    ordered = sorted(columns, key=lambda column: column.id)
    telling = [c.id for c in ordered if c.role in ("label", "result")][:MOST_COMPARED]
    plain = [column.id for column in ordered if column.id not in table.channel_ids]
    channels = [column.id for column in ordered if column.id in table.channel_ids]
    sample = plain[:: len(plain) // MOST_COMPARED + 1] + channels[:: len(channels) // 20 + 1]
    return sorted({*telling, *sample})


class KnownRows:
    """The rows that a file may speak of, in the columns that it shares with the table.

    `ids` are the table's rows, then those that only `records` remember. `now` is (3, rows, columns)
    as `fingerprints.versions` gives it, and `given` is the file's (rows, columns).
    """

    def __init__(
        self, table: Table, theirs: Mapping[int, Column], records: Sequence[FileRecord]
    ) -> None:
        self.columns = compared_ids(table, map(table.column, theirs))
        remembered = [own for record in records for own in record.rows]
        self.ids = np.array(list(dict.fromkeys([*table.row_ids.tolist(), *remembered])), np.int64)
        self.is_deleted = np.arange(len(self.ids)) >= len(table)
        given = [in_first_unit(theirs[own]) for own in self.columns]
        self.given = side_by_side(given, len(given[0].values))
        self.now = np.zeros((3, len(self.ids), len(given)), np.uint32)
        for n, column in enumerate(given):
            self.now[:, : len(table), n] = versions(in_first_unit(table.column(column.id)), column)

    def rows_of(self, record: FileRecord) -> Ints:
        return places_in(self.ids, np.array(record.rows, np.int64))

    def said(self, records: Iterable[FileRecord]) -> Prints:
        """(rows, columns): each cell's fingerprint in the latest record that has it, or BLANK."""
        prints = np.zeros_like(self.now[0])
        for record in records:
            rows = self.rows_of(record)
            for own, cells in zip(record.columns, record.prints.T, strict=True):
                if own in self.columns:
                    prints[rows[cells != BLANK], self.columns.index(own)] = cells[cells != BLANK]
        return np.asarray(prints)

    def versions(self, *said: Prints) -> Prints:
        """For `RowMatcher`: each row as it is now, and as it was before any edit here."""
        earlier = [np.where(prints != BLANK, prints, self.now[0]) for prints in said]
        return np.concatenate([self.now, np.array(earlier, np.uint32)])


def marks_of(project: Project) -> dict[int, str]:
    """By id, the rows that the user has decided about, and the decision in words."""
    marks = {own: "trusted" for response in project.responses for own in response.trusted}
    marks |= dict.fromkeys(project.sealed, "set aside")
    return marks | dict.fromkeys(project.excluded, "excluded")


class CellMerge:
    """Merges one column after another, for the rows with these ids, and words the conflicts."""

    def __init__(self, project: Project, row_ids: Ints, takes: Callable[[str], bool]) -> None:
        """`takes` says whether a conflict, given in words, goes the file's way."""
        self._takes, self._hidden, self._table = takes, hidden_ids(project), project.table
        self._places = places_in(project.table.row_ids, row_ids)
        self._is_sealed = np.isin(row_ids, list(project.sealed))
        self._sizes: dict[str, float] = {}

    @property
    def conflicts(self) -> list[str]:
        """The largest changes first."""
        return sorted(self._sizes, key=self._sizes.__getitem__, reverse=True)

    def taken(self, mine: Column, theirs: Column, is_news: Bools, is_unedited: Bools) -> Bools:
        """The cells that become the file's.

        A cell `is_news` where the file's differs both from ours and from what it said before. That
        is taken where ours `is_unedited`, and is a conflict elsewhere.
        """
        taken = is_news & is_unedited
        for row in np.flatnonzero(is_news & ~is_unedited).tolist():
            conflict = self._difference(mine, theirs, row)
            self._sizes[conflict] = self._size(mine, theirs, row)
            taken[row] = self._takes(conflict)
        return taken

    def _size(self, mine: Column, theirs: Column, row: int) -> float:
        """A conflict's relative size. It is 1 for text, and for cells that must stay hidden."""
        if mine.kind != "number" or not self.is_quoted(mine, row):
            return 1.0
        a, b = mine.values[row], theirs.values[row]
        return float(abs(a - b) / (abs(a) + abs(b))) if abs(a - b) > 0 else 1.0

    def is_quoted(self, column: Column, row: int) -> bool:
        """Whether a note may show this cell. It may not show a sealed result or a channel."""
        is_hidden = self._is_sealed[row] and column.id in self._hidden
        return not (is_hidden or column.id in self._table.channel_ids)

    def where(self, column: Column, row: int) -> str:
        spectrum = self._table.array_of(column.id) if column.id in self._table.channel_ids else None
        return f"{spectrum.title if spectrum else column.name} in row {self._places[row] + 1}"

    def _difference(self, mine: Column, theirs: Column, row: int) -> str:
        where = self.where(mine, row)
        if not self.is_quoted(mine, row):
            return f"{where} differs in the file"
        here, there = (
            f"“{shorten(text, 20)}”" if text else "blank"
            for text in (mine.written(row), theirs.written(row))
        )
        return f"{where} is {here} here and {there} in the file"


def written(column: Column, places: Ints, cells: Column) -> Column:
    """A copy of the column with `cells` at these places."""
    if not len(places) and cells.odd is None:
        return column
    source = np.arange(len(column.values))
    source[places] = len(source) + np.arange(len(places))
    return joined(column, cells).take(source)
