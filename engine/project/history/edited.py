"""Which cells were changed by hand, and what they said before."""

from dataclasses import dataclass

from engine.base.phrases import shorten
from engine.project.history.lines import History, when_text
from engine.project.journal import CellChange, Journal, JournalEntry, text_of
from engine.project.project import Project
from engine.table.table import Table


@dataclass(frozen=True)
class _Write:
    """One entry's change to one cell."""

    index: int
    old: str
    new: str
    unit: str


class EditedCells:
    """An index of the journal by row. Following an edit takes only the time of that edit."""

    def __init__(self) -> None:
        self._journal: Journal = ()
        self._as_read: Table | None = None
        self._project: Project | None = None
        self._history: History | None = None  # made only once a reason is to be shown
        # By row id: the entry, the block, the row's position in it, and its columns' positions.
        self._by_row: dict[int, list[tuple[int, CellChange, int, dict[int, int]]]] = {}
        self._undone, self._reasons = set[int](), dict[int, str]()

    def follow(self, project: Project) -> None:
        journal, known = project.journal, len(self._journal)
        if journal[known - 1 : known] != self._journal[-1:]:  # another project's
            known = 0
            for index in (self._by_row, self._undone, self._reasons):
                index.clear()
        for place in range(known, len(journal)):
            self._take(place, journal[place])
        self._journal, self._as_read = journal, project.as_read
        self._project, self._history = project, None

    def note(self, row: int, column: int) -> str:
        """For the cell with these ids: who edited it, and what it said. Empty if nobody did."""
        writes = self._by_hand(row, column)
        before = "The source said"
        if writes and not writes[0].old and not self._is_read(row, column):
            writes, before = writes[1:], "It was first entered as"  # which corrected nothing
        elif writes and self._as_read is None:
            before = "It was"
        if not writes or (writes[0].old, writes[0].unit) == (writes[-1].new, writes[-1].unit):
            return ""
        first, last = writes[0], self._journal[writes[-1].index]
        said = f"{shorten(first.old, 120)} {first.unit}".strip() if first.old else "nothing"
        who = f"Edited by {last.login} on {when_text(last)}." if last.login else "Edited."
        note = f"{who} {before} {said}."
        if self._project and (reason := self._reasons.get(writes[-1].index)):
            self._history = self._history or History(self._project)
            note += f" Reason: {self._history.shown_reason(reason)}"
        return note

    def _take(self, index: int, entry: JournalEntry) -> None:
        if entry.undoes is not None:
            self._undone.add(entry.undoes)
        if entry.redoes is not None:
            self._undone.discard(entry.redoes)
        for explained in entry.explains or [index]:
            self._reasons[explained] = entry.reason
        for change in entry.changes:
            if isinstance(change, CellChange) and change.cause == "edit":
                across = {column: position for position, column in enumerate(change.columns)}
                for down, row in enumerate(change.rows):
                    self._by_row.setdefault(row, []).append((index, change, down, across))

    def _by_hand(self, row: int, column: int) -> list[_Write]:
        """The edits by hand that still stand, since a file or the program last wrote the cell."""
        writes: list[_Write] = []
        for index, cells, down, across in self._by_row.get(row, ()):
            if column not in across or index in self._undone:
                continue
            entry = self._journal[index]
            if entry.by == "user" and not (entry.filled and column in entry.filled.columns):
                old, new = map(text_of, cells.at(down, across[column]))
                writes.append(_Write(index, old, new, cells.unit(across[column])))
            else:
                writes = []
        return writes

    def _is_read(self, row: int, column: int) -> bool:
        read = self._as_read
        return read is not None and row in read.place_of_id and column in read.index_of_id
