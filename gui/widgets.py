"""Small widgets and layouts. Every one shows the user's text as text, never as HTML."""

import html
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListView,
    QMenu,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.analysis.wording import shorten
from engine.project.cells.numbers import take_apart

Part = QWidget | QLayout | str | None  # a str is a label, and None is stretch


def tip(text: str) -> str:
    """Tooltips guess whether their text is HTML, so say that it is, and escape it."""
    return f"<qt>{html.escape(text[:1500]).replace(chr(10), '<br>')}</qt>" if text else ""


def caption(text: str, most: int = 50) -> str:
    """For buttons and menus, where & marks a shortcut."""
    return shorten(text, most).replace("&", "&&")


class Text(QLabel):
    def __init__(
        self,
        text: str = "",
        tone: str = "",
        size: float = 1.0,
        *,
        bold: bool = False,
        wrap: bool = True,
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWordWrap(wrap)
        if wrap:
            self.setMinimumWidth(40)  # or one long word could widen the window
        if size != 1 or bold:
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * size)
            font.setBold(bold)
            self.setFont(font)
        self.say(text, tone)

    def say(self, text: str, tone: str | None = None) -> None:
        self.setText(text)
        if tone is not None and tone != (self.property("tone") or ""):
            self.setProperty("tone", tone)
            self.style().polish(self)


class Choice(QComboBox):
    """`chosen` fires only for the user's own choice."""

    chosen = Signal()

    def __init__(
        self, name: str, items: Iterable[tuple[str, object]] = (), width: int = 14
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self.setMaxVisibleItems(20)
        self.setStyleSheet("combobox-popup: 0")
        view = QListView()
        view.setUniformItemSizes(True)
        self.setView(view)
        self._items: list[tuple[str, object]] = []
        self.activated.connect(self.chosen)
        self.offer(items)

    @property
    def value(self) -> Any:
        return self._items[self.currentIndex()][1] if self.currentIndex() >= 0 else None

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long name off mid-letter."""
        self.initStyleOption(option := QStyleOptionComboBox())
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideMiddle, self.width() - 28
        )
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def offer(self, items: Iterable[tuple[str, object]]) -> None:
        """Keeps the current choice if it is still on offer."""
        items, current = list(items), self.value
        if items != self._items:
            self._items = items
            self.clear()
            texts = [text if len(text) <= 60 else shorten(text, 60) for text, _ in items]
            self.addItems(texts)
            widest = max(map(self.fontMetrics().horizontalAdvance, texts[:200]), default=0)
            self.view().setMinimumWidth(widest + 36)
            self.pick(current)

    def pick(self, value: object) -> bool:
        place = next((place for place, (_, own) in enumerate(self._items) if own == value), None)
        if place is not None:
            self.setCurrentIndex(place)
        return place is not None


class NumberField(QLineEdit):
    """Takes either decimal mark. Blank is None; anything unreadable is put back as it was."""

    entered = Signal()

    def __init__(self, name: str, hint: str = "", width: int = 8) -> None:
        super().__init__()
        self.value: float | None = None
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * width + 14)
        self.editingFinished.connect(self.commit)

    def put(self, value: float | None, digits: int = 10) -> None:
        self.value = value
        if not (self.hasFocus() and self.isModified()):
            self.setText("" if value is None else f"{float(f'{value:.{digits}g}'):.10g}")
            self.setCursorPosition(0)

    def commit(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        written = take_apart(self.text())
        value = written.value("." if "." in self.text() else user_decimal()) if written else None
        is_read = math.isfinite(value) if value is not None else not self.text().strip()
        self.put(value if is_read else self.value)
        if is_read:
            self.entered.emit()


class Sheet(QTableWidget):
    """A small table to read. One column takes the spare width."""

    def __init__(self, name: str, *, selectable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._rows: Sequence[Sequence[str]] = ()
        self._widths: list[int] = []
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        mode = QTableWidget.SelectionMode
        self.setSelectionMode(mode.SingleSelection if selectable else mode.NoSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)

    def fill(self, rows: Sequence[Sequence[str]], stretch: int = -1, extra: int = 0) -> None:
        """The first row holds the column names. The last column gets `extra` pixels."""
        if rows == self._rows:
            return
        self._rows, (names, *body) = rows, rows
        self.clearSelection()
        self.setColumnCount(len(names))
        self.setRowCount(len(body))
        self.setHorizontalHeaderLabels([shorten(name, 30) for name in names])
        for line, cells in enumerate(body):
            for place, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setToolTip(tip(text))
                self.setItem(line, place, item)
        advance = self.fontMetrics().horizontalAdvance
        self._widths = [
            min(int(1.1 * max(map(advance, texts[:50]))) + 12, 420)
            for texts in zip(*rows, strict=True)
        ]
        self._widths[-1] += extra
        self._spare = stretch % len(names)
        self._fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """The spare column gives way first, and then the table scrolls."""
        room = self.viewport().width() - sum(self._widths)
        for place, width in enumerate(self._widths):
            self.setColumnWidth(
                place, max(width + room, min(width, 130)) if place == self._spare else width
            )

    @property
    def selected_line(self) -> int | None:
        return next((item.row() for item in self.selectedItems()), None)

    def stress(self, line: int) -> None:
        font = self.font()
        font.setBold(True)
        for place in range(self.columnCount() - 1):
            if item := self.item(line, place):
                item.setFont(font)

    def fit_rows(self) -> None:
        height = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length()
        self.setFixedHeight(height + 2)


def user_decimal() -> str:
    return "," if QLocale().decimalPoint() == "," else "."


def button(
    text: str, act: Callable[[], object], hint: str = "", *, primary: bool = False
) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip(hint))
    made.setProperty("primary", primary)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: act())
    return made


def counter(name: str, value: int, least: int, most: int, at_least: str = "") -> QSpinBox:
    """`at_least` is shown in place of the least value."""
    made = QSpinBox()
    made.setAccessibleName(name)
    made.setRange(least, max(most, value))
    made.setValue(value)
    made.setSpecialValueText(at_least)
    made.setKeyboardTracking(False)
    return made


def action(
    menu: QMenu,
    text: str,
    act: Callable[[], object],
    keys: QKeySequence.StandardKey | str | None = None,
) -> QAction:
    made = menu.addAction(text)
    made.triggered.connect(lambda: act())
    if isinstance(keys, str):
        made.setShortcut(keys)
    elif keys is not None:
        made.setShortcuts(keys)
    return made


def _fill(layout: QBoxLayout, parts: Iterable[Part], grow: Sequence[Part]) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part in grow))
        else:
            layout.addWidget(
                Text(part, wrap=False) if isinstance(part, str) else part, int(part in grow)
            )


def across(*parts: Part, grow: Sequence[Part] = ()) -> QHBoxLayout:
    _fill(layout := QHBoxLayout(), parts, grow)
    return layout


def down(*parts: Part, grow: Sequence[Part] = ()) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), parts, grow)
    return layout


def boxed(layout: QLayout) -> QWidget:
    box = QWidget()
    box.setLayout(layout)
    return box


def scrolling(layout: QLayout) -> QScrollArea:
    page, area = boxed(layout), QScrollArea()
    page.setObjectName("page")
    area.setWidgetResizable(True)
    area.setWidget(page)
    return area


class Card(QFrame):
    def hold(self, layout: QLayout, margin: int = 10) -> None:
        self.setObjectName("card")
        layout.setContentsMargins(margin, min(margin, 8), margin, min(margin, 8))
        self.setLayout(layout)
