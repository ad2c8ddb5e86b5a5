"""What one experiment is: the rows that are held out together, as one independent unit."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.dataset import Dataset
from engine.numerics.samples import Samples

FEWEST_GROUPS = 4  # to hold them out; with fewer, too much of the table would go with each
ENOUGH_ROWS = 20  # to learn from
MOST_MODELLED = 10_000  # settings, counted once in each group
COMMON_PROTOCOL = 0.1  # share of the table that is copies of a typical group


@dataclass(frozen=True, eq=False)
class Units:
    of_row: Ints  # from 0
    is_held: Bools  # per grouping: each of its groups lies within one unit
    is_standard: Bools  # per row: its setting is run anew in each group, so others do not repeat it


def units_of(samples: Samples) -> Units:
    """Whole groups where there are enough of them, and otherwise settings with their repeats."""
    groupings = [] if samples.groups is None else list(samples.groups.T)
    has_variance = samples.has_shifts and samples.outcome.is_numeric
    can_be_held_out = _can_be_held_out if has_variance else _must_be_held_out
    whole = _whole_groups(samples.tied, groupings, can_be_held_out) if len(samples) else None
    if whole is None:
        unit, is_standard = _numbered(samples.setting), np.zeros(len(samples), bool)
    else:
        is_standard = _is_standard(samples.setting, whole)
        own = np.where(is_standard, -1 - whole, samples.setting)
        chained = joined(own, whole)
        unit = chained if _can_be_held_out(chained) else whole
    is_held = [whole is not None and _lies_within(codes, unit) for codes in groupings]
    return Units(unit, np.array(is_held, bool), is_standard)


def units_among(tested: Samples, training: Units) -> Ints:
    """Per test row. What training held out whole counts once, however few of those there are."""
    tied = tested.tied
    if tested.groups is not None:
        for codes in tested.groups.T[np.flatnonzero(training.is_held)]:
            tied = codes if tied is None else joined(tied, codes)
    return units_of(replace(tested, groups=None, tied=tied)).of_row


def with_unit_named(data: Dataset) -> Dataset:
    """With the noun for what is held out. Groups too many to model are only held out."""
    samples = data.samples
    if samples.groups is None:
        return data
    units = units_of(samples)
    held = [data.groups[at] for at in np.flatnonzero(units.is_held)]
    if held:
        data = replace(data, group=data.group or min(held, key=lambda f: len(f.levels)).noun)
    if samples.size <= max(MOST_MODELLED, 1.1 * samples.distinct):
        return data
    tied = units.of_row if held else samples.tied
    return replace(data, samples=replace(samples, groups=None, tied=tied), groups=())


def joined(first: Ints, second: Ints) -> Ints:
    """Per row, from 0: equal for rows that share either code, or are tied by a chain of them."""
    from scipy.sparse import coo_array, csgraph

    first = _numbered(first)
    second = _numbered(second) + first.max() + 1
    links = coo_array((np.ones(len(first)), (first, second)), shape=(second.max() + 1,) * 2)
    return _numbered(csgraph.connected_components(links, directed=False)[1][first])


def first_rows(unit: Ints) -> Ints:
    """One row of each unit, in row order."""
    return np.sort(np.unique(unit, return_index=True)[1])


def unit_means(unit: Ints, values: Floats) -> Floats:
    of_row = _numbered(unit)
    return np.asarray(np.bincount(of_row, values) / np.bincount(of_row))


def _numbered(codes: Ints) -> Ints:
    return np.unique(codes, return_inverse=True)[1]


def _can_be_held_out(unit: Ints) -> bool:
    count = np.bincount(unit)
    return len(count) >= FEWEST_GROUPS and count.max() <= len(unit) / 2


def _must_be_held_out(unit: Ints) -> bool:
    """With no variance between groups to add to the error, unless too little would be left."""
    left = len(unit) - np.bincount(unit).max()
    return bool(left >= min(len(unit) / 3, ENOUGH_ROWS))


def _lies_within(inner: Ints, outer: Ints) -> bool:
    _, first, of_row = np.unique(inner, return_index=True, return_inverse=True)
    return bool((outer == outer[first[of_row]]).all())


def _whole_groups(
    tied: Ints | None, groupings: list[Ints], can_be_held_out: Callable[[Ints], bool]
) -> Ints | None:
    """Nested groupings are held out by the coarsest. Of crossed ones, only the finest can be."""
    whole = None if tied is None else _numbered(tied)
    for codes in sorted(map(_numbered, groupings), key=np.max, reverse=True):
        coarser = codes if whole is None else joined(whole, codes)
        if can_be_held_out(coarser):
            whole = coarser
    return whole


def _is_standard(setting: Ints, group: Ints) -> Bools:
    """Per row: whether another group's run of its setting is fair to learn from.

    Subjects that follow a few common protocols are tested on those very settings, as the next
    subject will be. Elsewhere only a control is standard, and other repeats would flatter the test.
    """
    from scipy.sparse import coo_array

    setting, rows = _numbered(setting), np.bincount(group)
    runs = (coo_array((np.ones(len(group)), (group, setting))).tocsr() > 0).astype(float)
    is_control = runs.sum(axis=0) > max(len(rows) / 2, 1)
    varied = runs[:, np.flatnonzero(~is_control)]
    shared = (varied @ varied.T).tocoo()
    is_copy = (shared.row != shared.col) & (shared.data > varied.sum(axis=1)[shared.row] / 2)
    in_copies = rows[shared.row[is_copy]] @ rows[shared.col[is_copy]] / len(group) ** 2
    return np.asarray(is_control[setting] | (in_copies > COMMON_PROTOCOL))
