"""The set-up as a grid of choices: a line for each column, and a round button for each answer."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from engine.base.shortening import shortened
from gui.controls.set_up.entries import ANSWERS, Entry
from gui.theme import theme, tint
from gui.widgets import tip, within

Index = QModelIndex | QPersistentModelIndex
Data = Qt.ItemDataRole
ROLES = tuple(ANSWERS)  # of the grid's columns after the first, which holds the names


class _Entries(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []

    def put(self, entries: list[Entry], keep_order: bool) -> None:
        """With the same columns as before, each can stay on its line, under the pointer."""
        by_ids = {entry.ids: entry for entry in entries}
        if keep_order and by_ids.keys() == {entry.ids for entry in self.entries}:
            self.entries = [by_ids[entry.ids] for entry in self.entries]
            self.dataChanged.emit(self.index(0, 0), self.index(len(entries) - 1, len(ROLES)))
        else:
            self.beginResetModel()
            self.entries = entries
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.entries)

    def columnCount(self, parent: Index | None = None) -> int:
        return 1 + len(ROLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if section == 0:
            return "" if role == Data.DisplayRole else None
        answer = ANSWERS[ROLES[section - 1]]
        return {Data.DisplayRole: answer.heading, Data.ToolTipRole: tip(answer.meaning)}.get(
            Data(role)
        )

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Data.ToolTipRole, Data.AccessibleTextRole):
            return None
        entry = self.entries[index.row()]
        if index.column() == 0:
            note = entry.doubt.meaning if entry.doubt else entry.note
            text = f"{entry.name}: {note}" if note else entry.name
        else:
            answer = ROLES[index.column() - 1]
            state = "Chosen" if answer == entry.answer else "Not chosen"
            text = f"{entry.name}: {ANSWERS[answer].meaning}"
            if role == Data.AccessibleTextRole:
                text = f"{state}. {text}"
        return tip(text) if role == Data.ToolTipRole else text


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Entries) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, colours, area = self._model.entries[index.row()], theme().colours, option.rect
        painter.save()
        painter.fillRect(area, QColor(colours.paper))  # over the solid highlight that Qt puts there
        if entry.is_doubtful:
            painter.fillRect(area, tint(colours.warn, 0.12))
        elif index.row() % 2:
            painter.fillRect(area, tint(colours.window, 0.7))
        is_marked = option.state & (
            QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus
        )
        is_selected = option.state & QStyle.StateFlag.State_Selected
        if is_marked or (is_selected and option.state & QStyle.StateFlag.State_Active):
            painter.fillRect(area, tint(colours.accent, 0.18))
        if index.column() == 0:
            _write_name(painter, area.adjusted(4, 0, -2, 0), entry, self._model.entries)
        else:
            _draw_choice(painter, area, entry, index.column() - 1)
        painter.restore()


def _write_name(painter: QPainter, area: QRect, entry: Entry, every: Sequence[Entry]) -> None:
    """The name, and its note if there is room. The tooltip has both."""
    colours, metrics = theme().colours, painter.fontMetrics()
    sign = "⚠ " if entry.is_doubtful else ""
    fits = within(metrics, area.width() - metrics.horizontalAdvance(sign))
    name = sign + shortened(entry.name, fits, beside=(other.name for other in every))
    painter.setPen(QColor(colours.ink))
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, name)
    rest = area.adjusted(metrics.horizontalAdvance(name) + 8, 0, 0, 0)
    if metrics.horizontalAdvance(entry.note) <= rest.width():
        painter.setPen(QColor(colours.warn if entry.is_doubtful else colours.muted))
        painter.drawText(rest, Qt.AlignmentFlag.AlignVCenter, entry.note)


def _draw_choice(painter: QPainter, area: QRect, entry: Entry, place: int) -> None:
    colours, centre = theme().colours, QPointF(area.center()) + QPointF(0.5, 0.5)
    is_chosen, radius = ROLES[place] == entry.answer, area.height() * 0.3
    if not is_chosen and ROLES[place] not in entry.offered:
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(colours.accent) if is_chosen else tint(colours.muted, 0.7), 1.2))
    painter.setBrush(QColor(colours.accent if is_chosen else colours.paper))
    painter.drawEllipse(centre, radius, radius)


class Grid(QTableView):
    """A click or Space gives an answer. With Shift, it goes to a whole stretch of lines."""

    answered = Signal(list, str)  # the entries, and a key of ANSWERS

    def __init__(self) -> None:
        super().__init__()
        self.lines = _Entries()
        self.setModel(self.lines)
        self.setItemDelegate(_Painter(self.lines))
        self.setAccessibleName("What each column is")
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for section, answer in enumerate(ANSWERS.values(), 1):
            header.resizeSection(section, self.fontMetrics().size(0, answer.heading).width() + 10)
        self.clicked.connect(self._answer)

    def height_for(self, lines: int) -> int:
        heading = self.horizontalHeader().sizeHint().height()
        return heading + lines * self.verticalHeader().defaultSectionSize()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._answer(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _answer(self, index: QModelIndex) -> None:
        if index.column() < 1:
            return
        answer = ROLES[index.column() - 1]
        lines = sorted({index.row(), *(selected.row() for selected in self.selectedIndexes())})
        entries = [self.lines.entries[line] for line in lines]
        moved = [
            e for e in entries if answer in e.offered and (answer != e.answer or e.is_doubtful)
        ]
        if moved:
            self.answered.emit(moved, answer)
