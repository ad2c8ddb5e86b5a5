"""Deal runs out to blocks, the days or batches, so that a block's shift biases no effect.

Pairs of runs are interchanged between blocks to lower the share of a quadratic that the blocks
explain. Of the deals found, the one kept is that which inflates the terms' variances least. Runs
with the same setting are kept apart, but for centre points, which go where they tell most.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from engine.base import Floats, Ints
from engine.domain.region import Region
from engine.explanation.second_order import SAME
from engine.numerics.samples import number_settings
from engine.planning.designs.coding import coded, varying

# The weight of a main effect, where a second-order term has 1: in the two searches, in the choice
# among what they find, and in that choice for a screening design.
SEARCH_MAIN_WEIGHTS, MAIN_WEIGHT, SCREEN_MAIN_WEIGHT = (100, 1), 5, 1e5
REPEAT_WEIGHT = 1e4  # of having one setting twice in a block
MOST_CODES = 24  # columns of main effects, for which second-order terms are looked at
# Prior precisions, so that runs too few for every term can be judged too.
MAIN_PRECISION, SECOND_PRECISION = 1e-6, 0.02
FIXED_PRECISION, WHOLE_PLOT_PRECISION = 1e-6, 1.0  # of a block's shift
STARTING_RUNS = 600  # shared among the random starts
SIGN_TRIALS = 300
MOST_SWEEPS = 10
MOST_POLISHED = 40  # runs


def even_blocks(runs: int, count: int) -> Ints:
    """Per run, rising: `count` blocks that differ in size by at most one."""
    return np.arange(runs) * count // runs


def hard_settings(x: Floats, hard: Sequence[int]) -> Ints:
    """Per run: a number that it shares with the runs that could be in its block."""
    return number_settings(x[:, list(hard)]) if hard else np.zeros(len(x), np.int64)


def blocked(region: Region, x: Floats, count: int, size: int, random: np.random.Generator) -> Ints:
    """Per run, one of `count` blocks of at most `size`."""
    dealer = _Dealer(region, x, ())
    starts = list(_starts(dealer, np.array([count]), random))
    if (paired := _in_mirror_pairs(dealer.places, count, size)) is not None:
        starts.insert(0, paired)
    return dealer.best(starts)


def split_plots(
    region: Region, x: Floats, hard: Sequence[int], size: int, random: np.random.Generator
) -> Ints:
    """Per run, a block of at most `size` runs that agree in the hard factors."""
    dealer = _Dealer(region, x, hard)
    counts = np.ceil(np.bincount(dealer.groups) / size).astype(np.int64)
    return dealer.best(list(_starts(dealer, counts, random)))


def dealt_again(
    region: Region,
    x: Floats,
    blocks: Ints,
    centres: int,
    hard: Sequence[int],
    random: np.random.Generator,
) -> Ints:
    """As many blocks, now that the last runs of `x` are centre points."""
    dealer = _Dealer(region, x, hard, centres)
    counts = np.bincount(dealer.groups[np.unique(blocks, return_index=True)[1]])
    return dealer.best([blocks, *_starts(dealer, counts, random)])


def with_repeats_apart(region: Region, x: Floats, blocks: Ints, hard: Sequence[int]) -> Ints:
    """The same blocks, unless one holds a setting twice."""
    if len(np.unique(np.column_stack([blocks, number_settings(x)]), axis=0)) == len(x):
        return blocks
    return _Dealer(region, x, hard).best([blocks])


class _Dealer:
    """Judges and improves deals of some runs, of which the last are `centres` centre points."""

    def __init__(self, region: Region, x: Floats, hard: Sequence[int], centres: int = 0) -> None:
        self.places, self.groups = _places(region, x), hard_settings(x, hard)
        self._shift_precision = WHOLE_PLOT_PRECISION if hard else FIXED_PRECISION
        self._settings = number_settings(x)
        self._settings[len(x) - centres :] = len(x) + np.arange(centres)
        self._terms = np.hstack([self.places, _products(self.places)])
        is_main = np.arange(self._terms.shape[1]) < self.places.shape[1]
        prior = np.diag(np.where(is_main, MAIN_PRECISION, SECOND_PRECISION))
        covariance = np.linalg.inv(self._terms.T @ self._terms + prior)
        self._estimator = covariance @ self._terms.T
        self._is_main, self._variances = is_main, covariance.diagonal()

    def kernel(self, main_weight: float) -> Floats:
        """(runs, runs): the cost of having each pair in one block."""
        linear = self.places @ self.places.T / len(self.places)
        is_repeat = self._settings[:, None] == self._settings
        hat = self._terms @ self._estimator
        return np.asarray(hat + main_weight * linear + REPEAT_WEIGHT * is_repeat)

    def best(self, starts: Sequence[Ints]) -> Ints:
        found = [starts[0]]
        for kernel in map(self.kernel, SEARCH_MAIN_WEIGHTS):
            found += [_interchanged(kernel, self.groups, start) for start in starts]
        best = min(found, key=self._cost)
        return self._polished(best) if len(best) <= MOST_POLISHED else best

    def _polished(self, blocks: Ints) -> Ints:
        """Improved by swaps at their exact cost, since the kernel underrates losing a term."""
        least = self._cost(blocks)
        for _ in range(MOST_SWEEPS):
            before = least
            for a, b in combinations(range(len(blocks)), 2):
                if blocks[a] == blocks[b] or self.groups[a] != self.groups[b]:
                    continue
                trial = blocks.copy()
                trial[[a, b]] = blocks[[b, a]]
                if (cost := self._cost(trial)) < least:
                    blocks, least = trial, cost
            if least == before:
                break
        return blocks

    def _cost(self, blocks: Ints) -> tuple[int, float]:
        """First, how many runs repeat another of their block."""
        repeats = len(blocks) - len(np.unique(self._settings * len(blocks) + blocks))
        return repeats, self._inflation(blocks)

    def _inflation(self, blocks: Ints) -> float:
        """The weighted sum of the shares by which the blocks raise each term's variance."""
        members = np.eye(blocks.max() + 1)[blocks]
        bias = self._estimator @ members  # (terms, blocks): from a shift of each block
        information = np.diag(members.sum(axis=0) + self._shift_precision)
        information -= members.T @ self._terms @ bias
        added = (bias * np.linalg.solve(information, bias.T).T).sum(axis=1)
        is_screen = sum(bias.shape) > len(blocks)  # too few runs for every term and block
        weights = np.where(self._is_main, SCREEN_MAIN_WEIGHT if is_screen else MAIN_WEIGHT, 1)
        return round(float(weights @ (added / self._variances)), 6)


def _places(region: Region, x: Floats) -> Floats:
    """Coded, centred, and of unit spread."""
    places = coded(region, x, varying(region))
    places = places - places.mean(axis=0)
    return np.asarray(places / np.maximum(places.std(axis=0), 1e-9))


def _products(places: Floats) -> Floats:
    """(runs, second-order terms), centred. One of each set of aliases is kept."""
    first, second = np.triu_indices(places.shape[1] if places.shape[1] <= MOST_CODES else 0)
    products = places[:, first] * places[:, second]
    products -= products.mean(axis=0)
    lengths = np.linalg.norm(products, axis=0)
    unit = products / np.maximum(lengths, 1e-6)
    is_alias = np.triu(np.abs(unit.T @ unit) > SAME, 1).any(axis=0)
    return np.asarray(products[:, (lengths > 1e-6) & ~is_alias])


def _imbalance(kernel: Floats, blocks: Ints) -> float:
    shares = (blocks[:, None] == blocks) / np.bincount(blocks)[blocks]
    return float((kernel * shares).sum())


def _dealt(groups: Ints, counts: Ints, keys: Sequence[Ints]) -> Ints:
    """Blocks from cutting each group's runs, sorted by `keys` as in lexsort, into `counts`."""
    labels = [
        first + even_blocks(runs, count)
        for runs, count, first in zip(
            np.bincount(groups), counts, counts.cumsum() - counts, strict=True
        )
    ]
    blocks = np.empty(len(groups), np.int64)
    blocks[np.lexsort([*keys, groups])] = np.concatenate(labels)
    return blocks


def _starts(dealer: _Dealer, counts: Ints, random: np.random.Generator) -> Iterator[Ints]:
    places, groups = dealer.places, dealer.groups
    runs, factors = places.shape
    for _ in range(max(STARTING_RUNS // runs, 1)):
        yield _dealt(groups, counts, [random.permutation(len(groups))])
    if runs > STARTING_RUNS / 2 or not np.allclose(np.abs(places), 1) or counts.max() < 2:
        return
    # A two-level factorial is best cut by the signs of high interactions, which swaps seldom find.
    settings, kernel = number_settings(places), dealer.kernel(SEARCH_MAIN_WEIGHTS[0])
    replicate = np.tril(settings[:, None] == settings).sum(axis=1)
    words = random.integers(2, size=(SIGN_TRIALS, math.ceil(math.log2(counts.max())), factors))
    trials = (_dealt(groups, counts, [*(own @ (places < 0).T % 2), replicate]) for own in words)
    yield min(trials, key=lambda blocks: _imbalance(kernel, blocks))


def _in_mirror_pairs(places: Floats, count: int, size: int) -> Ints | None:
    """Each run beside its mirror image, which cancels it in every main effect; if they fit."""
    runs = len(places)
    number = number_settings(np.vstack([places, -places]).round(6) + 0.0)
    pair = np.unique(np.minimum(number[:runs], number[runs:]), return_inverse=True)[1]
    members = np.bincount(pair)
    if members.max() != 2 or len(members) < count:
        return None
    block_of, filled = np.zeros(len(members), np.int64), np.zeros(count)
    for own in np.argsort(-members, kind="stable"):
        block_of[own] = filled.argmin()
        filled[block_of[own]] += members[own]
    return block_of[pair] if filled.max() <= size else None


def _interchanged(kernel: Floats, groups: Ints, start: Ints) -> Ints:
    """Each run in turn swaps with its best partner in its group, until none gains by it."""
    blocks, runs, sizes = start.copy(), np.arange(len(start)), np.bincount(start)
    sums = kernel @ np.eye(len(sizes))[blocks]  # (runs, blocks)
    for _ in range(MOST_SWEEPS):
        before = blocks.copy()
        for run in runs:
            own = blocks[run]
            apart = kernel[run, run] + kernel.diagonal() - 2 * kernel[run]
            change = (2 * (sums[:, own] - sums[run, own]) + apart) / sizes[own]
            change += (2 * (sums[run, blocks] - sums[runs, blocks]) + apart) / sizes[blocks]
            change[(blocks == own) | (groups != groups[run])] = 0
            if change[other := change.argmin()] < -1e-6:
                sums[:, own] += kernel[other] - kernel[run]
                sums[:, blocks[other]] -= kernel[other] - kernel[run]
                blocks[run], blocks[other] = blocks[other], own
        if (blocks == before).all():
            break
    return blocks
