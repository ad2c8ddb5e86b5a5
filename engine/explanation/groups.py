"""How much of the scatter lies between groups, and each group's own shift."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats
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


def shifts(model: Model, grouping: int) -> Floats:
    """Per training row, on the modelled scale: what its group adds to its prediction (the BLUP)."""
    samples = model.samples
    assert samples.groups is not None
    own = np.where(np.arange(samples.groups.shape[1]) == grouping, samples.groups, NEW_GROUP)
    return (model.mean(samples.x, groups=own) - model.mean(samples.x))[:, 0]
