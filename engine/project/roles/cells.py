"""How a column's values are spread, and how far other columns explain them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from engine.base import Floats, Ints
from engine.base.limits import LARGEST
from engine.dataset.relations import unit_vectors
from engine.table.table import Column

FEW_LEVELS = 24
MOST_ROWS = 400
ROUNDING = 0.1  # of a column's spread: what rounding the terms of its formula may leave
EVEN_KURTOSIS = 2.0  # an even spread has 1.8, and a bell 3


class ColumnSample:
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
    def has_levels(self) -> bool:
        """It takes a few values, several times each, or a few in equal steps."""
        tried, rows = np.unique(self.known), len(self.known)
        if not self.is_numeric or len(tried) <= max(min(FEW_LEVELS, rows / 3), min(5, rows / 2), 2):
            return True
        steps = np.diff(tried)
        return len(tried) <= FEW_LEVELS and bool(np.mean(np.isclose(steps, steps.min())) > 0.9)

    @cached_property
    def is_designed(self) -> bool:
        """Its levels are in fair balance, unlike those of a count of rings or of children."""
        count = np.unique(self.known, return_counts=True)[1]
        return self.has_levels and bool(count.sum() ** 2 >= 0.6 * len(count) * np.sum(count**2))

    @cached_property
    def looks_set(self) -> bool:
        """It has levels, or covers its range evenly, as a design does and a result seldom."""
        kurtosis = len(self.known) * np.sum(unit_vectors(self.known[:, None]) ** 4)
        return self.has_levels or bool(kurtosis < EVEN_KURTOSIS)

    @cached_property
    def ranks(self) -> Floats:
        """From -1 to 1."""
        ordered = np.sort(self.known)
        middle = sum(np.searchsorted(ordered, self.values, side) for side in ("left", "right"))
        return np.where(np.isnan(self.values), np.nan, middle / max(len(ordered), 1) - 1)


def judged_rows(result: Column) -> Ints:
    """An even sample of the rows that have a result."""
    measured = np.flatnonzero(~result.missing)
    return measured[:: len(measured) // MOST_ROWS + 1]


def explained_share(own: ColumnSample, by: Sequence[ColumnSample]) -> float:
    """Adjusted R² of its ranks on the others', with curvature; 0 unless significant at 1%."""
    from scipy.special import fdtrc

    rows = ~np.isnan(own.values)
    numbers = [cells.ranks for cells in by if cells.is_numeric]
    levels = [c.values == v for c in by if not c.is_numeric for v in np.unique(c.values)[1:40]]
    terms = [*numbers, *levels, *(ranks**2 for ranks in numbers)][: rows.sum() // 3]
    if not terms:
        return 0.0
    share, used = _least_squares(np.column_stack(terms)[rows], own.ranks[rows])
    spare = rows.sum() - used - 1
    if not used or fdtrc(used, spare, share / max(1 - share, 1e-12) * spare / used) > 0.01:
        return 0.0
    return float(1 - (1 - share) * (rows.sum() - 1) / spare)


def formula_terms(own: ColumnSample, others: Sequence[ColumnSample]) -> list[ColumnSample]:
    """The others whose plain sum, difference, product or ratio it is, but for a constant.

    It may miss by a little in every row, and by any amount in a few.
    """
    numbers = [cells for cells in others if cells.is_numeric and len(cells.known)]
    positive = [c for c in numbers if np.mean(c.known > 0) > 0.8 and c.known.min() >= 0]
    for terms, is_log in ((positive, True), (numbers, False)):
        values = np.column_stack([cells.values for cells in (*terms, own)])
        with np.errstate(all="ignore"):
            values = np.log(values) if is_log else values
        values = values[(np.abs(values) <= LARGEST).all(axis=1)]
        if not terms or len(values) < len(terms) + 5:
            continue
        largest = 2 if is_log else 1  # a factor may be squared
        weights = _whole_weights(values[:, :-1], values[:, -1], largest)
        if weights is not None:
            return list(compress(terms, weights))
    return []


def _whole_weights(x: Floats, y: Floats, largest: int) -> Floats | None:
    """Whole numbers w with y ≈ x @ w + constant, if there are any, by least trimmed squares.

    `x` is (rows, terms). The worst tenth of the rows is trimmed, since a few may be mistyped.
    """
    kept = np.arange(len(y))
    for _ in range(3):
        centre, level = x[kept].mean(axis=0), y[kept].mean()
        weights: Floats = np.linalg.lstsq(x[kept] - centre, y[kept] - level)[0]
        kept = np.argsort(np.abs(y - level - (x - centre) @ weights))[: len(y) - len(y) // 10]
    weights = weights.round().clip(-largest, largest)
    residuals = y - x @ weights
    scatter = np.quantile(np.abs(residuals - np.median(residuals)), 0.85)
    return weights if scatter < ROUNDING * y[kept].std() else None


def _least_squares(x: Floats, y: Floats) -> tuple[float, int]:
    """R² of the fit with an intercept, and the number of independent terms."""
    x, y = unit_vectors(x), unit_vectors(y[:, None])[:, 0]
    weights, _, rank, _ = np.linalg.lstsq(x, y, rcond=1e-8)
    return float(y @ x @ weights), int(rank)
