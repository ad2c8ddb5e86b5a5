"""How much of the scatter lies between groups, and each group's own shift or curve."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints
from engine.dataset import Dataset, Field
from engine.numerics.model import Model
from engine.numerics.terms.geometry import NEW_GROUP

MOST_ROWS = 400  # that a variance is averaged over
LEAST_SHOWN = 0.25  # of the fitted scatter between groups, for the rows to bear it out


@dataclass(frozen=True, eq=False)
class Component:
    """One grouping's variance component, as standard deviations on the modelled scale."""

    field: Field
    between: float
    within: float  # the noise of runs that share all their groups
    share: float  # of the variance of all the groupings and the noise
    left: float  # the size of the rows' deviations from their predictions without this grouping
    has_curves: bool

    @property
    def is_shown(self) -> bool:
        """Where the settings alone fit the rows, the fitted variance is only an allowance."""
        return self.left >= LEAST_SHOWN * self.between


def components(data: Dataset, model: Model) -> list[Component]:
    """One for each grouping; none if the model has no random effects, or predicts classes."""
    if model.settings.groups is None or not data.samples.outcome.is_numeric:
        return []
    rows = np.flatnonzero(~model.is_doubted)[:: len(data.samples) // MOST_ROWS + 1]
    between = model.between_groups(data.samples.x[rows]).mean(axis=0)
    within = float(model.noise_variance @ model.settings.centre_share)
    measured, found = model.spec.measured(model.samples).y[rows], []
    for grouping, (field, own) in enumerate(zip(data.groups, between.tolist(), strict=True)):
        left = float(np.mean((measured - _without(model, grouping, rows)) ** 2))
        share, has_curves = own / float(between.sum() + within), _has_curves(model, grouping)
        found.append(Component(field, own**0.5, within**0.5, share, left**0.5, has_curves))
    return found


def _without(model: Model, grouping: int, rows: Ints) -> Floats:
    """The predictions of these rows, had each been in a new group."""
    assert model.samples.groups is not None
    others = model.samples.groups[rows]
    others[:, grouping] = NEW_GROUP
    return model.mean(model.samples.x[rows], groups=others)[:, 0]


def _has_curves(model: Model, grouping: int) -> bool:
    features = model.spec.features(model.samples.x[:1])
    located = (ridge.member.locate(features) for ridge in model.ridges)
    return any(points.groups[grouping].course is not None for points in located)


@dataclass(frozen=True, eq=False)
class GroupScatter:
    """In the result's unit, or on a log scale in log₁₀ units."""

    codes: Ints  # of the groups that have rows
    shifts: Floats  # per group: what it adds to its rows' predictions, on average (the BLUP)
    of_row: Ints  # places in `codes`
    deviations: Floats  # per row: from its prediction without this grouping
    added: Floats  # per row: what its group adds to its prediction
    courses: list[Ints]  # per group, its rows along its own curve; none if groups only shift


def group_scatter(model: Model, grouping: int) -> GroupScatter:
    samples = model.samples
    assert samples.groups is not None
    without = _without(model, grouping, np.arange(len(samples)))
    added = model.mean(samples.x, groups=samples.groups)[:, 0] - without
    deviations = model.spec.measured(samples).y - without
    codes, of_row = np.unique(samples.groups[:, grouping], return_inverse=True)
    scale = 1 / np.log(10) if model.target.log else 1.0
    shifts = np.bincount(of_row, added) / np.bincount(of_row)
    courses = []
    if _has_curves(model, grouping):
        order = np.lexsort(samples.x.T[::-1])
        courses = [order[of_row[order] == group] for group in range(len(codes))]
    return GroupScatter(codes, scale * shifts, of_row, scale * deviations, scale * added, courses)
