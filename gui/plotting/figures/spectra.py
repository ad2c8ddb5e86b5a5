"""Spectra coloured by the result, and what matters along their axis."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QMouseEvent, QPainter

from engine.base import Bools, Floats
from engine.dataset import Dataset
from engine.explanation.band_effects import BandEffects
from engine.numerics.inputs.ordinates import ORDINATES
from engine.numerics.inputs.preprocessing import Bins, Preprocessing
from engine.numerics.inputs.spectrum import Span, Spectrum, Treatment
from gui.plotting.axis import Scale
from gui.plotting.canvas import Canvas
from gui.plotting.marks import Stroke, pen
from gui.plotting.plot import Plot
from gui.plotting.shading import colours_for
from gui.theme import LIGHT, SERIES

MOST_CURVES, MOST_POINTS, MOST_ON_TOP = 120, 400, 12
OFF_SCALE = 10.0  # times the largest value in view
FEWEST_POINTS = 40  # of one region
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


def outline_by_region(bins: Bins, curves: Floats) -> tuple[Floats, Floats]:
    """A blank point between two regions breaks the line there."""
    axes, parts = [], []
    for piece in bins.pieces:
        positions = bins.positions[piece]
        points = max(MOST_POINTS * len(positions) // len(bins.positions), FEWEST_POINTS)
        axis, part = outline(positions, curves[:, piece], points)
        axes += [axis, axis[-1:]]
        parts += [part, np.full((len(curves), 1), np.nan)]
    return np.concatenate(axes[:-1]), np.hstack(parts[:-1])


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
        """Over the regions in use. With a `preprocessing`, less the average spectrum."""
        if preprocessing is None:
            bins = spectrum.bins(Preprocessing(is_fine=True))
            title = ORDINATES.get(spectrum.ordinates[1] or spectrum.ordinates[0], "As measured")
            return cls._drawn(data, spectrum, bins, title, partial(spectrum.binned, bins=bins))
        treatment = Treatment(spectrum, preprocessing, data.samples.x)
        curves = treatment(data.samples.x)
        centre = np.nan_to_num(curves).sum(axis=0) / max((~np.isnan(curves[:, 0])).sum(), 1)
        title = "Pre-processed, less the average"
        return cls._drawn(data, spectrum, treatment.bins, title, lambda x: treatment(x) - centre)

    @classmethod
    def whole(cls, data: Dataset, spectrum: Spectrum) -> "Traces":
        """With the parts that are not in use."""
        return replace(cls.of(data, spectrum.within(())), spectrum=spectrum)

    @classmethod
    def _drawn(
        cls,
        data: Dataset,
        spectrum: Spectrum,
        bins: Bins,
        title: str,
        values: Callable[[Floats], Floats],
    ) -> "Traces":
        axis, curves = outline_by_region(bins, values(data.samples.x))
        return cls(spectrum, axis, curves, title, lambda x: outline_by_region(bins, values(x))[1])

    @property
    def limits(self) -> Span:
        return float(self.axis.min()), float(self.axis.max())

    @property
    def is_used(self) -> Bools:
        inside = [(self.axis >= low) & (self.axis <= high) for low, high in self.spectrum.spans]
        return np.asarray(np.any(inside, axis=0))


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


def shade_unused(canvas: Canvas, spectrum: Spectrum, height: float) -> None:
    """From `height` below zero to as far above it."""
    low, high = float(spectrum.axis.min()), float(spectrum.axis.max())
    edges = np.array([low, *np.ravel(spectrum.spans), high]).reshape(-1, 2)
    edges = edges[edges[:, 0] < edges[:, 1]]
    canvas.boxes(edges[:, 0], -height, edges[:, 1], height, canvas.colours.muted, 0.2)


def spectra(plot: Plot, data: Dataset, traces: Traces) -> None:
    """Its height suits the regions in use, whatever lies outside them."""
    spectrum, y = traces.spectrum, data.samples.y
    picks = np.unique(np.linspace(0, len(y) - 1, MOST_CURVES).round().astype(np.int64))
    rows = np.random.default_rng(0).permutation(np.argsort(y, kind="stable")[picks])
    said = [f"{len(rows)} of the {len(y):,} spectra are drawn."] if len(rows) < len(y) else []
    if len(spectrum.spans) > 1 or not traces.is_used.all():
        said.append("What is shaded is not used.")
    plot.begin(axis_scale(spectrum), Scale(traces.title), caption=" ".join(said))
    used = traces.curves[:, traces.is_used] if traces.is_used.any() else traces.curves
    low, high = np.fmin.reduce(used, None), np.fmax.reduce(used, None)
    plot.include(traces.axis, [low, high])
    colours = (
        colours_for(plot, data.target, y, is_log=data.samples.outcome.is_by_ratio)
        if data.target.name
        else [plot.colours.data] * len(y)
    )
    far = OFF_SCALE * (max(abs(low), abs(high)) or 1.0)
    for row in rows:
        curve = traces.curves[row].clip(-far, far)
        path = pg.arrayToQPath(*plot.placed(traces.axis, curve), connect="finite")
        plot.add(Stroke(colours[row], path, 1.0, False, 0.7))
    shade_unused(plot, spectrum, far)
    if isinstance(plot, SpectraPlot):
        plot.data, plot.traces = data, traces
        plot.cut_at(traces.axis[len(traces.axis) // 2])
    plot.finish(traces.limits)


def effects(canvas: Canvas, data: Dataset, found: BandEffects, limits: Span | None = None) -> None:
    """Over the regions in use, unless `limits` are given."""
    target, colours, spectrum = data.target, canvas.colours, found.in_use
    title = "Change in the class's score" if target.levels else f"Change in {target.title}"
    canvas.begin(axis_scale(spectrum), Scale(title), "If a band were 1 SD higher")
    canvas.level(0, colours.muted, "")
    for level, colour in zip(target.levels, SERIES, strict=False):
        canvas.key("━━", colour, level)
    for low, high in spectrum.spans:
        is_in = (found.positions >= low) & (found.positions <= high)
        axis, own = found.positions[is_in], found.effects[is_in].T
        if not target.levels:
            canvas.band(axis, 0 * axis, own[0], colours.data, opacity=0.25)
        for colour, curve in zip(SERIES if target.levels else [colours.data], own, strict=False):
            canvas.line(axis, curve, colour, width=1.5)
    shade_unused(canvas, spectrum, OFF_SCALE * (float(np.abs(found.effects).max()) or 1.0))
    canvas.finish(limits or spectrum.span_of(spectrum.is_used))
