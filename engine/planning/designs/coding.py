"""Between settings and the coded units of design theory, in which a range runs from −1 to 1."""

import numpy as np

from engine.base import Floats, InputError
from engine.domain.axis import FactorAxis
from engine.domain.region import Region

LEFT_OUT = -1.5  # the code of a factor that is blank, or zero on a log range
POOL = 3000  # settings to choose centre points among


def varying(region: Region) -> list[int]:
    """The positions of the factors that can take more than one value."""
    axes = region.axes.items()
    return [column for column, axis in axes if len(axis.grid) > 1 or axis.off is not None]


def tied(region: Region) -> list[int]:
    """The positions of the factors that rules keep from being set freely."""
    ruled = {column for rule in region.rules for column in rule.columns} | set(region.limits)
    if any(region.fields[column].is_computed for column in ruled):
        return list(region.axes)
    return [column for column in region.axes if column in ruled]


def has_middle(axis: FactorAxis) -> bool:
    return not axis.codes and len(axis.grid) > 2


def decoded(axis: FactorAxis, codes: Floats) -> Floats:
    """The nearest allowed values. The ends of a range are kept to the last digit."""
    ends = axis.snap(np.array([axis.low, axis.high], float), rounds=False)
    values = axis.at((codes + 1) / 2 * axis.unit(ends)[1])
    return np.select([codes == -1, codes == 1], list(ends), values)


def coded_number(axis: FactorAxis, values: Floats) -> Floats:
    if axis.is_log:
        unit = np.where(values > 0, axis.unit(values), np.nan)
    else:
        unit = (values - axis.low) / (axis.high - axis.low or 1)
    return np.where(np.isnan(unit), LEFT_OUT, 2 * unit - 1)


def coded_factor(axis: FactorAxis, values: Floats) -> Floats:
    """(rows, degrees of freedom). A category has an indicator for each level but one."""
    if not axis.codes:
        return coded_number(axis, values)[:, None]
    levels = axis.grid[1:] if axis.off is None else axis.grid
    return np.where(values[:, None] == levels, 1.0, -1.0)


def coded(region: Region, x: Floats, columns: list[int]) -> Floats:
    """These factors side by side."""
    return np.hstack([x[:, :0], *(coded_factor(region.axes[c], x[:, c]) for c in columns)])


def centre_points(region: Region, count: int) -> Floats:
    """Every number at its middle, in each combination of levels in turn; or as the rules allow."""
    if not count:
        return np.empty((0, len(region.fields)))
    if not any(map(has_middle, region.axes.values())):
        raise InputError(
            "Centre points need a factor with a middle value. Give one a range, or ask for repeats."
        )
    pool = region.sample(POOL, np.random.default_rng(0))
    x = np.repeat(pool[:1], count, axis=0)
    levelled = {column: axis for column, axis in region.axes.items() if not has_middle(axis)}
    for column in region.axes.keys() - levelled.keys():
        x[:, column] = decoded(region.axes[column], np.zeros(1))
    if levelled:
        x[:, list(levelled)] = _combinations(list(levelled.values()), count)
    if len(barred := np.flatnonzero(~region.allows(region.complete(x)))):
        columns = tied(region)
        places = coded(region, pool, columns)
        nearest = ((places - places.mean(axis=0)) ** 2).sum(axis=1).argmin()
        x[barred[:, None], columns] = pool[nearest, columns]
    return region.complete(x)


def _combinations(axes: list[FactorAxis], count: int) -> Floats:
    """(count, axes). Each is one of the least used so far, and of those the least like the rest."""
    random = np.random.default_rng(0)
    pool = np.unique(np.column_stack([random.choice(axis.grid, POOL) for axis in axes]), axis=0)
    uses, shared, closeness = np.zeros((3, len(pool)))
    picks = []
    for _ in range(count):
        picks.append(pick := np.lexsort([closeness, shared, uses])[0])
        alike = (pool == pool[pick]).sum(axis=1)
        uses[pick] += 1
        shared += alike
        closeness += alike**2
    return np.asarray(pool[picks])
