"""How the cells look. Painting them directly keeps huge tables smooth."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap, QPolygon

from gui.table.contents import Cell
from gui.table.model import TableModel
from gui.table.pinning import PinningView, Span, visible_spans
from gui.theme import theme, tint
from gui.widgets.structures import paint_structure

DRAWING_WIDTH, LEAST_TEXT, CORNER, ARROW = 120, 50, 7, 4  # pixels
ELIDE = Qt.TextElideMode.ElideRight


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
        view, model, colours = self._view, self._model, theme().colours
        picture = QPixmap(view.viewport().size() * view.devicePixelRatioF())
        picture.setDevicePixelRatio(view.devicePixelRatioF())
        picture.fill(Qt.GlobalColor.transparent)
        inks = {
            "plain": colours.ink,
            "odd": colours.bad,
            "doubted": colours.bad,
            "bound": colours.ink,
            "predicted": colours.accent,
            "outside": colours.warn,
        }
        washes = {"odd": colours.bad, "doubted": colours.bad, "bound": colours.data}
        font, metrics, look = view.font(), view.fontMetrics(), None
        with QPainter(picture) as painter:
            for line, top, height in rows:
                is_excluded = model.row_id(line) in model.project.excluded
                for index, left, width in columns:
                    if wash := washes.get((cell := model.cell(line, index)).style):
                        painter.fillRect(left, top, width, height, tint(wash, 0.12))
                    if cell.is_edited or cell.is_out_of_spec:
                        frame = QRect(left, top, width - 1, height - 1)
                        _paint_marks(painter, frame, cell, model.table.columns[index].is_numeric)
                    if (cell.style, is_excluded) != look:
                        look = (cell.style, is_excluded)
                        font.setItalic(cell.style in ("predicted", "outside", "stale"))
                        font.setStrikeOut(is_excluded)
                        painter.setFont(font)
                        painter.setPen(QColor(inks.get(cell.style, colours.muted)))
                    area, ink = QRect(left, top, width, height), painter.pen().color()
                    if model.folds.at(index) and line < len(model.places):
                        model.folds.paint(painter, area, index, model.place(line), ink)
                    if cell.molecule:  # its text follows, where there is room
                        area.setWidth(min(width, DRAWING_WIDTH))
                        paint_structure(painter, area.toRectF(), cell.molecule, ink)
                        left, width = left + area.width(), width - area.width()
                    text = cell.text if width > LEAST_TEXT or not cell.molecule else ""
                    if font.italic() and metrics.horizontalAdvance(text) > width - 10:
                        text = text.partition(" (")[0]  # a prediction, without its interval
                    text = metrics.elidedText(text, ELIDE, width - 10)
                    if metrics.horizontalAdvance(text) > width - 4:
                        continue  # Qt never elides one digit, which would join its neighbour's
                    inset = (
                        width - 5 - metrics.horizontalAdvance(text)
                        if model.table.columns[index].is_numeric
                        else 5
                    )
                    painter.drawText(
                        QPoint(
                            left + inset, top + (height - metrics.height()) // 2 + metrics.ascent()
                        ),
                        text,
                    )
            right, bottom = (sum(spans[-1][1:]) if spans else 0 for spans in (columns, rows))
            for _, top, height in rows:
                painter.fillRect(0, top + height - 1, right, 1, colours.window)
            for _, left, width in columns:
                painter.fillRect(left + width - 1, 0, 1, bottom, colours.window)
            for index, left, width in view.pins():
                if shift := view.columnViewportPosition(index) - left:
                    edge = left - 1 if shift > 0 else left + width - 1
                    painter.fillRect(edge, 0, 1, bottom, tint(colours.muted, 0.6))
        return picture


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
