"""After a small edit, each search starts where its last one ended.

A fold's last search saw that fold's training rows. So an edit that moves any row to another fold
calls for a cold start instead.
"""

from dataclasses import dataclass

import numpy as np

from engine.base import Ints
from engine.dataset import Dataset
from engine.numerics.model import Model, ModelSpec
from engine.numerics.options import Hyperparameters
from engine.numerics.pseudo_observations import PseudoObservations
from engine.numerics.samples import Samples
from engine.validation.folds import NESTED_UP_TO, shuffled_folds
from engine.validation.nested import Validation

FEWEST_SETTINGS = 200  # with fewer a cold start is quick, and one row can move the optimum
MOST_CHANGED = 0.05  # share of the rows, since the last cold start


@dataclass(frozen=True, eq=False)
class WarmStart:
    model: Hyperparameters
    folds: tuple[Hyperparameters, ...]
    changed: int  # results added or corrected since the last cold start
    as_last_tuned: ModelSpec  # of the rows as they are now


def warm_start(before: Dataset, last: Validation, now: Dataset, changed: int) -> WarmStart | None:
    """For the same options. `changed` is that of the start which led to `last`, or 0."""
    old, new = before.samples, now.samples
    if not _is_worth_warming(last, new) or not _has_only_grown(before, now):
        return None
    kept = np.array([now.position_of_id[row_id] for row_id in before.row_ids.tolist()])
    is_same = old.y == new.y[kept]
    changed += len(new) - int(is_same.sum())
    is_logged = any(tuned.log_scale for tuned in (last.model.spec.tuned, *last.fold_tuning))
    if (
        changed > MOST_CHANGED * len(old)
        or not np.array_equal(old.x, new.x[kept], equal_nan=True)
        or (is_logged and np.delete(new.y, kept[is_same]).min(initial=1) <= 0)
        or not _keeps_folds(last, new, kept)
    ):
        return None
    spec = _carried(last.model, now, kept[is_same], np.flatnonzero(is_same))
    return WarmStart(spec.tuned, last.fold_tuning, changed, spec)


def _is_worth_warming(last: Validation, new: Samples) -> bool:
    """Whether it is a plain table of middling size, whose every row is tested in a fold."""
    return (
        last.options.model == "auto"
        and FEWEST_SETTINGS <= last.samples.size <= new.size <= NESTED_UP_TO
        and new.time is None
        and not new.structured
        and bool(last.counted.all())
    )


def _has_only_grown(before: Dataset, now: Dataset) -> bool:
    """Whether the columns have the same roles, and every row is still there."""
    return (
        (before.fields, before.target, before.group, len(before.groups))
        == (now.fields, now.target, now.group, len(now.groups))
        and before.samples.time is None
        and bool(before.samples.monotone) == bool(now.samples.monotone)
        and now.point_ids is None  # a row's id does not tell its points apart
        and bool(np.isin(before.row_ids, now.row_ids).all())
    )


def _keeps_folds(last: Validation, new: Samples, kept: Ints) -> bool:
    folds = shuffled_folds(new, last.options.folds, last.options.seed)
    return len(folds) == len(last.folds) and all(
        np.isin(kept[old.test], now.test).all() for old, now in zip(last.folds, folds, strict=True)
    )


def _carried(model: Model, now: Dataset, positions: Ints, old_positions: Ints) -> ModelSpec:
    """Rows that were doubted or censored stay so."""
    known = model.spec.pseudo.take(old_positions)
    return model.spec.on(
        now.samples, PseudoObservations.of(now.samples.y).with_rows(positions, known)
    )
