"""The principal components of spectra: scores, loadings, and T² against Q."""

import numpy as np

from engine.dataset import Dataset
from engine.numerics.principal import t2_limit
from engine.study.survey import LEVEL, Distances, Survey
from gui.plotting.axis import Scale
from gui.plotting.canvas import Canvas
from gui.plotting.figures.spectra import axis_scale, outline_by_region
from gui.plotting.plot import Plot
from gui.plotting.shading import colours_for
from gui.theme import SERIES

LIMIT = f"{LEVEL:.0%} limit"
MOST_NAMED = 5  # rows beyond a limit


def scores(plot: Plot, survey: Survey, data: Dataset, pair: list[int]) -> None:
    """With Hotelling's ellipse for the two components shown."""
    across, up = (Scale(f"PC {own + 1} ({100 * survey.shares[own]:.3g}%)") for own in pair)
    plot.begin(across, up, "Scores")
    angles = np.linspace(0, 2 * np.pi, 120)
    radii = np.sqrt(survey.components.variances[pair] * t2_limit(len(survey.scores), 2, LEVEL))
    ellipse = radii[0] * np.cos(angles), radii[1] * np.sin(angles)
    plot.line(*ellipse, plot.colours.muted, LIMIT, width=1.0, dashed=True)
    colours = colours_for(plot, data.target, data.samples.y) if data.target.name else ""
    x, y = survey.scores[:, pair].T
    plot.rows(data, x, y, colours, opacity=np.full(len(x), 0.8))
    plot.finish()


def loadings(canvas: Canvas, survey: Survey, pair: list[int]) -> None:
    canvas.begin(axis_scale(survey.spectrum), Scale("Loading"), "Loadings")
    canvas.level(0, canvas.colours.muted, "")
    axis, curves = outline_by_region(survey.bins, survey.components.loadings[pair])
    for component, curve, colour in zip(pair, curves, SERIES, strict=False):
        canvas.line(axis, curve, colour, f"PC {component + 1}", width=1.5)
    canvas.finish((float(axis.min()), float(axis.max())))


def distances(plot: Plot, data: Dataset, found: Distances) -> None:
    """The furthest rows beyond a limit bear their numbers."""
    plot.begin(Scale("Hotelling's T²"), Scale("Residual Q"), "T² against Q")
    right = 1.1 * max(float(found.t2.max()), found.t2_limit)
    top = 1.2 * max(float(found.q.max()), found.q_limit)
    muted = plot.colours.muted
    plot.level(found.q_limit, muted, LIMIT)
    plot.line([found.t2_limit] * 2, [-top, 2 * top], muted, width=1.0, dashed=True, fit=False)
    plot.rows(data, found.t2, found.q)
    for row in np.argsort(-found.times_limit)[: min(found.is_beyond.sum(), MOST_NAMED)]:
        plot.note(
            found.t2[row], found.q[row], str(data.row_numbers[row]), muted, (-0.15, 0.8), size=0.85
        )
    plot.include([0, right], [0, top])
    plot.finish()
