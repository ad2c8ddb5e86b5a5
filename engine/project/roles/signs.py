"""Signs in the numbers themselves that a column was set, or measured."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from engine.base import Floats, Ints
from engine.dataset.relations import unit_vectors
from engine.table.table import Column

FEW_LEVELS = 24
FLAT_KURTOSIS = 2.0  # an even spread has 1.8, and a bell 3
EXACT = 0.999  # R²
NEAR_TWIN = 0.99  # correlation
IDENTITY_MISS = 0.1  # of the spread: what rounding each term may leave


class Cells:
    """Some rows of a column, in the unit that it came in, so that converting it changes nothing."""

    def __init__(self, column: Column, rows: Ints) -> None:
        self.column, self.is_numeric = column, column.is_numeric
        if column.is_numeric:
            values = np.where(column.missing, column.states.limit, column.values)[rows]
            values = column.origin.conversion.inverse.values(values)
            scale = np.fmax.reduce(np.abs(values), initial=1e-300)
            self.values: Floats = (values / scale).round(12) * scale
        else:
            self.values = np.unique(column.values[rows], return_inverse=True)[1].astype(float)
        self.known = self.values[~np.isnan(self.values)]

    @cached_property
    def is_planned(self) -> bool:
        """It takes a few values, or values on a coarse grid."""
        tried = np.unique(self.known)
        if not self.is_numeric or len(tried) <= max(min(FEW_LEVELS, len(self.known) / 3), 2):
            return True
        steps = (tried - tried[0]) / np.diff(tried).min()
        return bool(steps[-1] < FEW_LEVELS + 0.5 and np.abs(steps - steps.round()).max() < 1e-4)

    @cached_property
    def is_flat(self) -> bool:
        """It covers its range evenly, or favours the ends, as a design does and a result seldom."""
        return bool(
            len(self.known) * np.sum(unit_vectors(self.known[:, None]) ** 4) < FLAT_KURTOSIS
        )

    @cached_property
    def is_designed(self) -> bool:
        """Planned with its levels in fair balance, unlike a count of rings or of children."""
        count = np.unique(self.known, return_counts=True)[1]
        return self.is_planned and bool(count.sum() ** 2 >= 0.6 * len(count) * np.sum(count**2))

    @cached_property
    def ranks(self) -> Floats:
        ordered = np.sort(self.known)
        middle = sum(np.searchsorted(ordered, self.values, side) for side in ("left", "right"))
        return np.where(np.isnan(self.values), np.nan, middle / len(ordered) - 1)


def explained_share(own: Cells, by: Sequence[Cells]) -> float:
    """Adjusted R² of its ranks on the others', with curvature; 0 unless significant at 1%."""
    from scipy.special import fdtrc

    rows = ~np.isnan(own.values)
    numbers = [cells.ranks for cells in by if cells.is_numeric]
    levels = [c.values == v for c in by if not c.is_numeric for v in np.unique(c.values)[1:40]]
    terms = [*numbers, *levels, *(ranks**2 for ranks in numbers)][: rows.sum() // 3]
    if not terms:
        return 0.0
    share, used = _fit_share(np.column_stack(terms)[rows], own.ranks[rows])
    spare = rows.sum() - used - 1
    if not used or fdtrc(used, spare, share / max(1 - share, 1e-12) * spare / used) > 0.01:
        return 0.0
    return float(1 - (1 - share) * (rows.sum() - 1) / spare)


def is_derived(own: Cells, by: Sequence[Cells]) -> bool:
    """Whether it is an exact sum or product of the others, and so is known when they are."""
    values = np.column_stack([cells.values for cells in (*by, own) if cells.is_numeric])
    values = values[~np.isnan(values).any(axis=1)]
    if values.shape[1] < 2 or len(values) < values.shape[1] + 4:
        return False
    logs = np.log(np.where((values > 0).all(axis=0), values, 1))
    return any(_fit_share(scale[:, :-1], scale[:, -1])[0] > EXACT for scale in (values, logs))


def are_independent(several: Sequence[Cells]) -> bool:
    """Whether there are at least two, and no pair is correlated beyond chance."""
    if len(several) < 2:
        return False
    vectors = unit_vectors(np.column_stack([cells.ranks for cells in several]))
    strongest = np.abs(np.triu(vectors.T @ vectors, 1)).max()
    return bool(strongest < max(3 / len(vectors) ** 0.5, 0.2))


def is_near_twin(own: Cells, other: Cells) -> bool:
    """As a reading of the actual temperature is of its setpoint."""
    both = unit_vectors(np.column_stack([own.values, other.values]))
    return other.is_numeric and bool(abs(both[:, 0] @ both[:, 1]) > NEAR_TWIN)


def identity_terms(result: Cells, others: Sequence[Cells]) -> list[Cells]:
    """Those whose plain sum or difference, or product or ratio, is the result, if two or more."""
    usable = [cells for cells in others if cells.is_numeric and len(cells.known)]
    positive = [
        cells for cells in usable if np.mean(cells.known > 0) > 0.8 and cells.known.min() >= 0
    ]
    for terms, is_log in ((positive, True), (usable, False)):
        values = np.column_stack([cells.values for cells in (*terms, result)])
        with np.errstate(all="ignore"):
            values = np.log(values) if is_log else values
        values = values[np.isfinite(values).all(axis=1)]
        if len(terms) < 2 or len(values) < len(terms) + 5:
            continue
        x, y, kept = values[:, :-1], values[:, -1], np.arange(len(values))
        for _ in range(3):  # a mistyped row must not hide it
            centre, level = x[kept].mean(axis=0), y[kept].mean()
            weights = np.linalg.lstsq(x[kept] - centre, y[kept] - level)[0]
            kept = np.argsort(np.abs(y - level - (x - centre) @ weights))[: len(y) - len(y) // 10]
        weights = weights.round().clip(-1 - is_log, 1 + is_log)
        left = y - x @ weights
        miss = np.quantile(np.abs(left - np.median(left)), 0.85)
        if np.count_nonzero(weights) > 1 and miss < IDENTITY_MISS * y[kept].std():
            return [cells for cells, weight in zip(terms, weights, strict=True) if weight]
    return []


def _fit_share(x: Floats, y: Floats) -> tuple[float, int]:
    """R² of the least-squares fit with an intercept, and the number of independent terms."""
    x, y = unit_vectors(x), unit_vectors(y[:, None])[:, 0]
    weights, _, rank, _ = np.linalg.lstsq(x, y, rcond=1e-8)
    return float(y @ x @ weights), int(rank)
