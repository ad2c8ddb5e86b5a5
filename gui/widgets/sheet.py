"""A small table of results."""

from collections.abc import Sequence
from itertools import product

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import (
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from engine.base.phrases import shorten_each
from engine.base.shortening import shortened
from gui.widgets.layout import across
from gui.widgets.text import tip, within

PADDING, WIDEST, NARROWEST_WRAPPED, NARROWEST_PLOT = 16, 420, 80, 215  # pixels
CELL_MARGINS, NEAR_LINES = 8, 10


class _Shortening(QStyledItemDelegate):
    """Qt would cut a cell's text anywhere, even within a number."""

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        if not option.features & QStyleOptionViewItem.ViewItemFeature.WrapText:
            lines = range(max(index.row() - NEAR_LINES, 0), index.row() + NEAR_LINES + 1)
            beside = (index.sibling(line, index.column()).data() or "" for line in lines)
            fits = within(option.fontMetrics, option.rect.width() - CELL_MARGINS)
            option.text = option.text if fits(option.text) else shortened(option.text, fits, beside)


class Sheet(QTableWidget):
    """A small table to read. One column takes the spare width."""

    measured = Signal()  # `needed_width` may have changed

    def __init__(self, name: str, *, selectable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._rows: Sequence[Sequence[str]] = ()
        self._widths: list[int] = []
        self.setItemDelegate(_Shortening(self))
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
        self.setHorizontalHeaderLabels(shorten_each(names, 30))
        for line, cells in enumerate(body):
            for place, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setToolTip(tip(text))
                self.setItem(line, place, item)
        advance = self.fontMetrics().horizontalAdvance
        self._widths = [
            min(max(map(advance, texts[:50])) + PADDING, WIDEST)
            for texts in zip(*rows, strict=True)
        ]
        self._widths[-1] += extra
        self._spare = stretch % len(names)
        self._fit_columns()
        self.measured.emit()

    @property
    def needed_width(self) -> int:
        return sum(self._widths) + self.verticalScrollBar().sizeHint().width() + 2

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """The outer columns wrap, if they may. Then the spare one gives way, and it scrolls."""
        room, widths = self.viewport().width(), self._widths
        if self.wordWrap():
            widths = _capped(widths, room)
        spare = room - sum(widths)
        for place, width in enumerate(widths):
            self.setColumnWidth(
                place, max(width + spare, min(width, 130)) if place == self._spare else width
            )
        if self.wordWrap():
            self._fit_wrapped_rows()

    def _fit_wrapped_rows(self) -> None:
        usual, line_height = self.verticalHeader().defaultSectionSize(), self.fontMetrics().height()
        for line in range(self.rowCount()):
            needed = self.sizeHintForRow(line)
            self.setRowHeight(line, needed if needed >= 2 * line_height else usual)

    @property
    def selected_line(self) -> int | None:
        return next((item.row() for item in self.selectedItems()), None)

    def stress(self, *lines: int) -> None:
        font = self.font()
        font.setBold(True)
        for line, place in product(lines, range(self.columnCount() - 1)):
            if item := self.item(line, place):
                item.setFont(font)
                needed = QFontMetrics(font).horizontalAdvance(item.text()) + PADDING
                self._widths[place] = max(self._widths[place], min(needed, WIDEST))
        self._fit_columns()
        self.measured.emit()

    def fit_rows(self, most: int = 100) -> None:
        """As high as its rows. More than `most` scroll."""
        rows = min(
            self.verticalHeader().length(), most * self.verticalHeader().defaultSectionSize()
        )
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + 2)


class Beside(QWidget):
    """A plot beside its table. The table gets the width that it needs, and failing that, wraps."""

    def __init__(self, plot: QWidget, sheet: Sheet) -> None:
        super().__init__()
        self._sheet, self._both = sheet, across(plot, sheet)
        self.setLayout(self._both)
        for part in (plot, sheet):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        sheet.setWordWrap(True)
        sheet.measured.connect(self._share)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share()

    def _share(self) -> None:
        room = self.width() - self._both.spacing()
        table = max(min(self._sheet.needed_width, room - NARROWEST_PLOT), room // 2, 1)
        self._both.setStretch(0, max(room - table, 1))
        self._both.setStretch(1, table)


def _capped(widths: list[int], room: int) -> list[int]:
    """The outer columns hold words, and are cut down alike. The numbers between stay whole."""
    fitted = list(widths)
    for cap in range(max(widths, default=0), NARROWEST_WRAPPED, -2):
        fitted[0], fitted[-1] = min(widths[0], cap), min(widths[-1], cap)
        if sum(fitted) <= room:
            break
    return fitted
