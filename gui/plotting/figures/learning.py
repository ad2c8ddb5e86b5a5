"""How the error changes: with σ and λ, with more rows, and as the rows arrived."""

from collections.abc import Sequence

import numpy as np

from engine.study.study import Study
from engine.validation.curve import LearningCurve
from engine.validation.replay import Replay
from engine.validation.sigma_lambda import ErrorSurface
from gui.plotting import maps
from gui.plotting.axis import Scale
from gui.plotting.plot import Plot
from gui.plotting.shading import FALLING, error_scale
from gui.theme import SERIES

FORECAST_TO = 4  # times the present rows


def sigma_lambda(plot: Plot, study: Study, found: ErrorSurface, now: tuple[float, float]) -> None:
    sigmas, lambdas = found.sigmas, found.lambdas
    plot.begin(
        Scale("σ: how far a row reaches", is_log=True),
        Scale("λ: smoothing", is_log=True),
    )
    low = max(float(np.nanmin(found.error)), 1e-3 * study.validation.null_error.value, 1e-300)
    high = max(1.1 * study.validation.null_error.value, 1.2 * low)
    scale = error_scale(study.data, "Held-out error", is_log=True)
    maps.surface(
        plot, sigmas, lambdas, found.error.clip(low), scale, (low, high), FALLING, labelled=False
    )
    across, up = found.best
    for x, y, text, anchor in (
        (sigmas[0], lambdas[len(lambdas) // 2], "σ too small", (0, 0.5)),
        (sigmas[-1], lambdas[len(lambdas) * 2 // 3], "σ too large", (1, 0.5)),
        (sigmas[len(sigmas) // 2], lambdas[-1], "λ too large: too stiff", (0.5, 0)),
        (sigmas[len(sigmas) // 4], lambdas[0], "λ too small: chases noise", (0.3, 1)),
    ):
        error = found.error[np.searchsorted(sigmas, x), np.searchsorted(lambdas, y)]
        if error > 1.05 * low:
            plot.tag(x, y, text, anchor)
    plot.dots(
        [across],
        [up],
        plot.colours.paper,
        "best here",
        symbol="star",
        size=18,
        outline=plot.colours.ink,
    )
    plot.dots(
        [now[0]], [now[1]], plot.colours.accent, "now", symbol="d", size=15, outline="#ffffff"
    )
    plot.cursor_at = now
    plot.finish((sigmas[0], sigmas[-1]), (lambdas[0], lambdas[-1]))


def learning_curve(
    plot: Plot, study: Study, curve: LearningCurve, others: Sequence[tuple[str, LearningCurve]] = ()
) -> None:
    colours, sizes, noise = plot.colours, curve.sizes, study.errors.noise
    floor = max(curve.null_rmse, float(curve.rmse.max()), 1e-300) * (
        1e-2 if not study.data.samples.outcome.is_numeric else 1e-6
    )
    error = curve.rmse.clip(floor)
    plot.begin(
        Scale("Rows learned from", is_log=True), error_scale(study.data, "Error", is_log=True)
    )
    plot.band(sizes, np.maximum(error - curve.se, error / 3), error + curve.se, colours.accent)
    plot.line(sizes, error, colours.accent, "this model")
    plot.dots(sizes, error, colours.accent)
    last = FORECAST_TO * curve.rows
    if curve.is_complete:
        ahead = np.geomspace(sizes[-1], last, 12)
        low, likely, high = np.array([curve.law.error_at(rows) for rows in ahead]).T.clip(floor)
        plot.band(ahead, low, high, colours.accent, opacity=0.08)
        plot.line(ahead, likely, colours.accent, "forecast", dashed=True)
        plot.include(y=low)
    for colour, (name, other) in zip(SERIES[1:], others, strict=False):
        plot.line(other.sizes, other.rmse.clip(floor), colour, name)
    plot.level(max(curve.null_rmse, floor), colours.bad, "guessing")
    if noise and noise.value > error.min() / 10:
        plot.level(noise.value, colours.good, noise.label.lower())
    guide = np.geomspace(sizes[0], last, 24)  # it is curved on an axis of factors
    plot.line(
        guide,
        error[0] * (guide / sizes[0]) ** -0.5,
        colours.muted,
        "1/√N guide",
        width=1.0,
        dashed=True,
        fit=False,
    )
    plot.include([last], [0.8 * error.min()])
    plot.finish()


def replay(plot: Plot, study: Study, found: Replay) -> None:
    plot.begin(
        Scale("Settings measured before"),
        error_scale(study.data, "Error so far"),
        "As the data arrived",
    )
    plot.line(found.seen, found.running_null, plot.colours.bad, "guessing", width=1.5)
    plot.line(found.seen, found.running, plot.colours.accent, "the model")
    retuned = np.isin(found.seen, found.retuned)
    plot.dots(found.seen[retuned], found.running[retuned], plot.colours.accent, "retuned")
    plot.data, plot.points = study.data, np.full((len(study.data.samples), 2), np.nan)
    plot.points[found.rows] = np.column_stack([found.seen, found.running])
    plot.include([study.data.samples.distinct], [0])
    plot.finish()
