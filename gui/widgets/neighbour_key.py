"""The key to the colours that mark a prediction's neighbours."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.theme import theme, tint
from gui.widgets.layout import across
from gui.widgets.text import Text, tip

MEANING = (
    "Orange is no warning. It marks the measured rows that this prediction leans on, and the "
    "percentage is each one's share in it. A negative share, in purple, extends a trend."
)
SWATCH = 11  # pixels


class NeighbourKey(QWidget):
    def __init__(self, words: str) -> None:
        super().__init__()
        self.words = Text(words, "muted", wrap=False)
        self.words.setMinimumWidth(1)  # it gives way in a narrow window
        self.setLayout(layout := across(self.words))
        layout.setContentsMargins(SWATCH + 9, 0, 0, 0)
        self.setToolTip(tip(MEANING))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint(theme().colours.pull, 0.55))
            painter.drawRoundedRect(QRectF(4, (self.height() - SWATCH) / 2, SWATCH, SWATCH), 2, 2)
