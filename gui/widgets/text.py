"""Labels, captions and tooltips that show the user's text as text, never as HTML."""

import html
from bisect import bisect
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from engine.base.phrases import shorten
from engine.base.shortening import Fits, cut_at_end, shortened


def tip(text: str) -> str:
    """Tooltips guess whether their text is HTML, so say that it is, and escape it."""
    return f"<qt>{html.escape(text[:1500]).replace(chr(10), '<br>')}</qt>" if text else ""


def caption(text: str, most: int = 50) -> str:
    """For buttons and menus, where & marks a shortcut."""
    return shorten(text, most).replace("&", "&&")


def within(metrics: QFontMetrics | QFontMetricsF, width: float) -> Fits:
    """The test of a label that is to be shortened to so many pixels."""
    return lambda label: metrics.horizontalAdvance(label) <= width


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

    def say_or_hide(self, text: str, tone: str | None = None) -> None:
        """With nothing to say, it takes no room."""
        self.say(text, tone)
        self.setVisible(bool(text))


class Lines(Text):
    """Text in a fixed number of lines, so that nothing around it moves. A tooltip has it all."""

    def __init__(self, lines: int, tone: str = "", size: float = 1.0) -> None:
        super().__init__("", tone, size)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hold(lines)

    def lines_needed(self, width: int) -> int:
        metrics = self.fontMetrics()
        height = metrics.boundingRect(0, 0, width, 0, self._flags, self.text()).height()
        return max(round(height / metrics.lineSpacing()), 1)

    def width_needed(self, lines: int, most: int) -> int:
        """The least in which the text takes no more than these lines, or else `most`."""
        return bisect(range(most), False, 1, key=lambda width: self.lines_needed(width) <= lines)

    def grow_to_fit(self, most: int) -> None:
        """Take as many lines as the present text needs, up to `most`."""
        self.hold(min(self.lines_needed(self.width()), most))

    def hold(self, lines: int) -> None:
        self.setFixedHeight(self.fontMetrics().size(0, "\n".join("x" * lines)).height() + 1)

    def say(self, text: str, tone: str | None = None) -> None:
        super().say(text, tone)
        self.setToolTip(tip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._fits(self.text()):
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self._flags, self.shown_text())

    def shown_text(self) -> str:
        return cut_at_end(self.text(), self._fits)

    @property
    def _flags(self) -> int:
        return int(self.alignment() | Qt.TextFlag.TextWordWrap)

    def _fits(self, text: str) -> bool:
        needed = self.fontMetrics().boundingRect(self.rect(), self._flags, text)
        return needed.height() <= self.height() and needed.width() <= self.width()


class Name(Lines):
    """One line for a name, which keeps its unit or its tag when it is shortened."""

    def __init__(self, tone: str = "") -> None:
        super().__init__(1, tone)
        self.beside: Sequence[str] = ()  # names that it must not be taken for, once shortened

    def shown_text(self) -> str:
        return shortened(self.text(), self._fits, self.beside)
