"""How much of the scatter lies between groups, and each group's own shift."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints
from engine.dataset import Dataset, Field
from engine.numerics.model import Model
from engine.numerics.terms.geometry import NEW_GROUP

MOST_ROWS = 400  # that a variance is averaged over


@dataclass(frozen=True, eq=False)
class Component:
    """One grouping's variance component, as standard deviations on the modelled scale."""

    field: Field
    between: float
    within: float  # the noise of runs that share all their groups
    share: float  # of the variance of all the groupings and the noise


def components(data: Dataset, model: Model) -> list[Component]:
    """One for each grouping; none if the model has no random effects, or predicts classes."""
    if model.settings.groups is None or not data.samples.outcome.is_numeric:
        return []
    x = data.samples.x[:: len(data.samples) // MOST_ROWS + 1]
    between = model.between_groups(x).mean(axis=0)
    within = float(model.noise_variance @ model.settings.centre_share)
    return [
        Component(field, float(own**0.5), within**0.5, float(own / (between.sum() + within)))
        for field, own in zip(data.groups, between, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class GroupScatter:
    """In the result's unit, or on a log scale in log₁₀ units."""

    codes: Ints  # of the groups that have rows
    shifts: Floats  # per group: what it adds to its rows' predictions, on average (the BLUP)
    of_row: Ints  # places in `codes`
    deviations: Floats  # per row: from its prediction without this grouping


def group_scatter(model: Model, grouping: int) -> GroupScatter:
    samples = model.samples
    assert samples.groups is not None
    others = samples.groups.copy()
    others[:, grouping] = NEW_GROUP
    without = model.mean(samples.x, groups=others)[:, 0]
    added = model.mean(samples.x, groups=samples.groups)[:, 0] - without
    deviations = model.spec.measured(samples).y - without
    codes, of_row = np.unique(samples.groups[:, grouping], return_inverse=True)
    scale = 1 / np.log(10) if model.target.log else 1.0
    shifts = np.bincount(of_row, added) / np.bincount(of_row)
    return GroupScatter(codes, scale * shifts, of_row, scale * deviations)
