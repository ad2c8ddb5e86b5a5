"""A plot of spectra on which the regions to use are dragged out, moved, resized and removed."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from engine.numerics.inputs.spectrum import Span
from gui.plotting.figures.spectra import SpectraPlot
from gui.plotting.marks import pen
from gui.theme import tint

GRIP, LEAST_DRAG, CLOSER = 6, 5, 18  # pixels


@dataclass
class _RegionDrag:
    others: tuple[Span, ...]
    start: Span
    moving: tuple[bool, bool]  # which of its ends follow the pointer
    pressed_at: QPointF
    now: Span | None = None  # None until the pointer has moved


class RegionsPlot(SpectraPlot):
    """While `regions` is None, it selects curves as any plot of spectra does."""

    regions_set = Signal(object)
    regions: tuple[Span, ...] | None = None
    _drag: _RegionDrag | None = None

    def edit(self, regions: tuple[Span, ...] | None) -> None:
        self.regions = regions
        self.viewport().setMouseTracking(regions is not None)
        self.viewport().unsetCursor()
        self.viewport().update()

    def closer(self, span: Span) -> QRectF:
        """The cross that removes a region."""
        box = self._box(span)
        return QRectF(box.center().x() - CLOSER / 2, box.top() + 2, CLOSER, CLOSER)

    def paint_overlay(self, painter: QPainter) -> None:
        super().paint_overlay(painter)
        drag, colours = self._drag, self.colours
        spans = (*drag.others, drag.now) if drag and drag.now else self.regions or ()
        painter.save()
        painter.setClipRect(self.view.sceneBoundingRect())
        for span in spans:
            painter.setPen(pen(colours.accent, 1.5))
            painter.setBrush(tint(colours.accent, 0.1))
            painter.drawRect(self._box(span))
            painter.setBrush(tint(colours.paper, 1.0))
            painter.drawEllipse(self.closer(span))
            cross = self.closer(span).adjusted(6, 6, -6, -6)
            painter.drawLine(cross.topLeft(), cross.bottomRight())
            painter.drawLine(cross.topRight(), cross.bottomLeft())
        painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.regions is None:
            super().mousePressEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._drag = self._grabbed(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel, drag = event.position(), self._drag
        if self.regions is None:
            super().mouseMoveEvent(event)
        elif drag is None:
            self.viewport().setCursor(self._cursor_at(pixel))
        elif drag.now or abs(pixel.x() - drag.pressed_at.x()) >= LEAST_DRAG:
            shift = self.values_at(pixel)[0] - self.values_at(drag.pressed_at)[0]
            (low, high), (moves_low, moves_high) = drag.start, drag.moving
            drag.now = (low + shift if moves_low else low, high + shift if moves_high else high)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag is None:
            super().mouseReleaseEvent(event)
        elif drag.now:
            self.regions_set.emit((*drag.others, self._snapped(drag.now)))
        elif drag.others != self.regions and self.closer(drag.start).contains(event.position()):
            self.regions_set.emit(drag.others)
        self.viewport().update()

    def _snapped(self, span: Span) -> Span:
        """To the nearest channels, so that its ends read as the table's headers do."""
        assert self.traces
        axis = self.traces.spectrum.axis
        low, high = (float(axis[abs(axis - end).argmin()]) for end in sorted(span))
        return low, high

    def _box(self, span: Span) -> QRectF:
        area, (left, right) = self.view.sceneBoundingRect(), sorted(self.pixels(span, (0, 0))[:, 0])
        return QRectF(left, area.top(), right - left, area.height())

    def _grabbed(self, pixel: QPointF) -> _RegionDrag:
        """An edge, a whole region, or else a new one."""
        regions, place = self.regions or (), self.values_at(pixel)[0]
        for span in regions:
            box, others = self._box(span), tuple(other for other in regions if other != span)
            is_left, is_right = (abs(pixel.x() - x) <= GRIP for x in (box.left(), box.right()))
            if is_left or is_right:
                return _RegionDrag(others, span, (is_left, not is_left), pixel)
            if box.left() < pixel.x() < box.right() or self.closer(span).contains(pixel):
                return _RegionDrag(others, span, (True, True), pixel)
        return _RegionDrag(regions, (place, place), (False, True), pixel)

    def _cursor_at(self, pixel: QPointF) -> Qt.CursorShape:
        grabbed, shapes = self._grabbed(pixel), Qt.CursorShape
        if grabbed.others == self.regions:
            return shapes.CrossCursor
        if self.closer(grabbed.start).contains(pixel):
            return shapes.PointingHandCursor
        return shapes.OpenHandCursor if all(grabbed.moving) else shapes.SizeHorCursor
