"""Dots stamped from cached sprites: many times quicker to refill than a scatter item."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPen, QPixmap, QTransform

from engine.base import Floats
from gui.theme import tint

FEW = 40  # dots; more are worth drawing as a batch
CROWD = 1000  # dots; more make a file large, and slow to compress
FARTHEST = 1e5  # pixels


_ARROW = QTransform.fromScale(0.9, 1).translate(0, -0.5).map(Symbols["arrow_up"])
_TURNS = {"up": 0, "right": 90, "down": 180, "left": 270}
# These arrows start at their point, where pyqtgraph's end at it.
SHAPES = Symbols | {name: QTransform().rotate(turn).map(_ARROW) for name, turn in _TURNS.items()}


class Style(NamedTuple):
    colour: str
    size: float
    opacity: float = 1.0
    symbol: str = "o"
    outline: str = ""
    width: float = 1.0


def _draw(painter: QPainter, style: Style, pixels: list[list[float]]) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(style.outline), style.width) if style.outline else Qt.PenStyle.NoPen)
    painter.setBrush(tint(style.colour, style.opacity))
    if style.symbol == "o":
        for x, y in pixels:
            painter.drawEllipse(QPointF(x, y), style.size / 2, style.size / 2)
        return
    shape = QTransform.fromScale(style.size, style.size).map(SHAPES[style.symbol])
    for x, y in pixels:
        painter.drawPath(shape.translated(x, y))


def _draw_crowd(painter: QPainter, style: Style, pixels: Floats) -> None:
    """Dots that all but coincide become one, as dark as their pile."""
    across, up = (pixels / (0.4 * style.size)).round().T
    cells = across * (np.ptp(up) + 1) + up  # one number for each cell of the grid
    _, first, count = np.unique(cells, return_index=True, return_counts=True)
    for pile in np.unique(count).tolist():
        darker = style._replace(opacity=1 - (1 - style.opacity) ** pile)
        _draw(painter, darker, pixels[first[count == pile]].tolist())


@lru_cache(maxsize=1024)
def _sprite(style: Style, density: float) -> QPixmap:
    side = math.ceil((style.size + style.width + 2) * density)
    sprite = QPixmap(side, side)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.scale(density, density)
        _draw(painter, style, [[side / density / 2] * 2])
    sprite.setDevicePixelRatio(density)
    return sprite


def _within_reach(pixels: Floats) -> Floats:
    return np.asarray(pixels[np.abs(pixels).sum(axis=1) < FARTHEST])


def stamp(painter: QPainter, style: Style, pixels: Floats) -> None:
    """SVG and PDF get shapes instead, which stay sharp when enlarged."""
    if painter.paintEngine().type() != QPaintEngine.Type.Raster:
        if len(pixels := _within_reach(pixels)) > CROWD:
            _draw_crowd(painter, style, pixels)
        else:
            _draw(painter, style, pixels.tolist())
        return
    sprite = _sprite(style, density := painter.device().devicePixelRatioF())
    if len(pixels) < FEW:
        half = sprite.width() / density / 2
        for x, y in pixels.tolist():
            if abs(x) + abs(y) < FARTHEST:
                painter.drawPixmap(round(x - half), round(y - half), sprite)
    elif len(pixels := _within_reach(pixels)):
        fragments = pg.Qt.internals.PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(pixels))
        fields = fragments.ndarray()  # centre, source rectangle, scale, rotation, opacity
        fields[:, :2] = pixels
        fields[:, 2:] = (0, 0, sprite.width(), sprite.height(), 1 / density, 1 / density, 0, 1)
        first, count = fragments.drawargs()
        painter.drawPixmapFragments(first, count, sprite)
