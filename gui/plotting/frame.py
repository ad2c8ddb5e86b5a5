"""A pair of axes under a heading, with a colour bar beside them and a caption below."""

import html
from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsTextItem

from engine.base import Floats
from engine.base.phrases import shorten, shorten_each
from gui.plotting.axis import TIGHTEST, Axis, Scale
from gui.plotting.colour_bar import Bands, ColourBar
from gui.plotting.marks import Drawing, Mark, SideNote
from gui.theme import LIGHT, Colours, theme, tint

LONGEST_CAPTION, LONGEST_KEY = 400, 44  # letters
WORD_JOINER = "\u2060"  # a line may not break here
LINES_BESIDE_NAMES = 6  # the heading, the bottom axis and its title
NAMES_SHARE = 0.55  # of the width: the most that names up the side may take
GUTTER_GAP = 9  # pixels before the side notes: a dot on the limit needs them


class Key(NamedTuple):
    symbol: str
    colour: str
    label: str
    opacity: float = 1.0

    def as_html(self) -> str:
        colour = tint(self.colour, self.opacity).name(QColor.NameFormat.HexArgb)
        words = html.escape(self.label).replace(" ", "&nbsp;").replace("/", f"/{WORD_JOINER}")
        return f'<span style="color:{colour}">{self.symbol}</span>&nbsp;{words}'


def keys_html(keys: Sequence[Key]) -> str:
    labels = shorten_each([key.label for key in keys], LONGEST_KEY)
    shown = (key._replace(label=label) for key, label in zip(keys, labels, strict=True))
    return " &nbsp;".join(map(Key.as_html, shown))


class Frame(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self, name: str, colours: Colours | None = None) -> None:
        self._heading: QGraphicsTextItem | None = None  # Qt resizes during construction
        super().__init__()
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setMinimumSize(140, 130)
        self._own_colours = colours
        self.across, self.up = Axis("bottom"), Axis("left")
        self.view = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.view.disableAutoRange()
        self._drawing, self._bar = Drawing(), ColourBar()
        self.view.addItem(self._drawing, ignoreBounds=True)
        self._frame = pg.GraphicsLayout()
        self._frame.setSpacing(0)
        for column, item in enumerate((self.up, self.view, self._bar, self._bar.axis)):
            self._frame.addItem(item, 0, column)
        self._frame.addItem(self.across, 1, 1)
        for axis in (self.across, self.up):
            axis.linkToView(self.view)
        self.setCentralItem(self._frame)
        self._footing, self._heading = QGraphicsTextItem(), QGraphicsTextItem()
        for text in (self._footing, self._heading):
            self.scene().addItem(text)
        self._framed: tuple[object, ...] = ()
        self._spare = (0.0, 0.0)  # pixels above and below, that line it up with others
        self._right = self._least_right = 0.0  # pixels beside the view: its own, and a shared least
        self._texts, self._limits = ("", ""), [(0.0, 1.0), (0.0, 1.0)]
        self.begin(Scale(), Scale())

    @property
    def colours(self) -> Colours:
        return self._own_colours or theme().colours

    def begin(self, across: Scale, up: Scale, title: str = "", caption: str = "") -> None:
        """The caption says what a reader must know to use the figure, such as held settings."""
        colours = self.colours
        if self.backgroundBrush().color() != tint(colours.paper, 1.0):  # it costs a repaint
            self.setBackground(colours.paper)
        self.across.adopt(across, colours.muted, colours.rule)
        self.up.adopt(up, colours.muted, colours.rule)
        self.title, self.caption = title, caption
        self.marks, self.keys = list[Mark](), list[Key]()
        self.bands: Bands | None = None  # of the colour bar
        self._extent: tuple[list[float], list[float]] = ([], [])

    def finish(
        self, across: tuple[float, float] | None = None, up: tuple[float, float] | None = None
    ) -> None:
        """The view takes in what was drawn, unless limits are given."""
        self._limits = [
            _padded(extent, axis.shown)
            if given is None
            else (float(axis.shown.place(given[0])), float(axis.shown.place(given[1])))
            for given, extent, axis in zip(
                (across, up), self._extent, (self.across, self.up), strict=True
            )
        ]
        self._present()

    def replica(self, *, selection: bool) -> "Frame":
        """An empty frame of this kind, in the colours of print."""
        return Frame(self.accessibleName(), LIGHT)

    def take_drawing(self, other: "Frame", *, is_titled: bool, is_captioned: bool) -> None:
        """Show what another frame shows, in this one's colours. `is_titled` ends a quiet axis."""
        swaps = dict(zip(astuple(other.colours), astuple(self.colours), strict=True))
        across, up = other.across.shown, other.up.shown
        up = replace(up, is_quiet=up.is_quiet and not is_titled)
        caption = other.caption if is_captioned else ""
        self.begin(replace(across, is_quiet=False), up, other.title, caption)
        self.marks = [mark.recoloured(swaps) for mark in other.marks]
        self.keys = [key._replace(colour=swaps.get(key.colour, key.colour)) for key in other.keys]
        self.bands, self._limits = other.bands, list(map(tuple, other.view.viewRange()))
        self._limits = other._limits if across.is_bare or self._gutter else self._limits
        self.take_overlay(other)
        self._present()

    def take_overlay(self, other: Any) -> None:
        """Copy whatever `paint_overlay` needs, from the frame that this is a replica of."""

    def _present(self) -> None:
        colours, title = self.colours, html.escape(shorten(self.title, 110))
        heading = keys_html(self.keys)
        if title:
            heading = f'<b style="color:{colours.ink}">{title}</b> &nbsp;{heading}'
        texts = (heading, html.escape(shorten(self.caption, LONGEST_CAPTION)))
        self._drawing.marks = self.marks
        self._drawing.update()
        axes = (self._limits, self._gutter, self.across.shown, self.up.shown)
        frame = (axes, texts, self.bands, colours)
        if self._heading and frame != self._framed:  # slow to lay out; a drag rarely changes it
            self._framed, self._texts = frame, texts
            for item, text in zip((self._heading, self._footing), texts, strict=True):
                item.setHtml(f'<span style="color:{colours.muted}">{text}</span>')
            self._bar.adopt(self.bands, colours.muted)
            self.show_all()

    def make_room_for_names(self) -> None:
        """Insist on the height in which every level up the side is named."""
        lines = TIGHTEST * len(self.up.shown.levels) + LINES_BESIDE_NAMES
        self.setMinimumHeight(round(lines * self.fontMetrics().height()))

    def add(self, mark: Mark) -> None:
        self.marks.append(mark)

    def show_all(self) -> None:
        self.view.setAspectLocked(self.across.shown.is_bare)
        self.view.setRange(xRange=self._limits[0], yRange=self._limits[1], padding=0)
        self.arrange()

    def key(self, symbol: str, colour: str, label: str, opacity: float = 1.0) -> None:
        if label:
            self.keys.append(Key(symbol, colour, label, opacity))

    def include(self, x: Any = (), y: Any = ()) -> None:
        for extent, axis, values in zip(self._extent, (self.across, self.up), (x, y), strict=True):
            places = axis.shown.place(values)
            if len(known := places[np.isfinite(places)]):
                extent += [float(known.min()), float(known.max())]

    def placed(self, x: Any, y: Any) -> tuple[Floats, Floats]:
        return self.across.shown.place(x), self.up.shown.place(y)

    def pixels(self, x: Any, y: Any) -> Floats:
        """(points, 2) in this widget."""
        (left, right), (bottom, top) = self.view.viewRange()
        area, (across, up) = self.view.sceneBoundingRect(), self.placed(x, y)
        return np.column_stack(
            [
                area.left() + area.width() * (across - left) / (right - left),
                area.bottom() - area.height() * (up - bottom) / (top - bottom),
            ]
        )

    def values_at(self, pixel: QPointF) -> tuple[float, float]:
        """Held within the view."""
        place, (across, up) = self.view.mapSceneToView(pixel), self.view.viewRange()
        return self.across.shown.value_at(
            float(np.clip(place.x(), *across))
        ), self.up.shown.value_at(float(np.clip(place.y(), *up)))

    def paint_overlay(self, painter: QPainter) -> None:
        """Whatever lies over the drawing, in this widget's pixels."""

    def drawForeground(self, painter: QPainter, _area: QRectF) -> None:
        self.paint_overlay(painter)

    def arrange(self) -> None:
        if not self._heading:
            return
        for text in (self._heading, self._footing):
            text.setTextWidth(self.width())
        top = self._heading.boundingRect().height() + 2 if self._texts[0] else 8
        bottom = self._footing.boundingRect().height() - 4 if self._texts[1] else 2
        self._footing.setY(self.height() - bottom - 2)
        top, bottom = top + self._spare[0], bottom + self._spare[1]
        (left, right), up = self.view.viewRange()
        height = self.height() - top - bottom
        self.up.room_for_names = NAMES_SHARE * self.width()
        self.up.fit(height - 42, *up)
        width = self.width() - self.up.maximumWidth() - self._bar.fit(height - 42) - 16
        self.across.fit(width, left, right, 0.3 * (height - 58))
        self.up.fit(height := height - self.across.maximumHeight(), *up)
        margin = 4 if self.bands else 14
        self._right = self._bar.fit(height) + margin
        self._frame.setContentsMargins(
            2, top, margin + max(self._least_right - self._right, 0), bottom
        )
        self._frame.layout.activate()
        if self.across.shown.is_bare:  # the room has changed, and with it the spare margins
            self.view.setRange(xRange=self._limits[0], yRange=self._limits[1], padding=0)
        elif self._gutter:
            self._clear_gutter()

    @property
    def _gutter(self) -> float:
        """The pixels that side notes need."""
        return max((mark.width for mark in self.marks if isinstance(mark, SideNote)), default=0.0)

    def _clear_gutter(self) -> None:
        """Widen the view, so that its limits end where the side notes begin."""
        (left, right), width = self._limits[0], self.view.width()
        room = max(width - self._gutter - GUTTER_GAP, 1.0)
        self.view.setRange(xRange=(left, left + (right - left) * max(width / room, 1)), padding=0)

    @staticmethod
    def line_up(frames: Sequence["Frame"]) -> None:
        """Give frames of one height views of one height, so that their values can be compared."""
        for frame in frames:
            frame._spare = (0.0, 0.0)
            frame.arrange()
        views = [frame.view.sceneBoundingRect() for frame in frames]
        top, bottom = max(view.top() for view in views), min(view.bottom() for view in views)
        for frame, view in zip(frames, views, strict=True):
            frame._spare = (top - view.top(), view.bottom() - bottom)
            frame.arrange()

    @staticmethod
    def stack(frames: Sequence["Frame"]) -> None:
        """Give frames above one another the same edges, so that the lowest axis serves them all."""
        left = max(frame.up.needed_width for frame in frames) if len(frames) > 1 else 0.0
        right = max(frame._right for frame in frames) if len(frames) > 1 else 0.0
        for frame in frames:
            if (frame.up.least_width, frame._least_right) != (left, right):
                frame.up.least_width, frame._least_right = left, right
                frame.arrange()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.arrange()


def _padded(extent: list[float], scale: Scale) -> tuple[float, float]:
    if scale.levels:
        return -0.5, len(scale.levels) - 0.5
    low, high = min(extent, default=0.0), max(extent, default=1.0)
    is_flat = high - low <= 1e-12 * abs(high)
    margin = (abs(high) * 0.1 or 1.0) if is_flat else 0.05 * (high - low)
    return low - margin, high + margin
