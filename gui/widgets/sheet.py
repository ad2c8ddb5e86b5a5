"""A small table of results."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QTableWidget,
    QTableWidgetItem,
)

from engine.base.phrases import shorten
from gui.widgets.text import tip


class Sheet(QTableWidget):
    """A small table to read. One column takes the spare width."""

    def __init__(self, name: str, *, selectable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._rows: Sequence[Sequence[str]] = ()
        self._widths: list[int] = []
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        mode = QTableWidget.SelectionMode
        self.setSelectionMode(mode.SingleSelection if selectable else mode.NoSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)

    def fill(self, rows: Sequence[Sequence[str]], stretch: int = -1, extra: int = 0) -> None:
        """The first row holds the column names. The last column gets `extra` pixels."""
        if rows == self._rows:
            return
        self._rows, (names, *body) = rows, rows
        self.clearSelection()
        self.setColumnCount(len(names))
        self.setRowCount(len(body))
        self.setHorizontalHeaderLabels([shorten(name, 30) for name in names])
        for line, cells in enumerate(body):
            for place, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setToolTip(tip(text))
                self.setItem(line, place, item)
        advance = self.fontMetrics().horizontalAdvance
        self._widths = [
            min(int(1.1 * max(map(advance, texts[:50]))) + 12, 420)
            for texts in zip(*rows, strict=True)
        ]
        self._widths[-1] += extra
        self._spare = stretch % len(names)
        self._fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """The spare column gives way first, and then the table scrolls."""
        room = self.viewport().width() - sum(self._widths)
        for place, width in enumerate(self._widths):
            self.setColumnWidth(
                place, max(width + room, min(width, 130)) if place == self._spare else width
            )

    @property
    def selected_line(self) -> int | None:
        return next((item.row() for item in self.selectedItems()), None)

    def stress(self, line: int) -> None:
        font = self.font()
        font.setBold(True)
        for place in range(self.columnCount() - 1):
            if item := self.item(line, place):
                item.setFont(font)

    def fit_rows(self, most: int = 100) -> None:
        """As high as its rows. More than `most` scroll."""
        rows = min(
            self.verticalHeader().length(), most * self.verticalHeader().defaultSectionSize()
        )
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + 2)
