"""What surrounds the cells: column roles, row numbers and the scroll bar."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QScrollBar,
)

from engine.base.phrases import justified
from engine.edits.rows import sort_direction
from engine.project import roles
from engine.project.project import Project
from engine.table.table import Column
from gui.table.cells import ELIDE, row_tint
from gui.table.model import TableModel
from gui.table.pinning import PinningHeader, PinningView
from gui.theme import theme, tint

Align = Qt.AlignmentFlag
LEFT, RIGHT = Align.AlignVCenter | Align.AlignLeft, Align.AlignVCenter | Align.AlignRight


def _write(
    painter: QPainter, area: QRect, text: str, colour: str, align: Align, font: QFont
) -> None:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(area, align, painter.fontMetrics().elidedText(text, ELIDE, area.width()))


def role_text(project: Project, column: Column) -> str:
    role = project.role_of(column)
    why = roles.why(project, column) if role == "ignored" else ""
    return f"{'ƒ ' if column.formula else ''}{role}{f': {why}' if why else ''} ▾"


class ColumnHeader(PinningHeader):
    """The name and unit, above a pill that shows the role and changes it."""

    role_clicked = Signal(int, QPoint)

    def __init__(self, model: TableModel, view: PinningView) -> None:
        super().__init__(view)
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
        role = self._model.project.role_of(column)
        ink = colours.muted if role == "ignored" else colours.ink
        arrow = ("", "↑ ", "↓ ")[sort_direction(self._model.project, column)]
        _write(
            painter,
            QRect(inner.x(), inner.y(), inner.width(), line + 2),
            arrow + " ".join(self._model.title(index).split()),
            ink,
            LEFT,
            font,
        )
        font.setBold(False)
        font.setPointSizeF(0.88 * font.pointSizeF())
        painter.setFont(font)
        text = role_text(self._model.project, column)
        if inner.width() < line:
            return
        if painter.fontMetrics().horizontalAdvance(text) + 10 > inner.width():
            text = text.removesuffix(" ▾")
        pill = QRect(
            inner.x(),
            inner.y() + line + 4,
            min(painter.fontMetrics().horizontalAdvance(text) + 14, inner.width()),
            line + 1,
        )
        hues = {
            "target": colours.accent,
            "result": colours.accent,
            "feature": colours.good,
            "condition": colours.good,
            "label": colours.muted,
            "ignored": colours.muted,
        }
        hue, is_target = hues.get(role, colours.data), role == "target"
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
        if 0.005 <= abs(share) < 10:
            _write(
                painter, inner, f"{justified(100 * share, 10)}%", colours.ink, RIGHT, self.font()
            )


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
