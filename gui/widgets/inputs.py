"""Buttons, menu items, lists and number fields."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QLocale, Signal
from PySide6.QtGui import QAction, QKeySequence, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QListView,
    QMenu,
    QPushButton,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
)

from engine.base.phrases import shorten_each
from engine.base.shortening import shortened_apart
from engine.table.cells.numbers import parse_number
from gui.widgets.text import tip, within

NEAR_CHOICES = 5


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
        option.currentText = self._current_label()
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def _current_label(self) -> str:
        """Shortened so that it cannot be taken for one of the choices near it."""
        fits, now = within(self.fontMetrics(), self.width() - 28), self.currentIndex()
        if now < 0 or fits(self.currentText()):
            return self.currentText()
        near = range(max(now - NEAR_CHOICES, 0), min(now + NEAR_CHOICES + 1, self.count()))
        return shortened_apart([self.itemText(line) for line in near], fits)[near.index(now)]

    def offer(self, items: Iterable[tuple[str, object]]) -> None:
        """Keeps the current choice if it is still on offer."""
        items, current = list(items), self.value
        if items != self._items:
            self._items = items
            self.clear()
            texts = shorten_each([text for text, _ in items], 60)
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
        written = parse_number(self.text())
        value = written.value("." if "." in self.text() else user_decimal()) if written else None
        is_read = math.isfinite(value) if value is not None else not self.text().strip()
        self.put(value if is_read else self.value)
        if is_read:
            self.entered.emit()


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
