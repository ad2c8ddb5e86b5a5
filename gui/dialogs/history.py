"""The project's history, filtered by row and column, and the reasons for its entries."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QTableView, QWidget

from engine.base import InputError
from engine.base.phrases import count_of, shorten_sentence
from engine.project.history.lines import HEADINGS, History, Line
from engine.project.journal import reasons, text_of, undone
from gui.dialogs.ask import Form
from gui.state.document import Document
from gui.state.waiting import wait_for
from gui.widgets import Choice, Lines, Text, across, button, counter, down, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
NOWHERE = QModelIndex()
MEASURED_LINES, PADDING, WIDEST, LEAST_REASON = 200, 14, 170, 150  # lines; then pixels
ABOUT = (
    "Every change to this project, newest first. Rows and columns go by today's numbers and names."
)


class _HistoryLines(QAbstractTableModel):
    """Words only the lines that are on screen."""

    def __init__(self, history: History) -> None:
        super().__init__()
        self.history, self.lines = history, list[Line]()

    def show(self, history: History, lines: list[Line]) -> None:
        self.beginResetModel()
        self.history, self.lines = history, lines
        self.endResetModel()

    def rowCount(self, parent: Index = NOWHERE) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: Index = NOWHERE) -> int:
        return 0 if parent.isValid() else len(HEADINGS)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.AccessibleTextRole, Role.ToolTipRole):
            return None
        text = self.history.texts(self.lines[index.row()])[index.column()]
        return tip(text) if role == Role.ToolTipRole else shorten_sentence(text, 300)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        is_heading = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return HEADINGS[section] if is_heading else None


class HistoryDialog(QDialog):
    def __init__(
        self, parent: QWidget, document: Document, row_id: int | None, column_id: int | None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("History")
        self._document, table = document, document.project.table
        self.model = _HistoryLines(history := History(document.project))
        self.row = counter("Row", history.row_number(row_id) or 0, 0, len(table), "All")
        listed = (c for c in table.columns if c.id not in table.channel_ids or c.id == column_id)
        columns = [(column.name, column.id) for column in listed]
        columns += [(f"{name} (deleted)", own) for own, name in history.deleted_columns.items()]
        self.column = Choice("Column", [("All", None), *columns], 20)
        self.column.pick(column_id)
        self.view, self.count = self._table(), Text(tone="muted", wrap=False)
        self.details = Lines(2)
        self.reason = _reason_field("Reason for the selected changes")
        self.give = button("Record the reason", self._give_reason)
        self.everything = button("Show all", self._show_all)
        layout = down(
            Text(ABOUT, tone="muted"),
            across("Row", self.row, "Column", self.column, self.everything, None, self.count),
            self.view,
            self.details,
            across(self.reason, self.give, button("Close", self.accept), grow=[self.reason]),
            grow=[self.view],
        )
        layout.setContentsMargins(14, 14, 14, 12)
        self.setLayout(layout)
        self.resize(min(1240, self.screen().availableSize().width() - 60), 540)
        self.row.valueChanged.connect(self._refill)
        self.column.chosen.connect(self._refill)
        self.view.selectionModel().selectionChanged.connect(self._follow_selection)
        self.reason.returnPressed.connect(self._give_reason)
        self._refill()
        self.view.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter on a line goes on to its reason."""
        if event.key() == Qt.Key.Key_Return and self.view.hasFocus():
            self.reason.setFocus()
        else:
            super().keyPressEvent(event)

    def _table(self) -> QTableView:
        view = QTableView()
        view.setAccessibleName("Changes")
        view.setModel(self.model)
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setTabKeyNavigation(False)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
        view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        view.horizontalHeader().setHighlightSections(False)
        view.horizontalHeader().setStretchLastSection(True)
        return view

    def _show_all(self) -> None:
        self.column.pick(None)
        self.row.setValue(0)
        self._refill()

    def _refill(self) -> None:
        project, number, column_id = self._document.project, self.row.value(), self.column.value
        row_id = int(project.table.row_ids[number - 1]) if number else None
        history = History(project)
        lines = wait_for("Listing", lambda _: _newest_first(history, row_id, column_id))
        self.model.show(history, lines)
        self.count.say(count_of(len(lines), "change"))
        self.everything.setEnabled((row_id, column_id) != (None, None))
        self._fit_columns()
        self.view.selectRow(0)
        self._follow_selection()

    def _fit_columns(self) -> None:
        rows = [HEADINGS, *map(self.model.history.texts, self.model.lines[:MEASURED_LINES])]
        advance = self.view.fontMetrics().horizontalAdvance
        for place, texts in enumerate(zip(*rows, strict=True)):
            needed = max(advance(text[:80]) for text in set(texts)) + PADDING
            self.view.setColumnWidth(place, min(needed, WIDEST))
        self.view.setColumnWidth(len(HEADINGS) - 1, LEAST_REASON)

    def _selected_entries(self) -> set[int]:
        """Their indices in the journal. A reason has no reason."""
        spans = self.view.selectionModel().selection().toList()
        lines = (
            line for span in spans for line in self.model.lines[span.top() : span.bottom() + 1]
        )
        return {line.number - 1 for line in lines if not line.entry.explains}

    def _follow_selection(self) -> None:
        has_entries = bool(self._selected_entries())
        self.reason.setEnabled(has_entries)
        self.give.setEnabled(has_entries)
        current = self.view.currentIndex().row()
        self.details.say(_in_full(self.model.lines[current]) if current >= 0 else "")

    def _give_reason(self) -> None:
        if not self.reason.text().strip():
            self.reason.setFocus()
            return
        current = self.model.lines[max(self.view.currentIndex().row(), 0)]
        self._document.give_reason(self._selected_entries(), self.reason.text())
        self.reason.clear()
        self._refill()
        self.view.selectRow([line.number for line in self.model.lines].index(current.number))
        self.view.setFocus()


def show_history(
    parent: QWidget, document: Document, row_id: int | None = None, column_id: int | None = None
) -> None:
    dialog = HistoryDialog(parent, document, row_id, column_id)
    dialog.exec()
    dialog.deleteLater()


def explain_last_change(parent: QWidget, document: Document) -> None:
    """Asks for a reason only when the user asks to give one."""
    journal = document.project.journal
    left_out = undone(journal)
    standing = (
        i for i in reversed(range(len(journal))) if journal[i].changes and i not in left_out
    )
    if (index := next(standing, None)) is None:
        document.refused.emit("Nothing has been changed yet.")
        return
    form, field = Form(parent, "Reason for the last change"), _reason_field("Reason")
    form.rows.addRow("Change", Text(f"{journal[index].label} (no. {index + 1} in the history)"))
    form.rows.addRow("Reason", field)
    field.setFocus()

    def apply() -> None:
        if not field.text().strip():
            raise InputError("Type a reason, or cancel.")
        if field.text().strip() != reasons(journal)[index]:
            document.give_reason([index], field.text())

    form.run(apply)


def _reason_field(name: str) -> QLineEdit:
    field = QLineEdit()
    field.setAccessibleName(name)
    field.setPlaceholderText(f"{name}, such as “misread the balance”")
    return field


def _in_full(line: Line) -> str:
    """What the columns may be too narrow for."""
    parts = {"Old": text_of(line.item.old), "New": text_of(line.item.new), "Reason": line.reason}
    return "   ".join(f"{name}: {text}" for name, text in parts.items() if text)


def _newest_first(history: History, row_id: int | None, column_id: int | None) -> list[Line]:
    """The lines of one entry keep their order."""
    return sorted(history.lines(row_id, column_id), key=lambda line: -line.number)
