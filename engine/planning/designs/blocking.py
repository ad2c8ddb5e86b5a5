"""Deal runs out to blocks, the days or batches, so that a block's shift biases no effect.

Pairs of runs are interchanged between blocks to lower the squared block means of every term of a
quadratic, main effects far above the rest. Runs with the same setting are kept apart.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from engine.base import Floats, Ints
from engine.domain.region import Region
from engine.numerics.samples import number_settings
from engine.planning.designs.coding import coded, varying

MAIN_WEIGHT, REPEAT_WEIGHT = 100, 1e4  # beside a second-order term's 1
STARTING_RUNS = 600  # shared among the random starts
SIGN_TRIALS = 300
MOST_SWEEPS = 10


def even_blocks(runs: int, count: int) -> Ints:
    """Per run, rising: `count` blocks that differ in size by at most one."""
    return np.arange(runs) * count // runs


def hard_settings(x: Floats, hard: Sequence[int]) -> Ints:
    """Per run: a number that it shares with the runs that could be in its block."""
    return number_settings(x[:, list(hard)]) if hard else np.zeros(len(x), np.int64)


def blocked(region: Region, x: Floats, count: int, size: int, random: np.random.Generator) -> Ints:
    """Per run, one of `count` blocks of at most `size`."""
    places, groups = _places(region, x), hard_settings(x, ())
    starts = list(_starts(places, groups, np.array([count]), random))
    if (paired := _in_mirror_pairs(places, count, size)) is not None:
        starts.insert(0, paired)
    return _best(places, groups, starts)


def split_plots(
    region: Region, x: Floats, hard: Sequence[int], size: int, random: np.random.Generator
) -> Ints:
    """Per run, a block of at most `size` runs that agree in the hard factors."""
    places, groups = _places(region, x), hard_settings(x, hard)
    counts = -(-np.bincount(groups) // size)
    return _best(places, groups, list(_starts(places, groups, counts, random)))


def with_repeats_apart(region: Region, x: Floats, blocks: Ints, hard: Sequence[int]) -> Ints:
    """The same blocks, unless one holds a setting twice."""
    if len(np.unique(np.column_stack([blocks, number_settings(x)]), axis=0)) == len(x):
        return blocks
    return _best(_places(region, x), hard_settings(x, hard), [blocks])


def _places(region: Region, x: Floats) -> Floats:
    """Coded, centred, and of unit spread."""
    places = coded(region, x, varying(region))
    places = places - places.mean(axis=0)
    return np.asarray(places / np.maximum(places.std(axis=0), 1e-9))


def _kernel(places: Floats) -> Floats:
    """(runs, runs): the weighted inner products of their terms."""
    linear, settings = places @ places.T, number_settings(places)
    square = linear**2 / 2
    square += square.mean() - square.mean(axis=0) - square.mean(axis=1)[:, None]
    repeated = REPEAT_WEIGHT * places.shape[1] * (settings[:, None] == settings)
    return np.asarray(MAIN_WEIGHT * linear + square + repeated)


def _imbalance(kernel: Floats, blocks: Ints) -> float:
    shares = (blocks[:, None] == blocks) / np.bincount(blocks)[blocks]
    return float((kernel * shares).sum())


def _best(places: Floats, groups: Ints, starts: Sequence[Ints]) -> Ints:
    kernel = _kernel(places)
    found = [_interchanged(kernel, groups, start) for start in starts]
    return min(found, key=lambda blocks: _imbalance(kernel, blocks))


def _dealt(groups: Ints, counts: Ints, keys: Sequence[Ints]) -> Ints:
    """Each group's runs, sorted by the keys with the last first, cut into its count of blocks."""
    labels = [
        first + even_blocks(runs, count)
        for runs, count, first in zip(
            np.bincount(groups), counts, counts.cumsum() - counts, strict=True
        )
    ]
    blocks = np.empty(len(groups), np.int64)
    blocks[np.lexsort([*keys, groups])] = np.concatenate(labels)
    return blocks


def _starts(
    places: Floats, groups: Ints, counts: Ints, random: np.random.Generator
) -> Iterator[Ints]:
    runs, factors = places.shape
    for _ in range(max(STARTING_RUNS // runs, 1)):
        yield _dealt(groups, counts, [random.permutation(len(groups))])
    if runs > STARTING_RUNS / 2 or not np.allclose(np.abs(places), 1) or counts.max() < 2:
        return
    # A two-level factorial is best cut by the signs of high interactions, which swaps seldom find.
    settings, kernel = number_settings(places), _kernel(places)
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
