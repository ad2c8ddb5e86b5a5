"""Runs for a campaign that has no model of its own yet, going by related campaigns.

Nothing is known yet of how the new campaign differs. So each pick weighs what the related ones
promise against its distance from the runs so far, as an upper confidence bound would.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.base import Floats, InputError, Ints, Progress, silent
from engine.numerics.samples import number_settings
from engine.planning.campaign import Campaign
from engine.planning.optimisation import MOVES, SAMPLED, around
from engine.planning.untried import new_levels, planned_runs

DIFFERENCE = 2.0  # what a quite new setting may gain, in standard deviations of the results
NEW_LEVEL = 1.0  # what a level that no run has tried may gain besides
REACH = 0.5  # of a factor's range: the length over which two campaigns' difference changes
APART = 0.4  # the least novelty of a pick, if any has it: a fifth of one factor's range
CONTRAST_FROM = 5  # runs in an opening batch, from which one is spent on a contrast
CONTRAST = 2.0  # standard deviations of a result: a difference beyond it teaches little more
LEADERS = 6  # settings around which the search looks closer


@dataclass(frozen=True, eq=False)
class FirstBatch:
    campaign: Campaign
    x: Floats
    positions: Ints  # in the candidates; -1 for a run that is not from a list of them
    ends_in_contrast: bool
    barred: int | None = None  # of listed candidates: how many break a stated rule or range


def first_batch(
    campaign: Campaign,
    count: int,
    candidates: Floats | None = None,
    progress: Progress = silent,
    seed: int = 0,
) -> FirstBatch:
    """Among the candidates, or else anywhere in the campaign's region."""
    if count < 1:
        raise InputError("Suggesting needs a count of 1 or more.")
    campaign.check_rules()
    progress(0, "Choosing")
    if candidates is None:
        x = _candidates_in_region(campaign, np.random.default_rng(seed))
        picks = _choose(campaign, x, count)
        positions, barred = np.full(len(picks), -1), None
    else:
        x = campaign.region.under_conditions(candidates)
        pool = campaign.permitted(x, "candidate")
        positions = picks = pool[_choose(campaign, x[pool], count)]
        barred = len(x) - len(pool)
    ends_in_contrast = len(picks) == count and _wants_contrast(campaign, count)
    return FirstBatch(campaign, x[picks], positions, ends_in_contrast, barred)


def _candidates_in_region(campaign: Campaign, random: np.random.Generator) -> Floats:
    """Allowed settings all over, and more near the most promising."""
    x = campaign.region.sample(SAMPLED, random)
    if hard := [column for column in campaign.hard if column in campaign.region.axes]:
        lead = x[campaign.promise_at(x).argmax()]
        if len(hard) == len(campaign.region.axes):
            return np.asarray(lead[None])
        campaign = replace(campaign, region=campaign.region.holding(hard, lead))
        x = campaign.region.sample(SAMPLED, random)
    for reach in (0.2, 0.05) if len(x) == SAMPLED else ():
        leaders = np.argsort(-campaign.promise_at(x), kind="stable")[:LEADERS]
        x = np.vstack([x, around(campaign.region, x[leaders], MOVES, reach, random)])
    return x


def _choose(campaign: Campaign, x: Floats, count: int) -> Ints:
    planned = planned_runs(campaign)
    is_open = ~campaign.is_among(x, planned)
    if not is_open.any():
        raise InputError("Every setting has been run already, or is waiting for its result.")
    is_open[is_open] = campaign.most_complete(x[is_open])
    promise, setting = campaign.promise_at(x), number_settings(x[:, : campaign.features])
    places, taken = np.split(_scaled(campaign, np.vstack([x, planned])), [len(x)])
    novelty, picks = np.ones(len(x)), list[int]()
    for place in taken:
        novelty = np.minimum(novelty, _novelty(places, place))
    while len(picks) < count and is_open.any():
        is_apart = is_open & (novelty >= APART)
        eligible = is_apart if is_apart.any() else is_open
        worth = promise + DIFFERENCE * novelty
        if len(picks) == count - 1 and _wants_contrast(campaign, count):
            worth = _contrast(campaign, x, picks) + promise / 10
        worth += NEW_LEVEL * new_levels(campaign, x, np.vstack([planned, x[picks]]))
        pick = int(np.where(eligible, worth, -np.inf).argmax())
        picks.append(pick)
        is_open &= setting != setting[pick]
        is_open &= (x[:, campaign.hard] == x[pick, campaign.hard]).all(axis=1)
        novelty = np.minimum(novelty, _novelty(places, places[pick]))
    return np.array(picks, np.int64)


def is_opening(campaign: Campaign) -> bool:
    return not (len(campaign.runs.measured) or len(campaign.runs.pending))


def _wants_contrast(campaign: Campaign, count: int) -> bool:
    """Runs that are all promising have much the same results, which no slope can be fitted to."""
    return count >= CONTRAST_FROM and is_opening(campaign) and not campaign.studied


def _contrast(campaign: Campaign, x: Floats, picks: list[int]) -> Floats:
    """Per setting: how far its results should lie from those of the picks, within the limits."""
    total = np.zeros(len(x))
    for one in campaign.objectives:
        score = one.score_at(x)
        apart = np.abs(score - score[picks].mean()) / one.model.settings.spread
        total += np.where(one.overstep(score) > 0, -CONTRAST, np.minimum(apart, CONTRAST))
    return total


def _scaled(campaign: Campaign, x: Floats) -> Floats:
    """(settings, features). A number's range becomes 1, and levels are 1 or more apart."""
    places = x[:, : campaign.features].copy()
    for column in np.flatnonzero(~campaign.inputs.is_category).tolist():
        values, axis = places[:, column], campaign.region.axes.get(column)
        span = np.fmax.reduce(values) - np.fmin.reduce(values)
        places[:, column] = axis.unit(values) if axis else values / (span or 1)
    return np.nan_to_num(places, nan=-1.0)


def _novelty(places: Floats, run: Floats) -> Floats:
    """From 0 to 1: the standard deviation that a Gaussian process has left after this one run."""
    gaps = np.minimum(np.abs(places - run), 1) / REACH
    return np.asarray(np.sqrt(-np.expm1(-(gaps**2).sum(axis=1))))
