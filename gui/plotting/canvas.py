"""The marks that figures are made of: lines, bands, boxes, dots, pictures and notes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from engine.base import Floats
from gui.plotting.axis import Scale
from gui.plotting.dots import Dots, Style
from gui.plotting.frame import Frame
from gui.theme import tint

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


class Canvas(Frame):
    """Draw between `begin` and `finish`, in the data's own units."""

    def clear(self, title: str = "") -> None:
        self.begin(Scale(), Scale())
        for axis in (self.across, self.up):
            axis.adopt(Scale(), self.colours.paper, self.colours.paper)
        self.note(0.5, 0.5, title, self.colours.muted)
        self.finish((0, 1), (0, 1))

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

    def _path(self, path: QPainterPath, edge: QPen, fill: QBrush) -> None:
        item = self._take(QGraphicsPathItem)
        item.setPen(edge)
        item.setBrush(fill)
        item.setPath(path)


def pairs_path(x: Floats, y: Floats, to_x: Floats, to_y: Floats) -> QPainterPath:
    known = np.isfinite(x + y + to_x + to_y)
    across, up = (np.column_stack([a[known], b[known]]).ravel() for a, b in ((x, to_x), (y, to_y)))
    path: QPainterPath = pg.arrayToQPath(across, up, connect="pairs")
    return path
