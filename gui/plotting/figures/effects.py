"""Main effects, and the lines of an interaction."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base.phrases import listing, shorten
from engine.dataset import Dataset
from engine.explanation.effects import MainEffect, setting_text
from engine.explanation.effects_table import EffectsTable
from engine.explanation.interactions import InteractionCurves
from gui.plotting.axis import Scale
from gui.plotting.figures.profile import height_scale
from gui.plotting.measured import mark_rows
from gui.plotting.plot import Plot
from gui.plotting.shading import spread_out
from gui.theme import SERIES

LINES = tuple(SERIES[place] for place in (0, 2, 3, 4, 7, 5))  # orange is for neighbours

NONE_ALONE = "A main effect needs an input that can be changed by itself."


def caption(data: Dataset, found: Sequence[MainEffect], table: EffectsTable | None) -> str:
    if table and table.draws_curves:
        said = ["Each line is the table's equation along one input, with the rest at their centre."]
        if table.unplaced_bends:
            said.append("It leaves out curvature that the runs cannot place.")
    else:
        said = ["Each line is the prediction as one input changes, averaged over the rows."]
    if data.samples.outcome.is_numeric:
        said.append("Dots are rows, with the other inputs' effects taken out.")
        if data.samples.side.any():
            said.append("Arrows are bounds.")
        if any(effect.is_doubted.any() for effect in found):
            said.append("Crosses are doubted.")
    return " ".join(said)


def shared_range(data: Dataset, found: Sequence[MainEffect]) -> tuple[float, float]:
    """One for all the plots, so that a steeper curve is a larger effect."""
    if not data.samples.outcome.is_numeric:
        return -0.06, 1.06
    is_positive = not any((effect.value <= 0).any() for effect in found)
    scale = Scale(is_log=data.samples.outcome.is_by_ratio and is_positive)
    dots = scale.place(np.concatenate([effect.adjusted for effect in found]))
    under, over = np.nanquantile(dots, [0.05, 0.95])
    dots = dots[np.abs(dots - (under + over) / 2) <= over - under]  # an accident would flatten all
    drawn = np.concatenate([dots, *(scale.place(effect.value) for effect in found)])
    low, high = float(np.nanmin(drawn)), float(np.nanmax(drawn))
    margin = 0.06 * (high - low) or 1.0
    return scale.value_at(low - margin), scale.value_at(high + margin)


def main_effect(
    plot: Plot,
    data: Dataset,
    effect: MainEffect,
    heights: tuple[float, float],
    is_first: bool = True,
) -> None:
    """Only the first plot of a line names the vertical axis."""
    field, colours, grid = data.fields[effect.column], plot.colours, effect.grid
    is_log = data.samples.outcome.is_by_ratio and heights[0] > 0
    up = replace(height_scale(data, effect.shown), is_log=is_log)
    across, x = Scale.of(field, is_log=effect.is_log), data.samples.x[:, effect.column]
    if field.levels:  # from the lowest effect to the highest
        rank = effect.value.argsort().argsort()
        across = replace(across, levels=tuple(map(field.show, grid[rank.argsort()])))
        x, grid = spread_out(np.interp(x, grid, rank), True), rank.astype(float)
    plot.begin(across, replace(up, is_quiet=not is_first))
    if data.samples.outcome.is_numeric:
        bottom, top = up.place(heights).tolist()
        edge = 0.04 * (top - bottom)
        in_sight = effect.adjusted.clip(up.value_at(bottom + edge), up.value_at(top - edge))
        y = np.where(effect.is_doubted, in_sight, effect.adjusted)
        plot.rows(data, x, y, opacity=np.full(len(x), np.clip(20 / len(x), 0.05, 0.3)))
        mark_rows(plot, data.samples.side, effect.is_doubted, x, y, is_keyed=False, is_small=True)
    if field.levels:
        plot.segments(grid - 0.36, effect.value, grid + 0.36, effect.value, colours.accent, 2.5)
    else:
        plot.line(grid, effect.value, colours.accent, width=2.5)
    plot.finish(None, heights)


def _about_undrawn(data: Dataset, curves: InteractionCurves) -> str:
    field, values = data.fields[curves.by], data.samples.x[:, curves.by]
    undrawn = np.setdiff1d(values[~np.isnan(values)], curves.levels)
    if not field.levels or not len(undrawn):
        return ""
    names = listing([shorten(field.show(code), 20) for code in undrawn])
    return f"Only {len(curves.levels)} lines are drawn. Left out: {names}."


def interaction(plot: Plot, data: Dataset, curves: InteractionCurves) -> None:
    along, up = data.fields[curves.along], height_scale(data, curves.shown)
    plot.begin(
        Scale.of(along, is_log=curves.is_log),
        Scale(up.title, is_log=curves.multiplies, is_share=up.is_share),
        f"By {data.fields[curves.by].name}",
        _about_undrawn(data, curves),
    )
    for level, value, colour in zip(curves.levels, curves.value, LINES, strict=False):
        plot.line(curves.grid, value, colour, setting_text(data, curves.by, level))
        if along.levels:
            plot.dots(curves.grid, value, colour)
    plot.finish()
