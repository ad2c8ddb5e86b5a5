"""The doubted rows that would change the advice if they were real, and their repeats.

A lead would be a discovery. A threat is out of spec, and a setback is worse than predicted.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Floats
from engine.planning.campaign import Campaign
from engine.planning.objective import Objective
from engine.planning.outliers import OutlyingResult

NEAR = 0.25  # the nearness from which a setting counts as close to a doubted row
PEAK_BEYOND = 0.5  # a lone hit is seldom at the peak, which may add this much of its residual
MATTERS = 0.05  # of a chance in spec
SAME_RUN = 0.025  # of a range: a setting moved no further onto its steps is still a repeat


@dataclass(frozen=True)
class DoubtedResult:
    objective: Objective
    index: int  # among its outliers

    @property
    def outlier(self) -> OutlyingResult:
        return self.objective.outliers[self.index]

    @property
    def score(self) -> Floats:
        """As measured."""
        return np.array([self.outlier.score])

    @property
    def expected(self) -> Floats:
        """The model's score at the row's setting."""
        return self.objective.scores_at_outliers[[self.index]]

    @property
    def row_name(self) -> str:
        return self.objective.data.name_row(self.outlier.position)

    @property
    def result_text(self) -> str:
        """As “Impurity of 6.1 %”."""
        data = self.objective.data
        return f"{data.target.name} of {data.result_amount(self.outlier.position)}"

    def place(self, campaign: Campaign) -> int | None:
        """Among the measured runs. None for a run that failed in another result."""
        row_id = self.objective.data.row_ids[self.outlier.position]
        places = np.flatnonzero(campaign.runs.row_ids == row_id)
        return int(places[0]) if len(places) else None


def _doubts_of(objectives: Sequence[Objective]) -> list[DoubtedResult]:
    return [
        DoubtedResult(one, index)
        for one in dict.fromkeys(objectives)
        for index, outlier in enumerate(one.outliers)
        if not outlier.is_confirmed
    ]


def nearness(doubts: Sequence[DoubtedResult], x: Floats) -> Floats:
    """(settings, doubts): from 1 at each doubted row to 0 at the ordinary runs around it."""
    objectives = {doubt.objective for doubt in doubts}
    by_objective = {one: one.nearness(x) for one in objectives}
    found = np.zeros((len(x), len(doubts)))
    for column, doubt in enumerate(doubts):
        found[:, column] = by_objective[doubt.objective][:, doubt.index]
    return found


def leads(campaign: Campaign) -> list[DoubtedResult]:
    """Those that may point to something better than any run, the largest residual first."""
    doubts = _doubts_of([*campaign.aims, *campaign.limited])
    found = [doubt for doubt in doubts if _is_lead(campaign, doubt)]
    return sorted(found, key=_standardised_residual, reverse=True)


def _standardised_residual(doubt: DoubtedResult) -> float:
    return float(abs(doubt.score - doubt.expected)[0] / doubt.objective.model.settings.spread)


def _is_lead(campaign: Campaign, doubt: DoubtedResult) -> bool:
    one, place = doubt.objective, doubt.place(campaign)
    if place is None or one.overstep(doubt.score)[0] or campaign.is_out_of_spec[place]:
        return False
    if one in campaign.aims:
        top = doubt.score + PEAK_BEYOND * (doubt.score - doubt.expected)
        hoped = one.utility(np.append(doubt.score, top)).max()
        if hoped > max(_incumbent_utility(campaign, one), one.utility(doubt.expected)[0]):
            return True
    if not one.overstep(doubt.expected)[0]:
        return False
    # It is in spec where the model expects a miss.
    return not campaign.is_benchmark.any() or any(
        aim.utility(campaign.measured_score(aim))[place] > _incumbent_utility(campaign, aim)
        for aim in campaign.aims
    )


def _incumbent_utility(campaign: Campaign, aim: Objective) -> float:
    utilities = aim.utility(campaign.measured_score(aim))
    return float(utilities[campaign.is_benchmark].max(initial=-np.inf))


def safety(campaign: Campaign, x: Floats) -> Floats:
    """The chance that a run neither fails nor repeats an outlier that was out of spec."""
    clearances = [one.clearance(x) for one in campaign.limited]
    return np.asarray(np.prod([campaign.chance_of_success(x), *clearances], axis=0))


def threats(campaign: Campaign) -> list[DoubtedResult]:
    """The doubted results that are out of spec."""
    doubts = _doubts_of(campaign.limited)
    return [doubt for doubt in doubts if doubt.objective.overstep(doubt.score)[0]]


def threats_at(campaign: Campaign, x: Floats) -> list[DoubtedResult]:
    """Those that lower the chance in spec at some of these settings, the gravest first."""
    doubts, lost = threats(campaign), dict[DoubtedResult, float]()
    for one in dict.fromkeys(doubt.objective for doubt in doubts):
        if one.validation and one.recurrence(x).any():
            losses = one.lost_chance(x, one.model.posterior(one.own(x))).max(axis=0, initial=0)
            lost |= {doubt: losses[doubt.index] for doubt in doubts if doubt.objective is one}
    return sorted((doubt for doubt in lost if lost[doubt] >= MATTERS), key=lambda d: -lost[d])


def threats_to_leader(campaign: Campaign) -> list[DoubtedResult]:
    """Those that lower the chance of the most promising run, and so hold the advice back."""
    if not threats(campaign) or not campaign.is_permitted.any():
        return []
    promise = np.where(campaign.is_permitted, campaign.promise(campaign.measured_score), -np.inf)
    return threats_at(campaign, campaign.recipes[[promise.argmax()]])


def setbacks_at(campaign: Campaign, x: Floats) -> list[DoubtedResult]:
    """Those near some of these settings that are worse in an aim than the model expects."""
    doubts = _doubts_of(campaign.aims)
    near = [doubts[index] for index in np.flatnonzero((nearness(doubts, x) >= NEAR).any(axis=0))]
    return [d for d in near if d.objective.utility(d.score) < d.objective.utility(d.expected)]


def repeat_of(campaign: Campaign, doubt: DoubtedResult) -> Floats | None:
    """The one run that would settle it, if that is allowed and is not made or planned already."""
    runs, region, place = campaign.runs, campaign.region, doubt.place(campaign)
    if place is None or region.obstacle:
        return None
    measured = campaign.recipes[[place]]
    x = measured if region.allows(measured)[0] else region.complete(region.snap(measured))
    is_close = np.abs(region.scaled(x) - region.scaled(measured)).max(initial=0) <= SAME_RUN
    others = np.vstack([np.delete(runs.measured, place, axis=0), runs.pending, runs.failed])
    is_made = campaign.is_among(x, region.under_conditions(others))[0]
    return x if is_close and region.allows(x)[0] and not is_made else None
