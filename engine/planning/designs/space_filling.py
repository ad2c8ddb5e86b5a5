"""Space-filling, balanced designs of any size: a first one, or more runs beside those there are.

Both stages lower a discrepancy, the kernel distance between the runs and an even spread. Factors
that rules tie together are chosen from allowed settings by kernel herding and exchange. Each
other factor gets evenly spaced values, as in a Latin hypercube, and swaps them between runs.
Among many earlier runs, that would heap a few new ones in one place, so those go to the widest
gaps instead (maximin, by a Riesz energy).
"""

import numpy as np

from engine.base import Bools, Floats, Ints, Progress, silent
from engine.domain.axis import FactorAxis
from engine.domain.conditions import Linear
from engine.domain.region import Region
from engine.numerics.samples import number_settings
from engine.planning.designs import coding
from engine.planning.designs.request import MOST_RUNS

POOL, REFERENCE = 2000, 600  # settings to choose from, and that stand for an even spread
MOST_HEEDED = 1000  # earlier runs
INWARD = 0.9  # under 1 leans towards the region's edges, which pin a model down
SWAP_BUDGET = 3e7  # cells of swap tables


def recommended_size(region: Region) -> int:
    """Two runs for each main effect that can be told apart, and four more."""
    effects = sum(len(a.codes) - 1 if a.codes else len(a.grid) > 1 for a in region.axes.values())
    linear = (rule.condition for rule in region.rules if isinstance(rule.condition, Linear))
    effects -= sum(condition.relation == "=" for condition in linear)
    return min(max(2 * effects + 4, 8), MOST_RUNS)


def fill_space(
    region: Region,
    count: int,
    earlier: Floats,
    random: np.random.Generator,
    progress: Progress = silent,
) -> Floats:
    """(count, fields), between the `earlier` runs. None comes twice while any is untried."""
    heeded = random.permutation(earlier[region.obeys(earlier)])[:MOST_HEEDED]
    wanted = max(POOL, 2 * count + len(earlier))
    pool, axes = region.sample(wanted, random), list(region.axes)
    untried = pool[_is_new(pool[:, axes], earlier[:, axes])]
    if len(untried) <= count:
        again = _herded(region, axes, pool, (count - len(untried)) % len(pool), pool[:0], random)
        whole = [pool] * ((count - len(untried)) // len(pool))
        runs = np.vstack([untried, *whole, again])
    elif len(pool) < min(wanted, 4 * (count + len(earlier))):  # too few to combine freely
        runs = _herded(region, axes, untried, count, heeded, random, pool)
    else:
        runs = _combined(region, pool, count, heeded, random, progress)
        is_old = ~_is_new(runs[:, axes], earlier[:, axes])
        if is_old.any():
            spare = untried[_is_new(untried[:, axes], runs[:, axes])]
            others = np.vstack([heeded, runs[~is_old]])
            runs[is_old] = _herded(region, axes, spare, int(is_old.sum()), others, random, pool)
    return runs


def spread_among(region: Region, runs: Floats, count: int, random: np.random.Generator) -> Floats:
    """`count` of the runs, well spread, to repeat. None comes again until all have."""
    rest = _herded(region, list(region.axes), runs, count % len(runs), runs[:0], random)
    return np.vstack([*[runs] * (count // len(runs)), rest])


def with_hard_factors(
    region: Region,
    x: Floats,
    blocks: Ints,
    hard: tuple[int, ...],
    random: np.random.Generator,
    progress: Progress,
) -> Floats:
    """Each block takes its hard factors from one run of a design that has a run per block.

    A run that this makes unlawful, or the same as another, gives way to a new one.
    """
    x, leaders = x.copy(), fill_space(region, int(blocks.max()) + 1, x[:0], random)
    x[:, hard] = leaders[blocks][:, hard]
    x = region.complete(x)
    is_sound = region.allows(x) & _is_new(x, x[:0])
    for block, leader in enumerate(leaders):
        progress(block / len(leaders), "Spreading the runs")
        if len(rows := np.flatnonzero((blocks == block) & ~is_sound)):
            x[rows] = fill_space(region.holding(hard, leader), len(rows), x[is_sound], random)
            is_sound[rows] = True
    return x


def _is_new(settings: Floats, earlier: Floats) -> Bools:
    """Whether each is the first of its kind, after the earlier ones."""
    first = np.unique(number_settings(np.vstack([earlier, settings])), return_index=True)[1]
    return np.isin(np.arange(len(settings)) + len(earlier), first)


def _combined(
    region: Region,
    pool: Floats,
    count: int,
    earlier: Floats,
    random: np.random.Generator,
    progress: Progress,
) -> Floats:
    """A Latin hypercube in the free factors, beside allowed settings of the tied ones."""
    tied = list(region.axes) if len(earlier) > count else coding.tied(region)
    free = [column for column in region.axes if column not in tied]
    runs = pool[:count].copy()
    if tied:
        runs = _herded(region, tied, pool, count, earlier, random, may_repeat=bool(free))
    for column in free:
        runs[:, column] = _even_values(region.axes[column], count, earlier[:, column], random)
    every = np.vstack([runs, earlier])
    _swap(region, every, count, free, progress)
    return region.complete(every[:count])


def _places(region: Region, x: Floats, columns: list[int]) -> Floats:
    """(rows, columns) from 0 to 1, but with levels a whole unit or more apart."""
    places = region.scaled(x)[:, [list(region.axes).index(column) for column in columns]]
    is_level = [bool(region.axes[column].codes) for column in columns]
    return np.where(is_level, np.nan_to_num(x[:, columns], nan=-1), np.nan_to_num(places, nan=0.5))


def _likeness(a: Floats, b: Floats) -> Floats:
    """(a, b): the triangular kernel."""
    return np.asarray((1 - np.abs(a[:, None] - b)).clip(min=0))


class _PoolSpace:
    """Some columns of a pool of settings, each scaled to the pool's own range."""

    def __init__(self, region: Region, pool: Floats, columns: list[int]) -> None:
        self._region, self._columns = region, columns
        places = _places(region, pool, columns)
        self._is_level = np.array([bool(region.axes[column].codes) for column in columns])
        self._spans = np.where(self._is_level, 1, np.maximum(np.ptp(places, axis=0), 1e-9))
        self.places = places / self._spans
        self._by_column = self.places.astype(np.float32).T.copy()

    def place(self, x: Floats) -> Floats:
        return np.asarray(_places(self._region, x, self._columns) / self._spans)

    def kernel(self, places: Floats) -> Floats:
        """(rows, pool): likeness in all the columns at once, and in each category alone."""
        joint = np.ones((len(places), len(self.places)), np.float32)
        alone = np.zeros_like(joint)
        for column, values in enumerate(places.astype(np.float32).T):
            alike = _likeness(values, self._by_column[column])
            joint *= 0.25 + 0.75 * alike
            if self._is_level[column]:
                alone += alike
        return np.asarray(joint + alone, float)

    def attraction(self, x: Floats) -> Floats:
        """(pool,): the kernel mean of `x`, with levels weighed alike, scaled by `INWARD`."""
        places = self.place(x)
        return np.asarray(INWARD * _level_weights(places[:, self._is_level]) @ self.kernel(places))

    def riesz_energy(self, places: Floats) -> Floats:
        """(rows, pool): a repulsion that only near neighbours feel."""
        pairs = zip(places.T, self._by_column, strict=True)
        squared = sum((1 - _likeness(theirs, own)) ** 2 for theirs, own in pairs)
        return np.asarray((squared + 1e-3) ** -4.0, float)


def _herded(
    region: Region,
    columns: list[int],
    pool: Floats,
    count: int,
    earlier: Floats,
    random: np.random.Generator,
    reference: Floats | None = None,
    may_repeat: bool = False,
) -> Floats:
    """Kernel herding: the `count` rows of the pool that, with `earlier`, best match `reference`."""
    if not count:
        return pool[:0]
    reference = random.permutation(pool if reference is None else reference)[:REFERENCE]
    pool = random.permutation(pool)
    space = _PoolSpace(region, pool, columns)
    if len(earlier) > count:
        closeness, pull = space.riesz_energy, np.zeros(len(pool))
    else:
        closeness, pull = space.kernel, space.attraction(reference)
    crowding = closeness(space.place(earlier)).sum(axis=0)
    picks, rows = np.full(count, -1), np.zeros((count, len(pool)))
    for sweep in range(1 + min(6, 2000 // count)):
        before = picks.copy()
        for run in range(count):
            crowding -= rows[run]
            cost = crowding - (len(earlier) + (count if sweep else run + 1)) * pull
            if not may_repeat:
                cost[picks[(picks >= 0) & (np.arange(count) != run)]] = np.inf
            if (pick := int(cost.argmin())) != picks[run]:
                picks[run], rows[run] = pick, closeness(space.places[[pick]])[0]
            crowding += rows[run]
        if (picks == before).all():
            break
    return np.array(pool[picks])


def _level_weights(codes: Floats) -> Floats:
    """Weights of the rows under which each category's levels count alike (raking)."""
    weights = np.ones(len(codes))
    for level in [np.unique(column, return_inverse=True)[1] for column in codes.T] * 5:
        weights /= np.bincount(level, weights)[level]
    return np.asarray(weights / weights.sum())


def _even_values(
    axis: FactorAxis, count: int, earlier: Floats, random: np.random.Generator
) -> Floats:
    """Values that, with the earlier ones, cover the axis evenly from end to end."""
    if axis.codes:
        used = (earlier[:, None] == axis.grid).sum(axis=0) + random.random(len(axis.grid))
        turns = np.argsort((used + np.arange(count)[:, None]).ravel())[:count]
        return random.permutation(axis.grid[turns % len(axis.grid)])
    earlier = earlier[(axis.low <= earlier) & (earlier <= axis.high)]
    total = count + len(earlier)
    if len(axis.grid) <= total and not axis.is_log:
        values = axis.grid[(2 * np.arange(total) + 1) * len(axis.grid) // (2 * total)]
    else:
        values = axis.at(np.linspace(0, 1, total) if total > 1 else np.array([0.5]))
    places = axis.unit(values)
    for place in axis.unit(earlier):
        places[np.abs(places - place).argmin()] = np.inf
    return random.permutation(values[np.isfinite(places)])


def _swap(region: Region, x: Floats, count: int, free: list[int], progress: Progress) -> None:
    """Swap the free columns' values among the first `count` rows while the discrepancy falls."""
    if len(x) > 600 or not free:  # so many runs are even enough in any order
        return
    columns = coding.varying(region)
    weight = min(0.5, 2 / max(len(columns), 1))
    kernels = {
        column: 1 + weight * _centred(_likeness(places, places))
        for column, places in zip(columns, _places(region, x, columns).T, strict=True)
    }
    free = [column for column in free if column in kernels]
    product = np.prod(list(kernels.values()), axis=0)
    most = int(SWAP_BUDGET / (len(x) ** 2 + 6000) / max(len(free), 1) / 4) + 1
    for sweep in range(4):
        progress(sweep / 4, "Spreading the runs")
        for column in free:
            others = product / kernels[column]
            order = _best_order(others, kernels[column], count, most)
            x[:, column], kernels[column] = x[order, column], kernels[column][np.ix_(order, order)]
            product = others * kernels[column]


def _centred(kernel: Floats) -> Floats:
    """So that its mean is 0, and no entry is beyond 1 either way."""
    kernel = kernel - kernel.mean(axis=0) - kernel.mean(axis=1)[:, None] + kernel.mean()
    return np.asarray(kernel / max(np.abs(kernel).max(), 1e-12))


def _best_order(others: Floats, own: Floats, count: int, most: int) -> Ints:
    """Lower sum(others * own[order][:, order]) by steepest swaps: a quadratic assignment."""
    order, own, cross = np.arange(len(own)), own.copy(), others[:count] @ own[:, :count]
    a = others[:count, :count]
    apart = np.add.outer(a.diagonal(), a.diagonal()) - 2 * a
    for _ in range(most):
        b, straight = own[:count, :count], cross.diagonal()
        change = 2 * (cross + cross.T - np.add.outer(straight, straight))
        change += apart * (np.add.outer(b.diagonal(), b.diagonal()) - 2 * b)
        i, j = divmod(int(change.argmin()), count)
        if change[i, j] > -1e-9:
            break
        cross += np.outer(others[:count, i] - others[:count, j], own[j, :count] - own[i, :count])
        pair, swapped = [i, j], [j, i]
        cross[:, pair], order[pair], own[pair] = cross[:, swapped], order[swapped], own[swapped]
        own[:, pair] = own[:, swapped]
    return order
