"""The question put about a known row that may be one of a file's rows, and its answer."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from engine.base import InputError, Ints
from engine.base.phrases import shorten
from engine.edits.three_way import marks_of
from engine.project.project import Project
from engine.project.sealing import hidden_ids
from engine.table.alignment import ABSENT, Partners
from engine.table.table import Column, Table

Answers = Mapping[int, int]  # by a doubt's `row`: which of its `rows` it is, from 1, or 0 for none
MOST_QUOTED = 4  # of a row's first cells, of those that differ, and of its results
MOST_OFFERED = 4  # rows of the file


@dataclass(frozen=True)
class MatchDoubt:
    """A known row that may be one of these rows of the file. Only the user can tell."""

    rows: tuple[int, ...]  # from 0, the likeliest first
    row_id: int
    known: str  # such as “row 5 (excluded)”
    here: str  # its cells
    there: tuple[str, ...]  # those of each of `rows`

    @property
    def row(self) -> int:
        """The likeliest, which no other doubt has as its likeliest."""
        return self.rows[0]


def doubts_about(
    project: Project, theirs: Iterable[Column], ids: Ints, partners: Partners
) -> tuple[MatchDoubt, ...]:
    """`theirs` are the file's columns under our ids, and `ids` the rows that its rows may be."""
    if not partners:
        return ()
    asked = {int(ids[row]): rows for row, rows in sorted(partners.items())}
    quoter = _Quoter(project, theirs, asked)
    return tuple(quoter.doubt(own, rows[:MOST_OFFERED]) for own, rows in asked.items())


def chosen_rows(doubts: Iterable[MatchDoubt], answers: Answers) -> dict[int, MatchDoubt]:
    """By the file's row, the doubt that it settles."""
    chosen: dict[int, MatchDoubt] = {}
    for doubt in doubts:
        if not (answer := answers.get(doubt.row)):
            continue
        if (row := doubt.rows[answer - 1]) in chosen:
            raise InputError(
                f"Row {row + 1} of the file cannot be both {chosen[row].known} and {doubt.known}."
            )
        chosen[row] = doubt
    return chosen


def answered(matches: Ints, doubts: Sequence[MatchDoubt], answers: Answers) -> Ints:
    """`matches` are per row of the file. One in doubt is new, unless the user says not."""
    settled = matches.copy()
    settled[[doubt.row for doubt in doubts]] = ABSENT
    for row, doubt in chosen_rows(doubts, answers).items():
        settled[row] = matches[doubt.row]
    return settled


class _Quoter:
    """Hides the results of a row that may be sealed, and of each row of the file that may be it."""

    def __init__(
        self, project: Project, theirs: Iterable[Column], asked: Mapping[int, list[int]]
    ) -> None:
        self._project, self._marks = project, marks_of(project)
        self._theirs = [column for column in theirs if column.id in project.table.index_of_id]
        self._hidden = hidden_ids(project)
        self._results = {c.id for c in (*project.modelled, *project.columns_as("result"))}
        # A deleted row may have been sealed.
        self._sealed = project.sealed | (asked.keys() - project.table.place_of_id.keys())
        self._sealed_rows = {row for own in self._sealed for row in asked.get(own, ())}

    def doubt(self, row_id: int, rows: list[int]) -> MatchDoubt:
        place = self._project.table.place_of_id.get(row_id)
        known = "a row that you deleted" if place is None else f"row {place + 1}"
        if place is not None and row_id in self._marks:
            known += f" ({self._marks[row_id]})"
        ours = self._cells_here(row_id)
        theirs = [self._cells(self._theirs, row, row in self._sealed_rows) for row in rows]
        apart = [own for own in ours if any(cells[own] != ours[own] for cells in theirs)]
        results = [column.id for column in self._theirs if column.id in self._results]
        named = {*apart[:MOST_QUOTED], *results[:MOST_QUOTED]}
        here = self._text(ours, named) or "Its cells are in the history"
        there = tuple(self._text(cells, named) for cells in theirs)
        return MatchDoubt(tuple(rows), row_id, known, here, there)

    def _cells_here(self, row_id: int) -> dict[int, str]:
        """Those of a deleted row are as the source had them, if it had the row."""
        table, read = self._project.table, self._project.as_read
        columns, is_sealed = [table.column(c.id) for c in self._theirs], row_id in self._sealed
        if row_id in table.place_of_id:
            return self._cells(columns, table.place_of_id[row_id], is_sealed)
        if read is None or row_id not in read.place_of_id:
            return {}
        columns = [_as_read(read, column) for column in columns if column.id in read.index_of_id]
        return self._cells(columns, read.place_of_id[row_id], is_sealed)

    def _cells(self, columns: Iterable[Column], row: int, is_sealed: bool) -> dict[int, str]:
        hidden = self._hidden if is_sealed else frozenset()
        return {c.id: "hidden" if c.id in hidden else c.text(row) or "blank" for c in columns}

    def _text(self, cells: Mapping[int, str], named: Collection[int]) -> str:
        texts = []
        for place, (own, text) in enumerate(cells.items()):
            if own in named:
                name = self._project.table.column(own).name
                texts.append(f"{shorten(name, 20)} = {shorten(text, 20)}")
            elif place < MOST_QUOTED:
                texts.append(shorten(text, 20))
        return ", ".join(texts)


def _as_read(read: Table, ours: Column) -> Column:
    column = read.column(ours.id)
    return column.converted(ours.origin.conversion) if column.kind == "number" else column
