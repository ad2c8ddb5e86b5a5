"""Search a region by sampling it, then moving from the leaders in ever smaller steps.

This elitist evolution strategy needs no gradient, so levels, steps and rules are no trouble.
"""

import math
from collections.abc import Callable

import numpy as np

from engine.base import Floats, Ints, Progress
from engine.domain.region import Region
from engine.planning import doubts
from engine.planning.campaign import Campaign

SAMPLED = 1500
MOVES = 300  # in each generation
REACHES = (0.3, 0.2, 0.1, 0.05, 0.03, 0.01, 0.1, 0.02)  # the late 0.1 escapes a local optimum


def first_sample(campaign: Campaign, random: np.random.Generator) -> tuple[Floats, bool]:
    """Allowed settings all over and near the best runs and leads, and whether no others exist."""
    region, measured = campaign.region, campaign.recipes
    x = region.sample(SAMPLED, random)
    if len(x) < SAMPLED:
        return x, True
    best = np.argsort(-campaign.promise(campaign.measured_score), kind="stable")[:6]
    x = np.vstack([x, around(region, measured[best], MOVES, 0.15, random)])
    if places := [lead.place(campaign) for lead in doubts.leads(campaign)[:6]]:
        x = np.vstack([x, around(region, measured[np.array(places)], MOVES, 0.15, random)])
    return x, False


def around(
    region: Region, x: Floats, count: int, reach: float, random: np.random.Generator
) -> Floats:
    """About `count` allowed settings near these."""
    moves = region.near(np.repeat(x, math.ceil(count / len(x)), axis=0), random, reach)
    return moves[region.allows(moves)]


def evolve(
    campaign: Campaign,
    x: Floats,
    measure: Callable[[Floats], Floats],
    leaders: Callable[[Floats], Ints],
    random: np.random.Generator,
    progress: Progress,
    moves: int = MOVES,
) -> tuple[Floats, Floats]:
    """The last generation's leaders and their measures, starting from `x`.

    `measure` gives (settings, measures), and `leaders` picks the rows of that to move on from.
    """
    measures = measure(x)
    for step, reach in enumerate(REACHES):
        progress(step / len(REACHES), "Optimising")
        kept = leaders(measures)
        x, measures = x[kept], measures[kept]
        new = around(campaign.region, x, moves, reach, random)
        new = new[campaign.distinct(new)] if len(new) else new
        if len(new := new[~campaign.is_among(new, x)]):
            x, measures = np.vstack([x, new]), np.vstack([measures, measure(new)])
    kept = leaders(measures)
    return x[kept], measures[kept]
