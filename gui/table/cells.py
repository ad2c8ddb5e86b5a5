"""How the cells look. Painting them directly keeps huge tables smooth."""

import re

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPixmap, QPolygon

from engine.base.shortening import shortened
from gui.table.contents import PREDICTIONS, Cell, Style
from gui.table.model import TableModel
from gui.table.pinning import PinningView, Span, paint_seam, visible_spans
from gui.theme import theme, tint
from gui.widgets import within
from gui.widgets.structures import paint_structure

DRAWING_WIDTH, LEAST_TEXT, INSET, CORNER, ARROW = 120, 50, 5, 7, 4  # pixels
DECIMAL = re.compile(r"(?:[?✓] )?[−-]?(\d+[.,]\d+)\*?")  # with the marks that a cell may add


def row_tint(model: TableModel, line: int) -> QColor | None:
    selection, colours, row_id = model.session.selection, theme().colours, model.row_id(line)
    if row_id in selection.row_ids:
        return tint(colours.accent, 0.2)
    if selection.focus and row_id is not None and (share := selection.focus.influence.get(row_id)):
        return tint(
            colours.of_influence(share), 0.06 + 0.42 * abs(share) / selection.focus.strongest
        )
    return None


class CellPainter:
    """The text is kept as one picture, since a click or a drag changes only the tints under it."""

    def __init__(self, view: PinningView, model: TableModel) -> None:
        self._view, self._model = view, model
        self._text, self._text_of = QPixmap(), tuple[object, ...]()

    def paint(self) -> None:
        view, colours, area = self._view, theme().colours, self._view.viewport().rect()
        rows = visible_spans(view.verticalHeader(), area.height())
        columns = view.column_spans()
        shown = (rows, columns, area.size(), self._model.version, colours, view.devicePixelRatioF())
        if shown != self._text_of:
            self._text, self._text_of = self._written(rows, columns), shown
        right = sum(columns[-1][1:]) if columns else 0
        with QPainter(view.viewport()) as painter:
            for line, top, height in rows:
                if wash := row_tint(self._model, line):
                    painter.fillRect(0, top, right, height, wash)
            for block in view.selectionModel().selection().toList():
                marked = _covered(columns, block.left(), block.right())
                lines = _covered(rows, block.top(), block.bottom())
                area = QRect(marked[0], lines[0], marked[1], lines[1])
                painter.fillRect(area, tint(colours.accent, 0.14))
            painter.drawPixmap(0, 0, self._text)
            now = view.currentIndex()
            left, width = _covered(columns, now.column(), now.column())
            if view.hasFocus() and width:
                painter.setPen(QColor(colours.accent))
                top, height = view.rowViewportPosition(now.row()), view.rowHeight(now.row())
                painter.drawRect(left, top, width - 1, height - 1)

    def _written(self, rows: list[Span], columns: list[Span]) -> QPixmap:
        view, colours = self._view, theme().colours
        picture = QPixmap(view.viewport().size() * view.devicePixelRatioF())
        picture.setDevicePixelRatio(view.devicePixelRatioF())
        picture.fill(Qt.GlobalColor.transparent)
        right, bottom = (sum(spans[-1][1:]) if spans else 0 for spans in (columns, rows))
        with QPainter(picture) as painter:
            writer = _CellWriter(painter, view.font(), self._model)
            for line, top, height in rows:
                for index, left, width in columns:
                    writer.write(line, index, QRect(left, top, width, height))
                painter.fillRect(0, top + height - 1, right, 1, colours.window)
            for _, left, width in columns:
                painter.fillRect(left + width - 1, 0, 1, bottom, colours.window)
            for x in view.seams():
                paint_seam(painter, x, bottom)
        return picture


class _CellWriter:
    """Draws one cell after another, and changes the painter's font and pen only when it must."""

    def __init__(self, painter: QPainter, font: QFont, model: TableModel) -> None:
        self._painter, self._font, self._model = painter, font, model
        self._metrics = QFontMetrics(font)
        self._look: tuple[Style, bool] | None = None
        colours = theme().colours
        self._washes = {"odd": colours.bad, "doubted": colours.bad, "bound": colours.data}
        self._inks: dict[Style, str] = {
            "plain": colours.ink,
            "unused": colours.muted,
            "odd": colours.bad,
            "doubted": colours.bad,
            "bound": colours.ink,
            "predicted": colours.accent,
            "outside": colours.warn,
            "stale": colours.muted,
        }

    def write(self, line: int, index: int, area: QRect) -> None:
        painter, model = self._painter, self._model
        cell, is_numeric = model.cell(line, index), model.table.columns[index].is_numeric
        if wash := self._washes.get(cell.style):
            painter.fillRect(area, tint(wash, 0.12))
        if cell.is_edited or cell.is_out_of_spec:
            _paint_marks(painter, area.adjusted(0, 0, -1, -1), cell, is_numeric)
        self._take_look(cell.style, model.row_id(line) in model.project.excluded)
        if model.traces.at(index) and line < len(model.places):
            model.traces.paint(painter, area, index, model.place(line), painter.pen().color())
        if cell.molecule:  # its text follows, where there is room
            drawing = QRect(area.x(), area.y(), min(area.width(), DRAWING_WIDTH), area.height())
            paint_structure(painter, drawing.toRectF(), cell.molecule, painter.pen().color())
            area = area.adjusted(drawing.width(), 0, 0, 0)
        if area.width() > LEAST_TEXT or not cell.molecule:
            self._write_text(cell, area, is_numeric)

    def _take_look(self, style: Style, is_excluded: bool) -> None:
        if (style, is_excluded) != self._look:
            self._look = style, is_excluded
            self._font.setItalic(style in PREDICTIONS)
            self._font.setStrikeOut(is_excluded)
            self._painter.setFont(self._font)
            self._painter.setPen(QColor(self._inks[style]))

    def _write_text(self, cell: Cell, area: QRect, is_numeric: bool) -> None:
        metrics, text, room = self._metrics, cell.text, area.width() - 2 * INSET
        if (width := metrics.horizontalAdvance(text)) > room:
            text = _fitted(cell.brief, metrics, room, is_numeric)
            if (width := metrics.horizontalAdvance(text)) > area.width() - INSET:
                return  # from a sliver of a column, even “…” would fall on the next one's number
        x = area.x() + INSET + (room - width if is_numeric else 0)
        y = area.y() + (area.height() - metrics.height()) // 2 + metrics.ascent()
        self._painter.drawText(x, y, text)


def _fitted(text: str, metrics: QFontMetrics, room: int, is_numeric: bool) -> str:
    """A cell's number may lose its last decimals, which leaves its size plain to see."""
    if is_numeric and DECIMAL.fullmatch(text):
        fewer = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
        if (kept := DECIMAL.fullmatch(fewer.removesuffix("…"))) and kept[1].strip("0.,"):
            return fewer
    return shortened(text, within(metrics, room))


def _paint_marks(painter: QPainter, area: QRect, cell: Cell, is_numeric: bool) -> None:
    """A frame with an arrow for a result that is out of spec, and a folded corner for an edit."""
    colours = theme().colours
    painter.save()
    if cell.is_out_of_spec:
        painter.setPen(QColor(colours.bad))
        painter.drawRect(area.adjusted(0, 0, -1, -1))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    room = area.width() - painter.fontMetrics().horizontalAdvance(cell.text)
    if cell.is_out_of_spec and room >= 2 * ARROW + 9:
        x = area.left() + ARROW + 3 if is_numeric else area.right() - ARROW - 3  # clear of the text
        y = area.center().y() + 1
        rise = ARROW if cell.spec == "above" else -ARROW
        arrow = [QPoint(x - ARROW, y + rise), QPoint(x + ARROW, y + rise), QPoint(x, y - rise)]
        painter.setBrush(QColor(colours.bad))
        painter.drawPolygon(QPolygon(arrow))
    if cell.is_edited:
        corner = area.topRight() + QPoint(1, 0)
        fold = [corner, corner - QPoint(CORNER, 0), corner + QPoint(0, CORNER)]
        painter.setBrush(QColor(colours.accent))
        painter.drawPolygon(QPolygon(fold))
    painter.restore()


def _covered(spans: list[Span], first: int, last: int) -> tuple[int, int]:
    """The start and size of what shows of these rows or columns."""
    own = [(start, size) for section, start, size in spans if first <= section <= last]
    return (own[0][0], sum(own[-1]) - own[0][0]) if own else (0, 0)
