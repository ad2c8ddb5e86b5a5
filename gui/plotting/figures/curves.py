"""A result that is a curve: as predicted with its band, among its limits or its neighbours."""

from collections.abc import Sequence

import numpy as np

from engine.dataset import Dataset
from engine.explanation.curves import CurveAmongRuns
from engine.explanation.prediction import Curves
from engine.planning.objective import Objective
from gui.plotting.axis import Scale
from gui.plotting.canvas import Canvas

BAR_SHARE = 0.15  # of the results' range: the length of the bar beyond a limit
MOST_RUNS = 60  # drawn at once


def _begin(canvas: Canvas, data: Dataset, title: str = "") -> None:
    assert data.axis is not None
    is_log = data.samples.outcome.is_by_ratio and bool((data.samples.y > 0).all())
    canvas.begin(Scale.of(data.axis), Scale.of(data.target, is_log=is_log), title)


def _predicted(canvas: Canvas, found: Curves, band: str = "90% band") -> None:
    colour = canvas.colours.accent
    canvas.band(found.at, found.low[0], found.high[0], colour, band)
    canvas.line(found.at, found.value[0], colour, "predicted")
    canvas.include(y=np.append(found.low, found.high))


def with_goals(
    canvas: Canvas, data: Dataset, found: Curves, goals: Sequence[Objective], at: float | None
) -> None:
    """The curve through one setting. `at` marks the place that the other plots are of."""
    _begin(canvas, data)
    colours = canvas.colours
    canvas.include(y=data.samples.y)  # so that the axis keeps still during a drag
    _predicted(canvas, found)
    reach = BAR_SHARE * float(np.ptp(data.samples.y))
    for one in goals:
        place, goal = [one.data.target.at], one.goal
        for limit, side in ((goal.low, -1), (goal.high, 1)):
            if limit is not None:  # the curve has to miss the bar
                ends = np.array([limit, limit + side * reach])
                if canvas.up.shown.is_log:
                    ends[1] = limit * 2.0**side
                canvas.segments(place, ends[:1], place, ends[1:], colours.bad, 4)
                canvas.include(place, [limit])
        if goal.kind == "value":
            canvas.dots(place, [goal.value], colours.good, size=12, symbol="x")
    if any(one.goal.limits for one in goals):
        canvas.key("┃", colours.bad, "out of spec")
    if any(one.goal.kind == "value" for one in goals):
        canvas.key("✕", colours.good, "aim")
    if at is not None:
        height = np.interp([at], found.at, found.value[0])
        canvas.dots([at], height, colours.accent, size=12, symbol="d", outline=colours.paper)
    canvas.finish()


def among_runs(canvas: Canvas, found: CurveAmongRuns) -> None:
    data, colours = found.why.data, canvas.colours
    along, y = data.samples.along, data.samples.y
    listed = [one.rows[0] for one in found.why.neighbours]
    _begin(canvas, data)
    for place, rows in reversed(list(enumerate(found.neighbours))):
        colour = colours.muted if place else colours.pull
        named = next((row for row in listed if row in rows), rows[0])  # one that Why lists
        label = f"row {data.number_text(named)}" if not place else "others"
        canvas.line(along[rows], y[rows], colour, label if place < 2 else "", width=1.0)
        canvas.dots(along[rows], y[rows], colour, size=4)
    _predicted(canvas, found.predicted, band="")  # a second line of keys would squeeze the plot
    if found.own is not None:
        canvas.dots(along[found.own], y[found.own], colours.ink, "measured", size=6)
    canvas.finish()


def every_run(canvas: Canvas, data: Dataset) -> None:
    samples, colours = data.samples, canvas.colours
    _begin(canvas, data, "The runs as measured")
    runs = samples.rows_of_runs
    for place, rows in enumerate(runs[:: -(-len(runs) // MOST_RUNS)]):
        label = "" if place else "a run"
        canvas.line(samples.along[rows], samples.y[rows], colours.data, label, width=0.7)
    canvas.finish()
