"""Star points: runs that tell which factor curves, where centre points show only that one does."""

import numpy as np

from engine.base import Floats
from engine.base.phrases import shorten
from engine.explanation.effects_table import sharing_a_bend
from engine.planning.campaign import Campaign
from engine.planning.designs.coding import decoded


def star_points(campaign: Campaign, room: int) -> tuple[Floats, list[str]]:
    """One for each factor in doubt, at its more promising end, with the reasons for them.

    Of `room` for two runs or more, one is left to aim at the goal.
    """
    region, runs, columns = campaign.region, campaign.runs, _still_in_doubt(campaign)
    if not columns or room < 1:
        return runs.measured[:0], []
    x = _axial(campaign, columns)
    made = region.under_conditions(np.vstack([runs.measured, runs.pending, runs.failed]))
    is_open = region.allows(x) & ~campaign.is_among(x, made)
    picks: dict[int, int] = {}  # by column, its row of x
    for row in np.argsort(-campaign.promise_at(x), kind="stable").tolist():
        if is_open[row] and len(picks) < max(room - 1, 1):
            picks.setdefault(columns[row // 2], row)
    names = [shorten(region.fields[column].name, 24) for column in picks]
    reasons = [f"A star point, to tell whether {name} curves." for name in names]
    return x[list(picks.values())], reasons


def _still_in_doubt(campaign: Campaign) -> list[int]:
    """Those that can be moved in this round, and that no pending run will settle."""
    if not campaign.maybe_curved:
        return []
    runs, features = campaign.runs, campaign.features
    x = np.vstack([runs.measured, runs.pending])[:, :features]
    sharing = sharing_a_bend(x, campaign.region.fields[:features])
    return [c for c in campaign.maybe_curved if c in sharing and c in campaign.region.axes]


def _axial(campaign: Campaign, columns: list[int]) -> Floats:
    """Each column in turn at its two ends, with the others that may curve at their middles.

    All else is as in the most promising run.
    """
    region = campaign.region
    centre = region.snap(campaign.recipes[[campaign.promise(campaign.measured_score).argmax()]])
    for column in region.axes.keys() & campaign.maybe_curved:
        centre[:, column] = decoded(region.axes[column], np.zeros(1))
    x = np.repeat(centre, 2 * len(columns), axis=0)
    for place, column in enumerate(columns):
        x[2 * place : 2 * place + 2, column] = decoded(region.axes[column], np.array([-1.0, 1.0]))
    return region.complete(x)
