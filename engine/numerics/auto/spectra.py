"""The kernels that Auto averages for spectra: which pre-processings, and over which range."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from engine.base import Floats, Ints, Progress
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
from engine.numerics.threads import side_by_side

AVERAGED = 4  # pre-processings; the best alone swings from fold to fold, and is less accurate
HOPELESS = 0.7  # nats per result behind the best, which is about twice its error
SAMENESS_COST = 12.0  # nats
PREFIX, WITHOUT = "spectrum: ", " without "

LeftOut = tuple[tuple[int, int], ...]  # junk: pairs of a spectrum's first column, and its part


@dataclass(frozen=True)
class SpectrumChoice:
    """How one member of the model sees the spectra."""

    preprocessing: Preprocessing
    left_out: LeftOut = ()

    @property
    def name(self) -> str:
        """In a saved tuning."""
        parts = (f"{WITHOUT}{column}:{part}" for column, part in self.left_out)
        return PREFIX + self.preprocessing.code + "".join(parts)

    @classmethod
    def named(cls, name: str) -> "SpectrumChoice":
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


class Screened(NamedTuple):
    """What screening finds of one choice."""

    cost: float  # the negative log marginal likelihood
    start: Values  # for its search


Screening = dict[SpectrumChoice, Screened]


def chosen(members: Iterable[str]) -> list[SpectrumChoice]:
    """Those that a tuning averages, the likeliest first. They all have the same range."""
    return [SpectrumChoice.named(name) for name in members if name.startswith(PREFIX)]


def spectra_of(encoding: Encoding) -> list[Spectrum]:
    return [b.source for b in encoding.blocks if isinstance(b, SpectrumBlock) and len(b.owner)]


def kernel(name: str, training: Rows) -> Kernel:
    choice = SpectrumChoice.named(name)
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
    screen = _Screen(Rows(encoding, settings.features[rows]), settings.y[rows], progress)
    preprocessings = candidates(spectra[0].steps)
    scores = screen.scores(preprocessings, left_out=())
    if left_out := screen.likely_junk():
        # Scaling or a filter may cure the same harm, and then the whole range is kept.
        trimmed = screen.scores(preprocessings, left_out)
        if _lowest(trimmed) < _lowest(scores) - junk.CLEAR:
            scores = trimmed
    first = next(iter(scores))
    unbinned = [replace(one, is_fine=True) for one in preprocessings if not one.filter]
    if unbinned and screen.needs_detail(first):
        scores |= screen.scores(unbinned, first.left_out)
    worst = _lowest(scores) + HOPELESS * screen.y.size
    costs = {choice: score.cost for choice, score in scores.items() if score.cost <= worst}
    return {choice.name: scores[choice].start for choice in _varied(costs, len(settings))}


def _lowest(scores: Screening) -> float:
    return min(score.cost for score in scores.values())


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
    """The evidence for each choice on a few rows. Choices share their binning and filtering."""

    def __init__(self, rows: Rows, y: Floats, progress: Progress) -> None:
        self._rows, self.y, self._progress = rows, y, progress
        self._spectra, self._others = spectra_of(rows.encoding), structured.views(rows)

    def likely_junk(self) -> LeftOut:
        """Of the spectra whose range the user has not set."""
        return tuple(
            (int(spectrum.columns[0]), part)
            for spectrum in self._spectra
            if not spectrum.regions
            for part in junk.likely_junk(spectrum, self._rows.features, self.y)
        )

    def needs_detail(self, choice: SpectrumChoice) -> bool:
        spectra = map(choice.in_use, self._spectra)
        return any(_needs_detail(one, self._rows.features, self.y) for one in spectra)

    def scores(self, preprocessings: list[Preprocessing], left_out: LeftOut) -> Screening:
        """The pre-processings must all have the same bins."""
        features, first = self._rows.features, SpectrumChoice(preprocessings[0], left_out)
        spectra = [first.in_use(whole) for whole in self._spectra]
        binned = [one.binned(features, one.bins(first.preprocessing)) for one in spectra]

        def score_each(alike: list[Preprocessing]) -> Screening:
            self._progress(0, "Choosing the pre-processing")
            treatments = [Treatment(spectrum, alike[0], features) for spectrum in spectra]
            treated = [
                (treatment.owner, treatment.of_binned(curves))
                for treatment, curves in zip(treatments, binned, strict=True)
            ]
            choices = (SpectrumChoice(one, left_out) for one in alike)
            return {one: self._score(treated, one.preprocessing.is_scaled) for one in choices}

        # Those that differ only in their scaling are next to each other.
        families = groupby(preprocessings, key=lambda one: replace(one, is_scaled=False))
        found = side_by_side(score_each, [list(alike) for _, alike in families], len(features))
        return {choice: score for scores in found for choice, score in scores.items()}

    def _score(self, treated: list[tuple[Ints, Floats]], is_scaled: bool) -> Screened:
        """`treated` has, for each spectrum, its bins' columns and its (rows, bins)."""
        views = [_fixed_view(owner, Scaling(own, is_scaled)(own)) for owner, own in treated]
        tried, scores = kernels.of_spectra(self._rows.encoding, [*views, *self._others]), []
        for start in kernels.starts_to_screen(tried):
            points = Member(tried, start).locate(self._rows.features)
            cost, found = at_best_lambda(points.between(points), self.y)
            scores.append(Screened(cost, {**start, **found}))
        return min(scores, key=lambda score: score.cost)


def _fixed_view(owner: Ints, place: Floats) -> View:
    """One that knows only the screened rows."""
    return View(owner, lambda _: place)


def _varied(costs: dict[SpectrumChoice, float], settings: int) -> list[SpectrumChoice]:
    """The likeliest, and then likely ones that differ from it: unlike kernels err differently."""
    found: list[SpectrumChoice] = []

    def handicapped(choice: SpectrumChoice) -> float:
        alike = sum(choice.preprocessing.likeness(other.preprocessing) for other in found)
        return round(costs[choice] + SAMENESS_COST * alike, 4)

    while len(found) < min(AVERAGED if settings <= WHOLE_UP_TO else 2, len(costs)):
        found.append(min((choice for choice in costs if choice not in found), key=handicapped))
    return found
