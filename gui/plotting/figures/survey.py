"""The principal components of spectra: scores, loadings, and T² against Q."""

from itertools import chain

import numpy as np

from engine.base import Floats, Ints
from engine.dataset import Dataset
from engine.study.survey import LEVEL, Distances, Survey
from gui.plotting.axis import Scale
from gui.plotting.canvas import Canvas
from gui.plotting.figures.spectra import axis_scale, outline_by_region
from gui.plotting.plot import Plot
from gui.plotting.shading import colours_for
from gui.theme import SERIES

LIMIT = f"{LEVEL:.0%} limit"
MOST_NAMED = 5  # rows beyond a limit
LABEL = (0.2, 0.15)  # the room that one takes, as shares of a small plot's width and height


def scores(plot: Plot, survey: Survey, data: Dataset, pair: list[int]) -> None:
    """With Hotelling's ellipse for the two components shown."""
    across, up = (Scale(f"PC {own + 1} ({100 * survey.shares[own]:.3g}%)") for own in pair)
    plot.begin(across, up, "Scores")
    angles = np.linspace(0, 2 * np.pi, 120)
    radii = np.sqrt(survey.components.variances[pair] * survey.t2_limit(2))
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
    named = np.argsort(-found.times_limit)[: min(found.is_beyond.sum(), MOST_NAMED)]
    for rows in _crowds(named, np.column_stack([found.t2 / right, found.q / top])):
        x, y = found.t2[rows].mean(), found.q[rows].max()
        text = ", ".join(map(str, sorted(data.row_numbers[rows])))
        plot.note(x, y, text, muted, (x / right, 1.0), size=0.85)
    plot.include([0, right], [0, top])
    plot.finish()


def _crowds(rows: Ints, places: Floats) -> list[list[int]]:
    """Rows that lie too close for a label each share one. `places` are shares of the two axes."""
    crowds: list[list[int]] = []
    for row in rows.tolist():
        near = [one for one in crowds if (abs(places[one] - places[row]) < LABEL).all(1).any()]
        crowds = [one for one in crowds if one not in near] + [[row, *chain(*near)]]
    return crowds
