"""Rows by their results: a bound is an arrow from its limit, and a doubted row is crossed."""

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.base.phrases import figure
from engine.dataset import Dataset
from gui.plotting.plot import Plot

FAR, EDGE = 0.5, 0.12  # of the other rows' range: when a doubted row is off the plot, and where
MOST_NOTED = 3


def within_sight(values: Floats, is_doubted: Bools, is_log: bool = False) -> Floats:
    """A slipped decimal would squeeze all the other rows into a corner, so it goes to the edge."""
    if is_log:
        return np.where(values > 0, values, values[values > 0].min() / 2)
    usual = values[~is_doubted]
    low, high, span = usual.min(), usual.max(), np.ptp(usual)
    is_far = is_doubted & ((values < low - FAR * span) | (values > high + FAR * span))
    return np.where(is_far, values.clip(low - EDGE * span, high + EDGE * span), values)


def measured_rows(
    plot: Plot,
    data: Dataset,
    is_doubted: Bools,
    results: Floats,
    others: Floats,
    *,
    is_across: bool = False,
    label: str = "",
    opacity: Floats | None = None,
) -> None:
    """`results` run up the plot, or across it, and `others` the other way."""
    shown = within_sight(results, is_doubted, (plot.across if is_across else plot.up).shown.is_log)
    x, y = (shown, others) if is_across else (others, shown)
    plot.rows(data, x, y, label=label, opacity=opacity)
    is_drawn = np.ones(len(x), bool) if opacity is None else opacity > 0
    side = np.where(is_drawn, data.samples.side, 0)
    mark_rows(plot, side, is_doubted & is_drawn, x, y, is_across=is_across)
    for row in np.flatnonzero(is_drawn & is_doubted & (shown != results))[:MOST_NOTED]:
        anchor = (
            (1.0 if shown[row] > np.median(shown) else 0.0, 1.2)
            if is_across
            else (-0.2, 0.0 if shown[row] > np.median(shown) else 1.0)
        )
        plot.note(x[row], y[row], f"at {figure(results[row])}", plot.colours.bad, anchor)


def mark_rows(
    plot: Plot,
    side: Ints,
    is_doubted: Bools,
    x: Floats,
    y: Floats,
    *,
    is_across: bool = False,
    is_keyed: bool = True,
    is_small: bool = False,
    is_on_shade: bool = False,
) -> None:
    """The arrows and crosses alone, for rows that are drawn already."""
    for sign, name, arrows in ((-1, "below", ("down", "left")), (1, "above", ("up", "right"))):
        if (own := side == sign).any():
            size, symbol = 18 if is_small or own.sum() >= 200 else 30, arrows[is_across]
            label = f"{name} limit" if is_keyed else ""
            if is_on_shade:  # one colour would be lost at one end of the ramp
                plot.dots(x[own], y[own], plot.colours.paper, size=size + 8, symbol=symbol)
            plot.dots(x[own], y[own], plot.colours.data, label, size=size, symbol=symbol)
    if is_doubted.any():
        label = "doubted" if is_keyed else ""
        plot.dots(x[is_doubted], y[is_doubted], plot.colours.bad, label, size=13, symbol="x")
