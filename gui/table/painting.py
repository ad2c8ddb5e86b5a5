"""How cells, headers and the scroll bar look. Painting them directly keeps huge tables smooth."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QHeaderView,
    QScrollBar,
    QTableView,
)

from engine.analysis.wording import percent
from engine.project import roles
from engine.project.table import Column
from gui.table.model import TableModel
from gui.theme import theme, tint

Align = Qt.AlignmentFlag
Span = tuple[int, int, int]  # a row or column, where it starts, and its size
ELIDE = Qt.TextElideMode.ElideRight
LEFT, RIGHT = Align.AlignVCenter | Align.AlignLeft, Align.AlignVCenter | Align.AlignRight


def row_tint(model: TableModel, line: int) -> QColor | None:
    selection, colours, row_id = model.session.selection, theme().colours, model.row_id(line)
    if row_id in selection.row_ids:
        return tint(colours.accent, 0.2)
    if selection.focus and row_id is not None and (share := selection.focus.influence.get(row_id)):
        return tint(
            colours.of_influence(share), 0.06 + 0.42 * abs(share) / selection.focus.strongest
        )
    return None


def _write(
    painter: QPainter, area: QRect, text: str, colour: str, align: Align, font: QFont
) -> None:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(area, align, painter.fontMetrics().elidedText(text, ELIDE, area.width()))


class CellPainter:
    """The text is kept as one picture, since a click or a drag changes only the tints under it."""

    def __init__(self, view: QTableView, model: TableModel) -> None:
        self._view, self._model = view, model
        self._text, self._text_of = QPixmap(), tuple[object, ...]()

    def paint(self) -> None:
        view, colours, area = self._view, theme().colours, self._view.viewport().rect()
        rows = _visible(view.verticalHeader(), area.height())
        columns = _visible(view.horizontalHeader(), area.width())
        if (
            shown := (rows, columns, self._model.version, colours, view.devicePixelRatioF())
        ) != self._text_of:
            self._text, self._text_of = self._written(rows, columns), shown
        right = sum(columns[-1][1:]) if columns else 0
        with QPainter(view.viewport()) as painter:
            for line, top, height in rows:
                if wash := row_tint(self._model, line):
                    painter.fillRect(0, top, right, height, wash)
            for block in view.selectionModel().selection().toList():
                corners = view.visualRect(block.topLeft()), view.visualRect(block.bottomRight())
                painter.fillRect(corners[0].united(corners[1]), tint(colours.accent, 0.14))
            painter.drawPixmap(0, 0, self._text)
            if view.hasFocus() and view.currentIndex().isValid():
                painter.setPen(QColor(colours.accent))
                painter.drawRect(view.visualRect(view.currentIndex()).adjusted(0, 0, -1, -1))

    def _written(self, rows: list[Span], columns: list[Span]) -> QPixmap:
        view, model, colours = self._view, self._model, theme().colours
        picture = QPixmap(view.viewport().size() * view.devicePixelRatioF())
        picture.setDevicePixelRatio(view.devicePixelRatioF())
        picture.fill(Qt.GlobalColor.transparent)
        inks = {
            "plain": colours.ink,
            "odd": colours.bad,
            "predicted": colours.accent,
            "outside": colours.warn,
        }
        font, metrics, look = view.font(), view.fontMetrics(), None
        with QPainter(picture) as painter:
            for line, top, height in rows:
                is_excluded = model.row_id(line) in model.project.excluded
                for index, left, width in columns:
                    if (cell := model.cell(line, index)).style == "odd":
                        painter.fillRect(left, top, width, height, tint(colours.bad, 0.12))
                    if (cell.style, is_excluded) != look:
                        look = (cell.style, is_excluded)
                        font.setItalic(cell.style in ("predicted", "outside", "stale"))
                        font.setStrikeOut(is_excluded)
                        painter.setFont(font)
                        painter.setPen(QColor(inks.get(cell.style, colours.muted)))
                    text = metrics.elidedText(cell.text, ELIDE, width - 10)
                    inset = (
                        width - 5 - metrics.horizontalAdvance(text)
                        if model.table.columns[index].is_numeric
                        else 5
                    )
                    painter.drawText(QPoint(left + inset, top + 3 + metrics.ascent()), text)
            right, bottom = (sum(spans[-1][1:]) if spans else 0 for spans in (columns, rows))
            for _, top, height in rows:
                painter.fillRect(0, top + height - 1, right, 1, colours.window)
            for _, left, width in columns:
                painter.fillRect(left + width - 1, 0, 1, bottom, colours.window)
        return picture


def _visible(header: QHeaderView, length: int) -> list[Span]:
    first, last = header.logicalIndexAt(0), header.logicalIndexAt(length - 1)
    sections = range(max(first, 0), header.count() if last < 0 else last + 1)
    return [(s, header.sectionViewportPosition(s), header.sectionSize(s)) for s in sections]


def role_text(column: Column) -> str:
    why = roles.why(column) if column.role == "ignored" else ""
    return f"{'ƒ ' if column.formula else ''}{column.role}{f': {why}' if why else ''} ▾"


class ColumnHeader(QHeaderView):
    """The name and unit, above a pill that shows the role and changes it."""

    role_clicked = Signal(int, QPoint)

    def __init__(self, model: TableModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self.setSectionsClickable(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def sizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + 12)

    def paintSection(self, painter: QPainter, area: QRect, index: int) -> None:
        if index >= len(self._model.table.columns):
            return
        column, colours, line = (
            self._model.table.columns[index],
            theme().colours,
            self.fontMetrics().height(),
        )
        painter.fillRect(area, colours.paper)
        painter.fillRect(area.adjusted(0, area.height() - 1, 0, 0), colours.rule)
        painter.fillRect(area.adjusted(area.width() - 1, 4, 0, -4), colours.rule)
        font, inner = self.font(), area.adjusted(5, 2, -5, 0)
        font.setBold(True)
        ink = colours.muted if column.role == "ignored" else colours.ink
        _write(
            painter,
            QRect(inner.x(), inner.y(), inner.width(), line + 2),
            " ".join(column.title.split()),
            ink,
            LEFT,
            font,
        )
        font.setBold(False)
        font.setPointSizeF(0.88 * font.pointSizeF())
        painter.setFont(font)
        text = role_text(column)
        pill = QRect(
            inner.x(),
            inner.y() + line + 4,
            min(painter.fontMetrics().horizontalAdvance(text) + 14, inner.width()),
            line + 1,
        )
        hues = {
            "target": colours.accent,
            "feature": colours.good,
            "label": colours.muted,
            "ignored": colours.muted,
        }
        hue, is_target = hues.get(column.role, colours.push), column.role == "target"
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint(hue, 1.0 if is_target else 0.13))
        painter.drawRoundedRect(pill, line / 2, line / 2)
        _write(
            painter,
            pill.adjusted(6, 0, -4, 0),
            text,
            colours.paper if is_target else hue,
            LEFT,
            font,
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.logicalIndexAt(point)
        inset = point.x() - self.sectionViewportPosition(index)
        is_pill = point.y() > self.height() / 2 and 5 < inset < self.sectionSize(index) - 6
        if index >= 0 and is_pill and event.button() == Qt.MouseButton.LeftButton:
            self.role_clicked.emit(index, event.globalPosition().toPoint())
        else:
            super().mousePressEvent(event)


class RowHeader(QHeaderView):
    """The row's number, and its share in the selected prediction."""

    def __init__(self, model: TableModel) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._model = model
        self.setSectionsClickable(True)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(10)
        self.setDefaultSectionSize(self.fontMetrics().height() + 7)

    def sizeHint(self) -> QSize:
        return QSize(
            self.fontMetrics().horizontalAdvance(f"{len(self._model.table)} −00%") + 16, 100
        )

    def paintSection(self, painter: QPainter, area: QRect, line: int) -> None:
        model, colours, focus = self._model, theme().colours, self._model.session.selection.focus
        painter.fillRect(area, colours.paper)
        if wash := row_tint(model, line):
            painter.fillRect(area.adjusted(0, 0, 0, -1), wash)
        painter.fillRect(area.adjusted(area.width() - 1, 0, 0, 0), colours.rule)
        inner, row_id = area.adjusted(5, 0, -5, 0), model.row_id(line)
        _write(
            painter,
            inner,
            model.headerData(line, self.orientation()),
            colours.muted,
            LEFT,
            self.font(),
        )
        share = focus.influence.get(row_id, 0) if focus and row_id is not None else 0
        if 0.01 <= abs(share) < 10:
            _write(painter, inner, percent(share), colours.ink, RIGHT, self.font())


class TickedBar(QScrollBar):
    """Marks where the selection and its neighbours are among rows that are out of sight."""

    def __init__(self, model: TableModel) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._model = model

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        model, colours, focus = self._model, theme().colours, self._model.session.selection.focus
        if focus is None:
            return
        ticks = {
            row_id: tint(colours.of_influence(share), 0.25 + abs(share) / focus.strongest)
            for row_id, share in reversed(focus.influence.items())
        }
        if focus.row_id is not None:
            ticks[focus.row_id] = QColor(colours.accent)
        arrow = self.width()
        with QPainter(self) as painter:
            for row_id, colour in ticks.items():
                if (line := model.line_of_id.get(row_id)) is not None:
                    top = arrow + (self.height() - 2 * arrow - 3) * line // model.rowCount()
                    painter.fillRect(2, top, arrow - 3, 3, colour)
