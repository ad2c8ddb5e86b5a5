"""What matters along a spectrum's axis: the model's response to a band that is a little higher."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.base import Floats, Progress, phrases, share, silent
from engine.dataset import Dataset
from engine.numerics.auto.spectra import chosen
from engine.numerics.inputs.drift import BaselineDrift
from engine.numerics.inputs.preprocessing import Preprocessing
from engine.numerics.inputs.spectrum import Spectrum
from engine.numerics.model import Model

POSITIONS, PROBED_ROWS, MOST_ROWS = 90, 8, 200
NUDGE = 0.01  # of a band's usual variation: so small that the spectrum stays a real one
IGNORED = 0.3  # of the results' standard deviation
NAMED_SHARE = 0.5  # of the largest effect


@dataclass(frozen=True, eq=False)
class BandEffects:
    """A smoothed regression vector, scaled by how much the spectra vary at each place."""

    spectrum: Spectrum
    in_use: Spectrum  # the same, with the regions that the model uses
    positions: Floats  # on the axis
    effects: Floats  # (positions, outputs), for a band one standard deviation higher

    def peaks(self, sign: int) -> list[float]:
        """Where the first output rises (1) or falls (−1) most, the strongest first."""
        own = np.pad(sign * self.effects[:, 0], 1)
        is_peak = (own[1:-1] > own[:-2]) & (own[1:-1] >= own[2:])
        found = np.flatnonzero(is_peak & (own[1:-1] > NAMED_SHARE * np.abs(own).max()))
        return [float(self.positions[at]) for at in found[np.argsort(-own[1:-1][found])][:3]]


def lead_preprocessing(model: Model, spectrum: Spectrum) -> Preprocessing:
    """The likeliest of those that Auto averages, or the one that Textbook uses."""
    if choices := chosen(model.spec.tuned.parameters):
        return choices[0].preprocessing
    return replace(spectrum.own_preprocessing, is_scaled=model.spec.options.standardize)


def in_use(model: Model, spectrum: Spectrum) -> Spectrum:
    """The spectrum with the regions that this model uses, whoever chose them."""
    choices = chosen(model.spec.tuned.parameters)
    return choices[0].in_use(spectrum) if choices else spectrum


def measured(model: Model, spectrum: Spectrum) -> tuple[Floats, Floats, BaselineDrift]:
    """Some distinct rows that have this spectrum, its channels in use there, and their drift."""
    kept, settings = in_use(model, spectrum), model.settings
    first = np.unique(settings.of_row, return_index=True)[1]
    is_known = ~np.isnan(settings.features[:, kept.used]).all(axis=1)
    own = np.flatnonzero(is_known) if is_known.any() else np.arange(1)
    own = own[:: len(own) // MOST_ROWS + 1]
    x = model.samples.x[first[own]]
    curves = np.nan_to_num(kept.modelled(x))
    fitted = partial(BaselineDrift.of, curves, settings.y[own], kept.axis[kept.is_used])
    plain, sized = fitted(with_size=False), fitted(with_size=True)
    # Under Beer's law, size may be the very signal: it is drift only if the model ignores it.
    usual = np.std(curves @ sized.solver[-1]) * sized.shapes[-1]
    effect = np.abs(responses(model, kept, x[0], curves.mean(axis=0), usual[None])).max()
    is_drift = effect < IGNORED * settings.spread and sized.steadies(curves, plain)
    return x, curves, sized if is_drift else plain


def responses(model: Model, kept: Spectrum, row: Floats, start: Floats, moves: Floats) -> Floats:
    """(moves, outputs): the model's slope along each move, where `row` has the spectrum `start`."""
    mean = model.mean(kept.put_in(row, np.vstack([start, start + NUDGE * moves])))
    return np.asarray((mean[1:] - mean[0]) / NUDGE)


def band_effects(model: Model, spectrum: Spectrum, progress: Progress = silent) -> BandEffects:
    """In the target's unit, averaged over some measured rows; for classes, in their scores."""
    kept = in_use(model, spectrum)
    (x, curves, drift), used = measured(model, spectrum), kept.used
    along, count = np.arange(len(used)), min(POSITIONS, len(used) // 2)
    centres = np.linspace(0, len(used) - 1, count).round().astype(np.int64)
    bumps = np.exp(-(((along - centres[:, None]) * count / len(used)) ** 2).clip(max=80) / 2)
    # Drift, and scatter that the model removes, would make every band seem to vary.
    varied = curves - drift(curves)
    heights = (varied @ bumps.T / bumps.sum(axis=1)).std(axis=0)
    rows = x[np.random.default_rng(0).permutation(len(x))[:PROBED_ROWS]]
    effects = np.zeros((count, model.settings.y.shape[1]))
    for done, row in enumerate(rows):
        start = kept.modelled(row[None])
        moved = kept.put_in(row, np.vstack([start, start + NUDGE * heights[:, None] * bumps]))
        mean = model.mean(moved, share(progress, done / len(rows), (done + 1) / len(rows)))
        mean = model.target.inverse(mean) if model.samples.outcome.is_numeric else mean
        effects += (mean[1:] - mean[0]) / (NUDGE * len(rows))
    return BandEffects(spectrum, kept, kept.axis[kept.is_used][centres], effects)


def about_bands(data: Dataset, found: BandEffects) -> str:
    name = phrases.shorten(data.target.name)
    if data.target.levels:
        strongest = found.positions[np.abs(found.effects).sum(axis=1).argmax()]
        return f"The classes of {name} are told apart most near {found.spectrum.place(strongest)}."
    said = [
        f"{way} with the signal near {phrases.listing([found.spectrum.place(at) for at in peaks])}"
        for way, peaks in (("rises", found.peaks(1)), ("falls", found.peaks(-1)))
        if peaks
    ]
    return f"The predicted {name} {', and '.join(said) or 'does not follow this spectrum'}."
