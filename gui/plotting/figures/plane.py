"""The model over two columns, with the spec limits and the chance of meeting them."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import Literal

import numpy as np

from engine.base import Floats
from engine.base.phrases import figure, shorten
from engine.dataset import Dataset
from engine.explanation.alignment import in_order_of
from engine.explanation.neighbours import Explanation
from engine.explanation.plane import HEIGHT, Plane, Triangle
from engine.explanation.profile import Profiler
from engine.planning.window import WindowMap
from engine.wording.advice import held_text
from gui.plotting import maps
from gui.plotting.axis import Scale
from gui.plotting.figures.profile import MOST_SHOWN, height_scale
from gui.plotting.measured import mark_rows
from gui.plotting.plot import Plot
from gui.plotting.shading import spread_out

Shown = Literal["prediction", "uncertainty", "chance"]
LIMIT_COLOURS = ("#d7191c", "#f768c1", "#9c5a1a", "#777777")  # seen on the ramp and in both themes
AROUND_TRIANGLE = ((-0.3, 1.3), (-0.09, HEIGHT + 0.09))


def plane(
    plot: Plot,
    profiler: Profiler,
    window: WindowMap,
    shown: Shown,
    on_top: Callable[[], None] = lambda: None,
) -> None:
    data, found, colours = profiler.data, window.plane, plot.colours
    mixed = [m.columns.tolist() for c in found.columns if (m := profiler.mixture_of(c))]
    following = set(profiler.metadata.ranking) - set(profiler.settable) - {data.samples.axis}
    held = held_text(data, found.anchor, "Held at", [*found.columns, *following, *chain(*mixed)])
    fields, grids = [data.fields[c] for c in found.columns], (found.across, found.up)
    if found.triangle:
        plot.begin(Scale(is_bare=True), Scale(is_bare=True), caption=held)
    else:
        across, up = (Scale.of(f, is_log=log) for f, log in zip(fields, found.is_log, strict=True))
        plot.begin(across, up, caption=held)
    _shade(plot, data, window, shown)
    is_outside = (found.is_outside | found.is_beyond) & ~found.is_forbidden
    maps.veil(plot, *grids, is_outside, colours.paper, "faded: outside the data or ranges", 0.5)
    for index, (one, values) in enumerate(window.limited.items()):
        target, colour = one.data.target, LIMIT_COLOURS[index % len(LIMIT_COLOURS)]
        for limit, sign in ((one.goal.low, "≥"), (one.goal.high, "≤")):
            if limit is not None:
                label = f"{shorten(target.name, 20)} {sign} {target.amount(limit)}"
                maps.contour(plot, *grids, values, limit, colour, label, dashed=sign == "≥")
    maps.veil(plot, *grids, found.is_forbidden, colours.rule, "breaks a rule", 0.92)
    if found.triangle:
        _triangle(plot, data, found, found.triangle)
    _rows(plot, profiler, found)
    _failed_runs(plot, data, found, window.failed)
    on_top()
    if found.triangle:
        plot.finish(*AROUND_TRIANGLE)
    else:
        ends = [
            None if f.levels or g[0] == g[-1] else (g[0], g[-1])
            for f, g in zip(fields, grids, strict=True)
        ]
        plot.finish(*ends)


def _shade(plot: Plot, data: Dataset, window: WindowMap, shown: Shown) -> None:
    found = window.plane
    scale, grids = height_scale(data, found.shown), (found.across, found.up)
    if data.samples.outcome.is_by_ratio and not (found.value <= 0).any():
        scale = replace(scale, is_log=True)
    if shown == "chance" and window.chance is not None:
        scale = Scale("Chance in spec", is_share=True)
        maps.surface(plot, *grids, window.chance, scale, (0, 1), labelled=False)
    elif shown == "uncertainty":
        maps.surface(
            plot, *grids, found.reach, replace(scale, title=f"Uncertainty of {scale.title}")
        )
    else:
        supported = found.value[found.is_supported]
        limits = (supported.min(), supported.max()) if len(supported) > 1 else None
        maps.surface(plot, *grids, found.value, scale, limits, labelled=not found.triangle)


def _rows(plot: Plot, profiler: Profiler, found: Plane) -> None:
    data, is_doubted = profiler.data, profiler.model.is_doubted
    x, y = (spread_out(found.rows[:, c], bool(data.fields[c].levels), c) for c in found.columns)
    x, y = found.triangle.places(x, y) if found.triangle else (x, y)
    some, colours = np.random.default_rng(0).permutation(len(x))[:MOST_SHOWN], plot.colours
    label = "measured" if len(some) == len(x) else "a sample of the rows"
    plot.dots(x[some], y[some], colours.paper, label, size=4, opacity=0.7, outline=colours.muted)
    mark_rows(
        plot,
        data.samples.side[some],
        is_doubted[some],
        x[some],
        y[some],
        is_small=True,
        is_on_shade=True,
    )
    plot.data, plot.points = data, np.column_stack([x, y])

    def selected(why: Explanation) -> tuple[float, float]:
        spot = plot.selection.spot if plot.selection else None  # `why` trails behind a drag
        return found.place(spot if spot is not None and len(spot) == len(why.x) else why.x)

    plot.cursor_at, plot.place_of = found.place(found.anchor), selected


def _failed_runs(plot: Plot, data: Dataset, found: Plane, failed: Floats) -> None:
    if not len(failed):
        return
    failed = in_order_of(data, failed, found.anchor)
    x, y = (spread_out(failed[:, c], bool(data.fields[c].levels), c) for c in found.columns)
    x, y = found.triangle.places(x, y) if found.triangle else (x, y)
    plot.dots(x, y, plot.colours.bad, "failed", size=9, symbol="s", outline=plot.colours.paper)


def _triangle(plot: Plot, data: Dataset, found: Plane, triangle: Triangle) -> None:
    """Cover what lies outside it, then rule and name its sides."""
    colours, beyond = plot.colours, 0.02
    edge = np.array([-beyond, 0, 0.5, 1, 1 + beyond])
    plot.band(
        edge, np.array([0, 0, HEIGHT, 0, 0]), np.full(5, HEIGHT + beyond), colours.paper, opacity=1
    )
    rest = data.fields[triangle.rest[0]]
    rest = rest if len(triangle.rest) == 1 else replace(rest, name="Others")
    fields = (*(data.fields[column] for column in found.columns), rest)
    corners = np.array([[1, 0], [0.5, HEIGHT], [0, 0]])
    plot.line(corners[[0, 1, 2, 0], 0], corners[[0, 1, 2, 0], 1], colours.muted, width=1)
    # Each part is numbered along the side that leads to its corner, going anticlockwise.
    beside_side, beside_corner = (
        ((0.5, 0), (-0.3, 0.5), (1.3, 0.5)),
        ((-0.1, 0.5), (0.5, 1), (1.1, 0.5)),
    )
    for part, (corner, least) in enumerate(zip(corners, triangle.least, strict=True)):
        amounts = np.array(Scale().ticks(least, least + triangle.spare, 6)[1])
        amounts = amounts[np.abs((amounts - least) / triangle.spare - 0.5) < 0.42]
        shares = ((amounts - least) / triangle.spare)[:, None]
        starts, ends = (shares * corner + (1 - shares) * corners[(part + k) % 3] for k in (2, 1))
        plot.segments(starts[:, 0], starts[:, 1], ends[:, 0], ends[:, 1], "#000000", opacity=0.12)
        for amount, (x, y) in zip(amounts, starts, strict=True):
            plot.note(x, y, figure(amount, 6), colours.muted, beside_side[part], size=0.9)
        name = f"{shorten(fields[part].name, 22)} {fields[part].amount(least + triangle.spare)}"
        plot.note(corner[0], corner[1], name, colours.ink, beside_corner[part])
