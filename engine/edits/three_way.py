"""The one three-way merge: the table's cells, a file's, and what was last read or printed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Ints
from engine.base.phrases import shorten
from engine.project.exchange import Said
from engine.project.project import Project
from engine.project.sealing import hidden_ids
from engine.table.alignment import ABSENT, MOST_COMPARED
from engine.table.fingerprints import BLANK, Prints, side_by_side, versions
from engine.table.matching import blank_like, joined
from engine.table.table import Column, Table, odd_cells

Answers = Mapping[int, bool]  # by the file's row, from 0: whether it is the row that it may be
MOST_QUOTED = 4  # of a row's cells that agree, and of those that differ


@dataclass(frozen=True)
class Doubt:
    """A row of the file that may be a known row, or another one. Only the user can tell."""

    row: int  # of the file, from 0
    row_id: int  # of the row that it may be
    known: str  # such as “row 5 (excluded)”
    here: str  # the cells of each
    there: str


def places_in(ids: Ints, wanted: Ints) -> Ints:
    """Where each of `wanted` stands among `ids`, or ABSENT."""
    place_of = {own: place for place, own in enumerate(ids.tolist())}
    return np.array([place_of.get(own, ABSENT) for own in wanted.tolist()], np.int64)


def cells_at(column: Column, places: Ints) -> Column:
    """Those cells, and a blank for each that is ABSENT."""
    return joined(column, blank_like(column, 1)).take(places)


def differs(a: Column, b: Column, tolerance: float = 1e-11) -> Bools:
    """Row by row. The tolerance is relative, and for numbers only."""
    if not a.is_numeric:
        return np.asarray(a.values != b.values)
    slack = 1e-9 * abs(a.origin.conversion.offset)
    is_close = np.isclose(a.values, b.values, tolerance if a.kind == "number" else 0, slack, True)
    return np.asarray(~is_close | (odd_cells(a) != odd_cells(b)))


def in_first_unit(column: Column) -> Column:
    """What is remembered of a cell must outlast a conversion."""
    return column.converted(column.origin.conversion.inverse) if column.kind == "number" else column


def compared_ids(columns: Iterable[Column]) -> list[int]:
    """The columns by which rows are told apart: labels, results, and a sample of the others."""
    ordered = sorted(columns, key=lambda column: column.id)
    telling = [c.id for c in ordered if c.role in ("label", "result")][:MOST_COMPARED]
    plain = [column.id for column in ordered if column.form != "spectrum"]
    channels = [column.id for column in ordered if column.form == "spectrum"]
    sample = plain[:: len(plain) // MOST_COMPARED + 1] + channels[:: len(channels) // 20 + 1]
    return sorted({*telling, *sample})


class Known:
    """The rows that a file may speak of, in the columns that it shares with the table.

    `ids` are the table's rows, then those that only `records` remember. `now` is (3, rows, columns)
    as `fingerprints.versions` gives it, and `given` is the file's (rows, columns).
    """

    def __init__(self, table: Table, theirs: Mapping[int, Column], records: Sequence[Said]) -> None:
        self.columns = compared_ids(map(table.column, theirs))
        remembered = [own for record in records for own in record.rows]
        self.ids = np.array(list(dict.fromkeys([*table.row_ids.tolist(), *remembered])), np.int64)
        self.is_deleted = np.arange(len(self.ids)) >= len(table)
        given = [in_first_unit(theirs[own]) for own in self.columns]
        self.given = side_by_side(given, len(given[0].values))
        self.now = np.zeros((3, len(self.ids), len(given)), np.uint32)
        for n, column in enumerate(given):
            self.now[:, : len(table), n] = versions(in_first_unit(table.column(column.id)), column)

    def rows_of(self, record: Said) -> Ints:
        return places_in(self.ids, np.array(record.rows, np.int64))

    def said(self, records: Iterable[Said]) -> Prints:
        """(rows, columns): the last word of these records on each cell, or BLANK."""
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


def doubts_about(
    project: Project, theirs: Iterable[Column], ids: Ints, is_unsure: Bools
) -> tuple[Doubt, ...]:
    """`theirs` are the file's columns under our ids, and `ids` the rows that its rows may be.

    If any of those in doubt is sealed, no result is quoted.
    """
    pairs = {row: int(ids[row]) for row in np.flatnonzero(is_unsure).tolist()}
    hidden = frozenset() if project.sealed.isdisjoint(pairs.values()) else hidden_ids(project)
    shown = [c for c in theirs if c.id in project.table.index_of_id and c.id not in hidden]
    marks = marks_of(project)
    return tuple(_doubt(project, shown, row, own, marks.get(own)) for row, own in pairs.items())


def answered(matches: Ints, doubts: Iterable[Doubt], answers: Answers) -> Ints:
    """`matches` are per row of the file. One in doubt is new, unless the user says not."""
    settled = matches.copy()
    settled[[doubt.row for doubt in doubts if not answers.get(doubt.row)]] = ABSENT
    return settled


def marks_of(project: Project) -> dict[int, str]:
    """By id, the rows that the user has decided about, and the decision in words."""
    marks = {own: "trusted" for response in project.responses for own in response.trusted}
    marks |= dict.fromkeys(project.sealed, "set aside")
    return marks | dict.fromkeys(project.excluded, "excluded")


def _doubt(project: Project, shown: list[Column], row: int, row_id: int, mark: str | None) -> Doubt:
    table = project.table
    if (place := table.place_of_id.get(row_id)) is None:
        there = _row_text(shown[: 2 * MOST_QUOTED], row, ())
        return Doubt(row, row_id, "a row that you deleted", "", there)
    apart = [c.id for c in shown if c.text(row) != table.column(c.id).text(place)][:MOST_QUOTED]
    shown = [c for n, c in enumerate(shown) if n < MOST_QUOTED or c.id in apart]
    known = f"row {place + 1} ({mark})" if mark else f"row {place + 1}"
    here = _row_text([table.column(column.id) for column in shown], place, apart)
    return Doubt(row, row_id, known, here, _row_text(shown, row, apart))


def _row_text(columns: Iterable[Column], row: int, named: Sequence[int]) -> str:
    texts = []
    for column in columns:
        text = shorten(column.text(row), 20) or "blank"
        texts.append(f"{shorten(column.name, 20)} = {text}" if column.id in named else text)
    return ", ".join(texts)


def without_sealed(notes: Iterable[str], names: Iterable[str]) -> list[str]:
    """Notes on reading a file quote its cells, so those on these hidden columns must go."""
    patterns = [re.compile(rf"(?<!\w){re.escape(name)}(?!\w)") for name in names]
    return [note for note in notes if not any(pattern.search(note) for pattern in patterns)]


class CellMerge:
    """Merges one column after another, for the rows with these ids, and words the conflicts."""

    def __init__(self, project: Project, row_ids: Ints, takes_conflicts: bool) -> None:
        self._takes_conflicts, self._hidden = takes_conflicts, hidden_ids(project)
        self._places = places_in(project.table.row_ids, row_ids)
        self._is_sealed = np.isin(row_ids, list(project.sealed))
        self.conflicts: list[str] = []

    def taken(self, mine: Column, theirs: Column, is_news: Bools, is_unedited: Bools) -> Bools:
        """The cells that become the file's.

        A cell `is_news` where the file's differs both from ours and from what it said before. That
        is taken where ours `is_unedited`, and is a conflict elsewhere.
        """
        for row in np.flatnonzero(is_news & ~is_unedited).tolist():
            self.conflicts.append(self.difference(mine, theirs, row))
        return is_news & (is_unedited | self._takes_conflicts)

    def difference(self, mine: Column, theirs: Column, row: int) -> str:
        where = f"{mine.name} in row {self._places[row] + 1}"
        if self._is_sealed[row] and mine.id in self._hidden:
            return f"{where} differs in the file"
        here, there = (
            f"“{shorten(text, 20)}”" if text else "blank"
            for text in (mine.written(row), theirs.written(row))
        )
        return f"{where} is {here} here and {there} in the file"


def written(column: Column, places: Ints, cells: Column) -> Column:
    """With `cells` at these places."""
    source = np.arange(len(column.values))
    source[places] = len(source) + np.arange(len(places))
    return joined(column, cells).take(source)
