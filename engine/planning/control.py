"""The control run: a setting measured before, whose repeat shows how far a new day has shifted."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats
from engine.planning.campaign import Campaign

SMALLEST_DAY = 3  # runs; a shorter day cannot spare one


@dataclass(frozen=True, eq=False)
class Control:
    x: Floats  # one setting
    places: list[int]  # in the round: the last run of each day
    reason: str


def control_of(campaign: Campaign, count: int) -> Control | None:
    """For a round of `count` runs in days or batches: the most promising run that is allowed."""
    if not (size := campaign.block_size):
        return None
    days = [range(count)[start : start + size] for start in range(0, count, size)]
    places = [day[-1] for day in days if len(day) >= SMALLEST_DAY]
    runs = campaign.runs
    is_sound = ~(np.isnan(runs.results) | runs.is_bound | runs.is_doubted).any(axis=1)
    eligible = np.flatnonzero(is_sound & campaign.region.allows(campaign.recipes))
    if not places or not len(eligible):
        return None
    run = eligible[campaign.promise(campaign.measured_score)[eligible].argmax()]
    data = campaign.objectives[0].data
    row = data.name_row(data.position_of_id[int(runs.row_ids[run])])
    reason = f"A control: it repeats {row}, to show how far the new day or batch has shifted."
    return Control(campaign.recipes[run], places, reason)
