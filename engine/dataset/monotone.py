"""Tell a dataset which inputs its result only rises or falls with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Floats
from engine.dataset import Dataset
from engine.dataset.relations import MixtureConstraint, mixtures
from engine.numerics.monotone import Monotone


@dataclass(frozen=True, eq=False)
class Followers:
    """What moves with a column in a profile: the rest of its mixture, and formulas."""

    mixtures: list[MixtureConstraint]
    complete: Callable[[Floats], Floats]
    is_computed: tuple[bool, ...]  # per field

    def __call__(self, x: Floats, column: int) -> Floats:
        for mixture in self.mixtures:
            x = mixture.keep_sum(x, [column])
        if self.is_computed[column] or not any(self.is_computed):
            return x
        # A model may have been stripped of its baseline, which is the last field.
        lacking = len(self.is_computed) - x.shape[1]
        completed = self.complete(np.pad(x, ((0, 0), (0, lacking)), constant_values=np.nan))
        return np.where(np.isfinite(completed), completed, np.nan)[:, : x.shape[1]]


def with_monotone(data: Dataset, signs: Mapping[int, int]) -> Dataset:
    """`signs` are by feature: 1 if the result rises with it, and −1 if it falls."""
    if not signs:
        return data
    is_computed = tuple(field.is_computed for field in data.fields)
    follow = Followers(mixtures(data.samples), data.complete, is_computed)
    monotone = Monotone(tuple(sorted(signs.items())), follow)
    return replace(data, samples=replace(data.samples, monotone=monotone))
