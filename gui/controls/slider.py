"""A logarithmic slider with labelled marks."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractSlider

from gui.theme import theme

STEPS, INSET, TRACK = 1000, 9, 8  # TRACK is the height of the track's middle, in pixels


class LogSlider(QAbstractSlider):
    moved = Signal(float)  # by the user

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setRange(0, STEPS)
        self.setSingleStep(10)
        self.setPageStep(100)
        self.setMinimumSize(100, TRACK + self.fontMetrics().height() + 4)
        self._span, self.marks = (1.0, 10.0), dict[str, float]()
        self.valueChanged.connect(
            lambda step: self.moved.emit(
                self._span[0] * (self._span[1] / self._span[0]) ** (step / STEPS)
            )
        )

    def show_values(
        self, span: tuple[float, float], value: float | None, marks: Mapping[str, float | None]
    ) -> None:
        """The handle stays where it is for a `value` of None, or while it is held."""
        self._span = span
        self.marks = {name: at for name, at in marks.items() if at and span[0] <= at <= span[1]}
        if value is not None and not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(round(STEPS * self._share(value)))
            self.blockSignals(False)
        self.update()

    def x_of(self, value: float) -> int:
        return round(INSET + (self.width() - 2 * INSET) * self._share(value))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setValue(
                round(STEPS * (event.position().x() - INSET) / (self.width() - 2 * INSET))
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, font, length = theme().colours, self.font(), self.width() - 2 * INSET
        font.setPointSizeF(0.85 * font.pointSizeF())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font)
            painter.fillRect(INSET, TRACK - 2, length, 4, colours.rule)
            painter.setPen(QColor(colours.muted))
            placed = sorted((self.x_of(at), name) for name, at in self.marks.items())
            free = 0
            for place, (x, name) in enumerate(placed):
                painter.fillRect(
                    x - 1, TRACK - 5, 2, 12, colours.accent if name == "tuned" else colours.muted
                )
                width = painter.fontMetrics().horizontalAdvance(name)
                is_crowded = any(other - x < width + 12 for other, _ in placed[place + 1 :])
                left = min(
                    max(x - (width + 2 if is_crowded else width // 2), free), self.width() - width
                )
                painter.drawText(QRect(left, TRACK + 6, width + 2, self.height()), 0, name)
                free = left + width + 8
            if self.isEnabled():
                painter.setPen(QPen(QColor(colours.ink if self.hasFocus() else colours.paper), 1.5))
                painter.setBrush(QColor(colours.accent))
                painter.drawEllipse(INSET + length * self.value() // STEPS - 7, TRACK - 7, 14, 14)

    def _share(self, value: float) -> float:
        return math.log(value / self._span[0]) / math.log(self._span[1] / self._span[0])
