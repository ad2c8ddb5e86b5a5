"""The control run: a setting measured before, whose repeat shows how far a new day has shifted."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints
from engine.base.phrases import listing, shorten
from engine.planning.acquisition import Belief
from engine.planning.campaign import Campaign
from engine.planning.objective import Objective

SMALLEST_DAY = 3  # runs; a shorter day cannot spare one


@dataclass(frozen=True, eq=False)
class Control:
    x: Floats  # one setting
    places: list[int]  # in the round: the last run of each day
    reason: str


def control_of(campaign: Campaign, count: int) -> Control | None:
    """For a round of `count` runs in days or batches: the most promising run that is allowed."""
    places, eligible = _ends_of_days(campaign, count), _eligible(campaign)
    if not places or not len(eligible):
        return None
    run = eligible[campaign.promise(campaign.measured_score)[eligible].argmax()]
    data = campaign.objectives[0].data
    row = data.name_run(data.position_of_id[int(campaign.runs.row_ids[run])])
    reason = f"A control: it repeats {row}, to show how far the new day or batch has shifted."
    return Control(campaign.recipes[run], places, reason)


def _ends_of_days(campaign: Campaign, count: int) -> list[int]:
    if not (size := campaign.block_size):
        return []
    days = [range(count)[start : start + size] for start in range(0, count, size)]
    return [day[-1] for day in days if len(day) >= SMALLEST_DAY]


def _eligible(campaign: Campaign) -> Ints:
    """The measured runs that have sound results, and could be made again."""
    runs = campaign.runs
    is_sound = ~(np.isnan(runs.results) | runs.is_bound | runs.is_doubted).any(axis=1)
    return np.flatnonzero(is_sound & campaign.region.allows(campaign.recipes))


def tied_lead(campaign: Campaign, lead: Floats, hard: list[int], count: int) -> Floats:
    """The run whose hard factors a round shares: `lead`, or one with values that were tried.

    Only tried values leave room for a control. They are given up if `lead` could well be better
    by more than the noise of a run, or if the aim is to learn.
    """
    tried = campaign.recipes[_eligible(campaign)]
    if campaign.studied or not _ends_of_days(campaign, count) or not len(tried):
        return lead
    moved = np.repeat(lead, len(tried), axis=0)
    moved[:, hard] = tried[:, hard]
    moved = campaign.region.complete(moved)
    if campaign.is_among(lead, moved)[0]:
        return lead
    rivals = np.vstack([moved[campaign.region.allows(moved)], tried])
    rival = rivals[[campaign.promise_at(rivals).argmax()]]
    to_beat = _optimistic_promise(campaign, rival, noises=1)
    return lead if _optimistic_promise(campaign, lead, noises=0) > to_beat else rival


def _optimistic_promise(campaign: Campaign, x: Floats, noises: float) -> float:
    """One run's promise, if each aim turns out better by one SD and `noises` SDs of noise."""

    def score(one: Objective) -> Floats:
        belief = Belief(one, x)
        if one not in campaign.aims:
            return belief.score
        scores = belief.score + np.linspace(-1, 1, 21) * (belief.sd + noises * belief.noise**0.5)
        return np.asarray(scores[[one.utility(scores).argmax()]])

    return float(campaign.promise(score)[0])


def missing_tie(campaign: Campaign, x: Floats) -> str:
    """Says so if a round in days or batches repeats no measured run."""
    if not campaign.block_size or campaign.is_among(x, campaign.recipes).any():
        return ""
    said = "Nothing ties this round to earlier days or batches"
    hard = list(campaign.hard)
    if not hard or (campaign.recipes[:, hard] == x[0, hard]).all(axis=1).any():
        return f"{said}. To see a shift, also repeat an earlier run."
    names = listing([shorten(campaign.region.fields[column].name, 24) for column in hard])
    return (
        f"{said}, since no earlier run had this {names}. A shift could pass for its effect, so "
        "confirm a gain on another day or batch."
    )
