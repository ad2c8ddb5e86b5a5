"""The buttons that fold a part of the window, and the strip that a folded part leaves."""

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from gui.theme import theme
from gui.widgets.layout import across
from gui.widgets.text import tip

SIDE = 22  # pixels, of a button, and across a strip

# A sign is a list of strokes, in pixels from the button's centre.
Sign = tuple[QLineF, ...]


def _chevron(x: float, y: float) -> Sign:
    """It points from the centre towards (x, y)."""
    point = QPointF(2 * x, 2 * y)
    return tuple(QLineF(point, QPointF(side * y, side * x) - point) for side in (4, -4))


def _corners(at: float, to: float) -> Sign:
    """Four right angles, whose points are `at` from the centre, and whose arms reach `to`."""
    strokes = []
    for x, y in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        point = QPointF(at * x, at * y)
        strokes += [QLineF(point, QPointF(to * x, at * y)), QLineF(point, QPointF(at * x, to * y))]
    return tuple(strokes)


LEFT, RIGHT, UP, DOWN = _chevron(-1, 0), _chevron(1, 0), _chevron(0, -1), _chevron(0, 1)
OUTWARDS, INWARDS = _corners(at=5, to=2), _corners(at=2, to=5)


class SignButton(QAbstractButton):
    """A small button with a drawn sign, so that it needs no font, and follows the theme."""

    def __init__(self) -> None:
        super().__init__()
        self._sign: Sign = ()
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def offer(self, sign: Sign, name: str, keys: str, text: str = "") -> None:
        """`name` says what a click does, for the tooltip and for screen readers."""
        self._sign = sign
        self.setText(text)
        self.setAccessibleName(name)
        self.setToolTip(tip(f"{name} ({keys})"))
        self.update()

    def sizeHint(self) -> QSize:
        words = self.fontMetrics().horizontalAdvance(self.text()) + 7 if self.text() else 0
        return QSize(SIDE + words, SIDE)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, is_pointed_at = theme().colours, self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if is_pointed_at or self.text():
                painter.setPen(QColor(colours.accent if is_pointed_at else colours.rule))
                painter.setBrush(QColor(colours.paper))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            painter.setPen(QPen(QColor(colours.accent if self.text() else colours.muted), 1.5))
            painter.translate(SIDE / 2, SIDE / 2)
            painter.drawLines(list(self._sign))
            self._write(painter)

    def _write(self, painter: QPainter) -> None:
        area = QRectF(SIDE / 2, -SIDE / 2, max(self.width(), self.height()), SIDE)
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, self.text())


class Strip(SignButton):
    """It runs down the window's side, and a click anywhere on it brings its part back."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return super().sizeHint().transposed()

    def _write(self, painter: QPainter) -> None:
        painter.rotate(90)
        super()._write(painter)


class Corner(QWidget):
    """The two buttons at the top right of a part."""

    def __init__(self) -> None:
        super().__init__()
        self.fill, self.fold = SignButton(), SignButton()
        self.setLayout(layout := across(self.fill, self.fold))
        layout.setSpacing(2)
