"""Spectra coloured by the result, what matters along their axis, and where two differ."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QMouseEvent, QPainter

from engine.base import Floats
from engine.dataset import Dataset
from engine.explanation.band_effects import BandEffects, lead_preprocessing
from engine.explanation.neighbours import Explanation, Neighbour
from engine.numerics.inputs.preprocessing import Preprocessing
from engine.numerics.inputs.spectrum import Spectrum, Treatment, bridged, shape_gaps
from gui.plotting.axis import Scale
from gui.plotting.canvas import Canvas
from gui.plotting.marks import Stroke, pen
from gui.plotting.plot import Plot
from gui.plotting.shading import colours_for
from gui.theme import LIGHT, SERIES

MOST_CURVES, MOST_POINTS, MOST_ON_TOP = 120, 400, 12
AXES = {"nm": "Wavelength", "µm": "Wavelength", "cm⁻¹": "Wavenumber", "min": "Time", "s": "Time"}


def axis_scale(spectrum: Spectrum) -> Scale:
    name = AXES.get(spectrum.unit, "Position")
    return Scale(f"{name} ({spectrum.unit})" if spectrum.unit else f"{name} on the spectrum's axis")


def outline(axis: Floats, curves: Floats, points: int = MOST_POINTS) -> tuple[Floats, Floats]:
    """Fewer points that look the same: each bin's two extremes, so that no spike is lost."""
    if len(axis) <= points:
        return axis, curves
    starts = np.linspace(0, len(axis), points // 2, endpoint=False).astype(np.int64)
    ends = np.append(starts[1:], len(axis)) - 1
    low, high = (extreme.reduceat(curves, starts, axis=1) for extreme in (np.fmin, np.fmax))
    rises = curves[:, ends] >= curves[:, starts]
    both = np.stack([np.where(rises, low, high), np.where(rises, high, low)], axis=2)
    return axis[np.column_stack([starts, ends]).ravel()], both.reshape(len(curves), -1)


@dataclass(frozen=True, eq=False)
class Traces:
    """A dataset's spectra, ready to draw."""

    spectrum: Spectrum
    axis: Floats
    curves: Floats  # (rows, points)
    title: str  # of the values
    of_rows: Callable[[Floats], Floats]  # the same for other rows

    @classmethod
    def of(
        cls, data: Dataset, spectrum: Spectrum, preprocessing: Preprocessing | None = None
    ) -> "Traces":
        """With a `preprocessing`, over the range used, and less the average spectrum."""

        def treated(x: Floats) -> tuple[Floats, Floats]:
            if preprocessing is None:
                return spectrum.axis, x[:, spectrum.columns]
            treatment = Treatment(spectrum, preprocessing, data.samples.x)
            return treatment.bins.positions, treatment(x)

        axis, curves = treated(data.samples.x)
        centre = np.nan_to_num(curves).sum(axis=0) / max((~np.isnan(curves[:, 0])).sum(), 1)
        centre = centre if preprocessing else np.zeros(len(axis))
        title = "Pre-processed, less the average" if preprocessing else "As measured"
        return cls(
            spectrum,
            *outline(axis, curves - centre),
            title,
            lambda x: outline(axis, treated(x)[1] - centre)[1],
        )


class SpectraPlot(Plot):
    """Each row is a curve: a click or a lasso takes the curves that pass there."""

    traces: Traces | None = None

    def replica(self, *, selection: bool) -> "SpectraPlot":
        return SpectraPlot(self.accessibleName(), self.selection if selection else None, LIGHT)

    def take_overlay(self, other: Plot) -> None:
        self.traces = other.traces if isinstance(other, SpectraPlot) else None
        self.data, self.points = other.data, other.points
        if self.selection and self.selection.focus:
            self.key("━━", self.colours.ink, "selected")
            self.key("━━", self.colours.pull, "neighbours")

    def paint_overlay(self, painter: QPainter) -> None:
        if not (self.selection and self.data and (traces := self.traces)):
            return
        focus, position, colours = self.selection.focus, self.data.position_of_id, self.colours
        focus = focus if focus and focus.data is self.data else None
        lit = islice(focus.influence.items(), MOST_ON_TOP) if focus else ()
        lines = [(traces.curves[position[i]], colours.of_influence(s), 1.4) for i, s in lit]
        chosen = islice((i for i in self.selection.row_ids if i in position), MOST_ON_TOP)
        lines += [(traces.curves[position[row_id]], colours.ink, 1.8) for row_id in chosen]
        if focus and focus.why.row is None:
            lines.append((traces.of_rows(focus.why.x[None])[0], colours.ink, 1.8))
        painter.save()
        painter.setClipRect(self.view.sceneBoundingRect())
        for curve, colour, width in lines:
            pixels = self.pixels(traces.axis, curve).clip(-1e5, 1e5)
            painter.strokePath(pg.arrayToQPath(*pixels.T, connect="finite"), pen(colour, width))
        painter.restore()
        self.paint_lasso(painter)

    def row_at(self, pixel: QPointF) -> int | None:
        self.cut_at(self.values_at(pixel)[0])
        return super().row_at(pixel)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._trail:
            middle = sum(point.x() for point in self._trail) / len(self._trail)
            self.cut_at(self.values_at(QPointF(middle, 0))[0])
        super().mouseReleaseEvent(event)

    def cut_at(self, place: float) -> None:
        """Let each row stand where its curve crosses this place on the axis."""
        if self.data and (traces := self.traces):
            at = np.abs(traces.axis - place).argmin()
            self.points = np.column_stack(
                np.broadcast_arrays(traces.axis[at], traces.curves[:, at])
            )


def _limits(spectrum: Spectrum) -> tuple[float, float]:
    return float(spectrum.axis.min()), float(spectrum.axis.max())


def spectra(plot: Plot, data: Dataset, traces: Traces) -> None:
    spectrum, y = traces.spectrum, data.samples.y
    picks = np.unique(np.linspace(0, len(y) - 1, MOST_CURVES).round().astype(np.int64))
    rows = np.random.default_rng(0).permutation(np.argsort(y, kind="stable")[picks])
    said = f"{len(rows)} of the {len(y):,} spectra are drawn. " * (len(rows) < len(y))
    said += "The shaded range is not used." * bool(spectrum.regions)
    plot.begin(axis_scale(spectrum), Scale(traces.title), caption=said.strip())
    plot.include(
        traces.axis, [np.fmin.reduce(traces.curves, None), np.fmax.reduce(traces.curves, None)]
    )
    colours = (
        colours_for(plot, data.target, y, is_log=data.samples.outcome.is_by_ratio)
        if data.target.name
        else [plot.colours.data] * len(y)
    )
    for row in rows:
        path = pg.arrayToQPath(*plot.placed(traces.axis, traces.curves[row]), connect="finite")
        plot.add(Stroke(colours[row], path, 1.0, False, 0.7))
    if spectrum.regions:
        (low, high), far = _limits(spectrum), 2 * np.fmax.reduce(np.abs(traces.curves), None)
        left, right = spectrum.span_of(spectrum.is_used)
        plot.boxes([low, right], -far, [left, high], far, plot.colours.muted, 0.2)
    if isinstance(plot, SpectraPlot):
        plot.data, plot.traces = data, traces
        plot.cut_at(traces.axis[len(traces.axis) // 2])
    plot.finish(_limits(spectrum))


def effects(canvas: Canvas, data: Dataset, found: BandEffects) -> None:
    target, colours, axis = data.target, canvas.colours, found.positions
    title = "Change in the class's score" if target.levels else f"Change in {target.title}"
    canvas.begin(axis_scale(found.spectrum), Scale(title), "If a band were 1 SD higher")
    canvas.level(0, colours.muted, "")
    for level, colour, own in zip(target.levels, SERIES, found.effects.T, strict=False):
        canvas.line(axis, own, colour, level, width=1.5)
    if not target.levels:
        canvas.band(axis, 0 * axis, found.effects[:, 0], colours.data, opacity=0.25)
        canvas.line(axis, found.effects[:, 0], colours.data, width=1.5)
    canvas.finish(_limits(found.spectrum))


def spectrum_differences(
    canvas: Canvas, why: Explanation, spectrum: Spectrum, first: Neighbour
) -> None:
    """The query less each neighbour, without what drift and scatter account for."""
    data, colours = why.data, canvas.colours
    others = [own for own in why.neighbours[:5] if own.setting != first.setting]
    rows = data.samples.x[[own.rows[0] for own in (first, *others)]]
    own, rescaled = (
        bridged(why.x[None, spectrum.used])[0],
        lead_preprocessing(why.model, spectrum).removes_scatter,
    )
    gaps = -shape_gaps(own, bridged(rows[:, spectrum.used]), rescaled=rescaled)
    axis, gaps_drawn = outline(spectrum.axis[spectrum.is_used], gaps)
    canvas.begin(axis_scale(spectrum), Scale("Difference"), "This spectrum less")
    canvas.level(0, colours.muted, "")
    for curve in gaps_drawn[1:]:
        path = pg.arrayToQPath(*canvas.placed(axis, curve), connect="finite")
        canvas.add(Stroke(colours.muted, path, 1.0, False, 0.35))
    canvas.include(y=[gaps_drawn.min(), gaps_drawn.max()])
    name = f"row {data.row_numbers[first.rows[0]]}"
    canvas.line(axis, gaps_drawn[0], colours.pull, name, width=1.5)
    canvas.key("━━", colours.muted, "other neighbours" * bool(others), 0.5)
    canvas.finish()
