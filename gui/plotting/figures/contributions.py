"""What each band of a spectrum adds to one prediction."""

import numpy as np

from engine.explanation.band_effects import in_use
from engine.explanation.contributions import Contributions, shape_difference
from engine.explanation.waterfall import Waterfall, WaterfallStep
from engine.numerics.inputs.preprocessing import Preprocessing
from engine.numerics.inputs.spectrum import Spectrum
from gui.plotting.axis import Scale
from gui.plotting.canvas import Canvas
from gui.plotting.figures.spectra import axis_scale, outline_by_region

HEADROOM = 0.3  # of the bars' span, for their numbers


def contributions(
    canvas: Canvas, found: Waterfall, step: WaterfallStep, spectrum: Spectrum, shares: Contributions
) -> None:
    """A bar for each band, over the difference between the two spectra that caused it."""
    why, colours, kept = found.why, canvas.colours, in_use(found.why.model, spectrum)
    low, high = kept.span_of(kept.is_used)
    bands = [band for band in shares.bands if band.change or low <= band.peak <= high]
    low, high = min(low, bands[0].low), max(high, bands[-1].high)
    is_chance = why.chances is not None
    heights = np.array([band.change for band in bands]) * (100 if is_chance else 1)
    canvas.begin(
        axis_scale(spectrum),
        Scale("Added chance (%)" if is_chance else f"Added to {why.data.target.title}"),
        f"Against {found.reference}",
        _caption(found, step, shares),
    )
    tallest = float(np.abs(heights).max()) or 1.0
    origin = why.data.samples.x[found.neighbour.rows[0]]
    shape = shape_difference(why.model, spectrum, why.x, origin)[kept.is_used[spectrum.is_used]]
    axis, (curve,) = outline_by_region(kept.bins(Preprocessing(is_fine=True)), shape[None])
    curve = curve * 0.6 * tallest / (np.nanmax(np.abs(curve)) or 1.0)
    canvas.line(axis, curve, colours.muted, f"this minus {found.reference}, rescaled", width=1.0)
    canvas.level(0, colours.muted, "")
    named = shares.named()
    for band, height in zip(bands, heights, strict=True):
        canvas.boxes(band.low, 0, band.high, height, colours.accent, 0.6 if band in named else 0.3)
    numbers = [
        ((band.low + band.high) / 2, height, found.size(band.change))
        for band, height in zip(bands, heights.tolist(), strict=True)
        if found.size(band.change) != found.size(0)
    ]
    canvas.bar_numbers(numbers, colours.ink)
    room = HEADROOM * (np.ptp([0, *heights]) or 1.0)
    lowest = heights.min() - room if heights.min() < 0 else 0
    canvas.include(y=[lowest, max(heights.max(), 0) + room])
    canvas.finish((low, high))


def _caption(found: Waterfall, step: WaterfallStep, shares: Contributions) -> str:
    """It says how the neighbour differs, as the list of neighbours does."""
    parts = {"bands": [band.change for band in shares.bands], "level and size": [shares.drift]}
    said = found.sum_text([step], parts)
    if named := shares.named():
        way = "lower" if named[0].difference > 0 else "higher"
        said += f" Main band: {shares.place(named[0])}, where {found.reference} is {way}."
    return said
