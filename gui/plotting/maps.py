"""A value over two axes, as filled contours: smooth on screen, and vectors in a file.

Every function takes a grid, `x` (across,) and `y` (up,), evenly placed on the plot's axes, and an
array (across, up) over it. Along a category's axis the grid holds level codes, and each level is
a strip of its own.
"""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from contourpy import ContourGenerator, contour_generator
from PySide6.QtGui import QColor, QPainterPath

from engine.base import Bools, Floats
from gui.plotting.axis import Scale
from gui.plotting.canvas import Canvas
from gui.plotting.colour_bar import Bands
from gui.plotting.marks import Fill, Stroke
from gui.plotting.shading import RISING, Ramp

FINE = 100  # points along an axis, at which a contour shows no corners
MOST_BANDS = 14
HALF_STRIP = 0.48
BLUR = 0.8  # grid steps; rounds the staircase edge of a region
LABEL_MARGIN, LABEL_GAP = 0.07, 0.13  # shares of the map


class _MapGrid:
    def __init__(self, canvas: Canvas, x: Floats, y: Floats) -> None:
        self.coarse = canvas.placed(x, y)
        self.is_strips = [
            bool(axis.shown.levels) or places[0] == places[-1]
            for axis, places in zip((canvas.across, canvas.up), self.coarse, strict=True)
        ]
        self.zoom = [
            1 if is_strips else max(FINE / len(places), 1)
            for is_strips, places in zip(self.is_strips, self.coarse, strict=True)
        ]

    def contours(self, values: Floats, blur: float = 0.0) -> ContourGenerator:
        """Of a cubic spline through the values, which must all be finite."""
        from scipy import ndimage

        widths = [0 if is_strips else blur for is_strips in self.is_strips]
        fine = ndimage.zoom(ndimage.gaussian_filter(values, widths), self.zoom, mode="nearest")
        fine, places = fine.clip(values.min(), values.max()), []
        for axis, coarse in enumerate(self.coarse):
            if self.is_strips[
                axis
            ]:  # each level's two edges, and a blank that parts it from the next
                places.append((coarse[:, None] + [-HALF_STRIP, HALF_STRIP, 0.5]).ravel())
                fine = fine.repeat(3, axis)
                np.moveaxis(fine, axis, 0)[2::3] = np.nan
            else:
                places.append(np.linspace(coarse[0], coarse[-1], fine.shape[axis]))
        return contour_generator(places[0], places[1], fine.T, corner_mask=False)


def surface(
    canvas: Canvas,
    x: Floats,
    y: Floats,
    values: Floats,
    scale: Scale,
    limits: tuple[float, float] | None = None,
    ramp: Ramp = RISING,
    *,
    labelled: bool = True,
) -> None:
    """Bands between labelled contours, with their colour bar. NaN stays blank.

    The colours span `limits`, or else the values. Values beyond take the nearest end's colour.
    """
    heights = scale.place(values)
    canvas.include(x, y)
    if not (known := heights[np.isfinite(heights)]).size:
        return
    low, high = map(float, scale.place(limits) if limits else (known.min(), known.max()))
    if high - low <= 1e-9 * abs(high):
        low, high = low - (margin := 0.05 * abs(high) or 1.0), high + margin
    levels = _levels(scale, low, high)
    colours = ramp.colours(len(levels) + 1)
    canvas.bands = Bands(scale, (low, *levels, high), colours)
    grid = _MapGrid(canvas, x, y)
    contours = grid.contours(_without_blanks(heights))
    for level, colour in zip((-np.inf, *levels), colours, strict=True):  # overlapped: no seams
        canvas.add(Fill(colour, _above(contours, level)))
    lines = [_lines(contours, level) for level in levels]
    canvas.add(Stroke("#000000", _path([line for own in lines for line in own]), opacity=0.22))
    is_blank = ~np.isfinite(heights)
    if labelled and not any(grid.is_strips):
        texts = scale.tick_texts(levels, 1.0)
        _label(canvas, grid, is_blank, list(zip(lines, texts, colours[1:], strict=True)))
    veil(canvas, x, y, is_blank, canvas.colours.paper, opacity=1.0)


def veil(
    canvas: Canvas,
    x: Floats,
    y: Floats,
    where: Bools,
    colour: str,
    label: str = "",
    opacity: float = 0.6,
) -> None:
    """Tint a region, with a smooth edge. An empty region gets no key."""
    canvas.include(x, y)
    if where.any():
        grid = _MapGrid(canvas, x, y)
        region = _above(grid.contours(where.astype(float), BLUR * _is_broad(where)), 0.5)
        canvas.add(Fill(colour, region, opacity))
        if colour == canvas.colours.paper:
            canvas.key("□", canvas.colours.muted, label)
        else:
            canvas.key("■", colour, label, min(opacity + 0.2, 1))


def contour(
    canvas: Canvas,
    x: Floats,
    y: Floats,
    values: Floats,
    level: float,
    colour: str,
    label: str = "",
    *,
    dashed: bool = False,
) -> None:
    """The line along which the values equal `level`. With no such line there is no key."""
    if not np.isfinite(values).any():
        return
    if lines := _lines(_MapGrid(canvas, x, y).contours(_without_blanks(values)), level):
        canvas.add(Stroke(colour, _path(lines), 2.0, dashed))
        canvas.key("╍╍" if dashed else "━━", colour, label)


def ink_on(colour: str) -> str:
    return "#000000" if QColor(colour).greenF() > 0.6 else "#ffffff"


def _levels(scale: Scale, low: float, high: float) -> list[float]:
    """Round values. A log scale's ticks are too sparse, so it gets even steps, to two digits."""
    if scale.is_log and high - low > 0.3:
        steps = np.logspace(low, high, MOST_BANDS)[1:-1]
        places = np.unique(scale.place([float(f"{step:.2g}") for step in steps])).tolist()
    elif scale.is_factor and low > 0:  # finest where the error is least
        places = np.geomspace(low, high, MOST_BANDS)[1:-1].tolist()
    else:
        places = scale.ticks(low, high, MOST_BANDS)[1]
    return [place for place in places if low < place < high]


def _is_broad(where: Bools) -> bool:
    """Whether a region and its surroundings both survive blurring, which erases slivers."""
    from scipy import ndimage

    return all(
        ndimage.binary_opening(part, np.ones((2, 2))).sum() >= 0.8 * part.sum()
        for part in (where, ~where)
    )


def _without_blanks(values: Floats) -> Floats:
    """Each blank takes the nearest value, so that a spline can pass through."""
    from scipy import ndimage

    nearest = ndimage.distance_transform_edt(
        ~np.isfinite(values), return_distances=False, return_indices=True
    )
    return np.asarray(values[tuple(nearest)])


def _lines(contours: ContourGenerator, level: float) -> list[Floats]:
    return [np.asarray(line) for line in contours.lines(level)]


def _above(contours: ContourGenerator, level: float) -> QPainterPath:
    polygons, offsets = contours.filled(level, np.inf)[:2]
    return _path(
        [
            ring
            for points, starts in zip(polygons, offsets, strict=True)
            for ring in np.split(np.asarray(points), np.asarray(starts)[1:-1])
        ]
    )


def _path(lines: Sequence[Floats]) -> QPainterPath:
    path = QPainterPath()
    for line in lines:
        path.addPath(pg.arrayToQPath(*line.T))
    return path


def _label(
    canvas: Canvas, grid: _MapGrid, is_blank: Bools, levels: list[tuple[list[Floats], str, str]]
) -> None:
    """Write each level's value on its longest line, away from edges, blanks and other labels."""
    origin, corner = (np.array([places[end] for places in grid.coarse]) for end in (0, -1))
    taken = np.full((1, 2), np.inf)
    for lines, text, colour in levels:
        if not lines:
            continue
        line = max(lines, key=len)
        shares = (line - origin) / (corner - origin)
        cells = (shares * np.subtract(is_blank.shape, 1)).round().astype(int)
        is_free = (
            (np.abs(shares - 0.5).max(axis=1) < 0.5 - LABEL_MARGIN)
            & (np.abs(shares[:, None] - taken).max(axis=2).min(axis=1) > LABEL_GAP)
            & ~is_blank[cells[:, 0], cells[:, 1]]
        )
        if len(free := np.flatnonzero(is_free)) > FINE // 10:
            middle = free[len(free) // 2]
            taken = np.vstack([taken, shares[middle]])
            across, up = line[middle].tolist()
            at = canvas.across.shown.value_at(across), canvas.up.shown.value_at(up)
            canvas.note(*at, text, ink_on(colour), size=0.9)
