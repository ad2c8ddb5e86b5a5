"""A pair of axes to draw on. Items are reused from one drawing to the next, so drags are cheap."""

import html
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QResizeEvent
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsTextItem

from engine.analysis.wording import shorten
from engine.base import Floats
from gui.plotting.axis import Axis, Scale
from gui.plotting.dots import Dots, Style
from gui.theme import Colours, theme, tint

NO_PEN, NO_BRUSH = QPen(Qt.PenStyle.NoPen), QBrush(Qt.BrushStyle.NoBrush)
MARKS = {"o": "●", "d": "◆", "star": "★"}
SHADES = 12  # of opacity: each costs a sprite


@lru_cache(maxsize=4096)
def brush(colour: str, opacity: float = 1.0) -> QBrush:
    return QBrush(tint(colour, opacity))


@lru_cache(maxsize=512)
def pen(colour: str, width: float = 1.0, dashed: bool = False, opacity: float = 1.0) -> QPen:
    made = QPen(
        tint(colour, opacity), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    )
    made.setCosmetic(True)
    return made


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    """Draw between `begin` and `finish`, in the data's own units."""

    def __init__(self, name: str, colours: Colours | None = None) -> None:
        self._heading: QGraphicsTextItem | None = None  # Qt resizes during construction
        super().__init__()
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setMinimumSize(140, 130)
        self._own_colours, self.colours = colours, colours or theme().colours
        self.across, self.up = Axis("bottom"), Axis("left")
        self.view = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.view.disableAutoRange()
        self._frame = pg.GraphicsLayout()
        self._frame.setSpacing(0)
        for item, row, column in ((self.up, 0, 0), (self.view, 0, 1), (self.across, 1, 1)):
            self._frame.addItem(item, row, column)
        for axis in (self.across, self.up):
            axis.linkToView(self.view)
            axis.setCacheMode(axis.CacheMode.DeviceCoordinateCache)
        self.setCentralItem(self._frame)
        self._heading = QGraphicsTextItem()
        self.scene().addItem(self._heading)
        self._items: dict[type, list[Any]] = {}
        self._framed: tuple[object, ...] = ()
        self._html, self._limits = "", [(0.0, 1.0), (0.0, 1.0)]
        self.begin(Scale(), Scale())
        self.setBackground(self.colours.paper)

    def begin(self, across: Scale, up: Scale, title: str = "") -> None:
        colours = self._own_colours or theme().colours
        if colours != self.colours:
            self.colours = colours
            self.setBackground(colours.paper)
        self.across.adopt(across, colours.muted, colours.rule)
        self.up.adopt(up, colours.muted, colours.rule)
        self.title, self._keys, self._used = title, list[str](), dict[type, int]()
        self._extent: tuple[list[float], list[float]] = ([], [])

    def finish(
        self, across: tuple[float, float] | None = None, up: tuple[float, float] | None = None
    ) -> None:
        """The view takes in what was drawn, unless limits are given."""
        for kind, items in self._items.items():
            for item in items[self._used.get(kind, 0) :]:
                item.hide()
        self._limits = [
            _padded(extent, axis.shown)
            if given is None
            else (float(axis.shown.place(given[0])), float(axis.shown.place(given[1])))
            for given, extent, axis in zip(
                (across, up), self._extent, (self.across, self.up), strict=True
            )
        ]
        title = html.escape(shorten(self.title, 110))
        keys = f'<span style="color:{self.colours.muted}">{" &nbsp;".join(self._keys)}</span>'
        text = f'<b style="color:{self.colours.ink}">{title}</b>{" &nbsp;" if title else ""}{keys}'
        text = text if title or self._keys else ""
        if self._heading and text != self._html:
            self._html = text
            self._heading.setHtml(text)
        frame = (self._limits, text, self.across.shown, self.up.shown, self.colours)
        if frame != self._framed:  # axes are slow to lay out, and a drag rarely moves them
            self._framed = frame
            self.show_all()

    def clear(self, title: str = "") -> None:
        self.begin(Scale(), Scale())
        for axis in (self.across, self.up):
            axis.adopt(Scale(), self.colours.paper, self.colours.paper)
        self.note(0.5, 0.5, title, self.colours.muted)
        self.finish((0, 1), (0, 1))

    def show_all(self) -> None:
        self.view.setRange(xRange=self._limits[0], yRange=self._limits[1], padding=0)
        self.arrange()

    def key(self, symbol: str, colour: str, label: str) -> None:
        if label:
            words = html.escape(shorten(label, 44)).replace(" ", "&nbsp;")
            self._keys.append(f'<span style="color:{colour}">{symbol}</span>&nbsp;{words}')

    def include(self, x: Any = (), y: Any = ()) -> None:
        for extent, axis, values in zip(self._extent, (self.across, self.up), (x, y), strict=True):
            places = axis.shown.place(values)
            if len(known := places[np.isfinite(places)]):
                extent += [float(known.min()), float(known.max())]

    def line(
        self,
        x: Any,
        y: Any,
        colour: str,
        label: str = "",
        *,
        width: float = 2.0,
        dashed: bool = False,
        fit: bool = True,
    ) -> None:
        self._path(
            pg.arrayToQPath(*self.placed(x, y), connect="finite"),
            pen(colour, width, dashed),
            NO_BRUSH,
        )
        self.key("╍╍" if dashed else "━━", colour, label)
        if fit:
            self.include(x, y)

    def level(self, y: float, colour: str, label: str) -> None:
        item = self._take(pg.InfiniteLine)
        item.setAngle(0)
        item.setPos(float(np.nan_to_num(self.up.shown.place(y), nan=-1e9)))
        item.setPen(pen(colour, 1.0, True))
        self.key("╍╍", colour, label)
        self.include(y=[y])

    def segments(
        self,
        x: Any,
        y: Any,
        to_x: Any,
        to_y: Any,
        colour: str,
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        ends = np.broadcast_arrays(*self.placed(x, y), *self.placed(to_x, to_y))
        self._path(pairs_path(*ends), pen(colour, width, False, opacity), NO_BRUSH)

    def band(
        self, x: Any, low: Any, high: Any, colour: str, label: str = "", opacity: float = 0.16
    ) -> None:
        outline = self.placed(np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]]))
        self._path(
            pg.arrayToQPath(outline[0], np.nan_to_num(outline[1], nan=-300)),
            NO_PEN,
            brush(colour, opacity),
        )
        self.key("■", tint(colour, 0.4).name(QColor.NameFormat.HexArgb), label)

    def boxes(
        self, left: Any, bottom: Any, right: Any, top: Any, colour: str, opacity: float = 1.0
    ) -> None:
        path = QPainterPath()
        corners = np.broadcast_arrays(
            *map(np.atleast_1d, (*self.placed(left, bottom), *self.placed(right, top)))
        )
        for x, y, to_x, to_y in zip(*corners, strict=True):
            path.addRect(QRectF(x, y, to_x - x, to_y - y))
        self._path(path, NO_PEN, brush(colour, opacity))

    def dots(
        self,
        x: Any,
        y: Any,
        colour: str | Sequence[str],
        label: str = "",
        *,
        size: float = 7,
        opacity: float | Floats = 1.0,
        symbol: str = "o",
        outline: str = "",
    ) -> None:
        places = np.column_stack(self.placed(x, y))
        names, hue = np.unique(colour, return_inverse=True)
        shade = np.ceil(SHADES * np.broadcast_to(opacity, len(places)) - 1e-9).astype(int)
        kinds = shade * len(names) + hue
        self._take(Dots).fill(
            [
                (
                    Style(
                        str(names[kind % len(names)]),
                        size,
                        kind // len(names) / SHADES,
                        symbol,
                        outline,
                    ),
                    places[kinds == kind],
                )
                for kind in np.unique(kinds[shade > 0]).tolist()
            ]
        )
        if isinstance(colour, str):
            is_hollow = colour == self.colours.paper
            self.key("○" if is_hollow else MARKS[symbol], outline if is_hollow else colour, label)
        self.include(x, y)

    def picture(self, rgba: NDArray[np.uint8], x: Floats, y: Floats) -> None:
        """`rgba` is (across, up, 4), with pixels centred on the evenly placed `x` and `y`."""
        (left, right), (bottom, top) = (
            (p[0] - half, p[-1] + half)
            for p in self.placed(x, y)
            for half in [(p[-1] - p[0]) / (len(p) - 1) / 2 if len(p) > 1 else 0.5]
        )
        item = self._take(pg.ImageItem)
        item.setImage(rgba, autoLevels=False)
        item.setRect(QRectF(left, bottom, right - left, top - bottom))
        self.include(
            *(
                [axis.shown.value_at(end) for end in ends]
                for axis, ends in ((self.across, (left, right)), (self.up, (bottom, top)))
            )
        )

    def note(
        self, x: float, y: float, text: str, colour: str, anchor: tuple[float, float] = (0.5, 0.5)
    ) -> None:
        item = self._take(pg.TextItem)
        item.setText(text, colour)
        item.setAnchor(anchor)
        item.setPos(*map(float, self.placed(x, y)))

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

    @contextmanager
    def for_print(self, density: float) -> Iterator[None]:
        """Lines are a count of pixels wide and axes are cached, which suits only the screen."""
        axes = (self.across, self.up)
        lines = [
            *axes,
            *self._items.get(QGraphicsPathItem, ()),
            *self._items.get(pg.InfiniteLine, ()),
        ]
        pens = [QPen(line.pen() if callable(line.pen) else line.pen) for line in lines]
        for line, usual in zip(lines, pens, strict=True):
            (wide := QPen(usual)).setWidthF(usual.widthF() * density)
            line.setPen(wide)
        for axis in axes:
            axis.setCacheMode(axis.CacheMode.NoCache)
        yield
        for line, usual in zip(lines, pens, strict=True):
            line.setPen(usual)
        for axis in axes:
            axis.setCacheMode(axis.CacheMode.DeviceCoordinateCache)

    def paint_overlay(self, painter: QPainter) -> None:
        """Whatever lies over the drawing, in this widget's pixels."""

    def drawForeground(self, painter: QPainter, _area: QRectF) -> None:
        self.paint_overlay(painter)

    def arrange(self) -> None:
        if self._heading:
            self._heading.setTextWidth(self.width())
            top = self._heading.boundingRect().height() + 2 if self._html else 8
            self._frame.setContentsMargins(2, top, 14, 2)
            ((left, right), up), depth = self.view.viewRange(), 0.3 * (self.height() - top - 60)
            self.up.fit(self.height() - top - 44, *up)
            self.across.fit(self.width() - self.up.maximumWidth() - 16, left, right, depth)
            self.up.fit(self.height() - top - self.across.maximumHeight(), *up)
            self._frame.layout.activate()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.arrange()

    def _path(self, path: QPainterPath, edge: QPen, fill: QBrush) -> None:
        item = self._take(QGraphicsPathItem)
        item.setPen(edge)
        item.setBrush(fill)
        item.setPath(path)

    def _take(self, kind: type) -> Any:
        items, used = self._items.setdefault(kind, []), self._used.get(kind, 0)
        if used == len(items):
            items.append(kind())
            self.view.addItem(items[-1], ignoreBounds=True)
        self._used[kind] = used + 1
        items[used].setZValue(sum(self._used.values()))
        items[used].show()
        return items[used]


def pairs_path(x: Floats, y: Floats, to_x: Floats, to_y: Floats) -> QPainterPath:
    known = np.isfinite(x + y + to_x + to_y)
    across, up = (np.column_stack([a[known], b[known]]).ravel() for a, b in ((x, to_x), (y, to_y)))
    path: QPainterPath = pg.arrayToQPath(across, up, connect="pairs")
    return path


def _padded(extent: list[float], scale: Scale) -> tuple[float, float]:
    if scale.levels:
        return -0.5, len(scale.levels) - 0.5
    low, high = min(extent, default=0.0), max(extent, default=1.0)
    is_flat = high - low <= 1e-12 * abs(high)
    margin = (abs(high) * 0.1 or 1.0) if is_flat else 0.05 * (high - low)
    return low - margin, high + margin
