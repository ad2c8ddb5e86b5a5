"""A spectrum, or any curve: a run of columns on an ordered axis, taken as one input."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from engine.base import Bools, Floats, InputError, Ints, phrases
from engine.numerics.inputs.block import RangeScaled, View
from engine.numerics.inputs.layout import Input
from engine.numerics.inputs.ordinates import converted
from engine.numerics.inputs.preprocessing import FEWEST_CHANNELS, Bins, Preprocessing

WEIGHT = 4  # beside other inputs, the channels together count as this many columns
BANDS = 25

Span = tuple[float, float]  # a stretch of an axis, from its lower end to its higher


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    """In order, with those that overlap made one. The ends may come either way round."""
    found: list[Span] = []
    for low, high in sorted((float(min(span)), float(max(span))) for span in spans):
        if found and low <= found[-1][1]:
            found[-1] = (found[-1][0], max(found[-1][1], high))
        else:
            found.append((low, high))
    return tuple(found)


@dataclass(frozen=True, eq=False)
class Spectrum(Input):
    axis: Floats  # rises or falls
    unit: str = ""  # of the axis
    name: str = "Spectrum"
    steps: str = "auto"  # pre-processing, as in `Options`
    regions: tuple[Span, ...] = ()  # the parts of the axis that are used; none for all of it
    ordinates: tuple[str, str] = ("", "")  # what the values are, and what they are modelled as
    is_single: ClassVar[bool] = False

    def within(self, regions: Iterable[Span]) -> "Spectrum":
        """A region that misses this axis altogether is meant for another spectrum."""
        low, high = self.axis.min(), self.axis.max()
        own = tuple(span for span in merged(regions) if span[1] >= low and span[0] <= high)
        if any(self.is_in(span).sum() < FEWEST_CHANNELS for span in own):
            raise InputError(f"A range must hold at least {FEWEST_CHANNELS} channels.")
        return replace(self, regions=own)

    def is_in(self, span: Span) -> Bools:
        return (self.axis >= span[0]) & (self.axis <= span[1])

    @cached_property
    def is_used(self) -> Bools:
        spans = self.regions or [(-np.inf, np.inf)]
        return np.asarray(np.any([self.is_in(span) for span in spans], axis=0))

    @cached_property
    def used(self) -> Ints:
        return self.columns[self.is_used]

    def span_of(self, channels: Ints | Bools) -> Span:
        return float(self.axis[channels].min()), float(self.axis[channels].max())

    def runs_of(self, is_in: Bools) -> tuple[Span, ...]:
        """The stretches that these channels make up, each from its first channel to its last."""
        channels = np.flatnonzero(is_in)
        runs = np.split(channels, np.flatnonzero(np.diff(channels) > 1) + 1)
        return tuple(sorted(self.span_of(run) for run in runs if len(run)))

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.runs_of(self.is_used)

    def place(self, first: float, last: float | None = None) -> str:
        """A position or a band on the axis, in words."""
        return self.places([(first, first if last is None else last)])

    def places(self, spans: Iterable[Span]) -> str:
        named = ["–".join(f"{end:.5g}" for end in sorted(set(span))) for span in spans]
        return f"{phrases.listing(named, 6)} {self.unit}".rstrip()

    def bands(self) -> list[Ints]:
        """The used channels in neighbouring runs, as positions on the axis."""
        used = np.flatnonzero(self.is_used)
        return np.array_split(used, min(BANDS, max(len(used) // 4, 1)))

    @property
    def own_preprocessing(self) -> Preprocessing:
        """Where the evidence has no say."""
        binned = Preprocessing("none" if self.steps == "auto" else self.steps)
        return replace(binned, is_fine=not binned.filter)

    def bins(self, preprocessing: Preprocessing) -> Bins:
        return Bins.of(self.axis, self.is_used, preprocessing.bin_size(len(self.used)))

    def _in_use(self, features: Floats) -> Floats:
        """(rows, channels in use). It may be a view of `features`."""
        if (np.diff(self.used) == 1).all():
            return features[:, self.used[0] : self.used[-1] + 1]
        return features.take(self.used, axis=1)

    def measured(self, features: Floats) -> Floats:
        """(rows, channels in use), with blanks bridged. It may be a view of `features`."""
        return bridged(self._in_use(features))

    def modelled(self, features: Floats) -> Floats:
        """The same, as the quantity that is modelled. A row with no spectrum stays NaN."""
        return converted(self.measured(features), *self.ordinates)

    def binned(self, features: Floats, bins: Bins) -> Floats:
        """(rows, bins): the means of `modelled`. Blanks are sought in the bins, which are few."""
        means = bins.means(converted(self._in_use(features), *self.ordinates))
        return bins.means(self.modelled(features)) if np.isnan(means).any() else means

    def put_in(self, row: Floats, curves: Floats) -> Floats:
        """A copy of `row` for each of these `modelled` curves, with that as its spectrum."""
        given, wanted = self.ordinates
        rows = np.tile(row, (len(curves), 1))
        rows[:, self.used] = converted(curves, wanted, given)
        return rows

    def block(self, features: Floats, count: Floats) -> "SpectrumBlock":
        return SpectrumBlock(self, features, count)

    def title(self) -> str:
        return f"{phrases.shorten(self.name, 20)} {self.place(*self.span_of(self.is_used))}"


def bridged(spectra: Floats, longest: float = np.inf) -> Floats:
    """With runs of up to `longest` blank channels interpolated from their own row."""
    rows = np.flatnonzero(np.isnan(spectra @ np.ones(spectra.shape[1])))
    spectra = spectra.copy() if len(rows) else spectra
    for row in rows:
        is_blank = np.isnan(spectra[row])
        known, blank = np.flatnonzero(~is_blank), np.flatnonzero(is_blank)
        if len(known):
            run = np.diff([-1, *known, len(is_blank)])[np.searchsorted(known, blank)] - 1
            blank = blank[run <= longest]
            spectra[row, blank] = np.interp(blank, known, spectra[row, known])
    return spectra


class Treatment:
    """A pre-processing of one spectrum. MSC's reference is the mean of the `training` rows."""

    def __init__(self, spectrum: Spectrum, preprocessing: Preprocessing, training: Floats) -> None:
        self.spectrum, self.preprocessing = spectrum, preprocessing
        self.bins, self._reference = spectrum.bins(preprocessing), None
        if preprocessing.has("msc"):
            self._reference = _known(spectrum.binned(training, self.bins)).mean(axis=0)

    @property
    def owner(self) -> Ints:
        """Per bin, the feature column at its centre."""
        return self.spectrum.columns[self.bins.centres]

    def __call__(self, features: Floats) -> Floats:
        """(rows, bins). A row with no spectrum at all stays NaN."""
        return self.of_binned(self.spectrum.binned(features, self.bins))

    def of_binned(self, binned: Floats) -> Floats:
        is_absent = np.isnan(binned[:, :1])
        if not is_absent.any():
            return self.preprocessing(binned, self.bins, self._reference)
        return np.where(is_absent, np.nan, self.of_binned(np.nan_to_num(binned)))


def _known(curves: Floats) -> Floats:
    """The rows that have a spectrum, or else one of zeros."""
    is_known = ~np.isnan(curves[:, 0])
    if is_known.all():
        return curves
    return curves[is_known] if is_known.any() else np.zeros((1, curves.shape[1]))


class Scaling:
    """Centres treated spectra and brings them to a mean square norm of 1, as these rows teach."""

    def __init__(self, treated: Floats, is_autoscaled: bool) -> None:
        known = _known(treated)
        self._centre = known.mean(axis=0)
        centred = known - self._centre
        sd = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(known))
        # A channel that hardly varies holds rounding, which scaling would blow up.
        factor = 1 / np.maximum(sd, 1e-4 * sd.max() or 1) if is_autoscaled else 1.0
        self._factor = factor / (np.linalg.norm(sd * factor) or 1.0)

    def __call__(self, treated: Floats) -> Floats:
        place: Floats = treated - self._centre
        place *= self._factor
        place[np.isnan(place[:, 0])] = 0
        return place.clip(-1e6, 1e6, out=place)


def view_of(spectrum: Spectrum, preprocessing: Preprocessing, training: Floats) -> View:
    treatment = Treatment(spectrum, preprocessing, training)
    scaling = Scaling(treatment(training), preprocessing.is_scaled)
    return View(treatment.owner, partial(_placed, treatment, scaling))


def _placed(treatment: Treatment, scaling: Scaling, features: Floats) -> Floats:
    return scaling(treatment(features))


class SpectrumBlock(RangeScaled):
    """Each channel standardised, after any pre-processing that was set by hand."""

    def __init__(self, source: Spectrum, features: Floats, count: Floats) -> None:
        self.source = source
        self._treatment = Treatment(source, source.own_preprocessing, features)
        super().__init__(self._treatment.owner, features, count)
        if len(source.columns) < features.shape[1]:
            self.spread *= max(len(self.owner) / WEIGHT, 1) ** 0.5

    def raw(self, features: Floats) -> Floats:
        return self._treatment(features)
