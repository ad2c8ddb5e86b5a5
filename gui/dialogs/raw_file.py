"""A file's lines as they stand, with the tables that were found in it marked."""

from bisect import bisect_left
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QTableView

from engine.base.phrases import shorten
from engine.storage.reading.blocks import TableBlock
from engine.storage.reading.layout import FileLayout
from gui.theme import theme
from gui.widgets import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
MOST_LINES, MOST_COLUMNS = 1_000_000, 100
READ_TINT, OTHER_TINT = 45, 25  # of 255


class _FileLines(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.layout: FileLayout | None = None
        self._width = 0

    def put(self, layout: FileLayout) -> None:
        self.beginResetModel()
        self.layout = layout
        self._width = min(max(4, *(block.width for block in layout.blocks)), MOST_COLUMNS)
        self.endResetModel()

    def block_at(self, line: int, column: int) -> TableBlock | None:
        for block in self.layout.blocks if self.layout else ():
            place = bisect_left(block.lines, line)
            is_in = line in block.heading or block.lines[place : place + 1] == [line]
            if is_in and column in range(block.width)[block.page.columns]:
                return block
        return None

    def rowCount(self, parent: Index | None = None) -> int:
        return min(len(self.layout.grid.rows), MOST_LINES) if self.layout else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return self._width

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        assert self.layout is not None
        line, column, colours = index.row(), index.column(), theme().colours
        if role in (Role.DisplayRole, Role.ToolTipRole):
            row = self.layout.grid.rows.start(line, column + 1)[0]
            text = row[column] if column < len(row) else ""
            return shorten(text, 80) if role == Role.DisplayRole else tip(text)
        if role not in (Role.BackgroundRole, Role.ForegroundRole, Role.FontRole):
            return None
        block = self.block_at(line, column)
        if role == Role.ForegroundRole:
            return QColor(colours.ink if block else colours.muted)
        if role == Role.FontRole:
            (font := QFont()).setBold(block is not None and line in block.heading)
            return font
        is_read = block in self.layout.read
        (tint := QColor(colours.accent if is_read else colours.muted)).setAlpha(
            READ_TINT if is_read else OTHER_TINT
        )
        return tint if block else None


class RawFile(QTableView):
    """Clicking another table picks it, and double-clicking a line makes it the header."""

    table_picked = Signal(int)  # both count from 1
    line_picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The file as it stands")
        self.lines = _FileLines()
        self.setModel(self.lines)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.horizontalHeader().hide()
        self.horizontalHeader().setDefaultSectionSize(12 * self.fontMetrics().averageCharWidth())
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.clicked.connect(self._pick_table)
        self.doubleClicked.connect(lambda index: self.line_picked.emit(index.row() + 1))

    def show_layout(self, layout: FileLayout) -> None:
        """Scrolls only if the table that is read is out of sight."""
        top, bottom = self.rowAt(0), self.rowAt(self.viewport().height() - 1)
        is_seen = 0 <= top <= layout.chosen.top and (bottom < 0 or layout.chosen.top < bottom)
        self.lines.put(layout)
        self.updateGeometries()
        self.verticalScrollBar().setValue(top if is_seen else max(layout.chosen.top - 3, 0))

    def _pick_table(self, index: Index) -> None:
        block, layout = self.lines.block_at(index.row(), index.column()), self.lines.layout
        if block and layout and block is not layout.chosen:
            self.table_picked.emit(layout.blocks.index(block) + 1)
