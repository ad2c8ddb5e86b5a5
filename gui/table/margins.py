"""What surrounds the cells: column roles, row numbers and the scroll bar."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QScrollBar,
)

from engine.base.phrases import justified
from engine.base.shortening import shortened, shortened_apart
from engine.edits.rows import sort_direction
from engine.project import roles
from engine.project.project import Project
from engine.table.table import Column
from gui.table.cells import row_tint
from gui.table.model import TableModel
from gui.table.pinning import PinningHeader, PinningView
from gui.theme import theme, tint
from gui.widgets import within
from gui.widgets.headings import in_two_lines

NEAR_NAMES = 2  # columns to each side
Align = Qt.AlignmentFlag
LEFT, RIGHT = Align.AlignVCenter | Align.AlignLeft, Align.AlignVCenter | Align.AlignRight


def _write(
    painter: QPainter, area: QRect, text: str, colour: str, align: Align, font: QFont
) -> None:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(area, align, shortened(text, within(painter.fontMetrics(), area.width())))


def heading_lines(title: str, metrics: QFontMetrics, room: int) -> list[str]:
    """A column's name on one line if it fits in `room` pixels, and otherwise on two."""
    title = " ".join(title.split())
    return [title] if metrics.horizontalAdvance(title) < room else in_two_lines(title)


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
        return QSize(100, 3 * self.fontMetrics().height() + 10)

    def paintSection(self, painter: QPainter, area: QRect, index: int) -> None:
        if index >= len(self._model.table.columns):
            return
        colours, line = theme().colours, self.fontMetrics().height()
        painter.fillRect(area, colours.paper)
        painter.fillRect(area.adjusted(0, area.height() - 1, 0, 0), colours.rule)
        painter.fillRect(area.adjusted(area.width() - 1, 4, 0, -4), colours.rule)
        left, width = area.x() + 5, area.width() - 10
        if width >= line:
            self._paint_name(painter, QRect(left, area.y() + 1, width, 2 * line), index)
            self._paint_role(painter, QRect(left, area.y() + 2 * line + 4, width, line + 1), index)

    def _paint_name(self, painter: QPainter, area: QRect, index: int) -> None:
        """A line that is too long keeps what tells it from the names beside it."""
        project, column = self._model.project, self._model.table.columns[index]
        (font := self.font()).setBold(True)
        metrics, colours = QFontMetrics(font), theme().colours
        arrow = ("", "↑ ", "↓ ")[sort_direction(project, column)]
        lines = list(heading_lines(arrow + self._model.title(index), metrics, area.width()))
        if not all(map(fits := within(metrics, area.width()), lines)):
            near = range(self.count())[max(index - NEAR_NAMES, 0) : index + NEAR_NAMES + 1]
            titles = (self._model.title(n) for n in near if n < len(project.table.columns))
            beside = [line for one in titles for line in heading_lines(one, metrics, area.width())]
            lines = shortened_apart([*lines, *beside], fits)[: len(lines)]
        painter.setFont(font)
        is_ignored = project.role_of(column) == "ignored"
        painter.setPen(QColor(colours.muted if is_ignored else colours.ink))
        painter.drawText(area, Align.AlignLeft | Align.AlignBottom, "\n".join(lines))

    def _paint_role(self, painter: QPainter, area: QRect, index: int) -> None:
        project, column = self._model.project, self._model.table.columns[index]
        role, text, colours = project.role_of(column), role_text(project, column), theme().colours
        (font := self.font()).setPointSizeF(0.88 * self.font().pointSizeF())
        advance = QFontMetrics(font).horizontalAdvance
        if advance(text) + 10 > area.width():
            text = text.removesuffix(" ▾")
        pill = QRect(area.x(), area.y(), min(advance(text) + 14, area.width()), area.height())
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
        painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
        ink = colours.paper if is_target else hue
        _write(painter, pill.adjusted(2, 0, -2, 0), text, ink, Align.AlignCenter, font)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.logicalIndexAt(point)
        inset = point.x() - self.sectionViewportPosition(index)
        is_pill = point.y() > 0.6 * self.height() and 5 < inset < self.sectionSize(index) - 6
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
