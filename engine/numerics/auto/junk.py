"""Which parts of a spectrum are junk: far noisier than the rest, and harmful to the evidence."""

from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.numerics.auto.screening import linear_cost
from engine.numerics.inputs.preprocessing import FEWEST_CHANNELS, Preprocessing
from engine.numerics.inputs.spectrum import Spectrum

PARTS, FEWEST_PARTS, FEWEST_ROWS = 20, 4, 8
SHAPES = 2
QUIET = 0.2  # the quantile of the parts' roughness that counts as the spectrum's own noise
NOISY = 4.0  # times that
HARM = 1.0  # nats that a noisy part must cost to be left out
CLEAR = 6.0  # nats that all of them must cost together

Parts = tuple[int, ...]


def parts_of(spectrum: Spectrum) -> list[Ints]:
    """Equal runs of the channels in use."""
    used = np.flatnonzero(spectrum.is_used)
    return np.array_split(used, min(PARTS, len(used) // FEWEST_CHANNELS))


def without(spectrum: Spectrum, junk: Parts) -> Spectrum:
    if not junk:
        return spectrum
    is_kept = spectrum.is_used.copy()
    for part, channels in enumerate(parts_of(spectrum)):
        is_kept[channels] = part not in junk
    return replace(spectrum, regions=spectrum.runs_of(is_kept))


def _roughness(centred: Floats) -> float:
    """Of (rows, bins): its second differences, without the few shapes that real bands have."""
    bends = np.diff(centred, 2)
    squares = np.linalg.eigvalsh(bends.T @ bends)[:-SHAPES].clip(min=0)
    return float(np.sqrt(squares.sum() / bends.size))


def likely_junk(spectrum: Spectrum, features: Floats, y: Floats) -> Parts:
    """Only noisy parts are tried, which leaves the search little room to fit the results' luck.

    Junk hides other junk, so they are added one by one to the quiet parts, the least noisy first.
    """
    parts = parts_of(spectrum)
    if len(parts) < FEWEST_PARTS:
        return ()
    bins = spectrum.bins(Preprocessing())
    curves = spectrum.binned(features, bins)
    is_known = ~np.isnan(curves[:, 0])
    if is_known.sum() < FEWEST_ROWS:
        return ()
    curves, y = curves[is_known] - curves[is_known].mean(axis=0), y[is_known]
    pieces = np.split(curves, np.searchsorted(bins.centres, [own[0] for own in parts[1:]]), axis=1)
    roughness = np.array([_roughness(piece) for piece in pieces])
    # Padding and saturation are flat, and say nothing of the noise.
    quiet = np.quantile(roughness[roughness > 0], QUIET) if roughness.any() else 0.0
    noisy = [int(at) for at in np.argsort(roughness) if roughness[at] > NOISY * quiet]
    if not noisy:
        return ()
    grams = np.array([piece @ piece.T for piece in pieces])

    def cost(junk: set[int]) -> float:
        return linear_cost(np.delete(grams, list(junk), axis=0).sum(axis=0), y)

    junk = set(noisy)
    now = cost(junk)
    for part in noisy:
        if (with_it := cost(junk - {part})) < now + HARM:
            junk, now = junk - {part}, with_it
    return tuple(sorted(junk)) if junk and now < cost(set()) - CLEAR else ()
