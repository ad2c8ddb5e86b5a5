"""Plots set side by side as one figure on white, at a real size, as PNG, SVG or PDF."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPageSize, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from gui.plotting.frame import Frame
from gui.theme import LIGHT

KINDS = {".svg": "SVG drawing", ".pdf": "PDF drawing", ".png": "PNG image"}
INCH = 25.4  # millimetres
MARGIN, NARROWEST, LOWEST, TALLEST = 6, 150, 150, 280  # pixels; the last three, of one plot
ROOM_FOR_TITLE = 20
WRAPPED = Qt.TextFlag.TextWordWrap


@dataclass(frozen=True)
class Format:
    """A figure is laid out as if on screen, `pixels` wide, so this also sets the type's size."""

    name: str
    millimetres: int
    pixels: int
    dots_per_inch: int  # of a PNG
    height: int = 0  # in pixels; with none, it follows from the plots


SLIDE = Format("Slide, 16:9", 338, 848, 288, 477)
FORMATS = (
    SLIDE,
    Format("Journal, one column (85 mm)", 85, 360, 600),
    Format("Journal, two columns (175 mm)", 175, 742, 600),
)


class Gallery(QWidget):
    """A widget whose plots make one figure."""

    title = ""
    caption = ""  # what holds for all of its plots, such as the held settings

    def plots_on_show(self) -> list[list[Frame]]:
        """In rows, as on screen."""

        def corner(plot: Frame) -> tuple[int, int]:
            place = plot.mapTo(self, QPoint())
            return place.y() // (LOWEST // 2), place.x()

        shown = sorted((p for p in self.findChildren(Frame) if p.isVisibleTo(self)), key=corner)
        return [list(row) for _, row in groupby(shown, lambda plot: corner(plot)[0])]


@dataclass(frozen=True, eq=False)
class RenderedFigure:
    """A finished drawing. It holds no widget, so any thread may encode it."""

    picture: QPicture
    size: QSize  # in pixels
    format: Format

    @classmethod
    def of(
        cls, rows: Sequence[Sequence[Frame]], form: Format, *, caption: str, selection: bool
    ) -> "RenderedFigure":
        width, font = form.pixels - 2 * MARGIN, rows[0][0].font()
        captions = {plot.caption for row in rows for plot in row}
        is_shared = len(captions) == 1 and sum(map(len, rows)) > 1
        caption = " ".join(dict.fromkeys([caption, *(captions if is_shared else ())])).strip()
        below = QFontMetrics(font).boundingRect(0, 0, width, 0, WRAPPED, caption).height()
        below = below + MARGIN if caption else 0
        lines = [line for row in rows for line in _wrapped(row, width)]
        columns = max(map(len, lines))
        if form.height:
            each = max((form.height - 2 * MARGIN - below) // len(lines), LOWEST)
        else:
            each = min(max(int(0.9 * width / columns), LOWEST + 60), TALLEST)
        size = QSize(form.pixels, max(form.height, each * len(lines) + below + 2 * MARGIN))
        with QPainter(picture := QPicture()) as painter:
            painter.fillRect(QRect(QPoint(), size), LIGHT.paper)
            for number, line in enumerate(lines):
                corner, room = QPoint(MARGIN, MARGIN + number * each), QSize(width, each)
                for copy in _side_by_side(line, room, columns, caption, selection):
                    painter.drawPicture(corner, _recorded(copy))
                    corner += QPoint(copy.width(), 0)
            painter.setFont(font)
            painter.setPen(LIGHT.muted)
            top = size.height() - below
            painter.drawText(QRect(MARGIN + 4, top, width, below), WRAPPED, caption)
        return cls(picture, size, form)

    @classmethod
    def drawn(cls, plot: Frame, size: QSize) -> "RenderedFigure":
        """Of a plot that was made for this alone, at the screen's scale. The plot is used up."""
        _lay_out(plot, size)
        form = Format("", round(size.width() * INCH / 96), size.width(), 96)
        return cls(_recorded(plot), size, form)

    def image(self, scale: float = 0.0) -> QImage:
        """`scale` is dots for each pixel: by default, as the format asks."""
        form = self.format
        scale = scale or form.dots_per_inch * form.millimetres / INCH / form.pixels
        made = QImage(self.size * scale, QImage.Format.Format_RGB32)
        made.fill(LIGHT.paper)
        with QPainter(made) as painter:
            self.paint(painter, QRectF(made.rect()))
        density = round(1000 * made.width() / form.millimetres)
        made.setDotsPerMeterX(density)  # only now: it would have scaled the type
        made.setDotsPerMeterY(density)
        return made

    def paint(self, painter: QPainter, area: QRectF) -> None:
        """The device must have the screen's resolution, by which Qt measures type."""
        painter.save()
        painter.translate(area.topLeft())
        painter.scale(area.width() / self.size.width(), area.height() / self.size.height())
        self.picture.play(painter)
        painter.restore()

    def encoded(self, suffix: str) -> bytes:
        buffer, resolution = QBuffer(), self.picture.logicalDpiX()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        inches = QSizeF(self.size) * (self.format.millimetres / INCH / self.size.width())
        if suffix == ".png":
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        elif suffix == ".svg":
            drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # SVG Tiny cannot clip
            drawing.setOutputDevice(buffer)
            drawing.setResolution(resolution)
            drawing.setSize((inches * resolution).toSize())
            drawing.setViewBox(area := QRectF(QPoint(), self.size))
            with QPainter(drawing) as painter:
                self.paint(painter, area)
            # Qt names one font, which the reader's computer may lack.
            return re.sub(rb'(font-family="[^"]*)', rb"\1, Arial, sans-serif", buffer.data().data())
        else:
            page = pdf_writer(buffer, inches)
            with QPainter(page) as painter:
                self.paint(painter, QRectF(QPoint(), inches * resolution))
        return bytes(buffer.data().data())


def pdf_writer(buffer: QBuffer, inches: QSizeF) -> QPdfWriter:
    """With no margins, at the resolution that figures are drawn for."""
    writer = QPdfWriter(buffer)
    writer.setCreator("ridgelab")
    writer.setResolution(QPicture().logicalDpiX())
    writer.setPageSize(QPageSize(inches, QPageSize.Unit.Inch))
    writer.setPageMargins(QMarginsF())
    return writer


def _wrapped(row: Sequence[Frame], width: int) -> list[Sequence[Frame]]:
    """Break a row into even lines. A plot with titles of its own needs twice the room."""
    narrowest = NARROWEST if row[-1].up.shown.is_quiet else 1.7 * NARROWEST
    length = math.ceil(len(row) / math.ceil(len(row) / max(width // narrowest, 1)))
    return [row[start : start + length] for start in range(0, len(row), length)]


def _shares_axis(plot: Frame, other: Frame) -> bool:
    return plot.up.shown.title == other.up.shown.title


def _lay_out(plot: Frame, size: QSize) -> None:
    plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    plot.setFixedSize(size)
    plot.show()


def _recorded(plot: Frame) -> QPicture:
    """The plot is used up."""
    with QPainter(picture := QPicture()) as painter:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing
        )
        plot.scene().render(painter, whole := QRectF(plot.rect()), whole)
        plot.paint_overlay(painter)
    plot.hide()
    plot.deleteLater()
    return picture


def _side_by_side(
    line: Sequence[Frame], room: QSize, columns: int, caption: str, selection: bool
) -> list[Frame]:
    """Copies of a line of plots, each one column wide. The shared `caption` is not repeated."""
    extra = ROOM_FOR_TITLE if line[-1].up.shown.is_quiet else 0  # the first is titled for all
    width, copies = (room.width() - extra) // columns, []
    for plot in line:
        copies.append(copy := plot.replica(selection=selection))
        copy.take_drawing(
            plot,
            is_titled=plot is line[0] or not _shares_axis(plot, line[0]),
            is_captioned=plot.caption not in caption,
        )
        _lay_out(copy, QSize(width + extra if plot is line[0] else width, room.height()))
    if all(_shares_axis(plot, line[0]) for plot in line):
        Frame.line_up(copies)
    return copies
