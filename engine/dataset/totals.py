"""The one search for mixtures: columns that add up to a constant, though some rows are mistyped.

`amounts` is (rows, columns) throughout, with NaN for a blank.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.base.limits import SMALLEST

ROUNDING = 0.01  # of a total, by which its parts may miss it, as three times 33.3 does
SIGNIFICANCE = 1e-3  # a pattern that chance would give more often than this is no rule
MOSTLY = 0.75  # of the rows must make the total; the others hold a slip
FEWEST_ROWS, MOST_SEARCHED = 5, 300


@dataclass(frozen=True, eq=False)
class Total:
    """Columns that add up to a constant."""

    parts: Ints  # their positions
    value: float
    miss: float  # most rows come within this of the value


def find_totals(amounts: Floats, units: Sequence[str] = ()) -> list[Total]:
    """No column is in two. With few rows, a shared unit suggests which columns to try."""
    if len(amounts) < FEWEST_ROWS:
        return []
    filled = np.nan_to_num(amounts)
    free = np.flatnonzero((filled.min(axis=0) >= 0) & (np.ptp(filled, axis=0) > 0))
    if len(free) < 2:
        return []
    rows = np.sort(np.random.default_rng(0).permutation(len(amounts))[:MOST_SEARCHED])
    sample = amounts[rows]
    groups = {tuple(group.tolist()) for group in _candidates(sample, free, units) if len(group) > 1}
    fitting = [total for group in sorted(groups) if (total := _total(sample, np.array(group)))]
    found: list[Total] = []
    for total in sorted(fitting, key=lambda total: (total.miss, len(total.parts))):
        if np.isin(total.parts, free).all():
            found.append(whole := _with_rare_parts(filled, total, free))
            free = np.setdiff1d(free, whole.parts)
    return sorted(found, key=lambda total: total.parts[0])


def makes(sums: Floats, total: float) -> Bools:
    return np.asarray(np.abs(sums - total) <= ROUNDING * total * (1 + 1e-9))


def binomial_cdf(broken: int, count: int, share: float) -> float:
    """That at most `broken` of `count` runs break a rule, if each does with the chance `share`.

    It is summed here because opening a table must not wait for scipy to load.
    """
    if not share:
        return 1.0
    share = min(share, 1 - 1e-9)
    return sum(
        math.exp(
            math.log(math.comb(count, k)) + k * math.log(share) + (count - k) * math.log1p(-share)
        )
        for k in range(broken + 1)
    )


def shuffled(x: Floats) -> Floats:
    """Many rows, as they would be if the columns were set independently."""
    rows = np.random.default_rng(0).integers(len(x), size=(4000, x.shape[1]))
    return np.take_along_axis(x, rows, axis=0)


def _candidates(amounts: Floats, free: Ints, units: Sequence[str]) -> Iterator[Ints]:
    """Sets of columns that might have a constant sum. They may overlap, or come twice."""
    for unit in dict.fromkeys(units):
        yield free[np.array(units)[free] == unit]
    filled, is_complete = np.nan_to_num(amounts[:, free]), ~np.isnan(amounts[:, free]).any(axis=1)
    yield from (free[group] for group in _adjacent_with_steady_sum(filled))
    subsets = [filled, _trimmed(filled)]
    if not is_complete.all():
        subsets.append(filled[is_complete])
    for rows in subsets:
        yield from (free[group] for group in _collinear_groups(rows))


def _adjacent_with_steady_sum(x: Floats) -> Iterator[Ints]:
    """Stretches of adjacent columns whose sum is the same in half of a few rows."""
    rows = x[:: math.ceil(len(x) / 30)]
    running = np.column_stack([np.zeros(len(rows)), rows.cumsum(axis=1)])
    starts, ends = np.triu_indices(running.shape[1], 2)
    sums = np.sort(running[:, ends] - running[:, starts], axis=0)
    middle = sums[len(sums) // 2]
    scatter = np.sort(np.abs(sums - middle), axis=0)[len(sums) // 2] / np.maximum(middle, 1e-300)
    for place in np.argsort(scatter, kind="stable")[: x.shape[1]]:
        if scatter[place] <= ROUNDING:
            yield np.arange(starts[place], ends[place])


def _trimmed(x: Floats) -> Floats:
    """The rows of minimum covariance determinant (MCD), which leaves out mistyped ones."""
    kept, rows = math.ceil(MOSTLY * len(x)), np.arange(len(x))
    if kept < x.shape[1] + 3:
        return x[:0]
    scaled = x / np.maximum(x.std(axis=0), 1e-300)
    for _ in range(5):
        centred = scaled - scaled[rows].mean(axis=0)
        covariance = centred[rows].T @ centred[rows] / len(rows) + 1e-6 * np.eye(x.shape[1])
        distances = (centred * np.linalg.solve(covariance, centred.T).T).sum(axis=1)
        rows = np.argsort(distances, kind="stable")[:kept]
    return x[rows]


def _collinear_groups(x: Floats) -> Iterator[Ints]:
    """Columns with like loadings on the principal components that have almost no variance."""
    if len(x) < x.shape[1] + 3:
        return
    varying = np.flatnonzero(np.ptp(x, axis=0) > SMALLEST)
    centred = x[:, varying] - x[:, varying].mean(axis=0)
    spread = centred.std(axis=0)
    _, singular, directions = np.linalg.svd(centred / spread, full_matrices=False)
    flat = directions[singular < 0.1 * math.sqrt(len(x))]
    # Columns of one mixture share a flat direction; those of different mixtures do not.
    for own, links in enumerate(flat.T @ flat / np.outer(spread, spread)):
        yield varying[np.abs(links - links[own]) < 0.4 * links[own]]


def _total(amounts: Floats, parts: Ints) -> Total | None:
    """What these columns add up to, if most rows agree on it more closely than by chance."""
    x, has_blank = np.nan_to_num(amounts[:, parts]), np.isnan(amounts[:, parts]).any(axis=1)
    sums = x.sum(axis=1)
    middle = float(np.median(sums[~has_blank] if (~has_blank).sum() >= FEWEST_ROWS else sums))
    # A row that falls short and has a blank says nothing: the blank may hold the rest.
    is_informative = ~has_blank | (sums >= (1 - ROUNDING) * middle)
    x, sums = x[is_informative], sums[is_informative]
    agrees = makes(sums, middle)
    if middle <= 0 or len(x) < FEWEST_ROWS or agrees.mean() < MOSTLY:
        return None
    value = _roundest(middle, *np.quantile(sums[agrees], [0.1, 0.9]))
    misses = (np.abs(sums - value) / value).round(9) * value
    miss = float(np.quantile(misses, MOSTLY, method="inverted_cdf"))
    if miss >= 0.2 * x[agrees].std(axis=0).max():
        return None
    by_chance = np.abs(shuffled(x).sum(axis=1) - value)
    for reach in (miss, misses[agrees].max()):
        broken, share = int((misses > reach).sum()), (by_chance > reach + 1e-9 * value).mean()
        # Bonferroni's correction: many sets of columns could be tried, and some will nearly fit.
        significance = SIGNIFICANCE / amounts.shape[1] ** 2 if broken else SIGNIFICANCE
        if binomial_cdf(broken, len(x), share) < significance:
            return Total(parts, value, miss)
    return None


def _roundest(middle: float, low: float, high: float) -> float:
    """The number with the fewest digits that is near `middle`, and between the other two."""
    slack = 1e-9 * middle
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 11))
    return next((value for value in rounded if low - slack <= value <= high + slack), middle)


def _with_rare_parts(filled: Floats, total: Total, free: Ints) -> Total:
    """An ingredient that few rows use is trimmed away with the slips, yet completes those rows."""

    def cost(sums: Floats) -> float:
        return float(np.minimum(np.abs(sums / total.value - 1), ROUNDING).round(9).sum())

    parts, sums = total.parts.tolist(), filled[:, total.parts].sum(axis=1)
    rare = free[(filled[:, free] > 0).mean(axis=0) <= 1 - MOSTLY]
    for column in np.setdiff1d(rare, parts).tolist():
        if cost(sums + filled[:, column]) < cost(sums):
            parts, sums = [*parts, column], sums + filled[:, column]
    return Total(np.sort(parts), total.value, total.miss)
