"""Each day, batch or subject beside the others: its learned shift, and its runs."""

import numpy as np

from engine.base.phrases import shorten
from engine.explanation.groups import group_scatter
from engine.study.study import Study
from gui.plotting.axis import Scale
from gui.plotting.measured import measured_rows
from gui.plotting.plot import Plot
from gui.plotting.shading import error_scale, spread_out

MOST_NAMED = 16  # groups; more are numbered
HALF_WIDTH = 0.4  # of the line that marks a group's shift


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
    x = spread_out(found.of_row.astype(float) + first, True)
    measured_rows(plot, data, study.model.is_doubted, found.deviations, x)
    places, colour = np.arange(len(found.codes)) + first, plot.colours.accent
    plot.segments(places - HALF_WIDTH, found.shifts, places + HALF_WIDTH, found.shifts, colour, 2.0)
    plot.key("─", colour, f"shift of the {field.noun}")
    plot.finish()
