"""Each day, batch or subject beside the others: its learned shift or curve, and its runs."""

import numpy as np

from engine.base import Ints
from engine.base.phrases import shorten
from engine.explanation.groups import GroupScatter, group_scatter
from engine.study.study import Study
from gui.plotting.axis import Scale
from gui.plotting.measured import measured_rows
from gui.plotting.plot import Plot
from gui.plotting.shading import error_scale, spread_out

MOST_NAMED = 16  # groups; more are numbered
HALF_WIDTH = 0.4  # of the line that marks a group's shift or curve


def between_groups(plot: Plot, study: Study, grouping: int) -> None:
    data, field = study.data, study.data.groups[grouping]
    found = group_scatter(study.model, grouping)
    is_named = len(found.codes) <= MOST_NAMED
    if is_named:
        labels = tuple(field.label(code) or "blank" for code in found.codes)
        across, first = Scale(shorten(field.name), labels), 0
    else:
        across, first = Scale(f"{shorten(field.name)}, numbered in the table's order"), 1
    plot.begin(
        across,
        error_scale(data, "Deviation"),
        f"From one {field.noun} to the next",
        "What is left of each result once the settings are allowed for.",
    )
    plot.level(0, plot.colours.muted, "")
    draw = _curves if found.courses else _shifts
    draw(plot, study, found, np.arange(len(found.codes)) + first)
    plot.key(
        "─", plot.colours.accent, f"{'own curve' if found.courses else 'shift'} of the {field.noun}"
    )
    plot.finish()


def _shifts(plot: Plot, study: Study, found: GroupScatter, places: Ints) -> None:
    x = spread_out(places[found.of_row].astype(float), True)
    measured_rows(plot, study.data, study.model.is_doubted, found.deviations, x)
    left, right = places - HALF_WIDTH, places + HALF_WIDTH
    plot.segments(left, found.shifts, right, found.shifts, plot.colours.accent, 2.0)


def _curves(plot: Plot, study: Study, found: GroupScatter, places: Ints) -> None:
    """Each group's rows run from left to right in the order of their settings."""
    x = places[found.of_row].astype(float)
    for rows in found.courses:
        x[rows] += HALF_WIDTH * np.linspace(-1, 1, len(rows) + 2)[1:-1]
    measured_rows(plot, study.data, study.model.is_doubted, found.deviations, x)
    start = np.concatenate([rows[:-1] for rows in found.courses])
    end = np.concatenate([rows[1:] for rows in found.courses])
    plot.segments(x[start], found.added[start], x[end], found.added[end], plot.colours.accent, 2.0)
