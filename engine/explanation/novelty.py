"""Whether a spectrum or a structure is like those that were measured."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.base.phrases import shorten
from engine.chemistry import formulas, molecules
from engine.numerics.inputs.layout import Input
from engine.numerics.inputs.spectrum import Spectrum
from engine.numerics.inputs.structures import StructureBlock, Structures
from engine.numerics.principal import Components
from engine.numerics.terms.geometry import squared_distances

EDGE_FROM = 0.6  # of a score of 1, beyond which a row is outside the data
BASIS_ROWS, COMPONENTS, FOLDS, MOST_BINS = 300, 10, 8, 2000
FEWEST_SPECTRA = 12
ODD_TIMES, ODD_SCORE = 8.0, 10.0  # the usual residual of a band; standard deviations of a score
FLAT = 0.01  # of the height of a weak spectrum
PROBES = 400
WHOLE, UNREADABLE, UNLIKE, UNTRIED = -1, -2, -3, -4  # details; others are a band or an element


@dataclass(frozen=True, eq=False)
class NoveltyScores:
    score: Floats  # per row; above 1 it is outside the data
    detail: Ints


class Novelty(Protocol):
    def judge(self, features: Floats) -> NoveltyScores: ...

    def describe(self, detail: int, name: str) -> str: ...


def novelty_of(one: Input, features: Floats) -> Novelty:
    """`features` holds the distinct measured rows."""
    if isinstance(one, Spectrum):
        return SpectrumNovelty(one, features)
    assert isinstance(one, Structures)
    return StructureNovelty(one, features)


class _Components:
    """The leading principal components of some curves."""

    def __init__(self, curves: Floats) -> None:
        self._principal = Components.of(curves, min(COMPONENTS, len(curves) // 3))
        self._sd = np.sqrt(self._principal.variances * (len(curves) - 1) / len(curves))
        self._least_height = np.quantile(np.ptp(curves, axis=1), 0.25)

    def split(self, curves: Floats) -> tuple[Floats, Floats]:
        """The Q residuals of each curve, and its largest score in standard deviations."""
        scores, residuals = self._principal.project(curves)
        far = np.abs(scores / self._sd).max(axis=1, initial=0)
        # A dead scan is every curve scaled to nothing, which scatter's component would excuse.
        is_flat = np.ptp(curves, axis=1) < FLAT * self._least_height
        return residuals, np.where(is_flat, 10 * ODD_SCORE, far)


class SpectrumNovelty:
    """Residuals from a few principal components, band by band, against those of measured rows.

    `own` judges the measured rows, each by components that it had no part in.
    """

    def __init__(self, spectrum: Spectrum, features: Floats) -> None:
        self._spectrum, self._bands = spectrum, spectrum.bands()
        self._step = math.ceil(len(spectrum.used) / MOST_BINS)
        self._starts = np.cumsum([0, *map(len, self._bands[:-1])]) // self._step
        curves, is_known = self._curves(features)
        self.own = NoveltyScores(np.zeros(len(features)), np.full(len(features), WHOLE))
        self._components: _Components | None = None
        if is_known.sum() < FEWEST_SPECTRA:
            return
        order = np.random.default_rng(0).permutation(np.flatnonzero(is_known))
        basis = order[:BASIS_ROWS]
        for _ in range(2):  # an odd spectrum in the basis would excuse a second like it
            misfit, far = np.zeros((len(curves), len(self._bands))), np.zeros(len(curves))
            for fold in (order[first::FOLDS] for first in range(FOLDS)):
                components = _Components(curves[np.setdiff1d(basis, fold)])
                misfit[fold], far[fold] = self._misfit(components, curves[fold])
            usual = np.quantile(misfit[order], 0.75, axis=0)
            # Bands where nothing happens must not turn rounding, or a faint peak, into an alarm.
            floor = max(np.median(usual), 1e-3 * curves[basis].std(axis=0).mean(), 1e-300)
            self._usual = np.maximum(usual, floor)
            self.own = self._judged(misfit, far)
            is_odd = self.own.score[basis] > 1
            if not 0 < is_odd.sum() < len(basis) / 3:
                break
            basis = basis[~is_odd]
        self._components = _Components(curves[basis])

    def judge(self, features: Floats) -> NoveltyScores:
        if self._components is None:
            return NoveltyScores(np.zeros(len(features)), np.full(len(features), WHOLE))
        curves, is_known = self._curves(features)
        misfit, far = self._misfit(self._components, curves)
        return self._judged(misfit * is_known[:, None], far * is_known)

    def where(self, detail: int) -> str:
        if detail == WHOLE:
            return "as a whole"
        return f"at {self._spectrum.place(*self._spectrum.axis[self._bands[detail][[0, -1]]])}"

    def describe(self, detail: int, name: str) -> str:
        return f"this spectrum is unlike the measured ones {self.where(detail)}"

    def _curves(self, features: Floats) -> tuple[Floats, Bools]:
        curves = self._spectrum.modelled(features)
        if self._step > 1:
            curves = np.add.reduceat(curves, np.arange(0, curves.shape[1], self._step), axis=1)
        return np.nan_to_num(curves).clip(-1e70, 1e70), ~np.isnan(curves[:, 0])

    def _misfit(self, components: _Components, curves: Floats) -> tuple[Floats, Floats]:
        residual, far = components.split(curves)
        return np.maximum.reduceat(np.abs(residual), self._starts, axis=1), far

    def _judged(self, misfit: Floats, far: Floats) -> NoveltyScores:
        times = misfit / self._usual / ODD_TIMES
        worst = times.max(axis=1)
        is_in_few_bands = np.median(times, axis=1) < np.minimum(worst / 2.5, 3)
        is_local = is_in_few_bands & (far < ODD_SCORE * 2 * worst)
        detail = np.where(is_local, (misfit * (times >= worst[:, None] / 2)).argmax(axis=1), WHOLE)
        return NoveltyScores(np.maximum(worst, far / ODD_SCORE), detail)


class StructureNovelty:
    """The distance to the nearest measured structure, against that among the measured ones."""

    def __init__(self, structures: Structures, features: Floats) -> None:
        self._block = block = StructureBlock(structures, features)
        self._known = features[np.unique(features[:, block.column], return_index=True)[1]]
        self._known = self._known[~np.isnan(self._known[:, block.column])]
        step = math.ceil(len(self._known) / PROBES) or 1
        distances = self._distances(self._known[::step])
        distances[np.arange(len(distances)), np.arange(0, len(self._known), step)] = np.inf
        nearest = distances.min(axis=1, initial=1e9)
        self._usual = max(float(np.quantile(nearest, 0.95)), 1e-3) if len(nearest) else 1.0
        self._elements = structures.elements(self._known).any(axis=0)

    def judge(self, features: Floats) -> NoveltyScores:
        block = self._block
        codes, first, of_row = np.unique(
            features[:, block.column], return_index=True, return_inverse=True
        )
        rows = features[first]
        is_new = ~np.isnan(codes) & ~np.isin(codes, self._known[:, block.column])
        parts = np.array_split(rows, len(rows) // PROBES + 1)
        nearest = np.concatenate([self._distances(part).min(axis=1, initial=1e9) for part in parts])
        score, detail = nearest / self._usual * EDGE_FROM, np.full(len(rows), UNLIKE)
        if block.is_factor:  # a handful of levels cannot show how far a likeness carries
            detail[score < 1] = UNTRIED
            score = np.maximum(score, (1 + EDGE_FROM) / 2)
        if (strange := block.source.elements(rows) & ~self._elements).any():
            detail = np.where(strange.any(axis=1), strange.argmax(axis=1), detail)
            score[strange.any(axis=1)] = 2
        is_unreadable = ~block.is_described(rows)
        score[is_unreadable], detail[is_unreadable] = 2, UNREADABLE
        return NoveltyScores((score * is_new)[of_row], detail[of_row])

    def describe(self, detail: int, name: str) -> str:
        kind, name = self._block.source.kind, shorten(name)
        if detail >= 0:
            symbol = molecules.symbol if kind == "molecule" else formulas.symbol
            return f"no measured {name} holds {symbol(detail)}"
        return {
            UNREADABLE: f"this {name} cannot be read as a {kind}, so it counts as an average one",
            UNLIKE: f"no measured {name} is close to this {kind}",
            UNTRIED: f"this {name} has not been measured, and is judged by its structure",
        }[detail]

    def _distances(self, features: Floats) -> Floats:
        block = self._block
        ours, theirs = (
            (block(rows) - block.mean) / block.spread for rows in (features, self._known)
        )
        squared = squared_distances(ours @ theirs.T, (ours**2).sum(axis=1), (theirs**2).sum(axis=1))
        return np.asarray(np.sqrt(squared))
