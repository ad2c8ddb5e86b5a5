"""A spectrum's axis, cut into bands whose effects on a model can be told apart."""

from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from engine.base import Floats, Ints
from engine.explanation.band_effects import in_use, measured, responses
from engine.numerics.inputs.drift import BaselineDrift
from engine.numerics.inputs.spectrum import Spectrum
from engine.numerics.model import Model
from engine.numerics.principal import Components

MOST_COMPONENTS = 20
SMOOTHING = 0.006  # of the channels
MOST_PEAKS, FAINTEST = 6, 0.15  # places that the model follows; of the strongest
MOST_VALLEYS, DEPTH = 8, 3.0  # the spectra vary so many times more on both sides of a valley


@dataclass(frozen=True, eq=False)
class Band:
    channels: Ints  # positions among the spectrum's channels in use
    peak: int | None = None  # likewise: where the model follows it most, if it follows it at all

    def place_and_height(self, difference: Floats) -> tuple[int, float]:
        """Its peak, or else where `difference` is largest in it, and the difference near there."""
        peak = self.peak
        if peak is None:
            peak = int(self.channels[np.abs(difference[self.channels]).argmax()])
        is_near = np.abs(self.channels - peak) <= SMOOTHING * len(difference)
        return peak, float(difference[self.channels[is_near]].mean())


@dataclass(frozen=True, eq=False)
class SpectrumBands:
    """They cover every channel that the user has in use, in the order of the axis."""

    each: tuple[Band, ...]
    drift: BaselineDrift
    strongest: Band | None

    def shape_of(self, difference: Floats) -> Floats:
        return difference - self.drift(difference)


_known: WeakKeyDictionary[Model, dict[int, SpectrumBands]] = WeakKeyDictionary()


def bands_of(model: Model, spectrum: Spectrum) -> SpectrumBands:
    known, key = _known.setdefault(model, {}), int(spectrum.columns[0])
    if key not in known:
        known[key] = _find(model, spectrum)
    return known[key]


def prepare_bands(model: Model) -> None:
    """Find them ahead, on a worker, so that the window only has to look them up."""
    for one in model.samples.structured:
        if isinstance(one, Spectrum):
            bands_of(model, one)


def _find(model: Model, spectrum: Spectrum) -> SpectrumBands:
    """Bands that overlap stay together: the model plays them off, so apart they would mislead."""
    kept = in_use(model, spectrum)
    rows, curves, drift = measured(model, spectrum)
    spread = (curves - drift(curves)).std(axis=0)
    spread += 1e-3 * spread.max() + 1e-300
    importance = _smoothed(_channel_importance(model, kept, rows[0], curves, drift) / spread)
    peaks = _peaks(importance, FAINTEST * importance.max(), MOST_PEAKS)
    # Among all the user's channels, those that the model leaves out are bands of their own.
    is_kept = kept.is_used[spectrum.is_used]
    place = np.flatnonzero(is_kept)
    cuts = {0, len(is_kept), *place[_cuts(_smoothed(spread), importance, peaks)]}
    cuts |= {*np.flatnonzero(np.diff(is_kept) | (np.diff(spectrum.used) != 1)) + 1}
    each = tuple(
        Band(np.arange(first, end), next((int(p) for p in place[peaks] if first <= p < end), None))
        for first, end in pairwise(sorted(cuts))
    )
    everywhere = np.zeros((2, len(drift.shapes), len(is_kept)))
    everywhere[:, :, place] = drift.shapes, drift.solver
    strongest = next((band for band in each if len(peaks) and band.peak == place[peaks[0]]), None)
    return SpectrumBands(each, BaselineDrift(*everywhere), strongest)


def _channel_importance(
    model: Model, kept: Spectrum, row: Floats, curves: Floats, drift: BaselineDrift
) -> Floats:
    """Per channel: its whitened weight (a CAR score) times its covariance with the prediction.

    Whitening discounts a band that is merely large. The covariance discounts one that the model
    uses only to correct another, since that does not go with the prediction.
    """
    components = Components.of(curves, min(MOST_COMPONENTS, len(curves) // 2))
    moves = np.sqrt(components.variances)[:, None] * components.loadings
    slopes = responses(model, kept, row, components.centre, moves).T
    whitened, covariance = slopes @ components.loadings, slopes @ (moves - drift(moves))
    return np.asarray((whitened * covariance).sum(axis=0).clip(min=0))


def _smoothed(values: Floats) -> Floats:
    from scipy.ndimage import gaussian_filter1d

    return np.asarray(gaussian_filter1d(values, max(SMOOTHING * len(values), 1.0)))


def _peaks(values: Floats, prominence: float, most: int, *, at_ends: bool = True) -> Ints:
    """The most prominent first."""
    from scipy.signal import find_peaks

    padded = np.pad(values, 1, constant_values=values.min() if at_ends else np.inf)
    found, about = find_peaks(padded, prominence=prominence)
    return np.asarray(found[np.argsort(-about["prominences"], kind="stable")[:most]] - 1)


def _cuts(spread: Floats, importance: Floats, peaks: Ints) -> list[int]:
    """Wherever the spectra hardly vary between bands, and between any two peaks that are left."""
    cuts = _peaks(-np.log(spread), np.log(DEPTH), MOST_VALLEYS, at_ends=False).tolist()
    for left, right in pairwise(sorted(peaks.tolist())):
        if not any(left < cut <= right for cut in cuts):
            cuts.append(left + 1 + int(importance[left + 1 : right + 1].argmin()))
    return list(cuts)
