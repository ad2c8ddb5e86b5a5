"""The steps from a measurement to a prediction."""

import numpy as np

from engine.base.phrases import shorten
from engine.explanation.waterfall import Waterfall, WaterfallStep
from gui.plotting.axis import Scale
from gui.plotting.figures.profile import height_scale
from gui.plotting.plot import Plot

LONGEST_LABEL = 26  # letters
BAR = 0.32  # half its height


def _label(step: WaterfallStep) -> str:
    """Where a name and two levels would not fit, the levels say more than the name."""
    levels = step.text.removeprefix(shorten(step.inputs[0], 24)).strip() if step.inputs else ""
    is_long = len(step.text) > LONGEST_LABEL and " → " in levels and len(levels) > 9
    return levels if is_long else step.text


def waterfall(plot: Plot, found: Waterfall) -> None:
    """From the top down. Each step has its number at the right, so that they read as a sum."""
    why, colours, levels = found.why, plot.colours, found.levels
    repeats = len(found.neighbour.rows)
    origin = f"Mean of {repeats:,} rows" if repeats > 1 else found.origin
    names = [origin, *(_label(step) for step in found.steps), "Predicted"]
    shown = 0 if why.chances is None else int(why.value)
    plot.begin(height_scale(why.data, shown), Scale(levels=tuple(reversed(names))))
    places = np.arange(len(names))[::-1]
    plot.segments(levels, places[:-1], levels, places[1:], colours.muted, opacity=0.6)
    for step, place, before, after in zip(
        found.steps, places[1:-1], levels[:-1], levels[1:], strict=True
    ):
        colour = colours.accent if step.inputs else colours.muted
        plot.boxes(before, place - BAR, after, place + BAR, colour, 0.75)
    plot.dots([found.start], places[:1], colours.pull, size=10)
    plot.dots([found.end], places[-1:], colours.accent, size=13, symbol="d")
    low, high = float(levels.min()), float(levels.max())
    span = max(high - low, 0.1 if why.chances is not None else (why.high - why.low) / 20) or 1.0
    for place, number in zip(places, found.numbers(), strict=True):
        plot.side_note(place, number, colours.ink)
    plot.finish((low - 0.15 * span, low + span))
