"""The kernels that Auto averages for spectra: which pre-processings, and over which range."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Floats, Progress
from engine.numerics.auto import junk, kernels, structured
from engine.numerics.auto.screening import at_best_lambda, linear_cost, screened_rows
from engine.numerics.auto.search import WHOLE_UP_TO
from engine.numerics.inputs.block import View
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.inputs.preprocessing import MOST_BINS, Preprocessing, candidates
from engine.numerics.inputs.spectrum import Scaling, Spectrum, SpectrumBlock, Treatment, view_of
from engine.numerics.kernel import Kernel, Member
from engine.numerics.samples import Settings
from engine.numerics.terms.parameters import Values
from engine.numerics.terms.term import Rows

AVERAGED = 4  # pre-processings; the best alone swings from fold to fold, and is less accurate
HOPELESS = 0.7  # nats per result behind the best, which is about twice its error
SAMENESS_COST = 12.0  # nats
PREFIX, WITHOUT = "spectrum: ", " without "


@dataclass(frozen=True)
class Choice:
    """How one member of the model sees the spectra."""

    preprocessing: Preprocessing
    left_out: tuple[tuple[int, int], ...] = ()  # junk: a spectrum's first column, and its part

    @property
    def name(self) -> str:
        """In a saved tuning."""
        parts = (f"{WITHOUT}{column}:{part}" for column, part in self.left_out)
        return PREFIX + self.preprocessing.code + "".join(parts)

    @classmethod
    def named(cls, name: str) -> "Choice":
        """Raises KeyError for the name of another kind of kernel."""
        code, *parts = name.removeprefix(PREFIX).split(WITHOUT)
        try:
            pairs = [(int(column), int(part)) for column, part in (p.split(":") for p in parts)]
        except ValueError:
            raise KeyError(name) from None
        return cls(Preprocessing.coded(code), tuple(pairs))

    def in_use(self, spectrum: Spectrum) -> Spectrum:
        own = tuple(part for column, part in self.left_out if column == spectrum.columns[0])
        return junk.without(spectrum, own)


Looks = dict[Choice, tuple[float, Values]]  # each one's cost in nats, and where to start its search


def chosen(members: Iterable[str]) -> list[Choice]:
    """Those that a tuning averages, the likeliest first. They all have the same range."""
    return [Choice.named(name) for name in members if name.startswith(PREFIX)]


def spectra_of(encoding: Encoding) -> list[Spectrum]:
    return [b.source for b in encoding.blocks if isinstance(b, SpectrumBlock) and len(b.owner)]


def kernel(name: str, training: Rows) -> Kernel:
    choice = Choice.named(name)
    views = [
        view_of(choice.in_use(spectrum), choice.preprocessing, training.features)
        for spectrum in spectra_of(training.encoding)
    ]
    return kernels.of_spectra(training.encoding, [*views, *structured.views(training)])


def likely_kernels(
    encoding: Encoding, settings: Settings, seed: int, progress: Progress
) -> dict[str, Values]:
    """By name, where to start each one's search. The first is the likeliest."""
    rows, spectra = screened_rows(settings, seed), spectra_of(encoding)
    screened, y = Rows(encoding, settings.features[rows]), settings.y[rows]
    screen, tried = _Screen(screened, y, progress), candidates(spectra[0].steps)
    looks = screen.looks(Choice(one) for one in tried)
    left_out = tuple(
        (int(spectrum.columns[0]), part)
        for spectrum in spectra
        if not spectrum.regions
        for part in junk.likely_junk(spectrum, screened.features, y)
    )
    if left_out:  # scaling or a filter may cure the same harm, and then the whole range is kept
        trimmed = screen.looks(Choice(one, left_out) for one in tried)
        if _lowest(trimmed) < _lowest(looks) - junk.CLEAR:
            looks = trimmed
    first = next(iter(looks))
    fine = [replace(one, is_fine=True) for one in tried if not one.filter]
    if fine and any(_needs_detail(first.in_use(one), screened.features, y) for one in spectra):
        looks |= screen.looks(Choice(one, first.left_out) for one in fine)
    worst = _lowest(looks) + HOPELESS * y.size
    costs = {choice: cost for choice, (cost, _) in looks.items() if cost <= worst}
    varied = _varied(costs, len(settings))
    return {choice.name: looks[choice][1] for choice in varied}


def _lowest(looks: Looks) -> float:
    return min(cost for cost, _ in looks.values())


def _needs_detail(spectrum: Spectrum, features: Floats, y: Floats) -> bool:
    """Single channels are slow to work with, so they must clearly beat the bins that merge them."""
    if len(spectrum.used) <= MOST_BINS:
        return False
    fine = spectrum.binned(features, spectrum.bins(Preprocessing(is_fine=True)))
    if not (is_known := ~np.isnan(fine[:, 0])).all():
        fine, y = fine[is_known], y[is_known]
    binned = spectrum.bins(Preprocessing()).means(fine)
    return len(y) > 1 and (
        linear_cost(fine @ fine.T, y) < linear_cost(binned @ binned.T, y) - junk.CLEAR
    )


class _Screen:
    """The evidence for each choice on a few rows, whose channels are binned only once."""

    def __init__(self, rows: Rows, y: Floats, progress: Progress) -> None:
        self._rows, self._y, self._progress = rows, y, progress
        self._others = structured.views(rows)
        self._binned: dict[object, Floats] = {}

    def looks(self, choices: Iterable[Choice]) -> Looks:
        return {choice: self._look(choice) for choice in choices}

    def _look(self, choice: Choice) -> tuple[float, Values]:
        self._progress(0, "Choosing the pre-processing")
        encoding, looks = self._rows.encoding, []
        views = [self._view(choice, spectrum) for spectrum in spectra_of(encoding)]
        tried = kernels.of_spectra(encoding, [*views, *self._others])
        for start in kernels.starts_to_screen(tried):
            points = Member(tried, start).locate(self._rows.features)
            cost, found = at_best_lambda(points.between(points), self._y)
            looks.append((cost, {**start, **found}))
        return min(looks, key=lambda look: look[0])

    def _view(self, choice: Choice, whole: Spectrum) -> View:
        features, preprocessing = self._rows.features, choice.preprocessing
        treatment = Treatment(choice.in_use(whole), preprocessing, features)
        if (key := (whole, choice.left_out, preprocessing.is_fine)) not in self._binned:
            self._binned[key] = treatment.spectrum.binned(features, treatment.bins)
        treated = treatment.of_binned(self._binned[key])
        place = Scaling(treated, preprocessing.is_scaled)(treated)
        return View(treatment.owner, lambda _: place)


def _varied(costs: dict[Choice, float], settings: int) -> list[Choice]:
    """The likeliest, and then likely ones that differ from it: unlike kernels err differently."""
    found: list[Choice] = []

    def handicapped(choice: Choice) -> float:
        alike = sum(choice.preprocessing.likeness(other.preprocessing) for other in found)
        return round(costs[choice] + SAMENESS_COST * alike, 4)

    while len(found) < min(AVERAGED if settings <= WHOLE_UP_TO else 2, len(costs)):
        found.append(min((choice for choice in costs if choice not in found), key=handicapped))
    return found
