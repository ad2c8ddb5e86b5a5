"""The polynomial that an optimal design is to pin down, over whatever region the rules leave."""

from itertools import combinations

import numpy as np

from engine.base import Bools, Floats, InputError
from engine.domain.region import Region
from engine.planning.designs.coding import coded, varying

POOL = 4000  # settings that stand for the region
MOST_TERMS = 300


class DesignModel:
    """A constant and main effects; if quadratic, then curvatures and then interactions.

    A term that others add up to all over the region, as in a mixture, is left out.
    """

    def __init__(self, region: Region, is_quadratic: bool) -> None:
        self.region, self._columns = region, varying(region)
        self.pool = region.sample(POOL, np.random.default_rng(0))
        # A term is a product of two coded columns, of which the first is the constant.
        owners = [-1] + [c for c in self._columns for _ in coded(region, self.pool[:1], [c]).T]
        mains = range(1, len(owners))
        pairs = [(0, 0), *((0, main) for main in mains)]
        if is_quadratic:
            pairs += [(main, main) for main in mains]
            pairs += [(a, b) for a, b in combinations(mains, 2) if owners[a] != owners[b]]
        if len(pairs) > MOST_TERMS:
            raise InputError(
                f"These factors and levels make over {MOST_TERMS} terms, too many for an optimal "
                "design. First find which factors matter, or choose a space-filling design."
            )
        self._pairs = np.array(pairs)
        terms = self.matrix(self.pool)
        kept, self.root = _independent(terms.T @ terms / len(terms))
        self._pairs = self._pairs[kept]
        self._owners = np.array(owners)[self._pairs]
        self.is_interaction = (self._pairs[:, 0] > 0) & (self._pairs[:, 0] != self._pairs[:, 1])

    def __len__(self) -> int:
        return len(self._pairs)

    def matrix(self, x: Floats) -> Floats:
        """(rows, terms). `root.T @ root` is its mean cross-product over the region."""
        codes = np.hstack([np.ones((len(x), 1)), coded(self.region, x, self._columns)])
        return np.asarray(codes[:, self._pairs[:, 0]] * codes[:, self._pairs[:, 1]])

    def rank(self, x: Floats) -> int:
        """How many terms these runs can tell apart."""
        return int(np.linalg.matrix_rank(self.matrix(x))) if len(x) else 0

    def terms_in(self, columns: tuple[int, ...]) -> int:
        """How many terms involve no other factor than these. The constant is one."""
        return int(self._is_only_in(columns).sum())

    def rank_in(self, columns: tuple[int, ...], x: Floats) -> int:
        """How many of those terms these runs can tell apart."""
        terms = self.matrix(x)[:, self._is_only_in(columns)]
        return int(np.linalg.matrix_rank(terms)) if len(x) else 0

    def _is_only_in(self, columns: tuple[int, ...]) -> Bools:
        return np.asarray(np.isin(self._owners, [-1, *columns]).all(axis=1))


def _independent(moments: Floats) -> tuple[list[int], Floats]:
    """The terms that add something to those before, and the Cholesky factor of their moments."""
    rest, kept, rows = moments.copy(), [], []
    for term in range(len(moments)):
        if rest[term, term] > 1e-8 * max(moments[term, term], 1e-4):
            kept.append(term)
            rows.append(rest[term] / np.sqrt(rest[term, term]))
            rest -= np.outer(rows[-1], rows[-1])
    return kept, np.array(rows)[:, kept]
