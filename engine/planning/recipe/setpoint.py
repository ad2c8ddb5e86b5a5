"""Where to put a recipe, so that there is room for ranges around it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import Bools, Floats, Ints, Progress, share
from engine.domain.axis import FactorAxis
from engine.explanation.applicability import BLANK, GAP, INSIDE, applicability_of
from engine.planning.best import NEGLIGIBLE, NO_CHANCE, desirability
from engine.planning.campaign import Campaign
from engine.planning.optimisation import evolve
from engine.planning.recipe.ranges import ROOM, operating_ranges
from engine.planning.recipe.space import can_range
from engine.planning.tolerance import Tolerances

LEADERS, MOVES, RECENTRED = 6, 60, 2


def best_with_room(campaign: Campaign, starts: Floats, wanted: float, progress: Progress) -> Floats:
    """The most desirable setting that keeps the wanted chance while its factors stray a little.

    The plain best setting leans on a limit, which leaves no range at all on that side. It may
    also lie away from the runs, where no chance is calibrated, so settings among them come first.
    """
    straying = replace(campaign, tolerances=_room(campaign, starts[0]))

    def measure(x: Floats) -> Floats:
        worth, chance = desirability(campaign, x), straying.chance_in_spec(x)
        return np.column_stack([worth, chance, _is_among_runs(campaign, x)])

    def leaders(measures: Floats) -> Ints:
        worth, chance, is_among_runs = measures.T
        return np.lexsort([-worth, -np.minimum(chance, wanted), -is_among_runs])[:LEADERS]

    made = campaign.recipes[np.argsort(-campaign.promise(campaign.measured_score))]
    starts = np.vstack([starts, made[campaign.region.allows(made)][:MOVES]])
    random = np.random.default_rng(0)
    found, measures = evolve(campaign, starts, measure, leaders, random, progress, MOVES)
    x, (worth, chance, is_among_runs) = found[:1], measures[0]
    if chance < NO_CHANCE:
        return np.array(starts[0])
    least = [worth - NEGLIGIBLE, min(chance, wanted) - NEGLIGIBLE / 5, is_among_runs]
    for column, axis in campaign.region.axes.items():  # what hardly matters goes to its middle
        if can_range(axis, x[0, column]):
            middle = _centred(campaign, x[0], {column: (axis.low, axis.high)})
            if campaign.region.allows(middle)[0] and (measure(middle)[0] >= least).all():
                x = middle
    return np.array(x[0])


def _centred(
    campaign: Campaign,
    x: Floats,
    ends: dict[int, tuple[float, float]],
    balances: Sequence[int] = (),
) -> Floats:
    """One row, with these factors at the allowed values midway between their ends."""
    region, middle = campaign.region, x[None].copy()
    middle[:, campaign.features :] = np.nan  # a baseline does not move along
    for column, own in ends.items():
        axis = region.axes[column]
        middle[:, column] = axis.at(axis.unit(np.array(own)).mean(keepdims=True))
    return region.moved(middle, [column for column in region.axes if column not in balances])


def _is_among_runs(campaign: Campaign, x: Floats) -> Bools:
    """For every limited result. Between a factor's levels counts, or a factorial had no middle."""
    is_among = np.ones(len(x), bool)
    for one in campaign.limited:
        applicability = applicability_of(one.data.samples).locate(one.own(x))
        is_among &= (applicability.status == INSIDE) | np.isin(applicability.cause, (GAP, BLANK))
    return is_among


def _room(campaign: Campaign, near: Floats) -> Tolerances | None:
    def usual(axis: FactorAxis, value: float) -> float:
        if axis.is_log:
            return float(value * ((axis.high / axis.low) ** ROOM - 1))
        return ROOM * (axis.high - axis.low)

    axes = campaign.region.axes
    widths = {c: usual(axis, near[c]) for c, axis in axes.items() if can_range(axis, near[c])}
    widths |= campaign.tolerances.widths if campaign.tolerances else {}
    return Tolerances(campaign.region, widths) if widths else None


def most_robust(campaign: Campaign, starts: Floats, wanted: float, progress: Progress) -> Floats:
    """From the safest setting to the middle of its ranges, where it has most room on every side."""
    region, x = campaign.region, best_with_room(campaign, starts, 1, share(progress, 0, 0.5))
    campaign, progress = campaign.without_tolerances, share(progress, 0.5, 1)
    for done in range(RECENTRED):
        step = share(progress, done / RECENTRED, (done + 1) / RECENTRED)
        ranges = operating_ranges(campaign, x, wanted, {}, progress=step)
        middle = _centred(campaign, x, ranges.ends, ranges.balances)
        is_sound = region.allows(middle) & _is_among_runs(campaign, middle)
        if not is_sound[0] or campaign.chance_in_spec(middle)[0] < min(ranges.chance, wanted):
            break
        x = middle[0]
    return x
