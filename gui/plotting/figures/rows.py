"""The rows themselves: on a map, older against newer, and which columns go together."""

import numpy as np

from engine.base.phrases import percent
from engine.dataset import Dataset
from engine.explanation.embedding import Colouring, Embedding
from engine.validation.drift import Shift
from gui.plotting.axis import Scale
from gui.plotting.measured import mark_rows
from gui.plotting.plot import Plot
from gui.plotting.shading import (
    SIGNED,
    colours_about_zero,
    colours_for,
    error_scale,
    shaded,
    spread_out,
    title_of_misses,
)


def embedding(plot: Plot, data: Dataset, found: Embedding, colouring: Colouring) -> None:
    field, values = colouring.field, colouring.values
    plot.begin(
        Scale(f"Main direction (the two hold {percent(found.shown)} of the spread)"),
        Scale("Second direction"),
        field.name if field.levels else "",
    )
    if colouring.is_signed and not field.levels:
        colours = colours_about_zero(plot, error_scale(data, title_of_misses(data)), values)
    else:
        is_log = field == data.target and data.samples.outcome.is_by_ratio
        colours = colours_for(plot, field, values, is_log=is_log)
    plot.rows(
        data,
        found.places[:, 0],
        found.places[:, 1],
        colours,
        opacity=np.full(len(values), 0.8),
    )
    mark_rows(plot, data.samples.side, found.is_doubted, *found.places.T)
    plot.place_of = lambda why: None if why.row is not None else tuple(found.locate(why.x[None])[0])
    plot.finish()


def associations(plot: Plot, data: Dataset, found: Embedding) -> None:
    names = tuple(data.fields[column].name for column in found.columns)
    numbered = tuple(f"{name}  {place + 1}" for place, name in enumerate(names))
    numbers = tuple(str(place + 1) for place in range(len(names)))
    plot.begin(
        Scale("Column", numbers),
        Scale(levels=numbered[::-1]),
        "Which go together",
    )
    scale, values = Scale("Opposed (−1) to together (1)"), found.associations[:, ::-1]
    colours = np.reshape(shaded(plot, values.ravel(), scale, -1, 1, SIGNED), values.shape)
    for colour in np.unique(colours).tolist():
        x, y = np.nonzero(colours == colour)
        plot.boxes(x - 0.48, y - 0.48, x + 0.48, y + 0.48, colour)
    plot.finish()


def shift(plot: Plot, data: Dataset, found: Shift) -> None:
    if found.column is not None:
        across = Scale.of(data.fields[found.column])
    elif data.samples.outcome.is_numeric:
        across = error_scale(data, title_of_misses(data))
    else:
        across = Scale("Misjudged (1) or not (0)")
    plot.begin(across, Scale(levels=("newer", "older")))
    for place, (values, colour) in enumerate(
        ((found.newer, plot.colours.accent), (found.older, plot.colours.data))
    ):
        heights = spread_out(np.full(len(values), float(place)), True, 1)
        plot.dots(spread_out(values, bool(across.levels)), heights, colour, size=6, opacity=0.6)
        if not across.levels and not np.isnan(values).all():
            middle = [np.nanmean(values)]
            plot.segments(middle, [place - 0.4], middle, [place + 0.4], plot.colours.ink, 2.0)
    plot.key("│", plot.colours.ink, "" if across.levels else "average")
    plot.finish()
