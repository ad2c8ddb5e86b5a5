"""Draw lines, bands, boxes, dots and notes, in the data's own units."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QPainterPath

from engine.base import Floats
from gui.plotting.axis import Scale
from gui.plotting.frame import Frame
from gui.plotting.marks import BarNumbers, Dots, Fill, Level, Note, SideNote, Stroke, Tag

MARKS = {"o": "●○", "d": "◆◇", "star": "★☆", "x": "✕✕", "s": "■□"}  # filled, and hollow
MARKS |= {"up": "↑↑", "down": "↓↓", "left": "←←", "right": "→→"}
SHADES = 12  # of opacity: each costs a sprite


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
        path = pg.arrayToQPath(*self.placed(x, y), connect="finite")
        self.add(Stroke(colour, path, width, dashed))
        self.key("╍╍" if dashed else "━━", colour, label)
        if fit:
            self.include(x, y)

    def level(self, y: float, colour: str, label: str) -> None:
        self.add(Level(colour, float(self.up.shown.place(y))))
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
        self.add(Stroke(colour, pairs_path(*ends), width, False, opacity))

    def band(
        self, x: Any, low: Any, high: Any, colour: str, label: str = "", opacity: float = 0.16
    ) -> None:
        outline = self.placed(np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]]))
        path = pg.arrayToQPath(outline[0], np.nan_to_num(outline[1], nan=-300))
        self.add(Fill(colour, path, opacity))
        self.key("■", colour, label, 0.4)

    def boxes(
        self, left: Any, bottom: Any, right: Any, top: Any, colour: str, opacity: float = 1.0
    ) -> None:
        path = QPainterPath()
        corners = np.broadcast_arrays(
            *map(np.atleast_1d, (*self.placed(left, bottom), *self.placed(right, top)))
        )
        for x, y, to_x, to_y in zip(*corners, strict=True):
            path.addRect(QRectF(x, y, to_x - x, to_y - y))
        self.add(Fill(colour, path, opacity))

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
        if isinstance(colour, str) and isinstance(opacity, float):
            self.add(Dots(colour, places, size, opacity, symbol, outline))
        else:
            names, hue = np.unique(colour, return_inverse=True)
            shade = np.ceil(SHADES * np.broadcast_to(opacity, len(places)) - 1e-9).astype(int)
            kinds = shade * len(names) + hue
            for kind in np.unique(kinds[shade > 0]).tolist():
                name, strength = str(names[kind % len(names)]), kind // len(names) / SHADES
                self.add(Dots(name, places[kinds == kind], size, strength, symbol, outline))
        if isinstance(colour, str):
            is_hollow = colour == self.colours.paper
            self.key(MARKS[symbol][is_hollow], outline if is_hollow else colour, label)
        self.include(x, y)

    def note(
        self,
        x: float,
        y: float,
        text: str,
        colour: str,
        anchor: tuple[float, float] = (0.5, 0.5),
        *,
        size: float = 1.0,
        bold: bool = False,
        room: float = 0.0,
    ) -> None:
        """With `room`, a width along the bottom axis, it is shown only where it fits."""
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * size)
        font.setBold(bold)
        self.add(Note(colour, text, QPointF(*map(float, self.placed(x, y))), anchor, font, room))

    def tag(self, x: float, y: float, text: str, anchor: tuple[float, float]) -> None:
        """A note for a map, whose colours are the same in both themes."""
        place = QPointF(*map(float, self.placed(x, y)))
        self.add(Tag("#000000", text, place, anchor, QFont(self.font())))

    def bar_numbers(self, numbers: Sequence[tuple[float, float, str]], colour: str) -> None:
        """Each is the end of a bar that starts at zero, and its text. The longest come first."""
        font, notes = QFont(self.font()), []
        for x, y, text in sorted(numbers, key=lambda number: -abs(number[1])):
            end = QPointF(*map(float, self.placed(x, y)))
            notes.append(Note(colour, text, end, (0.5, 1.0 if y >= 0 else 0.0), font))
        self.add(BarNumbers(colour, notes))

    def side_note(self, y: float, text: str, colour: str) -> None:
        """To the right of all that is drawn, however narrow the plot is."""
        self.add(SideNote(colour, text, float(self.up.shown.place(y)), QFont(self.font())))


def pairs_path(x: Floats, y: Floats, to_x: Floats, to_y: Floats) -> QPainterPath:
    known = np.isfinite(x + y + to_x + to_y)
    across, up = (np.column_stack([a[known], b[known]]).ravel() for a, b in ((x, to_x), (y, to_y)))
    path: QPainterPath = pg.arrayToQPath(across, up, connect="pairs")
    return path
