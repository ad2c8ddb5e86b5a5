"""The journal as lines to read, under today's row numbers and names, with sealed cells hidden."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from engine.base.phrases import count_of
from engine.project import journal
from engine.project.journal import (
    By,
    CellChange,
    ColumnChange,
    File,
    JournalEntry,
    MarkChange,
    OrderChange,
    RowChange,
    SettingChange,
    Value,
)
from engine.project.project import Project
from engine.project.row_names import RowNames
from engine.project.sealing import hidden_ids

Topic = Literal["cell", "row", "column", "property", "mark", "setting", "reason"]
# Those of a column that change what its cells say.
DATA_PROPERTIES = ("name", "kind", "unit", "formula", "detection_limit", "meanings")
HIDDEN = "(set aside)"
HIDDEN_REASON = "(hidden until the rows set aside are restored)"
MOST_COLUMNS = 100  # more than these, changed alike, are one line until one of them is asked for
MARKS = {
    ("excluded", True): "Row excluded",
    ("excluded", False): "Row no longer excluded",
    ("sealed", True): "Row set aside",
    ("sealed", False): "Row no longer set aside",
    ("trusted", True): "Row trusted",
    ("trusted", False): "Row no longer trusted",
}
CELL_CHANGES = {"edit": "Cell changed", "conversion": "Cell converted"}
HEADINGS = ("No.", "When", "Login", "By", "Action", "What", "Row", "Column", "Old", "New", "Reason")


class Item(NamedTuple):
    """One thing that changed. `row` and `column` are ids."""

    topic: Topic
    what: str
    row: int | None = None
    column: int | None = None
    old: Value = ""
    new: Value = ""
    is_hidden: bool = False  # it has cells that are sealed
    by: By | Literal["program"] | None = None  # if it is not the entry's


class Line(NamedTuple):
    """One line of the history: an item, with the journal entry that it belongs to."""

    number: int  # of its entry, from 1
    entry: JournalEntry
    item: Item
    reason: str
    is_undone: bool

    @property
    def by(self) -> str:
        """An undo or a redo is the user's, whoever made what it repeats."""
        if self.item.by and self.entry.repeats is None:
            return self.item.by
        return self.entry.by


class History:
    """A project's journal, to be listed."""

    def __init__(self, project: Project) -> None:
        self._table, self._journal = project.table, project.journal
        self._row_names = RowNames(project)
        self._last_places: dict[int, int] = {}  # of the rows that are gone, by id
        self._last_names: dict[int, str] = {}
        self._sealed = set(project.sealed)  # with the rows that were sealed when they were deleted
        self._note_deletions()
        self._hidden = hidden_ids(replace(project, sealed=frozenset(self._sealed)))
        self._hidden_reasons = {
            entry.reason for entry in self._journal if entry.reason and self._is_about_sealed(entry)
        }

    def shown_reason(self, reason: str) -> str:
        """An entry's reason, unless it was given for any change whose hidden value it may quote."""
        return HIDDEN_REASON if reason in self._hidden_reasons else reason

    def lines(self, row: int | None = None, column: int | None = None) -> Iterator[Line]:
        """Oldest first: all of them, or those about the row and the column with these ids."""
        reasons, undone = journal.reasons(self._journal), journal.undone(self._journal)
        for index, entry in enumerate(self._journal):
            reason = self.shown_reason(reasons[index])
            for item in self._items(entry, row, column):
                if row in (None, item.row) and column in (None, item.column):
                    yield Line(index + 1, entry, item, reason, index in undone)

    def texts(self, line: Line) -> tuple[str, ...]:
        """The line's cells, in the order of `HEADINGS`."""
        entry, item = line.entry, line.item
        return (
            str(line.number),
            when_text(entry),
            entry.login,
            line.by,
            f"{entry.label} (undone)" if line.is_undone else entry.label,
            item.what,
            self.row_text(item.row),
            self.column_name(item.column),
            journal.text_of(item.old),
            journal.text_of(item.new),
            line.reason,
        )

    def row_number(self, row_id: int | None) -> int | None:
        """The row's number today. A deleted row has none."""
        place = None if row_id is None else self._table.place_of_id.get(row_id)
        return None if place is None else place + 1

    def row_text(self, row_id: int | None) -> str:
        if row_id is None:
            return ""
        if number := self.row_number(row_id):
            return self._row_names.text(number - 1)
        return f"was {self._last_places[row_id] + 1}" if row_id in self._last_places else "deleted"

    def column_name(self, column_id: int | None) -> str:
        if column_id is None:
            return ""
        if column_id in self._table.index_of_id:
            return self._table.column(column_id).name
        return self._last_names.get(column_id, "a deleted column")

    @property
    def deleted_columns(self) -> dict[int, str]:
        """Their last names, by id."""
        present = self._table.index_of_id
        return {own: name for own, name in self._last_names.items() if own not in present}

    def _note_deletions(self) -> None:
        was_sealed: dict[int, bool] = {}
        for entry in self._journal:
            changes = journal.changes_of(self._journal, entry)
            for change in changes:
                if isinstance(change, ColumnChange) and not change.is_added:
                    self._last_names |= {one.id: one.name for one in change.headings}
                elif isinstance(change, RowChange) and not change.is_added:
                    self._last_places |= change.places
                    sealed = _sealed_rows(changes)
                    was_sealed |= {row: row in sealed for row in change.places}
        gone = (row for row in was_sealed if row not in self._table.place_of_id)
        self._sealed.update(row for row in gone if was_sealed[row])

    def _is_hidden(self, row: int, column: int) -> bool:
        """A column that is gone may have been a result."""
        if row not in self._sealed:
            return False
        return column in self._hidden or column not in self._table.index_of_id

    def _items(self, entry: JournalEntry, row: int | None, column: int | None) -> Iterator[Item]:
        if entry.explains:
            numbers = ", ".join(str(index + 1) for index in entry.explains)
            yield Item("reason", f"Reason given for no. {numbers}")
        filled = journal.filled_by(self._journal, entry)
        planned = set(filled.rows)
        for item in self._changed_items(entry, row, column):
            is_filled = item.row in planned or item.column in filled.columns
            yield item._replace(by="program") if is_filled else item
        for file in entry.files:
            yield from self._kept_items(file)

    def _changed_items(
        self, entry: JournalEntry, row: int | None, column: int | None
    ) -> Iterator[Item]:
        changes = journal.changes_of(self._journal, entry)
        filled = journal.filled_by(self._journal, entry)
        is_typed = entry.by == "user" and entry.repeats is None
        is_whole = row is None and column is None
        for change in changes:
            match change:
                case CellChange() if is_whole and set(change.columns) <= set(filled.columns):
                    yield from _filled_items(change)
                case CellChange():
                    yield from self._cell_items(change, row, column, is_typed)
                case RowChange() if is_whole and change.places.keys() <= set(filled.rows):
                    yield _planned_item(change)
                case RowChange() if column is None:
                    yield from self._row_items(change, changes, row)
                case ColumnChange():
                    yield from _column_items(change, column)
                case OrderChange():
                    yield Item("setting", f"Order of the {change.of} changed")
                case MarkChange():
                    yield from _mark_items(change, changes)
                case SettingChange():
                    yield from _setting_items(change, column)

    def _kept_items(self, file: File) -> Iterator[Item]:
        """The user's answer to a conflict. Old is what the file says, and New is what stayed."""
        for cells in file.kept_cells:
            for item in self._cell_items(cells, None, None, is_typed=False):
                yield item._replace(what="Kept; the file differs", by="user")
        for row in file.kept_rows:
            yield Item("row", "Kept; not in the file", row, by="user")
        for column in file.kept_columns:
            yield Item("column", "Kept; not in the file", column=column, by="user")

    def _is_about_sealed(self, entry: JournalEntry) -> bool:
        """Whether its reason may quote a hidden value, as one for a correction well might."""
        if not self._sealed:
            return False
        if any(self._is_about_sealed(self._journal[index]) for index in entry.explains):
            return True
        kept = [cells for file in entry.files for cells in file.kept_cells]
        return any(map(self._touches_hidden, [*journal.changes_of(self._journal, entry), *kept]))

    def _touches_hidden(self, change: journal.Change) -> bool:
        if isinstance(change, MarkChange):
            return change.mark != "sealed" and not self._sealed.isdisjoint(change.rows)
        if not isinstance(change, CellChange) or change.cause not in ("edit", "row"):
            return False
        row = next((row for row in change.rows if row in self._sealed), None)
        return row is not None and any(self._is_hidden(row, own) for own in change.columns)

    def _cell_items(
        self, cells: CellChange, row: int | None, column: int | None, is_typed: bool
    ) -> Iterator[Item]:
        """Cells that only followed their row or column are listed when they are asked for."""
        is_listed = {
            "edit": True,
            "formula": False,
            "row": column is not None,
            "conversion": row is not None,
            "column": row is not None or (is_typed and cells.old is None),
        }
        if not is_listed[cells.cause]:
            return
        what = (
            CELL_CHANGES.get(cells.cause) or f"Cell {'added' if cells.old is None else 'deleted'}"
        )
        across = _positions(cells.columns, column)
        for down in _positions(cells.rows, row):
            for position in across:
                ids, (old, new) = (
                    (cells.rows[down], cells.columns[position]),
                    cells.at(down, position),
                )
                if old == new:
                    continue
                if self._is_hidden(*ids):
                    yield Item("cell", what, *ids, HIDDEN, HIDDEN, is_hidden=True)
                else:
                    yield Item("cell", what, *ids, old, new)

    def _row_items(
        self, rows: RowChange, changes: Sequence[journal.Change], only: int | None
    ) -> Iterator[Item]:
        """The rows that were added or deleted, each with what it held."""
        blocks = [
            (change, {row: position for position, row in enumerate(change.rows)})
            for change in changes
            if isinstance(change, CellChange)
            and change.cause == "row"
            and change.rows[0] in rows.places
        ]
        for row in rows.places:
            if only in (None, row):
                held = self._contents(row, ((cells, down[row]) for cells, down in blocks))
                is_hidden = row in self._sealed
                if rows.is_added:
                    yield Item("row", "Row added", row, new=held, is_hidden=is_hidden)
                else:
                    yield Item("row", "Row deleted", row, old=held, is_hidden=is_hidden)

    def _contents(self, row: int, blocks: Iterable[tuple[CellChange, int]]) -> str:
        named, counted = list[tuple[int, str]](), []
        for cells, down in blocks:
            if len(cells.columns) > MOST_COLUMNS:
                counted.append(count_of(len(cells.columns), "cell"))
                continue
            for position, column in enumerate(cells.columns):
                old, new = cells.at(down, position)
                if text := journal.short_text(new if cells.old is None else old):
                    text = HIDDEN if self._is_hidden(row, column) else text
                    place = self._table.index_of_id.get(column, len(self._table.columns))
                    named.append((place, f"{self.column_name(column)} = {text}"))
        return "; ".join([*(text for _, text in sorted(named)), *counted])


def when_text(entry: JournalEntry) -> str:
    """To the minute, by the clock of whoever made it."""
    return entry.when[:16].replace("T", " ")


def _sealed_rows(changes: Sequence[journal.Change]) -> set[int]:
    """The ids of the rows that these changes seal or unseal."""
    marks = (change for change in changes if isinstance(change, MarkChange))
    return {row for change in marks if change.mark == "sealed" for row in change.rows}


def _positions(ids: tuple[int, ...], only: int | None) -> Sequence[int]:
    if only is None:
        return range(len(ids))
    return [ids.index(only)] if only in ids else []


def _planned_item(rows: RowChange) -> Item:
    runs = count_of(len(rows.places), "planned run")
    return Item("row", f"{runs} {'added' if rows.is_added else 'deleted'}", by="program")


def _filled_items(cells: CellChange) -> Iterator[Item]:
    """Those that came with a new row or column are told by its line."""
    if cells.cause == "edit":
        what = (
            f"{count_of(len(cells.rows), 'cell')} {'cleared' if cells.new is None else 'numbered'}"
        )
        for column in cells.columns:
            yield Item("cell", what, column=column)


def _column_items(columns: ColumnChange, only: int | None) -> Iterator[Item]:
    headings, verb = columns.headings, "added" if columns.is_added else "deleted"
    texts: list[tuple[str, int | None, str]]
    if only is None and len(headings) > MOST_COLUMNS:
        what = f"{count_of(len(headings), 'column')} {verb}"
        texts = [(what, None, f"{headings[0].name} to {headings[-1].name}")]
    else:
        texts = [(f"Column {verb}", one.id, ", ".join(one.about.values())) for one in headings]
    for what, column, text in texts:
        old, new = ("", text) if columns.is_added else (text, "")
        yield Item("column", what, None, column, old, new)


def _mark_items(marks: MarkChange, changes: Sequence[journal.Change]) -> Iterator[Item]:
    """The rows that were marked or unmarked. A row that lost its mark by deletion is not listed."""
    deletions = (
        change for change in changes if isinstance(change, RowChange) and not change.is_added
    )
    deleted = {row for change in deletions for row in change.places}
    for row in marks.rows:
        if row not in deleted:
            yield Item("mark", MARKS[marks.mark, marks.is_set], row, marks.column)


def _setting_items(setting: SettingChange, only: int | None) -> Iterator[Item]:
    what = setting.name.replace("_", " ")
    what = what[:1].upper() + what[1:]
    topic: Topic = "property" if setting.columns and setting.name in DATA_PROPERTIES else "setting"
    columns: Sequence[int | None] = setting.columns or [None]
    if only is None and len(columns) > MOST_COLUMNS:
        what, columns = f"{what} of {count_of(len(columns), 'column')}", [None]
    by: By | None = "guess" if setting.is_guess else None
    for column in columns:
        yield Item(topic, what, None, column, setting.old, setting.new, by=by)
