"""What each band of a spectrum adds to one prediction, against one measured spectrum.

These are Aumann-Shapley values (integrated gradients): the model's slope for each band, summed
along the straight path from the reference's spectrum to the query's.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, phrases
from engine.explanation.bands import Band, bands_of
from engine.numerics.inputs.spectrum import Spectrum
from engine.numerics.model import Model

NODES = 5  # of the Gauss-Legendre rule along the path
NUDGE = 1e-3  # of the difference between the two spectra
NOTHING_TO_COMPARE, SAME_SHAPE = "no spectrum to compare", "the same shape"
MOST_NAMED, NAMED_SHARE = 3, 0.34  # of the largest contribution


@dataclass(frozen=True)
class Contribution:
    """Of one band. Its places are on the spectrum's axis."""

    low: float
    high: float
    peak: float  # where the model follows it most, or else where the two spectra differ most
    difference: float  # there: the query less the reference, without drift
    change: float


@dataclass(frozen=True)
class Contributions:
    """They add up, with `drift`, to the spectrum's step."""

    name: str  # of the spectrum
    unit: str  # of its axis
    bands: tuple[Contribution, ...]
    drift: float  # from the level, slope and size of the spectrum as a whole

    def named(self) -> list[Contribution]:
        """The few that are worth a word, the largest first."""
        ranked = sorted(self.bands, key=lambda band: -abs(band.change))
        least = NAMED_SHARE * abs(ranked[0].change)
        return [band for band in ranked[:MOST_NAMED] if abs(band.change) > least]

    def parts(self) -> list[tuple[str, float]]:
        """Those in words, each with its change; and the drift, where it outweighs them."""
        parts = [
            (f"the band at {self.place(band)} ({_way(band.difference)})", band.change)
            for band in self.named()
        ]
        if abs(self.drift) > max(abs(band.change) for band in self.bands):
            parts.insert(0, ("the level and size of the whole curve", self.drift))
        return parts

    def summary(self) -> str:
        if not (named := self.named()):
            return SAME_SHAPE
        return f"{_way(named[0].difference)} at {self.place(named[0])}"

    def place(self, band: Contribution) -> str:
        return f"{band.peak:.5g} {self.unit}".rstrip()


def _way(difference: float) -> str:
    return "higher" if difference > 0 else "lower"


def difference_text(model: Model, spectrum: Spectrum, x: Floats, origin: Floats) -> str:
    """How `x` differs from `origin` in the band that the model follows most."""
    shape, band = shape_difference(model, spectrum, x, origin), bands_of(model, spectrum).strongest
    if np.isnan(shape[0]):
        return NOTHING_TO_COMPARE
    if np.abs(shape).max() <= 1e-9 * np.nanmax(np.abs(spectrum.modelled(x[None]))):
        return SAME_SHAPE
    peak, difference = (band or Band(np.arange(len(shape)))).place_and_height(shape)
    return f"{_way(difference)} at {spectrum.place(spectrum.axis[spectrum.is_used][peak])}"


def shape_difference(model: Model, spectrum: Spectrum, x: Floats, origin: Floats) -> Floats:
    """Per channel in use: `x` less `origin`, without drift. NaN if either has no spectrum."""
    own, other = spectrum.modelled(np.array([x, origin]))
    return bands_of(model, spectrum).shape_of(own - other)


def contributions(
    model: Model,
    spectrum: Spectrum,
    predict: Callable[[Floats], Floats],
    ends: tuple[Floats, Floats],
    step: float,
) -> Contributions | None:
    """`ends` are the reference's row and the query's. `model` only says where the bands lie."""
    origin, x = ends
    start, end = spectrum.modelled(np.array(ends))
    if np.isnan(start[0] + end[0]):
        return None
    bands, shape = bands_of(model, spectrum).each, shape_difference(model, spectrum, x, origin)
    moves = np.zeros((len(bands) + 1, len(shape)))
    for move, band in zip(moves, bands, strict=False):
        move[band.channels] = shape[band.channels]
    moves[-1] = end - start - shape
    # The step was averaged over the orders in which the other inputs move, so both ends count.
    rows = ends if len(model.samples.inputs) > 1 else ends[:1]
    paths = [_along_path(predict, row, spectrum, start, moves) for row in rows]
    changes = np.mean(paths, axis=0)
    sizes = np.abs(changes) if changes.any() else np.abs(moves).sum(axis=1) + 1e-300
    changes += (step - changes.sum()) * sizes / sizes.sum()  # what the rule of integration missed
    axis = spectrum.axis[spectrum.is_used]
    found = (
        _described(band, axis, shape, change)
        for band, change in zip(bands, changes.tolist(), strict=False)
    )
    in_order = tuple(sorted(found, key=lambda band: band.low))
    name = phrases.shorten(spectrum.name, 24)
    return Contributions(name, spectrum.unit, in_order, float(changes[-1]))


def _along_path(
    predict: Callable[[Floats], Floats],
    row: Floats,
    spectrum: Spectrum,
    start: Floats,
    moves: Floats,
) -> Floats:
    """Per move: its slope, integrated while all of them are made together."""
    nodes, weights = np.polynomial.legendre.leggauss(NODES)
    path = start + (nodes[:, None, None] + 1) / 2 * moves.sum(axis=0)
    curves = path + NUDGE * np.vstack([np.zeros(len(start)), moves])
    values = predict(spectrum.put_in(row, curves.reshape(-1, len(start)))).reshape(NODES, -1)
    return np.asarray(weights / 2 @ (values[:, 1:] - values[:, :1]) / NUDGE)


def _described(band: Band, axis: Floats, shape: Floats, change: float) -> Contribution:
    peak, difference = band.place_and_height(shape)
    low, high = sorted(axis[band.channels[[0, -1]]].tolist())
    return Contribution(low, high, float(axis[peak]), difference, change)
