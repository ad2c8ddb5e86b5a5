"""Values as colours, and the helpers that figures share.

No ramp holds purple or orange, which mean a row's negative and positive share of a prediction.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyqtgraph as pg

from engine.base import Floats
from engine.dataset import Dataset, Field
from gui.plotting.axis import Scale
from gui.plotting.canvas import Canvas
from gui.plotting.colour_bar import Bands
from gui.theme import SERIES

STEPS = 32  # of a ramp that colours dots or cells: each costs a sprite or a path


@dataclass(frozen=True)
class Ramp:
    """A stretch of one of pyqtgraph's colour maps."""

    name: str
    start: float = 0.0
    end: float = 1.0

    def colours(self, count: int) -> tuple[str, ...]:
        places = np.linspace(self.start, self.end, count) if count > 1 else np.array([0.6])
        found = pg.colormap.get(self.name).map(places).tolist()
        return tuple(f"#{red:02x}{green:02x}{blue:02x}" for red, green, blue, _ in found)


RISING, FALLING = Ramp("viridis", 0.3, 1.0), Ramp("viridis", 1.0, 0.3)
SIGNED = Ramp("CET-CBD1")  # blue, through grey, to olive


def shaded(
    canvas: Canvas, values: Floats, scale: Scale, low: float, high: float, ramp: Ramp = RISING
) -> list[str]:
    """A colour for each value, keyed by a colour bar on the canvas. A blank is grey."""
    edges, colours = (
        np.linspace(low, high if high > low else low + 1, STEPS + 1),
        ramp.colours(STEPS),
    )
    canvas.bands = Bands(scale, tuple(edges.tolist()), colours)
    steps = np.where(np.isnan(values), STEPS, np.digitize(values, edges[1:-1]))
    palette = (*colours, canvas.colours.muted)
    return [palette[step] for step in steps.tolist()]


def colours_for(canvas: Canvas, field: Field, values: Floats, *, is_log: bool = False) -> list[str]:
    """One per value, with their key added to the canvas."""
    if field.levels:
        for level, colour in zip(field.levels, SERIES, strict=False):
            canvas.key("●", colour, level)
        if len(field.levels) > len(SERIES):
            canvas.key("●", canvas.colours.muted, "others")
        return [
            SERIES[int(code)] if code < len(SERIES) else canvas.colours.muted for code in values
        ]
    scale = Scale.of(field, is_log=is_log and not (values <= 0).any())
    places = scale.place(values)
    low, high = (float(np.nan_to_num(end.reduce(places))) for end in (np.fmin, np.fmax))
    return shaded(canvas, places, scale, low, high)


def colours_about_zero(canvas: Canvas, scale: Scale, values: Floats) -> list[str]:
    reach = float(np.nan_to_num(np.fmax.reduce(np.abs(values))))
    return shaded(canvas, values, scale, -reach, reach, SIGNED)


def spread_out(values: Floats, is_category: bool, seed: int = 0, reach: float = 0.28) -> Floats:
    """Rows of one level are jittered, so that they do not hide each other."""
    return (
        values + np.random.default_rng(seed).uniform(-reach, reach, len(values))
        if is_category
        else values
    )


def added_error_scale(data: Dataset, title: str) -> Scale:
    """For the difference between two errors, in the unit of the table that stands beside it."""
    if not data.samples.outcome.is_numeric:
        return Scale(f"{title} (share misjudged)", is_share=True)
    return Scale(Field(title, data.samples.outcome.error_unit(data.target.unit)[0]).title)


def error_scale(data: Dataset, title: str, *, is_log: bool = False) -> Scale:
    """Misses that are ratios read as factors, as in the verdict. They are logarithms already."""
    if data.samples.outcome.is_by_ratio:
        return Scale(f"{title} (factor)", is_factor=True)
    return replace(added_error_scale(data, title), is_log=is_log)


def title_of_misses(data: Dataset) -> str:
    return "Measured ÷ predicted" if data.samples.outcome.is_by_ratio else "Measured − predicted"
