"""A frozen model's control chart: its running bias and its running error, within their limits."""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine.base import Bools, Floats
from engine.study.routine import Routine
from engine.study.study import Study
from engine.validation.monitoring import WINDOW
from gui.plotting.axis import Scale
from gui.plotting.plot import Plot
from gui.plotting.shading import error_scale

RUNNING = f"last {WINDOW}"


def control_charts(study: Study, routine: Routine) -> list[Callable[[Plot], None]]:
    """None before the first lab value. Classes have no bias."""
    if not len(routine.chart):
        return []
    figures = [_bias, _error] if study.data.samples.outcome.is_numeric else [_error]
    return [partial(figure, study=study, routine=routine) for figure in figures]


def _bias(plot: Plot, study: Study, routine: Routine) -> None:
    data, chart, colours = study.data, routine.chart, plot.colours
    sign = "÷" if data.samples.outcome.is_by_ratio else "−"
    across, x = _along(study, routine)
    plot.begin(across, error_scale(data, f"Predicted {sign} measured"), "Bias")
    plot.level(0, colours.muted, "")
    plot.rows(routine.charted, x, chart.misses, label="sample", opacity=np.full(len(x), 0.5))
    _running(plot, x, chart.bias, chart.bias_limit, np.abs(chart.bias) > chart.bias_limit)
    plot.line(x, -chart.bias_limit, colours.warn, width=1.5, dashed=True)
    plot.finish()


def _error(plot: Plot, study: Study, routine: Routine) -> None:
    data, chart = study.data, routine.chart
    across, x = _along(study, routine)
    if data.samples.outcome.is_numeric:
        plot.begin(across, error_scale(data, "RMSEP"), "Error")
    else:
        plot.begin(across, Scale("Share misjudged", is_share=True), "Error")
    plot.level(chart.stated.error, plot.colours.muted, "stated")
    _running(plot, x, chart.error, chart.error_limit, chart.error > chart.error_limit)
    plot.include(x, [0.0])
    plot.finish()


def _running(plot: Plot, x: Floats, figure: Floats, limit: Floats, is_beyond: Bools) -> None:
    plot.line(x, figure, plot.colours.accent, RUNNING)
    plot.line(x, limit, plot.colours.warn, "limit", width=1.5, dashed=True)
    if is_beyond.any():
        plot.dots(x[is_beyond], figure[is_beyond], plot.colours.bad, "beyond", size=6)


def _along(study: Study, routine: Routine) -> tuple[Scale, Floats]:
    """By the time column, or else in the order of arrival."""
    if routine.times is None:
        return Scale("Sample measured since the freeze"), np.arange(1.0, len(routine.chart) + 1)
    (column,) = study.project.columns_as("time")
    return Scale(column.title, is_date=column.kind == "date"), routine.times
