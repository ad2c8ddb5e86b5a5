"""The doubt about a level that only a related campaign has run.

How two campaigns differ is learned at the levels that both have. A ligand that was poor there may
be the best here, so each other level has a difference of its own, of the same size.
"""

from collections.abc import Sequence

import numpy as np

from engine.base import Floats
from engine.numerics.loans.loan import Loan
from engine.numerics.samples import Samples


class NewLevels:
    """Variances are on the modelled scale."""

    def __init__(self, samples: Samples, loans: Sequence[Loan], x: Floats) -> None:
        differences = [loan.kinship.difference for loan in loans if not loan.lender.is_result]
        self._variance = min(differences, default=0.0)
        is_plain_category = samples.is_category & samples.inputs.is_plain
        columns = np.flatnonzero(is_plain_category).tolist() if differences else []
        self._codes = x[:, columns]
        self._is_new = ~np.isnan(self._codes)
        for place, column in enumerate(columns):
            self._is_new[:, place] &= ~np.isin(x[:, column], samples.x[:, column])
        # A setting with several new levels shares one difference among them.
        self._share = self._is_new / np.sqrt(self._is_new.sum(axis=1, keepdims=True).clip(min=1))

    @property
    def variance(self) -> Floats:
        return np.asarray(self._variance * self._is_new.any(axis=1))

    def covariance_with(self, query: int) -> Floats:
        is_shared = self._codes == self._codes[query]
        return np.asarray(self._variance * (is_shared * self._share) @ self._share[query])
