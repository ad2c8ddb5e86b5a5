"""Where to put a recipe, so that there is room for ranges around it."""

from dataclasses import replace

import numpy as np

from engine.base import Bools, Floats, Ints, Progress, share
from engine.domain.axis import Axis
from engine.explanation.applicability import BLANK, GAP, INSIDE, applicability_of
from engine.planning.best import desirability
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
    found, _ = evolve(campaign, starts, measure, leaders, np.random.default_rng(0), progress, MOVES)
    return np.array(found[0])


def _is_among_runs(campaign: Campaign, x: Floats) -> Bools:
    """For every limited result. Between a factor's levels counts, or a factorial had no middle."""
    is_among = np.ones(len(x), bool)
    for one in campaign.limited:
        standing = applicability_of(one.data.samples).locate(one.own(x))
        is_among &= (standing.status == INSIDE) | np.isin(standing.cause, (GAP, BLANK))
    return is_among


def _room(campaign: Campaign, near: Floats) -> Tolerances | None:
    def usual(axis: Axis, value: float) -> float:
        if axis.is_log:
            return float(value * ((axis.high / axis.low) ** ROOM - 1))
        return ROOM * (axis.high - axis.low)

    axes = campaign.region.axes
    widths = {c: usual(axis, near[c]) for c, axis in axes.items() if can_range(axis, near[c])}
    widths |= campaign.tolerances.widths if campaign.tolerances else {}
    return Tolerances(campaign.region, widths) if widths else None


def recentred(campaign: Campaign, start: Floats, wanted: float, progress: Progress) -> Floats:
    """From the safest setting to the middle of its ranges, where it has most room on every side."""
    region, x = campaign.region, best_with_room(campaign, start[None], 1, share(progress, 0, 0.5))
    progress = share(progress, 0.5, 1)
    for done in range(RECENTRED):
        step = share(progress, done / RECENTRED, (done + 1) / RECENTRED)
        ranges = operating_ranges(campaign, x, wanted, {}, progress=step)
        middle = x[None].copy()
        for column, ends in ranges.ends.items():
            axis = region.axes[column]
            middle[:, column] = axis.at(axis.unit(np.array(ends)).mean(keepdims=True))
        middle = region.moved(middle, [c for c in region.axes if c not in ranges.balances])
        is_sound = region.allows(middle) & _is_among_runs(campaign, middle)
        if not is_sound[0] or campaign.chance_in_spec(middle)[0] < ranges.chance:
            break
        x = middle[0]
    return x
