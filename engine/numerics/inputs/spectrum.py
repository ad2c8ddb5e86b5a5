"""A spectrum, or any curve: a run of columns on an ordered axis, taken as one input."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from engine.base import Bools, Floats, InputError, Ints, phrases
from engine.numerics.inputs.block import RangeScaled, View
from engine.numerics.inputs.layout import Input
from engine.numerics.inputs.preprocessing import FEWEST_CHANNELS, Preprocessing

WEIGHT = 4  # beside other inputs, the channels together count as this many columns
BANDS = 25
OVERALL = 0.1  # a difference is one of size alone if its shape is no more than this of it


@dataclass(frozen=True, eq=False)
class Spectrum(Input):
    axis: Floats  # rises or falls
    unit: str = ""  # of the axis
    name: str = "Spectrum"
    steps: str = "auto"  # pre-processing, as in `Options`
    span: tuple[float, float] | None = None  # the part of the axis that is used
    is_single: ClassVar[bool] = False

    def set_by_hand(self, steps: str, span: tuple[float, float] | None) -> "Spectrum":
        """A span that misses this axis altogether is meant for another spectrum."""
        misses = span and (span[1] < self.axis.min() or span[0] > self.axis.max())
        changed = replace(self, steps=steps, span=None if misses else span)
        if changed.is_used.sum() < FEWEST_CHANNELS:
            raise InputError(f"The range must hold at least {FEWEST_CHANNELS} channels.")
        return changed

    @cached_property
    def is_used(self) -> Bools:
        low, high = self.span or (-np.inf, np.inf)
        return (self.axis >= low) & (self.axis <= high)

    @property
    def used(self) -> Ints:
        return self.columns[self.is_used]

    def place(self, first: float, last: float | None = None) -> str:
        """A position or a band on the axis, in words."""
        ends = sorted({first, first if last is None else last})
        return f"{'–'.join(f'{end:.5g}' for end in ends)} {self.unit}".rstrip()

    def bands(self) -> list[Ints]:
        """The used channels in neighbouring runs, as positions on the axis."""
        used = np.flatnonzero(self.is_used)
        return np.array_split(used, min(BANDS, max(len(used) // 4, 1)))

    @property
    def own_preprocessing(self) -> Preprocessing:
        """Where the evidence has no say."""
        return Preprocessing("none" if self.steps == "auto" else self.steps)

    def treated(self, features: Floats, preprocessing: Preprocessing) -> Floats:
        """(rows, bins) over the range used. A row with no spectrum at all stays NaN."""
        spectra = bridged(features.take(self.used, axis=1))
        is_absent = np.isnan(spectra[:, 0])
        spectra[is_absent] = 0
        treated = preprocessing(spectra)
        treated[is_absent] = np.nan
        return treated

    def bin_centres(self, preprocessing: Preprocessing) -> Ints:
        """As positions on the axis."""
        used = np.flatnonzero(self.is_used)
        size = preprocessing.bin_size(len(used))
        return used[size // 2 :: size][: len(used) // size]

    def block(self, features: Floats, count: Floats) -> "SpectrumBlock":
        return SpectrumBlock(self, features, count)

    def difference(self, own: Floats, other: Floats) -> str:
        own, other = bridged(np.array([own, other])[:, self.is_used])
        if np.isnan(other[0]) or np.isnan(own[0]):
            return "no spectrum to compare"
        whole, gap = (shape_gaps(own, other[None], rescaled=way)[0] for way in (False, True))
        if np.abs(whole).max() <= 1e-9 * np.abs(other).max():
            return "the same shape"
        if np.abs(gap).max() < OVERALL * np.abs(whole).max():
            return f"{'stronger' if whole @ own > 0 else 'weaker'} overall"
        if len(gap) >= 100:  # or noise would pick the place
            gap = np.convolve(gap, np.ones(5), "same")
        peak = np.abs(gap).argmax()
        where = self.place(self.axis[self.is_used][peak])
        return f"{'higher' if gap[peak] > 0 else 'lower'} near {where}"

    def title(self) -> str:
        return f"{phrases.shorten(self.name, 20)} {self.place(*self.axis[self.is_used][[0, -1]])}"


def shape_gaps(own: Floats, others: Floats, *, rescaled: bool) -> Floats:
    """Each of `others` less `own`, whose level and slope are matched to it first (EMSC).

    Scatter and drift move whole curves by far more than composition does. If `rescaled`, its size
    is matched too.
    """
    own = np.nan_to_num(own)
    gaps, along = np.nan_to_num(others - own), np.linspace(-1, 1, len(own))
    shapes = [np.ones(len(own)), along, *[own / (np.abs(own).max() or 1.0)] * rescaled]
    basis = np.column_stack(shapes)
    return np.asarray(gaps - (basis @ np.linalg.lstsq(basis, gaps.T)[0]).T)


def bridged(spectra: Floats, longest: float = np.inf) -> Floats:
    """With runs of up to `longest` blank channels interpolated from their own row."""
    rows = np.flatnonzero(np.isnan(spectra.sum(axis=1)))
    spectra = spectra.copy() if len(rows) else spectra
    for row in rows:
        is_blank = np.isnan(spectra[row])
        known, blank = np.flatnonzero(~is_blank), np.flatnonzero(is_blank)
        if len(known):
            run = np.diff([-1, *known, len(is_blank)])[np.searchsorted(known, blank)] - 1
            blank = blank[run <= longest]
            spectra[row, blank] = np.interp(blank, known, spectra[row, known])
    return spectra


class SpectrumBlock(RangeScaled):
    """Each channel standardised, after any pre-processing that was set by hand."""

    def __init__(self, source: Spectrum, features: Floats, count: Floats) -> None:
        self.source = source
        super().__init__(
            source.columns[source.bin_centres(source.own_preprocessing)], features, count
        )
        if len(source.columns) < features.shape[1]:
            self.spread *= max(len(self.owner) / WEIGHT, 1) ** 0.5

    def raw(self, features: Floats) -> Floats:
        return self.source.treated(features, self.source.own_preprocessing)

    def view(self, preprocessing: Preprocessing, training: Floats) -> View:
        """Centred and scaled by the `training` rows, to a mean square norm of 1."""
        treated = self.source.treated(training, preprocessing)
        known = treated[~np.isnan(treated[:, 0])]
        known = known if len(known) else np.zeros((1, treated.shape[1]))
        centre, sd = known.mean(axis=0), known.std(axis=0)
        # A channel that hardly varies holds rounding, which scaling would blow up.
        factor = 1 / np.maximum(sd, 1e-4 * sd.max() or 1) if preprocessing.is_scaled else 1.0
        factor /= np.linalg.norm(sd * factor) or 1.0

        coordinates = partial(self._placed, preprocessing, centre, factor)
        return View(self.source.columns[self.source.bin_centres(preprocessing)], coordinates)

    def _placed(
        self, preprocessing: Preprocessing, centre: Floats, factor: Floats | float, features: Floats
    ) -> Floats:
        place = (self.source.treated(features, preprocessing) - centre) * factor
        place[np.isnan(place[:, 0])] = 0
        return np.asarray(place.clip(-1e6, 1e6, out=place))
