"""What a figure is made of. Marks are values, so any plot can be set again at another size.

A mark is placed along the axes but painted in pixels, which keeps its lines and letters true in
SVG and PDF too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from engine.base import Floats
from gui.plotting.dots import Style, stamp
from gui.theme import tint

Swaps = Mapping[str, str]  # one theme's colours to another's


def pen(colour: str, width: float = 1.0, dashed: bool = False, opacity: float = 1.0) -> QPen:
    return QPen(
        tint(colour, opacity), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    )


@dataclass(frozen=True, eq=False)
class Mark:
    colour: str

    def paint(self, painter: QPainter, to_pixels: QTransform, area: QRectF) -> None:
        raise NotImplementedError

    def recoloured(self, swaps: Swaps) -> Self:
        return replace(self, colour=swaps.get(self.colour, self.colour))


@dataclass(frozen=True, eq=False)
class Stroke(Mark):
    path: QPainterPath
    width: float = 1.0
    dashed: bool = False
    opacity: float = 1.0

    def paint(self, painter: QPainter, to_pixels: QTransform, area: QRectF) -> None:
        line = pen(self.colour, self.width, self.dashed, self.opacity)
        painter.strokePath(to_pixels.map(self.path), line)


@dataclass(frozen=True, eq=False)
class Fill(Mark):
    path: QPainterPath
    opacity: float = 1.0

    def paint(self, painter: QPainter, to_pixels: QTransform, area: QRectF) -> None:
        painter.fillPath(to_pixels.map(self.path), tint(self.colour, self.opacity))


@dataclass(frozen=True, eq=False)
class Level(Mark):
    """A dashed line across the whole view."""

    height: float

    def paint(self, painter: QPainter, to_pixels: QTransform, area: QRectF) -> None:
        if area.top() <= (y := to_pixels.map(QPointF(0, self.height)).y()) <= area.bottom():
            painter.setPen(pen(self.colour, 1.0, True))
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))


@dataclass(frozen=True, eq=False)
class Dots(Mark):
    places: Floats  # (dots, 2)
    size: float
    opacity: float
    symbol: str
    outline: str

    def paint(self, painter: QPainter, to_pixels: QTransform, area: QRectF) -> None:
        pixels = self.places * (to_pixels.m11(), to_pixels.m22()) + (to_pixels.dx(), to_pixels.dy())
        style = Style(self.colour, self.size, self.opacity, self.symbol, self.outline)
        stamp(painter, style, pixels)

    def recoloured(self, swaps: Swaps) -> Self:
        return replace(super().recoloured(swaps), outline=swaps.get(self.outline, self.outline))


@dataclass(frozen=True, eq=False)
class Note(Mark):
    text: str
    place: QPointF
    anchor: tuple[float, float]  # the point of the text's box, from its top left, at the place
    font: QFont
    room: float = 0.0  # along the bottom axis; a text that needs more is left out

    def paint(self, painter: QPainter, to_pixels: QTransform, area: QRectF) -> None:
        box = self.box(to_pixels, area)
        is_cramped = 0 < self.room * abs(to_pixels.m11()) < box.width() + 2
        if box.intersects(area) and not is_cramped:
            painter.setFont(self.font)
            painter.setPen(tint(self.colour, 1.0))
            painter.drawText(box.adjusted(-4, -4, 4, 4), Qt.AlignmentFlag.AlignCenter, self.text)

    def box(self, to_pixels: QTransform, area: QRectF) -> QRectF:
        """Of the letters. While its place is in view they all are, or a sign could be cut off."""
        place = to_pixels.map(self.place)
        box = QRectF(place, QFontMetricsF(self.font).size(0, self.text))
        across, down = self.anchor
        box.translate(4 - across * (box.width() + 8), 4 - down * (box.height() + 8))
        if area.contains(place):
            box.moveLeft(max(min(box.left(), area.right() - box.width()), area.left()))
            box.moveTop(max(min(box.top(), area.bottom() - box.height()), area.top()))
        return box


@dataclass(frozen=True, eq=False)
class Tag(Note):
    """A note on a pale ground of its own, which keeps it legible across light and dark bands."""

    def paint(self, painter: QPainter, to_pixels: QTransform, area: QRectF) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint("#ffffff", 0.7))
        painter.drawRoundedRect(self.box(to_pixels, area).adjusted(-3, 0, 3, 0), 3, 3)
        super().paint(painter, to_pixels, area)


@dataclass(frozen=True, eq=False)
class BarNumbers(Mark):
    """A note is left out if it would run into an earlier one."""

    notes: Sequence[Note]

    def paint(self, painter: QPainter, to_pixels: QTransform, area: QRectF) -> None:
        taken = list[QRectF]()
        for note in self.notes:
            box = note.box(to_pixels, area).adjusted(-2, 1, 2, -1)
            if not any(map(box.intersects, taken)):
                taken.append(box)
                replace(note, colour=self.colour).paint(painter, to_pixels, area)


@dataclass(frozen=True, eq=False)
class SideNote(Mark):
    """It stands against the right edge, in a gutter that the frame keeps clear."""

    text: str
    height: float
    font: QFont

    @property
    def width(self) -> float:
        return QFontMetricsF(self.font).horizontalAdvance(self.text) + 4

    def paint(self, painter: QPainter, to_pixels: QTransform, area: QRectF) -> None:
        middle = to_pixels.map(QPointF(0, self.height)).y()
        painter.setFont(self.font)
        painter.setPen(tint(self.colour, 1.0))
        box = QRectF(area.right() - self.width, middle - 20, self.width - 2, 40)
        painter.drawText(
            box, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, self.text
        )


class Drawing(pg.GraphicsObject):  # type: ignore[misc]
    """The one item in a plot's view. It paints the marks in their order."""

    def __init__(self) -> None:
        super().__init__()
        self.marks: Sequence[Mark] = ()
        self._picture, self._picture_of = QPixmap(), tuple[object, ...]()

    def boundingRect(self) -> QRectF:
        view = self.getViewBox()
        return QRectF(view.viewRect()) if isinstance(view, pg.ViewBox) else QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, _option: Any, widget: QWidget | None = None) -> None:
        to_pixels = QTransform(painter.worldTransform())
        area = to_pixels.mapRect(self.boundingRect())
        painter.setWorldTransform(QTransform())
        if widget is None:  # for an export
            self._paint_marks(painter, to_pixels, area)
            return
        # On screen it is kept as a picture, since a click changes only what lies over it.
        density = widget.devicePixelRatioF()
        shown = (tuple(self.marks), to_pixels, area, widget.size(), density)
        if shown != self._picture_of:
            self._picture, self._picture_of = QPixmap(widget.size() * density), shown
            self._picture.setDevicePixelRatio(density)
            self._picture.fill(Qt.GlobalColor.transparent)
            with QPainter(self._picture) as offscreen:
                self._paint_marks(offscreen, to_pixels, area)
        painter.drawPixmap(0, 0, self._picture)

    def _paint_marks(self, painter: QPainter, to_pixels: QTransform, area: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in self.marks:
            mark.paint(painter, to_pixels, area)
