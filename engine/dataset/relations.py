"""How the feature columns go together: correlation, inseparable sets and mixtures."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.dataset.totals import find_totals
from engine.numerics.samples import Samples

INSEPARABLE = 0.95  # correlation
OFTEN_JOINED = 8  # an expected count, at which chance leaves a cell empty once in 3,000


def distinct_features(samples: Samples) -> Floats:
    return samples.features[np.unique(samples.setting, return_index=True)[1]]


def unit_vectors(columns: Floats) -> Floats:
    """Centred columns of length 1, so that dot products are correlations. Gaps count as 0."""
    known = ~np.isnan(columns)
    centred = np.where(known, columns - np.nansum(columns, 0) / np.maximum(known.sum(0), 1), 0)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300))


def unit_ranks(columns: Floats) -> Floats:
    """`unit_vectors` of the ranks, so that dot products are Spearman's correlations."""
    return unit_vectors(columns.argsort(axis=0).argsort(axis=0).astype(float))


def decades_from(values: Floats) -> float:
    """The least value above zero if the values spread over decades, as doses do; else 0."""
    tried = np.unique(values[values > 0])
    if len(tried) < 4 or (values < 0).any():
        return 0.0
    low, middle, high = np.quantile(tried, [0.05, 0.5, 0.95], method="nearest")
    return float(tried[0]) if high >= 100 * low and middle < high / 8 else 0.0


def associations(features: Floats, is_category: Bools) -> Floats:
    """Correlation between numbers; the correlation ratio or Cramér's V where a category joins."""
    vectors = unit_vectors(features)
    found = vectors.T @ vectors
    codes = {
        c: np.unique(features[:, c], return_inverse=True)[1] for c in np.flatnonzero(is_category)
    }
    for column, code in codes.items():
        count = np.bincount(code)
        sums = np.zeros((len(count), vectors.shape[1]))
        np.add.at(sums, code, vectors)
        chance = (len(count) - 1) / (len(code) - 1)  # what this many levels explain by chance
        explained = ((sums**2 / count[:, None]).sum(axis=0) - chance) / max(1 - chance, 1e-9)
        found[column] = found[:, column] = np.sqrt(explained.clip(0, 1))
    for a in codes:
        for b in codes:
            found[a, b] = 1.0 if a == b else _cramers_v(codes[a], codes[b])
    return np.asarray(found.clip(-1, 1))


def _cramers_v(a: Ints, b: Ints) -> float:
    """Between two columns of codes, corrected for its bias in small samples."""
    across, down = np.bincount(a), np.bincount(b)
    cells, count = np.unique(a * len(down) + b, return_counts=True)
    phi = np.sum(count**2 / (across[cells // len(down)] * down[cells % len(down)])) - 1
    chance = (len(across) - 1) * (len(down) - 1) / (len(a) - 1)
    most = max(len(across), len(down)) - 1  # so 1 means that each fixes the other
    return float(np.sqrt(np.clip((phi - chance) / max(most - chance, 1e-9), 0, 1)))


def kept_apart(features: Floats, categories: Ints) -> dict[tuple[int, int], Floats]:
    """By pair of columns: the (pairs, 2) of levels that chance would often join, yet never did."""
    found = {}
    for a, b in combinations(categories.tolist(), 2):
        both = features[:, [a, b]]
        if len(pairs := _structural_zeros(both[~np.isnan(both).any(axis=1)])):
            found[a, b] = pairs
    return found


def _structural_zeros(both: Floats) -> Floats:
    """The empty cells of two columns' contingency table whose expected count is high."""
    (first, first_counts), (second, second_counts) = map(_common_levels, both.T)
    is_missing = np.outer(first_counts, second_counts) >= OFTEN_JOINED * len(both)
    seen = both[np.isin(both[:, 0], first) & np.isin(both[:, 1], second)]
    is_missing[np.searchsorted(first, seen[:, 0]), np.searchsorted(second, seen[:, 1])] = False
    rows, columns = np.nonzero(is_missing)
    return np.column_stack([first[rows], second[columns]])


def _common_levels(codes: Floats) -> tuple[Floats, Ints]:
    """Those with enough rows to be often joined with any other, and their counts."""
    levels, counts = np.unique(codes, return_counts=True)
    return levels[counts >= OFTEN_JOINED], counts[counts >= OFTEN_JOINED]


def inseparable_sets(samples: Samples, threshold: float = INSEPARABLE) -> list[Ints]:
    """Every feature in one set. A wide table is cut into runs of neighbouring columns."""
    from scipy.sparse import csgraph

    inputs = samples.inputs
    whole = [one.columns for one in inputs.structured if inputs.is_wide or not one.is_single]
    if inputs.is_wide:
        return [*np.array_split(np.flatnonzero(inputs.is_plain), 25), *whole]
    columns = inputs.singles
    tied = associations(distinct_features(samples)[:, columns], samples.is_category[columns])
    sets, label = csgraph.connected_components(np.abs(tied) > threshold, directed=False)
    return [*(columns[label == index] for index in range(sets)), *whole]


@dataclass(frozen=True, eq=False)
class MixtureConstraint:
    """Columns that sum to a constant, such as the fractions of a composition."""

    columns: Ints
    total: float

    def keep_sum(self, x: Floats, moved: list[int]) -> Floats:
        """Let the other parts make up the rest, in the proportions that they have."""
        held = np.intersect1d(self.columns, moved)
        others = np.setdiff1d(self.columns, held)
        if not len(held) or not len(others):
            return x
        x = x.copy()
        x[:, held] = x[:, held].clip(0, self.total)
        rest = (self.total - x[:, held].sum(axis=1, keepdims=True)).clip(min=0)
        parts = np.nan_to_num(x[:, others]) + 1e-12 * self.total
        x[:, others] = rest * parts / parts.sum(axis=1, keepdims=True)
        return x


def mixtures(samples: Samples) -> list[MixtureConstraint]:
    """Those that the rows show. A `Region` has its own, which follow the user's rules."""
    if samples.inputs.is_wide:
        return []
    numbers = samples.inputs.numbers
    found = find_totals(distinct_features(samples)[:, numbers])
    return [MixtureConstraint(numbers[total.parts], total.value) for total in found]
