"""The grid of cells, and its part in the shared selection."""

from collections.abc import Iterable

from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QObject,
    QSignalBlocker,
    Qt,
    QTimer,
)
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from engine.project.row_names import RowNames
from gui.table.cells import CellPainter
from gui.table.margins import ColumnHeader, RowHeader, TickedBar
from gui.table.marks import Marks
from gui.table.model import Index, TableModel
from gui.table.pinning import PinningView
from gui.table.widths import ColumnWidths

Key = Qt.Key
TABS, ENTERS = (Key.Key_Tab, Key.Key_Backtab), (Key.Key_Return, Key.Key_Enter)
NEXT_COLUMNS_MS = 20  # a wide table is painted before all its columns have their widths
DRAWING_LINES = 2.6  # the height of a row that shows a molecule


class _Typing(QStyledItemDelegate):
    """As in a spreadsheet, Tab, Enter and the arrows end an entry that was begun by typing."""

    def __init__(self, view: "TableView") -> None:
        super().__init__(view)
        self._view = view

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        """A trace cannot be typed over, so it opens into its numbers."""
        if self._view.cells.traces.at(index.column()):
            QTimer.singleShot(0, self._view, lambda: self._view.cells.show_channels(True))
            return None  # type: ignore[return-value]
        return super().createEditor(parent, option, index)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Only once: news of a refit must not wipe an entry under way."""
        if not editor.property("is_filled"):
            editor.setProperty("is_filled", True)
            super().setEditorData(editor, index)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            is_arrow = event.key() in (Key.Key_Left, Key.Key_Right) and self._view.began_by_typing
            if is_arrow or event.key() in (*TABS, *ENTERS):
                self._view.finish_typing()
                self._view.keyPressEvent(event)
                return True
        return super().eventFilter(editor, event)


class TableView(PinningView):
    def __init__(self, model: TableModel) -> None:
        super().__init__()
        self.cells, self.header = model, ColumnHeader(model, self)
        self._selection = model.session.selection
        self._is_ours = False  # while the table itself changes the shared selection
        self.began_by_typing = False
        self._marks: Marks | None = None  # while rows change lines
        self._home: tuple[int, int] | None = None  # the cell where a run of Tabs began
        self._channels: set[int] = set()  # the columns that a spectrum's trace stands for
        self._widths = ColumnWidths(self, model)
        self.setAccessibleName("Table")
        self.setHorizontalHeader(self.header)
        self.setVerticalHeader(RowHeader(model))
        self.setVerticalScrollBar(TickedBar(model))
        self._painter = CellPainter(self, model)
        self.setModel(model)
        self.setItemDelegate(_Typing(self))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setCornerButtonEnabled(False)
        model.moving.connect(self._lift_marks)
        model.moved.connect(self._restore_marks)
        model.refreshed.connect(self._refresh)
        self._selection.changed.connect(self._follow)
        self._selection.focused.connect(self._repaint)
        self._selection.revealed.connect(self._reveal)
        model.session.document.opened.connect(self._start_afresh)
        self._refresh()

    def block(self) -> tuple[list[int], list[int]]:
        """The selected lines and columns. Rows picked in a plot count whole."""
        ranges = self.selectionModel().selection().toList()
        lines = sorted({line for part in ranges for line in range(part.top(), part.bottom() + 1)})
        columns = sorted({c for part in ranges for c in range(part.left(), part.right() + 1)})
        if not ranges:
            line_of_id = self.cells.line_of_id
            lines = sorted(line_of_id[i] for i in self._selection.row_ids if i in line_of_id)
            columns = list(range(self.cells.columnCount())) if lines else []
        return lines, self.cells.traces.widened(columns)

    def marked_cells(self) -> dict[tuple[int, ...], list[int]]:
        """The highlighted cells of real rows and no others: the columns, by their lines."""
        ranges, shown = self.selectionModel().selection().toList(), len(self.cells.places)
        lines, columns = self.block()
        spans = {(part.left(), part.right()) for part in ranges}
        if len(spans) <= 1:
            real = tuple(line for line in lines if line < shown)
            return {real: columns} if real else {}
        found: dict[tuple[int, ...], list[int]] = {}
        for column in columns:
            shown_as = self.cells.traces.shown_as(column)
            parts = (part for part in ranges if part.left() <= shown_as <= part.right())
            own = {line for p in parts for line in range(p.top(), min(p.bottom() + 1, shown))}
            found.setdefault(tuple(sorted(own)), []).append(column)
        return {lines: columns for lines, columns in found.items() if lines}

    def scroll_to_hidden(self) -> None:
        """To the next columns that are out of view, and from the last of them back to the first."""
        bar = self.horizontalScrollBar()
        page = self.viewport().width() - sum(width for _, _, width in self.pins())
        bar.setValue(0 if bar.value() == bar.maximum() else bar.value() + round(0.8 * page))

    def out_of_view(self) -> list[int]:
        """The columns that are scrolled away, or lie beneath the pinned ones."""
        # Not Qt's count, which is still the old one as it scrolls away from deleted columns.
        columns = set(range(len(self.cells.table.columns))) - self._channels
        return sorted(columns - self.readable_columns())

    def finish_typing(self) -> None:
        if self.state() == QTableView.State.EditingState and (
            editor := self.indexWidget(self.currentIndex())
        ):
            self.commitData(editor)
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)

    def go_to(self, line: int, column: int) -> None:
        self.setCurrentIndex(self.cells.index(line, column))

    def go_to_cell(self, row_id: int, name: str) -> None:
        """Ready to be typed over."""
        names = [column.name for column in self.cells.table.columns]
        if row_id in self.cells.line_of_id and name in names:
            self.go_to(self.cells.line_of_id[row_id], names.index(name))
            self.setFocus()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        if self._marks:
            return
        self._repaint()
        lines, _ = self.block() if self.selectionModel().hasSelection() else ([], [])
        is_whole_column = len(lines) == self.cells.rowCount() > 1
        if lines and not is_whole_column:
            self._share(row_id for row_id in map(self.cells.row_id, lines) if row_id is not None)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._painter.paint()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._widths.squeeze(self._channels)
            self.shifted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        line, column = max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)
        if event.key() in ENTERS:
            step = -1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            (line, column), self._home = self._home or (line, column), None
            self.go_to(
                min(max(line + step, 0), self.cells.rowCount() - 1),
                min(column, self.cells.columnCount() - 1),
            )
            return
        if event.key() in TABS:
            self._home = self._home if self._home and self._home[0] == line else (line, column)
        elif not event.text() and event.key() != Key.Key_Shift:
            self._home = None
        self.began_by_typing = bool(event.text())
        super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._home, self.began_by_typing = None, False
        super().mousePressEvent(event)

    def commitData(self, editor: QWidget) -> None:
        """Typing in the spare row makes it a real one, which is then the row to explain."""
        super().commitData(editor)
        self.selectionChanged(QItemSelection(), QItemSelection())

    def _share(self, row_ids: Iterable[int]) -> None:
        self._is_ours = True
        self._selection.select(row_ids, reveal=False)
        self._is_ours = False

    def _lift_marks(self) -> None:
        """An entry under way is dropped, as on Escape, rather than written to another row."""
        if editor := self.indexWidget(self.currentIndex()):
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.RevertModelCache)
        self._marks, self._home = Marks(self.selectionModel(), self.cells), None

    def _restore_marks(self) -> None:
        """The highlight follows its rows, and a row that leaves the screen leaves the selection."""
        assert self._marks
        self.setAutoScroll(False)
        self._marks.restore()
        self.setAutoScroll(True)
        self._marks = None
        if hidden := self._selection.row_ids - self.cells.line_of_id.keys():
            self._share(self._selection.row_ids - hidden)

    def _follow(self) -> None:
        if not self._is_ours:
            self.clearSelection()
        self._repaint()

    def _reveal(self, row_id: int) -> None:
        line = self.cells.line_of_id.get(row_id)
        if line is None or self.state() == QTableView.State.EditingState:
            return
        index = self.cells.index(line, max(self.currentIndex().column(), 0))
        across, top = self.horizontalScrollBar().value(), self.rowViewportPosition(line)
        if top < 0 or top + self.rowHeight(line) >= self.viewport().height():
            self.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)
        if row_id in self._selection.row_ids:
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.horizontalScrollBar().setValue(across)

    def _repaint(self) -> None:
        for part in (
            self.viewport(),
            self.verticalHeader().viewport(),
            self.verticalScrollBar(),
        ):
            part.update()

    def _start_afresh(self) -> None:
        self._widths.forget()
        self.cells.show_channels(False)
        self.selectionModel().clearCurrentIndex()  # or Qt would scroll back to it
        self.horizontalScrollBar().setValue(0)
        self.scrollToTop()

    def _refresh(self) -> None:
        project, columns = self.cells.project, self.cells.table.without_spectra
        kept = [*project.columns_as("target"), *RowNames(project).columns[:1], *project.modelled]
        self.wanted_pins = [project.table.index_of_id[c.id] for c in dict.fromkeys(kept)]
        self._hide_channels()
        if not self.isVisible():
            return
        if not self._widths.fit(self._channels):
            QTimer.singleShot(NEXT_COLUMNS_MS, self, self._refresh)
        has_drawings = any(column.form == "molecule" for column in columns)
        lines = DRAWING_LINES if has_drawings else 1
        self.verticalHeader().setDefaultSectionSize(round(lines * self.fontMetrics().height()) + 7)
        self.header.viewport().update()
        self.updateGeometries()
        self._widths.squeeze(self._channels)
        self._repaint()
        self.shifted.emit()

    def _hide_channels(self) -> None:
        before, self._channels = self._channels, self.cells.traces.hidden
        if changed := before ^ self._channels:
            self.finish_typing()
            # Or each of thousands would lay the table out again, and ask for a repaint.
            self.header.setUpdatesEnabled(False)
            with QSignalBlocker(self.header):
                hide, show = self.header.hideSection, self.header.showSection
                for index in sorted(changed.intersection(range(self.header.count()))):
                    (hide if index in self._channels else show)(index)
            self.header.setUpdatesEnabled(True)
