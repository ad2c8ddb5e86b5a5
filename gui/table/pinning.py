"""A grid whose pinned columns stick to its edges while the others scroll beneath them."""

from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QPointF,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from gui.theme import theme

Span = tuple[int, int, int]  # a row or column, where it starts, and its size
MOST_PINNED = 0.55  # of the width
READABLE_SHARE, READABLE_WIDTH = 0.75, 100  # of a column's width, and in pixels


def paint_seam(painter: QPainter, x: int, height: int) -> None:
    """A zigzag, as on a broken axis: something is left out here."""
    points = [QPointF(x - 3 + 5 * (step % 2), 5 * step) for step in range(height // 5 + 2)]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(theme().colours.accent))
    painter.drawPolyline(points)


def visible_spans(header: QHeaderView, length: int) -> list[Span]:
    spans: list[Span] = []
    at = 0
    while at < length and (section := header.logicalIndexAt(at)) >= 0:
        start, size = header.sectionViewportPosition(section), header.sectionSize(section)
        spans.append((section, start, size))
        at = max(start + size, at + 1)
    return spans


class PinningView(QTableView):
    """A pinned column keeps its place in the order, so selecting and typing work as ever."""

    shifted = Signal()  # other columns may be in view

    def __init__(self) -> None:
        super().__init__()
        self.wanted_pins: Sequence[int] = ()  # as many as fit are pinned, from the first
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)

    def pins(self) -> list[Span]:
        room = self.viewport().width()
        needed = accumulate(map(self.columnWidth, self.wanted_pins))
        fitting = zip(self.wanted_pins, needed, strict=True)
        columns = sorted(column for column, total in fitting if total <= MOST_PINNED * room)
        spans, before, after = [], 0, sum(map(self.columnWidth, columns))
        for column in columns:
            left = min(max(self.columnViewportPosition(column), before), room - after)
            spans.append((column, left, width := self.columnWidth(column)))
            before, after = before + width, after - width
        return spans

    def column_spans(self) -> list[Span]:
        """A column that is partly covered is narrowed, since 3683 cut short would read 683."""
        pins, room = self.pins(), self.viewport().width()
        spans = list(pins)
        for column, left, width in visible_spans(self.horizontalHeader(), room):
            start = max([left, 0, *(at + size for pin, at, size in pins if pin <= column)])
            end = min([left + width, room, *(at for pin, at, _ in pins if pin >= column)])
            if end > start:
                spans.append((column, start, end - start))
        return sorted(spans)

    def seams(self) -> list[int]:
        """The edges of pinned columns at which others pass beneath them, in pixels."""
        shift_after, shift_before = dict[int, int](), dict[int, int]()  # by edge
        for column, left, width in self.pins():
            shift = self.columnViewportPosition(column) - left
            shift_after[left] = shift_before[left + width] = shift
        edges = sorted({*shift_after, *shift_before})
        return [edge for edge in edges if shift_after.get(edge, 0) > shift_before.get(edge, 0)]

    def readable_columns(self) -> set[int]:
        """Those that show whole, or enough of them to be read."""
        return {
            column
            for column, _, width in self.column_spans()
            if width >= min(READABLE_SHARE * self.columnWidth(column), READABLE_WIDTH)
        }

    def unpinned(self, x: int) -> int:
        """Where what is drawn at `x` would be if nothing were pinned."""
        for column, left, width in self.pins():
            if left <= x < left + width:
                return x - left + self.columnViewportPosition(column)
        return x

    def indexAt(self, point: QPoint) -> QModelIndex:
        return super().indexAt(QPoint(self.unpinned(point.x()), point.y()))

    def visualRect(self, index: QModelIndex | QPersistentModelIndex) -> QRect:
        area = super().visualRect(index)
        for column, left, _ in self.pins():
            if column == index.column():
                area.moveLeft(left)
        return area

    def scrollTo(
        self,
        index: QModelIndex | QPersistentModelIndex,
        hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible,
    ) -> None:
        bar, column, pins = self.horizontalScrollBar(), index.column(), self.pins()
        across = bar.value()
        super().scrollTo(index, hint)
        if index.isValid() and all(pin != column for pin, _, _ in pins):
            left = self.horizontalHeader().sectionPosition(column)
            after = self.columnWidth(column) + sum(size for pin, _, size in pins if pin > column)
            before = sum(size for pin, _, size in pins if pin < column)
            across = min(max(across, left + after - self.viewport().width()), left - before)
        bar.setValue(across)

    def scrollContentsBy(self, across: int, down: int) -> None:
        super().scrollContentsBy(across, down)
        if across:
            self.updateEditorGeometries()
            self.viewport().update()
            self.horizontalHeader().viewport().update()
            self.shifted.emit()


class PinningHeader(QHeaderView):
    """Draws each name over its cells, and hands Qt the pointer as if nothing were pinned."""

    def __init__(self, view: PinningView) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.sectionResized.connect(lambda: (view.viewport().update(), self.viewport().update()))
        self._view, self._shift = view, 0

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            for column, left, width in self._view.column_spans():
                self.paintSection(painter, QRect(left, 0, width, self.height()), column)
            for x in self._view.seams():
                paint_seam(painter, x, self.height())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            point = QPoint(self._view.unpinned(event.x()), event.y())
            return super().viewportEvent(QHelpEvent(event.type(), point, event.globalPos()))
        if not isinstance(event, QMouseEvent):
            return super().viewportEvent(event)
        at, kind = event.position(), event.type()
        if kind != QEvent.Type.MouseMove or not event.buttons():  # it holds through a drag
            self._shift = self._view.unpinned(int(at.x())) - int(at.x())
        at.setX(at.x() + self._shift)
        keys = (event.button(), event.buttons(), event.modifiers())
        moved = QMouseEvent(kind, at, event.globalPosition(), *keys)
        is_handled = super().viewportEvent(moved)
        if kind == QEvent.Type.MouseButtonRelease:  # a column may have been given another width
            self._view.shifted.emit()
        return is_handled
