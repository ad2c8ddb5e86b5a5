"""Axes for numbers, logarithms, dates, shares and categories, with ticks that fit."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from engine.base import Floats
from engine.base.phrases import figure
from engine.base.shortening import one_line, shortened, shortened_apart
from engine.dataset import Field
from gui.plotting import ticks
from gui.widgets import within

SLANT, SINE, COSINE = -40, 0.64, 0.77
MOST_COMPARED = 12  # levels
MOST_KEPT = 20  # lists of shortened names
TIGHTEST = 0.75  # line spacing of level names: better close together than every other left out
TICK_GAP = 5  # pixels between two numbers along the bottom
OVERHANG = 16  # pixels by which the bottom title may be longer than its axis


@dataclass(frozen=True)
class Scale:
    title: str = ""
    levels: tuple[str, ...] = ()
    is_log: bool = False
    is_date: bool = False  # days since 1970
    is_share: bool = False
    is_factor: bool = False  # values are log₁₀ of a factor, and are written as “×2.5” or “÷2”
    is_quiet: bool = False  # the title is left out on screen, where small plots share it
    is_shared: bool = False  # while quiet it has no numbers either: its neighbour's serve
    is_bare: bool = False  # no line or ticks: a drawing, which keeps its shape
    widest_name: int = 170  # pixels, of a level beside the left axis

    @classmethod
    def of(cls, field: Field, prefix: str = "", *, is_log: bool = False) -> "Scale":
        return cls(f"{prefix} {field.title}".strip(), field.levels, is_log, field.is_date)

    def place(self, values: Any) -> Floats:
        """Where values lie on the axis; NaN for those that a logarithm cannot show."""
        numbers = np.asarray(values, float)
        return np.log10(np.where(numbers > 0, numbers, np.nan)) if self.is_log else numbers

    def value_at(self, place: float) -> float:
        return float(10 ** np.clip(place, -300, 300)) if self.is_log else place

    def ticks(self, low: float, high: float, most: float) -> tuple[float, list[float]]:
        """The step and the places of round values between two places."""
        if self.is_log:
            return 1.0, ticks.log_ticks(low, high, most)
        if self.is_factor:
            return 1.0, ticks.factor_ticks(low, high, most)
        return (ticks.date_ticks if self.is_date else ticks.even_ticks)(low, high, most)

    def tick_texts(self, places: Sequence[float], step: float) -> list[str]:
        if self.is_date:
            return ticks.date_texts(places, step)
        if self.is_factor:
            return [("÷" if p < 0 else "×") + figure(10 ** abs(p), 6) for p in places]
        values = [self.value_at(place) for place in places]
        return [f"{figure(100 * v, 10)}%" if self.is_share else figure(v, 12) for v in values]


class Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, orientation: str) -> None:
        self.shown, self._slant, self._ink = Scale(), 0.0, ""
        self.needed_width = self.least_width = 0.0  # its own, and one that it shares with others
        self.room_for_names = math.inf  # pixels, beside an upright axis
        self._may_wrap = False  # each name up the side has the height for two lines
        self._shortened: dict[tuple[tuple[str, ...], int], list[str]] = {}
        super().__init__(orientation)
        self._is_upright, self._label = orientation != "bottom", (tuple[str, ...](), "")
        self._metrics = QFontMetrics(self.font())
        self.enableAutoSIPrefix(False)
        self.setStyle(
            tickLength=4, tickTextOffset=3, hideOverlappingLabels=False, textFillLimits=[(0, 2.0)]
        )

    def adopt(self, scale: Scale, ink: str, rule: str) -> None:
        if (scale, ink) != (self.shown, self._ink):
            self.shown, self._ink = scale, ink
            self.setPen(QPen(QColor("transparent" if scale.is_bare else rule), 1))

    @property
    def _is_silent(self) -> bool:
        return self.shown.is_bare or (self.shown.is_quiet and self.shown.is_shared)

    def setPen(self, *pen: Any) -> None:
        """pyqtgraph would give the title the line's colour too."""
        super().setPen(*pen)
        if self._ink:
            self.setTextPen(self._ink)

    def fit(self, room: float, low: float, high: float, depth: float = 0) -> None:
        """Wrap the title to the axis's length, and make room for it and the ticks.

        Level names that do not fit side by side slant, if the plot can spare `depth` pixels.
        """
        length = room if self._is_upright else room + OVERHANG
        title = () if self.shown.is_quiet else self._wrapped(self.shown.title, length)
        if (title, self._ink) != self._label:
            self._label = (title, self._ink)
            lines = "<br>".join(map(html.escape, title))
            self.label.setTextWidth(-1)
            self.setLabel(f'<div align="center">{lines}</div>' if title else "", color=self._ink)
            self.label.setTextWidth(self.label.document().idealWidth())
            self.resizeEvent()  # centres it
        line = self._metrics.height()
        self.prepareGeometryChange()
        self.picture = None  # the ticks may now slant, though the size is the same
        if self._is_upright:
            self._may_wrap = room >= 2 * line * len(self.shown.levels)
            ((step, places),) = self.tickValues(low, high, room)
            texts = "\n".join(self.tickStrings(places, 1, step)).split("\n")
            widest = max(map(self._metrics.horizontalAdvance, texts))
            width = widest + 12 + (len(title) * line + 4 if title else 0)
            self.needed_width = 5 if self._is_silent else width
            self.setWidth(max(self.needed_width, self.least_width))
        else:
            levels = self.shown.levels[:100]
            widest = max(map(self._metrics.horizontalAdvance, levels), default=0)
            is_tight = widest > room / max(len(levels), 1) - 4 and not self._is_silent
            self._slant = min(widest, depth / SINE) if is_tight and depth > 2 * line else 0
            height = SINE * self._slant + line + 8 + (len(title) * line + 2 if title else 0)
            self.setHeight(5 if self._is_silent else height)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        scale, line = self.shown, self._metrics.height()
        if scale.is_bare:
            return [(1, [])]
        if scale.levels:
            each = line * (TIGHTEST if self._is_upright else 1.05 if self._slant else 3)
            if not (self._is_upright or self._slant):  # short names need less
                each = min(each, max(map(self._metrics.horizontalAdvance, scale.levels[:100])) + 4)
            stride = max(math.ceil((high - low) * each / max(size, 1)), 1)
            return [(stride, [p for p in range(0, len(scale.levels), stride) if low <= p <= high])]
        ends = (figure(scale.value_at(end), 2) for end in (low, high))
        letters = 12 if scale.is_date else max(map(len, ends)) + 3
        room = max(size / (line * (2.2 if self._is_upright else 0.55 * letters)), 2.2)
        step, places = scale.ticks(low, high, room)
        if not self._is_upright and high > low:
            places = self._apart(places, step, size / (high - low))
        return [(step, places)]

    def _apart(self, places: list[float], step: float, pixels_per_unit: float) -> list[float]:
        """Every one, every second or every third: as many as can be written side by side."""
        texts = self.shown.tick_texts(places, step)
        widths = np.array([self._metrics.horizontalAdvance(text) for text in texts])
        for stride in range(1, len(places)):
            gaps, kept = np.diff(places[::stride]) * pixels_per_unit, widths[::stride]
            if np.all(gaps >= (kept[1:] + kept[:-1]) / 2 + TICK_GAP):
                return places[::stride]
        return places[:1]

    def tickStrings(self, places: list[float], _scale: float, step: float) -> list[str]:
        scale = self.shown
        if self._slant or self._is_silent:
            return [""] * len(places)
        if scale.levels and self._is_upright:
            return self._names_beside(places)
        if scale.levels:
            each = step * self.width() / max(abs(self.range[1] - self.range[0]), 1) - 4
            return self._names(places, each)
        return scale.tick_texts(places, step)

    def boundingRect(self) -> QRectF:
        return QRectF(self.rect()).adjusted(-40 - self._slant, -15, 40, 15)

    def drawPicture(self, painter: QPainter, *specs: Any) -> None:
        super().drawPicture(painter, *specs)
        if not self._slant:
            return
        (low, high), align = self.range, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        ((_, places),) = self.tickValues(low, high, self.width())
        for index, place in enumerate(places):
            x = self.width() * (place - low) / (high - low)
            room = min(self._slant + 2, (x + self.x()) / COSINE)
            painter.save()
            painter.translate(x, 7)
            painter.rotate(SLANT)
            painter.drawText(
                QRectF(-room, -10, room, 24),
                align | Qt.TextFlag.TextDontClip,
                self._names(places, room)[index],
            )
            painter.restore()

    def _names_beside(self, places: Sequence[float]) -> list[str]:
        """Up the side, a name is better whole on two lines than shortened on one."""
        room = min(self.shown.widest_name, self.room_for_names)
        names = self._names(places, room)
        for index, place in enumerate(places if self._may_wrap else ()):
            whole = one_line(self.shown.levels[int(place)])
            if names[index] != whole and " ".join(lines := self._wrapped(whole, room)) == whole:
                names[index] = "\n".join(lines)
        return names

    def _names(self, places: Sequence[float], room: float) -> list[str]:
        """Of the levels at these places. Every repaint asks, so the last few answers are kept."""
        levels = self.shown.levels
        names = tuple(levels[int(place)] for place in places)
        key = (names + levels[:MOST_COMPARED], int(room))  # those left unnamed count too
        if key not in self._shortened:
            if len(self._shortened) > MOST_KEPT:
                self._shortened.clear()
            self._shortened[key] = shortened_apart(key[0], within(self._metrics, key[1]))
        return self._shortened[key][: len(names)]

    def _wrapped(self, text: str, room: float) -> tuple[str, ...]:
        """On one line or, if that would cut it short, on the two most even ones."""
        words, width = text.split(), self._metrics.horizontalAdvance
        if len(words) < 2 or width(" ".join(words)) <= room:
            return (self._elided(text, room),) if words else ()
        splits = ((" ".join(words[:n]), " ".join(words[n:])) for n in range(1, min(len(words), 20)))
        lines = min(splits, key=lambda pair: max(map(width, pair)))
        return tuple(self._elided(line, room) for line in lines)

    def _elided(self, text: str, room: float) -> str:
        return shortened(text, within(self._metrics, room))
