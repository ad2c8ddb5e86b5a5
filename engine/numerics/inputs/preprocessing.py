"""What may be done to each spectrum: a baseline, scatter correction, a Savitzky-Golay filter."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product, starmap

import numpy as np

from engine.base import Bools, Floats, Ints

MOST_BINS = 1200  # finer spectra are averaged in bins, unless their detail proves to matter
FEWEST_CHANNELS = 5
BASELINE_DEGREE, ASYMMETRY, MOST_SWEEPS = 4, 0.001, 30
AUTOMATIC = {
    "none": "None",
    "smooth": "Smoothing",
    "d1": "1st derivative",
    "d2": "2nd derivative",
    "snv": "SNV",
    "snv+smooth": "SNV and smoothing",
    "snv+d1": "SNV and 1st derivative",
    "snv+d2": "SNV and 2nd derivative",
}
BY_HAND = AUTOMATIC | {
    "msc": "MSC",
    "msc+smooth": "MSC and smoothing",
    "msc+d1": "MSC and 1st derivative",
    "msc+d2": "MSC and 2nd derivative",
    "baseline": "Baseline removal",
    "baseline+smooth": "Baseline removal and smoothing",
    "baseline+snv": "Baseline removal and SNV",
}
_DERIVATIVE = {"smooth": 0, "d1": 1, "d2": 2}
# By filter: the narrow and the broad window, as a share of the channels and at least so many.
_WINDOWS = {
    "smooth": ((0.01, 5), (0.02, 9)),
    "d1": ((0.01, 7), (0.035, 17)),
    "d2": ((0.015, 11), (0.05, 25)),
}


@dataclass(frozen=True)
class Preprocessing:
    steps: str = "none"  # a key of BY_HAND
    is_broad: bool = False
    is_scaled: bool = True  # each channel, to unit variance over the training rows
    is_fine: bool = False  # every channel is kept, however many there are

    @property
    def code(self) -> str:
        """Its name in a saved tuning."""
        marks = {"broad": self.is_broad, "scaled": self.is_scaled, "fine": self.is_fine}
        return " ".join([self.steps, *(mark for mark, is_set in marks.items() if is_set)])

    @classmethod
    def coded(cls, code: str) -> "Preprocessing":
        """Raises KeyError for steps that do not exist."""
        steps, *marks = code.split(" ")
        if steps not in BY_HAND:
            raise KeyError(code)
        return cls(steps, "broad" in marks, "scaled" in marks, "fine" in marks)

    def has(self, step: str) -> bool:
        return step in self.steps.split("+")

    @property
    def removes_scatter(self) -> bool:
        return self.has("snv") or self.has("msc")

    @property
    def filter(self) -> str:
        return next((step for step in _DERIVATIVE if self.has(step)), "")

    def likeness(self, other: "Preprocessing") -> float:
        """From 0 to 1. Scaling changes a kernel the most."""
        ours, theirs = (
            (one.is_scaled, one.is_broad, one.removes_scatter, _DERIVATIVE.get(one.filter, 0))
            for one in (self, other)
        )
        return float(np.equal(ours, theirs) @ [0.4, 0.2, 0.2, 0.2])

    def bin_size(self, channels: int) -> int:
        return 1 if self.is_fine else -(-channels // MOST_BINS)

    def window(self, bins: int) -> int:
        share, least = _WINDOWS[self.filter][self.is_broad]
        return max(min(max(round(share * bins), least), bins // 3) | 1, 3)

    def title(self, channels: int) -> str:
        said, size = BY_HAND[self.steps], self.bin_size(channels)
        if self.steps == "none":
            said = "no filter"
        elif not said[1].isupper():
            said = said[0].lower() + said[1:]
        if self.filter:
            said += f" over {self.window(-(-channels // size)) * size} points"
        elif size > 1:
            said += f", in bins of {size} points"
        return f"{said}, autoscaled" if self.is_scaled else said

    def __call__(self, spectra: Floats, bins: "Bins", reference: Floats | None = None) -> Floats:
        """(rows, bins) to the same. MSC needs the `reference` spectrum."""
        if self.has("baseline"):
            spectra = spectra - baselines(spectra, bins.positions)
        if self.has("snv"):
            spectra = spectra - spectra.mean(axis=1, keepdims=True)
            sd = np.sqrt(np.einsum("ij,ij->i", spectra, spectra) / spectra.shape[1])
            spectra /= np.maximum(sd, 1e-300)[:, None]
        if self.has("msc"):
            assert reference is not None
            spectra = scatter_corrected(spectra, reference)
        if not self.filter:
            return spectra
        window, derivative = self.window(spectra.shape[1]), _DERIVATIVE[self.filter]
        pieces = [_filtered(spectra[:, piece], window, derivative) for piece in bins.pieces]
        return pieces[0] if len(pieces) == 1 else np.hstack(pieces)


@dataclass(frozen=True, eq=False)
class Bins:
    """Runs of the channels in use. Neither a bin nor a filter reaches across a gap in them."""

    size: int  # channels in each bin but a region's last
    starts: Ints  # among the channels in use
    centres: Ints  # among all the channels of the axis
    positions: Floats  # on the axis
    pieces: tuple[slice, ...]  # the bins of each region

    @classmethod
    def of(cls, axis: Floats, is_used: Bools, size: int) -> "Bins":
        used = np.flatnonzero(is_used)
        edges = [0, *np.flatnonzero(np.diff(used) > 1) + 1, len(used)]
        # A region's last bin takes what is left over, since a short one would be noisier.
        runs = [np.arange(a, max(b - size + 1, a + 1), size) for a, b in pairwise(edges)]
        starts = np.concatenate(runs)
        centres = used[(starts + np.append(starts[1:], len(used))) // 2]
        ends = np.cumsum([0, *map(len, runs)]).tolist()
        return cls(size, starts, centres, axis[centres], tuple(starmap(slice, pairwise(ends))))

    def means(self, curves: Floats) -> Floats:
        """(rows, channels in use) to (rows, bins)."""
        if len(self.starts) == curves.shape[1]:
            return curves
        sums = np.empty((len(curves), len(self.starts)))
        ends = np.append(self.starts[1:], curves.shape[1])
        for piece in self.pieces:  # twice as quick as np.add.reduceat
            first, last = piece.start, piece.stop - 1
            regular = curves[:, self.starts[first] : self.starts[last]]
            regular = regular.reshape(len(curves), last - first, self.size)
            sums[:, first:last] = np.einsum("ijk->ij", regular)
            sums[:, last] = curves[:, self.starts[last] : ends[last]].sum(axis=1)
        sums /= ends - self.starts
        return sums


def scatter_corrected(spectra: Floats, reference: Floats) -> Floats:
    """MSC: each row is regressed on the reference, and loses its offset and gain."""
    shape = reference - reference.mean()
    centred = spectra - spectra.mean(axis=1, keepdims=True)
    gain = centred @ shape / (shape @ shape or 1.0)
    gain[np.abs(gain) < 1e-6] = 1  # a dead scan
    return np.asarray(centred / gain[:, None] + reference.mean())


def baselines(spectra: Floats, positions: Floats) -> Floats:
    """The polynomial under each row's peaks, by asymmetric least squares."""
    along = 2 * (positions - positions.min()) / np.ptp(positions) - 1
    basis = np.polynomial.legendre.legvander(along, min(BASELINE_DEGREE, len(along) // 5))
    terms = basis.shape[1]
    products = (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1)
    found, weights = np.empty(spectra.shape), np.ones(spectra.shape)
    rows = np.arange(len(spectra))  # those whose weights are still changing
    for _ in range(MOST_SWEEPS):
        own = spectra[rows]
        normal = (weights @ products).reshape(-1, terms, terms)
        found[rows] = (
            np.linalg.solve(normal, ((weights * own) @ basis)[..., None])[..., 0] @ basis.T
        )
        wanted = np.where(own > found[rows], ASYMMETRY, 1 - ASYMMETRY)
        has_changed = (wanted != weights).any(axis=1)
        rows, weights = rows[has_changed], wanted[has_changed]
        if not len(rows):
            break
    return found


def _filtered(spectra: Floats, window: int, derivative: int) -> Floats:
    """Savitzky-Golay, of order 2. Each end takes the parabola of its last whole window."""
    from scipy.ndimage import correlate1d

    window = min(window, (spectra.shape[1] - 1) | 1)
    weights, half = _parabola_weights(window, derivative), window // 2
    filtered: Floats = correlate1d(spectra, weights[half], axis=1)
    filtered[:, :half] = spectra[:, :window] @ weights[:half].T
    filtered[:, spectra.shape[1] - half :] = spectra[:, -window:] @ weights[half + 1 :].T
    return filtered


@lru_cache(maxsize=64)
def _parabola_weights(window: int, derivative: int) -> Floats:
    """(window, window): from a window's values to their parabola's derivative at each of them."""
    polynomial, along = np.polynomial.polynomial, np.arange(window) - window // 2
    coefficients = np.linalg.pinv(polynomial.polyvander(along, min(window - 1, 2)))
    return np.asarray(polynomial.polyval(along, polynomial.polyder(coefficients, derivative)).T)


def candidates(steps: str) -> list[Preprocessing]:
    """Those that the evidence chooses among; `steps` is "auto", or a key of BY_HAND."""
    every = [
        Preprocessing(*choice)
        for choice in product(
            AUTOMATIC if steps == "auto" else [steps], (False, True), (True, False)
        )
    ]
    return [
        one
        for one in every
        if not one.is_broad or (one.filter and (one.filter != "smooth" or steps != "auto"))
    ]
