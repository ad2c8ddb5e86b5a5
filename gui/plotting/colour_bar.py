"""The key to a map's colours: a strip of bands beside the plot, with an axis of its own."""

from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from gui.plotting.axis import Axis, Scale

GAP, STRIP = 10, 12  # pixels


@dataclass(frozen=True)
class Bands:
    scale: Scale
    edges: tuple[float, ...]  # placed on the scale, rising; one more than the colours
    colours: tuple[str, ...]


class ColourBar(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.axis = Axis("right")
        self.bands: Bands | None = None
        self.adopt(None, "")

    def adopt(self, bands: Bands | None, ink: str) -> None:
        self.bands = bands
        self.setFixedWidth(GAP + STRIP if bands else 0)
        self.axis.setVisible(bands is not None)
        if bands:
            self.axis.adopt(bands.scale, ink, ink)
            self.axis.setRange(bands.edges[0], bands.edges[-1])
        self.update()

    def fit(self, room: float) -> float:
        """Lay the axis out along so many pixels. Returns the width of the whole bar."""
        if not self.bands:  # its axis is hidden, but still has a width
            return 0.0
        self.axis.fit(room, self.bands.edges[0], self.bands.edges[-1])
        return float(self.maximumWidth() + self.axis.maximumWidth())

    def paint(self, painter: QPainter, *_: Any) -> None:
        if bands := self.bands:
            low, high = bands.edges[0], bands.edges[-1]
            for edge, colour in zip(bands.edges, bands.colours, strict=False):
                height = self.height() * (high - edge) / (high - low)  # overlapped: no seams
                painter.fillRect(QRectF(GAP, 0, STRIP, height), QColor(colour))
