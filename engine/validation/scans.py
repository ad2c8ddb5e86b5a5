"""Recognise several scans of one sample, which must be held out together.

The sign is the same result to the last digit, with nearly the same readings or with names
such as S7_1 and S7_2.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.dataset import Dataset
from engine.dataset.relations import unit_vectors
from engine.numerics.options import Options
from engine.numerics.samples import Samples
from engine.numerics.terms.geometry import pairwise, squared_distances
from engine.table.sample_names import sample_key
from engine.validation.units import FEWEST_GROUPS, joined, units_of

FEWEST_SAMPLES = 6
MOST_SCANS = 40  # of one sample; more rows than this with one result are a floor or a ceiling
MOST_READINGS, PROBES, LINKED_UP_TO = 128, 400, 3000
COMMON = 0.2  # of the rows, whose nearest row has the same result
MOSTLY = 0.75  # of the groups, for two ways of grouping to agree
CLEAR_GAP = 1.6  # distance between samples, over that within one


def with_scans_grouped(data: Dataset, options: Options, names: Sequence[str] = ()) -> Dataset:
    """Unless something that the user gave already holds them out together. `names` are per row."""
    if not options.scans or data.samples.tied is not None:
        return data
    groups = _reconciled(scan_groups(data.samples), _by_name(data.samples, names))
    if groups is None:
        return data
    if data.samples.groups is not None and _purity(groups, units_of(data.samples).of_row) == 1:
        return data
    samples = replace(data.samples, tied=groups, has_scans=True, turn=None)
    return replace(data, samples=samples, group="sample")


def scan_groups(samples: Samples) -> Ints | None:
    """Per row, its sample; None if the rows are not scans.

    Where the readings alone part the samples, results only confirm that they are samples.
    """
    _, first, of_row = np.unique(samples.setting, return_index=True, return_inverse=True)
    result = _same_result(samples)[first]
    if len(first) <= FEWEST_SAMPLES or not _could_be_scans(result, samples.classes).any():
        return None
    if (readings := _readings(samples, first)) is None:
        return None
    if not samples.outcome.is_numeric:
        groups = _tight_clusters(readings)
        is_sure = groups is not None and _are_samples_of_classes(groups, result, samples.classes)
    else:
        groups = _by_result(readings, result)
        is_sure = groups is not None
        if groups is not None and (tight := _tight_clusters(readings)) is not None:
            is_same = min(_purity(tight, groups), _purity(groups, tight)) > MOSTLY
            groups = tight if is_same else groups
    return groups[of_row] if groups is not None and is_sure else None


def _by_name(samples: Samples, names: Sequence[str]) -> Ints | None:
    """Per row, its sample, if the rows whose names have one stem share their result as a rule."""
    stems = [sample_key(name) or f" {row}" for row, name in enumerate(names)]
    if not FEWEST_GROUPS <= len(set(stems)) < len(stems):
        return None
    stem = np.unique(stems, return_inverse=True)[1]
    result = np.unique(samples.y, return_inverse=True)[1]
    groups = np.unique(stem * len(result) + result, return_inverse=True)[1]
    if _purity(stem, result) <= MOSTLY or _purity(stem, samples.setting) == 1:
        return None
    if (readings := _readings(samples, np.arange(len(samples)))) is None:
        return None
    if samples.outcome.is_numeric:
        is_sure = result.max() >= stem.max() / 2  # coarse results agree by chance
    else:  # in a table that is sorted by class, any neighbours share theirs
        is_tight = _scatter(readings, result) > CLEAR_GAP * _scatter(readings, stem)
        is_sure = is_tight and _are_samples_of_classes(stem, result, samples.classes)
    return groups if is_sure else None


def _scatter(readings: Floats, groups: Ints) -> float:
    """The median distance from a row to the next of its group, in a shuffled order."""
    order = np.lexsort((np.random.default_rng(0).random(len(groups)), groups))
    distances = np.linalg.norm(np.diff(readings[order], axis=0), axis=1)
    return float(np.median(distances[np.diff(groups[order]) == 0]))


def _reconciled(found: Ints | None, named: Ints | None) -> Ints | None:
    """Names part the few samples that share a result by chance. Else either sign ties rows."""
    if found is None or named is None:
        return named if found is None else found
    if _purity(found, named) > MOSTLY:
        has_sibling = np.bincount(named)[named] > 1
        owners = np.unique(np.column_stack([found, named])[has_sibling], axis=0)[:, 0]
        is_chance = has_sibling & (np.bincount(owners, minlength=found.max() + 1)[found] > 1)
        found = np.where(is_chance, -1 - named, found)
    return joined(found, named)


def groups_among_scans(samples: Samples) -> Ints | None:
    """For test rows, which may be too few to show that they are scans as the training rows are."""
    return scan_groups(samples) if not samples.outcome.is_numeric else _same_result(samples)


def _same_result(samples: Samples) -> Ints:
    """Per row, the rank of its result among the distinct ones. Detection limits are never equal."""
    rank = np.unique(samples.y, return_inverse=True)[1]
    return np.where(samples.side == 0, rank, len(rank) + 2 * np.arange(1, len(rank) + 1))


def _could_be_scans(result: Ints, classes: int = 0) -> Bools:
    count = np.bincount(result)[result]
    most = len(result) if classes else min(MOST_SCANS, len(result) / (FEWEST_SAMPLES - 1))
    return np.asarray((count > 1) & (count <= most))


def _readings(samples: Samples, rows: Ints) -> Floats | None:
    """The columns that take many values, as set ones seldom do, on one scale."""
    numbers = np.flatnonzero(~samples.is_category)
    values = samples.x[np.ix_(rows, numbers[:: len(numbers) // MOST_READINGS + 1])]
    distinct = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0)
    is_reading = distinct >= min(len(rows) / 2, 60)
    return (
        unit_vectors(values[:, is_reading])
        if is_reading.sum() > max(len(distinct) / 3, 1)
        else None
    )


def _by_result(readings: Floats, result: Ints) -> Ints | None:
    """Like settings give like results, but then as often the next value up or down as the same."""
    tied = np.flatnonzero(_could_be_scans(result))
    probes = tied[:: len(tied) // PROBES + 1]
    norms = np.einsum("ij,ij->i", readings, readings)
    squared = squared_distances(readings[probes] @ readings.T, norms[probes], norms)
    squared[np.arange(len(probes)), probes] = np.inf
    apart = np.abs(result[squared.argmin(axis=1)] - result[probes])
    weight = 1 / np.bincount(result[probes])[result[probes]]  # each value counts once
    weight[np.isin(result[probes], (0, result.max()))] = 0  # a floor or a ceiling ties rows too
    same, next_to = weight @ (apart == 0), weight @ (apart == 1)
    sizes = np.bincount(np.unique(result, return_counts=True)[1])
    is_regular = sizes[2:13].max(initial=0) >= max(0.8 * sizes.sum(), FEWEST_SAMPLES + 2)
    is_common = np.mean(apart == 0) * len(tied) >= COMMON * len(result)
    if not (is_regular or (is_common and same > 4 * next_to + 2.5)):
        return None
    groups = result.max() + 1 + np.arange(len(result))
    groups[tied] = result[tied]
    return np.unique(groups, return_inverse=True)[1]


def _tight_clusters(readings: Floats) -> Ints | None:
    """Single-linkage clusters, cut at the widest gap between distances, if it is a clear one."""
    from scipy.cluster import hierarchy

    rows = len(readings)
    if rows > LINKED_UP_TO:
        return None
    tree = hierarchy.linkage(np.sqrt(pairwise(readings)[np.triu_indices(rows, 1)]), "single")
    fewest, most = max(rows // 10, 2), rows - FEWEST_SAMPLES  # links below the cut
    heights = tree[fewest - 1 : most + 1, 2] + 1e-12
    if len(heights) < 2 or (gaps := heights[1:] / heights[:-1]).max() < CLEAR_GAP:
        return None
    cut = heights[gaps.argmax()] * CLEAR_GAP**0.5
    return np.asarray(hierarchy.fcluster(tree, cut, "distance") - 1, np.int64)


def _are_samples_of_classes(groups: Ints, label: Ints, classes: int) -> bool:
    """Neighbours share a class in any case, so nearly every row must be in a small cluster."""
    count = np.bincount(groups)
    is_small = count.max() <= MOST_SCANS and len(count) >= 3 * classes
    return bool(is_small and np.mean(count[groups] > 1) > 0.7 and _purity(groups, label) > 0.85)


def _purity(groups: Ints, other: Ints) -> float:
    """The share of groups with several rows that lie wholly within one of `other`."""
    owners = np.unique(np.column_stack([groups, other]), axis=0)[:, 0]
    return float(np.mean(np.bincount(owners)[np.bincount(groups) > 1] == 1))
