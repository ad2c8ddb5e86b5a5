"""Folds share the start of their searches, found on rows that all of them train on.

So no start has seen a row that its folds test, and two scoutings do for ten folds.
"""

from functools import reduce

import numpy as np

from engine.base import Progress
from engine.numerics import fitting
from engine.numerics.auto.search import FEWEST_SCOUTS
from engine.numerics.options import Options
from engine.numerics.samples import Samples
from engine.numerics.scale import Scouted
from engine.numerics.threads import side_by_side
from engine.validation.folds import Fold

TEAMS = 2
FEWEST_FOLDS = 5  # with fewer, a team saves too little


def shared_starts(
    samples: Samples, folds: list[Fold], options: Options, progress: Progress
) -> dict[int, Scouted]:
    """By fold. There are none where each fold had better find its own."""
    if len(folds) < FEWEST_FOLDS or not _suits(samples, options):
        return {}
    teams = [folds[first::TEAMS] for first in range(TEAMS)]
    common = [samples.take(reduce(np.intersect1d, (fold.train for fold in team))) for team in teams]
    if min(rows.distinct for rows in common) < FEWEST_SCOUTS:
        return {}
    size = int(np.median([len(np.unique(samples.repeat[fold.train])) for fold in folds]))
    starts = side_by_side(lambda rows: fitting.scout(rows, size, options, progress), common, size)
    return {index: starts[index % TEAMS] for index in range(len(folds))}


def _suits(samples: Samples, options: Options) -> bool:
    """Whether half of the rows are a fair guide to the rest."""
    return (
        options.model == "auto"
        and samples.outcome.is_numeric
        and samples.groups is None
        and samples.time is None
        and not (samples.related or samples.monotone)
    )
