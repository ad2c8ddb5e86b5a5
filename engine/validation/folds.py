"""Deal the units into folds, in the order that they arrived, so that a new row moves no other."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats, InputError, Ints
from engine.numerics.samples import Samples
from engine.validation.units import Units, first_rows, units_of

NESTED_UP_TO = 2000  # distinct settings, counted once in each group
FEWEST_HALVED = 20  # units; of fewer, half are too few to test on
FIRST_SHARE = 0.4  # of a time series: trained on, but with too short a past to be tested
STRATUM = 2**32  # the turns of one stratum


@dataclass(frozen=True, eq=False)
class Fold:
    train: Ints
    test: Ints


def in_closed_form(samples: Samples, units: Units) -> bool:
    """Whether there are too many rows to refit for every fold, and a way round it."""
    if samples.size <= NESTED_UP_TO or samples.time is not None:
        return False
    if samples.monotone:  # its constraints depend on every row, so each fold must find its own
        return False
    if units.of_row.max() + 1 < FEWEST_HALVED:
        return False
    repeat = np.where(units.is_standard, -1 - samples.repeat, samples.setting)
    pairs = np.unique(np.column_stack([repeat, units.of_row]), axis=0)
    return len(pairs) == len(np.unique(repeat))


def make_folds(samples: Samples, count: int, seed: int, is_closed_form: bool = False) -> list[Fold]:
    """In closed form there is one: it trains on the half of the rows that scale and tune."""
    if is_closed_form:
        return [min(shuffled_folds(samples, 2, seed), key=lambda fold: len(fold.train))]
    count = count if samples.size <= NESTED_UP_TO else min(count, 3)
    if samples.time is None:
        return shuffled_folds(samples, count, seed)
    return _forward(samples, np.nan_to_num(samples.time, nan=-np.inf), count)


def turns(unit: Ints, strata: Ints) -> Ints:
    """Per row: its unit's place in the queue of its stratum. Rows come in order of arrival."""
    first = first_rows(unit)
    turn = np.empty(unit.max() + 1, np.int64)
    for stratum in np.unique(strata[first]):
        queue = unit[first[strata[first] == stratum]]
        turn[queue] = stratum * STRATUM + np.arange(len(queue))
    return turn[unit]


def shuffled_folds(samples: Samples, count: int, seed: int) -> list[Fold]:
    """By the project's turns, unless these rows are so few of its rows that those fall badly."""
    units = units_of(samples)
    first = np.unique(units.of_row, return_index=True)[1]
    fold = np.arange(len(first))
    if len(first) > count:
        for turn in (samples.turn, turns(units.of_row, samples.outcome.strata)):
            if turn is not None:
                fold = _dealt(turn[first], count, seed)
                if np.bincount(fold).max() <= len(fold) * (0.4 + 0.5 / count):
                    break
    fold = np.where(anchors(samples, units), -1, fold[units.of_row])
    return _purged(samples, units, [(fold != k, fold == k) for k in np.unique(fold[fold >= 0])])


def anchors(samples: Samples, units: Units) -> Bools:
    """The centre runs of a response-surface design, which every fold learns from and none tests.

    Without them it would be another design, which cannot show curvature at all. In a two-level
    factorial they are tested, since there their miss warns of a shape that no model can know.
    """
    is_centre = samples.is_centre_point
    is_plain = samples.tied is None and samples.time is None and samples.outcome.is_numeric
    if not is_centre.any() or units.is_held.any() or not is_plain:
        return np.zeros(len(samples), bool)
    others = samples.x[~is_centre][:, samples.inputs.numbers]
    has_middle = [len(np.unique(values)) > 2 for values in others.T]
    return is_centre & (all(has_middle) and len(has_middle) > 1)


def _dealt(turn: Ints, count: int, seed: int) -> Ints:
    """Like cards: each round gives one unit to every fold, in an order of its own."""
    stratum, place = np.divmod(turn, STRATUM)
    fold = np.empty(len(turn), np.int64)
    for one in np.unique(stratum).tolist():
        rounds, seat = np.divmod(place[stratum == one], count)
        orders = np.random.default_rng([seed, one]).random((rounds.max() + 1, count)).argsort()
        fold[stratum == one] = orders[rounds, seat]
    return fold


def _forward(samples: Samples, time: Floats, count: int) -> list[Fold]:
    units = units_of(samples)
    unit, began = units.of_row, np.full(units.of_row.max() + 1, np.inf)
    np.minimum.at(began, unit, time)
    order = np.argsort(began, kind="stable")
    later = np.arange(max(round(FIRST_SHARE * len(order)), 1), len(order))
    blocks = [block for block in np.array_split(later, count) if len(block)]
    past = [np.isin(unit, order[: b[0]]) & (time <= began[order[b[0]]]) for b in blocks]
    tested = (np.isin(unit, order[block]) for block in blocks)
    return _purged(samples, units, zip(past, tested, strict=True))


def _purged(samples: Samples, units: Units, splits: Iterable[tuple[Bools, Bools]]) -> list[Fold]:
    """No fold trains on a repeat of a row that it tests."""
    folds = []
    for train, test in splits:
        is_repeat = np.isin(samples.setting, samples.setting[test]) & ~units.is_standard
        if len(kept := np.flatnonzero(train & ~is_repeat)):
            folds.append(Fold(kept, np.flatnonzero(test)))
    if not folds:
        raise InputError(
            "Nothing can be held out for a test, since all the rows are tied to each other. "
            "Choose another test in the model's settings."
        )
    return folds
