"""The query and its neighbours as a small table, with the cells that differ marked."""

from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QTableView

from engine.base.phrases import figure, listing
from engine.base.shortening import shortened
from engine.explanation.neighbours import Neighbour
from engine.wording.neighbour_table import LEADING, NeighbourTable
from gui.table.model import NOWHERE, Index, Role
from gui.table.pinning import visible_spans
from gui.theme import theme, tint
from gui.widgets import tip, within
from gui.widgets.headings import in_two_lines
from gui.widgets.neighbour_key import NeighbourKey
from gui.widgets.structures import tip_with_structures

SHARE = 2  # its column
SHARES = (
    "A prediction is a weighted sum of the measurements, and all the shares make 100%. "
    "A negative one, in purple, extends a trend."
)
BORROWED = (
    "Its result counts after being brought to this scale. Borrowed rows give the shape and your "
    "own give the level, so the borrowed shares add up to zero."
)
MOST_COMPARED = 10  # lines, whose texts set the widths and must be told apart
WIDEST_NAME, WIDEST_CELL = 90, 130  # pixels


class _NeighbourModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.table: NeighbourTable | None = None
        self.names: list[str] = []
        self.headings: list[str] = []  # the names in two lines, cut to fit

    def adopt(self, table: NeighbourTable | None) -> None:
        self.beginResetModel()
        self.table, self.names = table, table.names if table else []
        self.headings = list(self.names)
        if table:
            self.line = lru_cache(maxsize=200)(table.line)
        self.endResetModel()

    def rowCount(self, parent: Index = NOWHERE) -> int:
        return 0 if parent.isValid() or not self.table else len(self.table)

    def columnCount(self, parent: Index = NOWHERE) -> int:
        return 0 if parent.isValid() else len(self.names)

    def headerData(self, place: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if side == Qt.Orientation.Vertical or place >= len(self.names):
            return None
        if role == Role.ToolTipRole:
            return tip(SHARES if place == SHARE else self.names[place])
        if role == Role.DisplayRole:
            return self.headings[place]
        return self.names[place] if role == Role.AccessibleTextRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.AccessibleTextRole, Role.ToolTipRole):
            return None
        cell = self.line(index.row())[index.column()]
        if role == Role.ToolTipRole:
            one = (
                self.table.inputs[index.column() - LEADING]
                if self.table and index.column() >= LEADING
                else None
            )
            molecules = [cell.text] if one and one.kind == "molecule" else []
            return tip_with_structures(self._hint(index) or cell.text, molecules)
        return f"{cell.text}, differs" if cell.gap and role != Role.DisplayRole else cell.text

    def _hint(self, index: Index) -> str:
        borrowed = self.table and self.table.borrowed(index.row())
        if borrowed and index.column() < LEADING:
            numbers = listing(list(map(str, borrowed.numbers)), 30)
            return f"Borrowed from {borrowed.lender.name}, row {numbers}. {BORROWED}"
        neighbour = self.table and self.table.neighbour(index.row())
        if not self.table or not neighbour or index.column() >= LEADING:
            return ""
        why, setting = self.table.why, neighbour.setting
        similarity, weight, term = why.textbook_terms[:, setting]
        values = listing([why.result_text(row) for row in neighbour.rows], 30)
        return (
            f"{neighbour.name(why.data)}: measured {values}.\n"
            f"Similarity {similarity:.2f}, weight w = {figure(weight)}, "
            f"term w·k = {figure(term)}.\n"
            "Click for the steps from this row; double-click to explain it."
        )


class _NeighbourPainter:
    """Paints whole lines, in a third of the time that Qt takes to ask a delegate for each cell."""

    def __init__(self, painter: QPainter, sheet: "NeighbourSheet", table: NeighbourTable) -> None:
        self._painter, self._table, self._lines = painter, table, sheet.lines
        self._font, self._ink = sheet.font(), sheet.palette().text().color()
        self._picked = {index.row() for index in sheet.selectionModel().selectedRows()}
        self._columns = visible_spans(sheet.horizontalHeader(), sheet.viewport().width())
        self._compared = list(map(self._lines.line, range(min(len(table), MOST_COMPARED))))

    def paint_line(self, line: int, top: int, height: int) -> None:
        painter, cells, muted = self._painter, self._lines.line(line), QColor(theme().colours.muted)
        is_last = line == len(self._table) - 1
        self._font.setItalic(self._table.borrowed(line) is not None)
        for place, left, width in self._columns:
            cell, is_picked = cells[place], place == 0 and line in self._picked
            self._shade(QRect(left, top, width, height), line, place, cell.gap, is_picked)
            if not cell.text:
                continue
            is_same = line > 0 and place >= LEADING and not cell.gap
            self._font.setBold(is_picked)
            painter.setFont(self._font)
            painter.setPen(muted if is_last or is_same else self._ink)
            metrics, beside = painter.fontMetrics(), (one[place].text for one in self._compared)
            text = shortened(cell.text, within(metrics, width - 6), beside)
            baseline = top + (height - metrics.height()) // 2 + metrics.ascent()
            painter.drawText(left + 4, baseline, text)

    def _shade(self, area: QRect, line: int, place: int, gap: float, is_picked: bool) -> None:
        """A differing cell is shaded, the deeper the more its difference matters to the model."""
        painter, table, colours = self._painter, self._table, theme().colours
        if not line:
            painter.fillRect(area, tint(colours.accent, 0.2))
        elif gap:
            painter.fillRect(area.adjusted(1, 1, -1, -1), tint(colours.data, 0.12 + 0.3 * gap))
        elif place == SHARE and (neighbour := table.neighbour(line) or table.borrowed(line)):
            strongest = table.why.strongest_share
            length = max(round((area.width() - 4) * abs(neighbour.influence) / strongest), 1)
            bar = area.adjusted(1, 2, length + 1 - area.width(), -2)
            painter.fillRect(bar, tint(colours.of_influence(neighbour.influence), 0.45))
        if is_picked:
            painter.fillRect(area.adjusted(0, 1, 0, -1), tint(colours.pull, 0.3))


class NeighbourSheet(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.lines, self._widths = _NeighbourModel(self), dict[str, int]()
        self.setModel(self.lines)
        self.setAccessibleName("Neighbours")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        header.setHighlightSections(False)
        header.setFixedHeight(2 * self.fontMetrics().height() + 6)
        self.key = NeighbourKey("Neighbours")
        self.key.setParent(header)  # over the first column's name, which takes one line
        self.key.setGeometry(0, 2, self.key.sizeHint().width(), self.fontMetrics().height())
        self.horizontalScrollBar().valueChanged.connect(lambda across: self.key.move(-across, 2))

    @property
    def picked(self) -> Neighbour | None:
        lines, table = self.selectionModel().selectedRows(), self.lines.table
        return table.neighbour(lines[0].row()) if table and lines else None

    @property
    def needed_width(self) -> int:
        return self.horizontalHeader().length() + 2

    def needed_height(self, width: int) -> int:
        """For every line, and for a scroll bar if this width calls for one."""
        bar = self.horizontalScrollBar().sizeHint().height() if width < self.needed_width else 0
        return self.horizontalHeader().height() + self.verticalHeader().length() + bar

    def paintEvent(self, event: QPaintEvent) -> None:
        if table := self.lines.table:
            with QPainter(self.viewport()) as painter:
                lines = _NeighbourPainter(painter, self, table)
                for span in visible_spans(self.verticalHeader(), self.viewport().height()):
                    lines.paint_line(*span)

    def show_table(self, table: NeighbourTable | None) -> None:
        """While the same table is explained, columns only widen, so that they keep still."""
        before, across = self.lines.table, self.horizontalScrollBar().value()
        if not (before and table and before.why.data is table.why.data):
            self._widths.clear()
        self.lines.adopt(table)
        self.key.setVisible(table is not None)
        advance = (metrics := self.fontMetrics()).horizontalAdvance
        lines = [self.lines.line(line) for line in range(min(self.lines.rowCount(), MOST_COMPARED))]
        headings = [in_two_lines(name.replace("_", " ")) for name in self.lines.names]
        beside = [half for halves in headings for half in halves]
        for place, (name, halves) in enumerate(zip(self.lines.names, headings, strict=True)):
            heading = max(map(advance, halves))
            cells = max(advance(line[place].text) for line in lines) * (1 if place else 1.15)
            needed = max(min(heading, WIDEST_NAME) + 10, min(cells, WIDEST_CELL) + 8)
            if place == 0:
                needed = max(needed, self.key.width() + 4)
            self._widths[name] = max(self._widths.get(name, 0), round(needed))
            fits = within(metrics, self._widths[name] - 8)
            self.lines.headings[place] = "\n".join(shortened(half, fits, beside) for half in halves)
            self.setColumnWidth(place, self._widths[name])
        self.horizontalScrollBar().setValue(across)
