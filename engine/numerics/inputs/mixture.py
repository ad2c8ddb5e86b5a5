"""Molecule columns that are the interchangeable parts of a mixture.

The model sees only the parts' descriptions averaged by share (a kernel mean embedding), so it is
the same for every order of the parts.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from engine.base import Floats, Ints
from engine.numerics.inputs.block import Implicit, View
from engine.numerics.inputs.layout import Input
from engine.numerics.inputs.structures import CLIP, StructureBlock, Structures

DIGITS = 9  # of an amount: 1 − 0.6 is 0.4
STEADY_TOTAL = 0.03  # its range, as a share of it, that rounded shares can give
MOST_PERMUTED = 6  # parts


@dataclass(frozen=True)
class Mixture:
    """The feature columns of each part's molecule and amount.

    With no amounts the parts are equal. With one too few, the last part is the rest of `whole`.
    """

    molecules: tuple[int, ...]
    amounts: tuple[int, ...] = ()
    whole: float = 1.0

    def parts(self, x: Floats) -> tuple[Floats, Floats]:
        """Codes and amounts, each (rows, parts). A blank molecule has an amount of zero."""
        codes, amounts = x[:, self.molecules], x[:, self.amounts]
        if not self.amounts:
            amounts = np.ones(codes.shape)
        elif len(self.amounts) < len(self.molecules):
            amounts = np.column_stack([amounts, self.whole - amounts.sum(axis=1)])
        return codes, amounts.round(DIGITS)

    def shares(self, x: Floats) -> Floats:
        """(rows, parts), adding up to 1. A blank amount is the mean of the row's others."""
        codes, amounts = self.parts(x)
        is_present, is_known = ~np.isnan(codes), ~np.isnan(amounts + codes)
        known = np.where(is_known, amounts, 0).clip(min=0)
        usual = known.sum(axis=1, keepdims=True) / is_known.sum(axis=1, keepdims=True).clip(min=1)
        filled = np.where(is_known, known, np.where(usual > 0, usual, 1)) * is_present
        return np.asarray(filled / filled.sum(axis=1, keepdims=True).clip(min=1e-300))

    def reordered(self, x: Floats, order: Ints) -> Floats:
        """The same mixtures, with the parts in this order: (rows, parts), or (1, parts)."""
        codes, amounts = (np.take_along_axis(own, order, axis=1) for own in self.parts(x))
        x = x.copy()
        x[:, self.molecules], x[:, self.amounts] = codes, amounts[:, : len(self.amounts)]
        return x

    def canonical(self, x: Floats) -> Floats:
        """Equal for rows that list one mixture in different ways. An absent part has no name."""
        codes, amounts = self.parts(x)
        x = x.copy()
        x[:, self.molecules] = codes = np.where(amounts == 0, np.nan, codes)
        return self.reordered(x, np.lexsort([amounts, codes], axis=1))

    def in_each_order(self, x: Floats) -> Floats:
        """The rows several times over, so that every part takes every place."""
        order = np.arange(len(self.molecules))
        turns = [np.roll(way, step) for way in (order, order[::-1]) for step in order]
        return np.vstack([self.reordered(x, turn[None]) for turn in np.unique(turns, axis=0)])

    def aligned(
        self, x: Floats, like: Floats, unlikeness: Callable[[Floats, Floats], Floats]
    ) -> Floats:
        """The rows, with each part in the place of the part of the row `like` that is most alike.

        `unlikeness` gives the distances between two lists of codes, (first, second).
        """
        count = len(self.molecules)
        if count > MOST_PERMUTED:
            return x
        codes, of_cell = np.unique(x[:, self.molecules].ravel(), return_inverse=True)
        apart = unlikeness(like[list(self.molecules)], codes)[:, of_cell.reshape(len(x), count)]
        costs = apart + 1e-3 * np.abs(self.shares(like[None])[0, :, None, None] - self.shares(x))
        orders = np.array(list(permutations(range(count))))
        totals = np.zeros((len(x), len(orders)))
        for place, cost in enumerate(costs):  # each is (rows, parts)
            totals += cost[:, orders[:, place]]
        best = totals.round(DIGITS).argmin(axis=1)
        return np.where(best[:, None] == 0, x, self.reordered(x, orders[best]))


@dataclass(frozen=True, eq=False)
class Part(Structures):
    """One molecule column of a mixture. All the parts have the same levels."""

    mixture: Mixture

    @property
    def absorbed(self) -> tuple[int, ...]:
        return self.mixture.amounts

    def block(self, features: Floats, count: Floats) -> "MixtureBlock | None":
        """The first part's block stands for them all."""
        is_first = self.columns[0] == self.mixture.molecules[0]
        return MixtureBlock(self, features) if is_first else None


def first_part(inputs: Iterable[Input]) -> Part | None:
    return next((one for one in inputs if isinstance(one, Part)), None)


def in_canonical_order(features: Floats, inputs: Iterable[Input]) -> Floats:
    part = first_part(inputs)
    return part.mixture.canonical(features) if part else features


def in_each_order(features: Floats, inputs: Iterable[Input]) -> Floats:
    part = first_part(inputs)
    return part.mixture.in_each_order(features) if part else features


@dataclass(frozen=True, eq=False)
class Averaged:
    """Implicit vectors, each an average of some molecules' vectors."""

    molecules: Implicit
    shares: Any  # sparse, (rows, molecules)
    norms: Floats

    @classmethod
    def of(cls, molecules: Implicit, shares: Any) -> "Averaged":
        norms = shares.multiply(shares @ molecules.dots(molecules)).sum(axis=1)
        return cls(molecules, shares, np.asarray(norms))

    def dots(self, other: "Averaged") -> Floats:
        ours, theirs = np.unique(self.shares.indices), np.unique(other.shares.indices)
        between = self.molecules.take(ours).dots(other.molecules.take(theirs))
        return np.asarray(self.shares[:, ours] @ (other.shares[:, theirs] @ between.T).T)

    def take(self, rows: slice | Ints) -> "Averaged":
        return replace(self, shares=self.shares[rows, :], norms=self.norms[rows])

    def scaled(self, factor: float) -> "Averaged":
        return replace(self, shares=self.shares * factor, norms=self.norms * factor**2)


class MixtureBlock(StructureBlock):
    """The molecules' coordinates and views averaged by share, and how the shares are spread."""

    def __init__(self, source: Part, features: Floats) -> None:
        self._mixture = mixture = source.mixture
        self.column = int(source.columns[0])
        super().__init__(source, self._split(features)[0])
        self.is_repeated, self.is_factor = True, False
        self._described = len(self.owner)
        blending = self._blending(features)
        low, span = blending.min(axis=0), np.ptp(blending, axis=0)
        self._varies = span > [1e-6, STEADY_TOTAL * blending[:, 1].max()]
        self._low, self._span = low[self._varies], span[self._varies]
        scaled = self._scaled_blending(features)
        # No coordinate belongs to one part, so the columns take turns to own them.
        owners = np.resize(mixture.amounts or mixture.molecules, scaled.shape[1])
        self.owner = np.append(np.resize(mixture.molecules, self._described), owners)
        self.mean = np.append(self.mean, scaled.mean(axis=0))
        self.spread = np.append(self.spread, scaled.std(axis=0))
        self.span = np.append(self.span, self._span)

    def __call__(self, features: Floats) -> Floats:
        scaled = np.full((len(features), self._described), 0.5)
        scaled[:, : len(self._kept)] += self._average(self._all_z, features) / (2 * CLIP)
        return np.hstack([scaled, self._scaled_blending(features)])

    def private(self, features: Floats) -> None:
        return None

    def views(self) -> list[View]:
        found = [self._averaged_view(view) for view in super().views()]
        if len(self.owner) > self._described:
            found.append(View(self.owner[self._described :], self._standardized_blending))
        return found

    def _split(self, features: Floats) -> tuple[Floats, Any]:
        """A row of features for each molecule, and their shares: sparse, (rows, molecules)."""
        from scipy.sparse import csr_array

        shares = self._mixture.shares(features)
        rows, places = np.nonzero(shares)
        held = features[:, self._mixture.molecules][rows, places]
        codes, of_share = np.unique(held, return_inverse=True)
        alone = np.zeros((len(codes), self.column + 1))
        alone[:, self.column] = codes
        return alone, csr_array((shares[rows, places], (rows, of_share)), (len(shares), len(codes)))

    def _all_z(self, alone: Floats) -> Floats:
        return self._z(alone, slice(None))

    def _average(self, of_molecules: Callable[[Floats], Floats], features: Floats) -> Floats:
        alone, shares = self._split(features)
        return np.asarray(shares @ of_molecules(alone))

    def _averaged_view(self, view: View) -> View:
        owner = np.resize(self._mixture.molecules + self._mixture.amounts, len(view.owner))
        coordinates = partial(self._average, view.coordinates)
        rest = partial(self._averaged_rest, view)
        return replace(view, owner=owner, coordinates=coordinates, rest=rest)

    def _averaged_rest(self, view: View, features: Floats) -> Averaged | None:
        alone, shares = self._split(features)
        rest = view.rest(alone) if view.rest else None
        return None if rest is None else Averaged.of(rest, shares)

    def _blending(self, features: Floats) -> Floats:
        """(rows, 2): how evenly the parts are mixed (Gini-Simpson), and their total amount."""
        shares = self._split(features)[1]
        total = np.nansum(self._mixture.parts(features)[1], axis=1)
        return np.column_stack([1 - shares.multiply(shares).sum(axis=1), total])

    def _scaled_blending(self, features: Floats) -> Floats:
        return np.asarray((self._blending(features)[:, self._varies] - self._low) / self._span)

    def _standardized_blending(self, features: Floats) -> Floats:
        own = slice(self._described, None)
        centred = self._scaled_blending(features).clip(-1e6, 1e6) - self.mean[own]
        return np.asarray(centred / (self.spread[own] * centred.shape[1] ** 0.5))
