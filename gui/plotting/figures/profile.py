"""The model along one column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Floats
from engine.base.phrases import listing, shorten
from engine.dataset import Dataset, Field
from engine.explanation.neighbours import Explanation
from engine.explanation.profile import Slice
from engine.planning.window import Layer
from engine.validation.errors import error_bars
from gui.plotting.axis import Scale
from gui.plotting.figures.campaign import limit_levels
from gui.plotting.figures.fit import MOST_BARS
from gui.plotting.measured import measured_rows, within_sight
from gui.plotting.plot import Plot
from gui.plotting.shading import spread_out

MOST_SHOWN, MOST_NEARBY = 600, 10  # rows, in a large plot and in a small one
FAINTEST = 0.4  # closeness of a row in a small plot
Limits = tuple[float, float]


@dataclass(frozen=True)
class PanelStyle:
    """Small plots share their axes' titles, and each result's heights."""

    heights: Limits
    is_small: bool = False  # the pane names the factor
    is_stacked: bool = False  # and the result
    is_leftmost: bool = True
    is_lowest: bool = True
    threshold: float | None = None
    follows_levels: bool = False  # the plot on its left is of a category


def height_scale(data: Dataset, shown: int) -> Scale:
    if not data.samples.outcome.is_numeric:
        return Scale(f"Chance of {shorten(data.target.levels[shown], 24)}", is_share=True)
    return Scale.of(data.target)


def height_range(
    data: Dataset, slices: list[Slice], marks: Sequence[float] = (), is_log: bool = False
) -> Limits:
    """The data and the `marks`, and the bands as far as they can be shown without squashing it."""
    if not data.samples.outcome.is_numeric:
        return -0.06, 1.06
    y = within_sight(data.samples.y, slices[0].is_doubted)
    scale, ends = (
        Scale(is_log=is_log),
        [e for s in slices for e in (s.low, s.high) if e is not None],
    )
    drawn = scale.place(np.concatenate(ends))
    low, high = _with_near_marks(scale.place(y), scale.place(marks))
    step = (high - low) / 6 or 1.0  # in steps, so that the axis keeps still during a drag

    def steps_beyond(places: Floats, most: int) -> Floats:
        least, greatest = np.fmin.reduce(places, initial=low), np.fmax.reduce(places, initial=high)
        return np.asarray(np.ceil((np.array([low - least, greatest - high]) / step).clip(0, most)))

    # An untried combination of measured settings may be predicted beyond every result.
    lines = [s.value[(s.grid >= s.measured[0]) & (s.grid <= s.measured[1])] for s in slices]
    for_lines = steps_beyond(scale.place(np.concatenate(lines)), 4)
    under, over = np.maximum(steps_beyond(drawn, 2 if len(slices) == 1 else 1), for_lines) + 0.25
    return scale.value_at(float(low - under * step)), scale.value_at(float(high + over * step))


def _with_near_marks(places: Floats, marks: Floats) -> Limits:
    """A limit that lies further off than the data is wide would flatten every line."""
    low, high = np.nanmin(places), np.nanmax(places)
    width = high - low or np.inf
    near = marks[(marks >= low - width) & (marks <= high + width)]
    return float(near.min(initial=low)), float(near.max(initial=high))


def layer_heights(layer: Layer) -> Limits:
    return height_range(layer.data, layer.slices, layer.goal.limits, layer.is_log)


def _beyond(plot: Plot, heights: Limits) -> Limits:
    """Well off the plot, below and above."""
    scale = plot.up.shown
    bottom, top = scale.place(heights).tolist()
    return scale.value_at(2 * bottom - top), scale.value_at(2 * top - bottom)


def curve(plot: Plot, data: Dataset, cut: Slice, title: str) -> None:
    """One large plot, with every row: the more like the anchor, the stronger."""
    is_log = data.samples.outcome.is_by_ratio and bool((data.samples.y > 0).all())
    field, heights = data.fields[cut.column], height_range(data, [cut], is_log=is_log)
    up = replace(height_scale(data, cut.shown), is_log=is_log)
    plot.begin(Scale.of(field, is_log=cut.is_log), up, title, _about_band(data, cut))
    x, y = _rows(data, cut)
    is_classic = len(data.features) == 1
    if is_classic and (bars := error_bars(data)) is not None and len(y) <= MOST_BARS:
        plot.segments(x, bars[0], x, bars[1], plot.colours.data, opacity=0.4)
    opacity = (0.08 if len(y) > 60 else 0.25) + 0.65 * cut.closeness
    opacity[np.argsort(-cut.closeness, kind="stable")[len(y) if is_classic else MOST_SHOWN :]] = 0
    label = "measured" if is_classic else "similar rows"
    measured_rows(plot, data, cut.is_doubted, y, x, label=label, opacity=opacity)
    _model(plot, field, cut, heights, is_keyed=True)
    _follow_selection(plot, cut)
    _finish(plot, field, cut, heights)


def _about_band(data: Dataset, cut: Slice) -> str:
    if not cut.is_for_new_group:
        return ""
    return f"The band is for a new {listing([field.noun for field in data.groups])}."


def panel(plot: Plot, field: Field, layer: Layer, place: int, style: PanelStyle) -> None:
    """One of the profiler's small plots. It has only the few rows that lie close to its line."""
    data, cut, goal, colours = layer.data, layer.slices[place], layer.goal, plot.colours
    across, up = Scale.of(field, is_log=cut.is_log), height_scale(data, cut.shown)
    across = replace(across, is_quiet=style.is_small, is_shared=not style.is_lowest)
    is_quiet = style.is_stacked or not style.is_leftmost
    # Slanted names take height from a plot, which can then neither borrow nor lend numbers.
    is_shared = not (style.is_leftmost or field.levels or style.follows_levels)
    up = replace(up, is_log=layer.is_log, is_quiet=is_quiet, is_shared=is_shared)
    plot.begin(across, up)
    left, right = (-0.5, len(field.levels) - 0.5) if field.levels else cut.grid[[0, -1]]
    for limit, end in zip((goal.low, goal.high), _beyond(plot, style.heights), strict=True):
        if limit is not None:
            plot.boxes(left, limit, right, end, colours.bad, 0.07)
    limit_levels(plot, goal, "")
    if style.threshold is not None:
        plot.level(style.threshold, colours.bad, "")
    if layer.is_target:
        near = np.argsort(-cut.closeness, kind="stable")[:MOST_NEARBY]
        near, (x, y) = near[cut.closeness[near] > FAINTEST], _rows(data, cut)
        plot.dots(x[near], y[near], colours.data, size=5, opacity=0.4)
    _model(plot, field, cut, style.heights, is_keyed=False)
    at = cut.anchor[[cut.column]]
    plot.dots(at, cut.at_anchor[:1], colours.accent, size=12, symbol="d", outline=colours.paper)
    _finish(plot, field, cut, style.heights)


def _rows(data: Dataset, cut: Slice) -> tuple[Floats, Floats]:
    x = spread_out(cut.places, bool(data.fields[cut.column].levels))
    if data.samples.outcome.is_numeric:
        return x, data.samples.y
    return x, (data.samples.y == cut.shown).astype(float)


def _model(plot: Plot, field: Field, cut: Slice, heights: Limits, is_keyed: bool) -> None:
    colours, grid, (floor, ceiling) = plot.colours, cut.grid, _beyond(plot, heights)
    value, names = cut.value.clip(floor, ceiling), ("model", "90% band") if is_keyed else ("", "")
    band = [end.clip(floor, ceiling) for end in (cut.low, cut.high) if end is not None]
    is_open = ~cut.is_forbidden
    if field.levels:
        if band:
            plot.boxes(grid - 0.36, band[0], grid + 0.36, band[1], colours.accent, 0.16)
        for rows, colour, width in ((is_open, colours.accent, 2), (~is_open, colours.muted, 1)):
            plot.segments(
                grid[rows] - 0.36, value[rows], grid[rows] + 0.36, value[rows], colour, width
            )
        plot.key("━━", colours.accent, names[0])
    else:
        if np.isfinite(cut.measured[0]):
            lefts, rights = [grid[0], cut.measured[1]], [cut.measured[0], grid[-1]]
            plot.boxes(lefts, floor, rights, ceiling, colours.muted, 0.08)
        if band:
            plot.band(grid, band[0], band[1], colours.accent, names[1])
        if not is_open.all():
            label = "breaks a rule" if is_keyed else ""
            plot.line(grid, value, colours.muted, label, width=1, dashed=True)
        plot.line(grid, np.where(is_open, value, np.nan), colours.accent, names[0])
    at = cut.anchor[[cut.column]]
    plot.segments(at, [floor], at, [ceiling], colours.accent, opacity=0.45)


def _follow_selection(plot: Plot, cut: Slice) -> None:
    def place_of(why: Explanation) -> tuple[float, float]:
        if plot.selection and plot.selection.spot is not None:  # `why` trails behind a drag
            return cut.anchor[cut.column], cut.at_anchor[0]
        return why.x[cut.column], why.value if why.chances is None else why.chances[cut.shown]

    plot.place_of = place_of


def _finish(plot: Plot, field: Field, cut: Slice, heights: Limits) -> None:
    grid, at = cut.grid, float(cut.anchor[cut.column])
    plot.cursor_at = (float(grid[0]) if np.isnan(at) else at, sum(heights) / 2)
    plot.finish(None if field.levels or grid[0] == grid[-1] else (grid[0], grid[-1]), heights)
