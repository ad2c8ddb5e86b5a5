"""A few structures, each tried many times, as the levels of a factor."""

import numpy as np

from engine.base import Floats, Ints
from engine.numerics.inputs.block import Block, Private
from engine.numerics.inputs.structures import StructureBlock

OWN_SHARE = 0.3  # of a level's effect, which its structure does not foretell


class SimilarLevels(Block):
    """One-hot coding bent by a kernel K between the levels: a row is K^−½ k (Nyström).

    Like levels lie close together, and an untried one lies among those that it resembles.
    """

    is_level = True

    def __init__(self, structures: StructureBlock, features: Floats) -> None:
        self._structures, self._column = structures, structures.column
        self._known = self._distinct(features[~np.isnan(features[:, self._column])])[0]
        self._among_known = self._kernel(self._known)
        values, vectors = np.linalg.eigh(self._among_known)
        self._whiten = (vectors / np.sqrt(np.maximum(values, OWN_SHARE / 2))) @ vectors.T
        self.owner = np.full(len(self._known), self._column)
        self.spread, self.span = np.ones((2, len(self._known)))
        self.mean = np.nanmean(self._placed(features), axis=0)

    def __call__(self, features: Floats) -> Floats:
        placed = self._placed(features)
        return np.where(np.isnan(placed), self.mean, placed)

    def private(self, features: Floats) -> Private:
        columns = np.array([self._column])
        left = np.nan_to_num(1 - (self._placed(features) ** 2).sum(axis=1, keepdims=True))
        is_new = ~np.isin(features[:, columns], self._known[:, self._column])
        return Private(columns, features[:, columns], np.sqrt(left.clip(min=0)) * is_new)

    def _distinct(self, features: Floats) -> tuple[Floats, Ints]:
        codes = features[:, self._column]
        _, first, of_row = np.unique(codes, return_index=True, return_inverse=True)
        return features[first], of_row

    def _placed(self, features: Floats) -> Floats:
        rows, of_row = self._distinct(features)
        is_same = rows[:, [self._column]] == self._known[:, self._column]
        alike = is_same @ self._among_known  # comparing structures is slow, so it is done once
        if (is_new := ~is_same.any(axis=1)).any():
            alike[is_new] = self._kernel(rows[is_new])
        placed = alike @ self._whiten
        placed[np.isnan(rows[:, self._column])] = np.nan
        return np.asarray(placed[of_row])

    def _kernel(self, rows: Floats) -> Floats:
        block, known = self._structures, self._known
        ours, theirs = ((block(part) - block.mean) / block.spread for part in (rows, known))
        squared = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
        alike = np.exp(-squared / 2)
        if block.source.kind == "molecule":
            prints = (block.source.fingerprints(part, 2) for part in (rows, known))
            alike = (alike + next(prints).dots(next(prints))) / 2
        alike *= np.outer(block.is_described(rows), block.is_described(known))
        is_same = rows[:, [self._column]] == known[:, self._column]
        return np.where(is_same, 1.0, (1 - OWN_SHARE) * alike)
