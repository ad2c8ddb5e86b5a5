"""What one result costs in another: the Pareto fronts of the runs and of the predictions."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base import Bools, Floats, Ints, Progress, silent
from engine.planning import doubts
from engine.planning.acquisition import HOPEFUL
from engine.planning.campaign import Campaign
from engine.planning.forecast import Forecast, forecast
from engine.planning.goals import Goal
from engine.planning.objective import Objective
from engine.planning.optimisation import evolve, first_sample
from engine.planning.pareto import front

MOST_POINTS = 30  # on the predicted front
Pair = tuple[Objective, Objective]


@dataclass(frozen=True, eq=False)
class TradeOff:
    """Both fronts keep to the rules and the other results' limits, from the best in the first."""

    pair: Pair
    measured: Floats  # (measured runs, 2)
    is_eligible: Bools  # per measured run
    measured_front: Ints
    predicted: Forecast

    @property
    def predicted_front(self) -> Floats:
        return np.column_stack([self.predicted.predictions[one].value for one in self.pair])


def direction(goal: Goal) -> Goal | None:
    """A goal as an aim: to get far from its one limit, or to the middle of its two."""
    if goal.kind in ("max", "min", "value"):
        return goal
    if len(goal.limits) == 2:
        return replace(goal, kind="value", value=sum(goal.limits) / 2)
    return replace(goal, kind="max" if goal.high is None else "min") if goal.limits else None


def leading_pair(campaign: Campaign) -> Pair | None:
    """The first two results that can be traded against each other, aims before limits."""
    pulled = [one for one in campaign.objectives if not one.is_class and direction(one.goal)]
    pulled.sort(key=lambda one: not one.is_directed)
    return (pulled[0], pulled[1]) if len(pulled) > 1 else None


def trade_off(campaign: Campaign, pair: Pair, progress: Progress = silent) -> TradeOff:
    campaign.check_rules()
    campaign.prepare(progress)
    directed = [replace(one, goal=direction(one.goal) or one.goal) for one in pair]
    others = [one for one in campaign.limited if one not in pair]
    measured = np.column_stack([campaign.results_of(one) for one in pair])
    is_doubted = np.column_stack([campaign.is_doubted(one) for one in pair])
    is_eligible = campaign.is_permitted & ~(np.isnan(measured) | is_doubted).any(axis=1)
    for one in others:
        is_eligible &= one.admits(campaign.results_of(one))
    merits = np.column_stack([one.merit(v) for one, v in zip(directed, measured.T, strict=True)])
    measured_front = np.flatnonzero(is_eligible)[front(merits[is_eligible])]

    def measure(x: Floats) -> Floats:
        """Both merits, then by how much the other limits are overstepped."""
        overstep = np.maximum(HOPEFUL - doubts.safety(campaign, x), 0)
        for one in others:
            overstep += one.overstep(one.score_at(x))
        own = [one.merit(one.model.target.back(one.score_at(x))) for one in directed]
        for merit, known in zip(own, merits.T, strict=True):  # worse than any run: of no interest
            overstep += np.maximum(np.fmin.reduce(known) - merit, 0) / (np.nanstd(known) or 1.0)
        return np.column_stack([*own, overstep])

    random, x = np.random.default_rng(0), campaign.recipes
    if not campaign.region.obstacle:
        x = np.vstack([first_sample(campaign, random)[0], x[campaign.region.allows(x)]])
        x, measures = evolve(campaign, x, measure, _spread_front, random, progress)
    else:  # nothing can be made up, so predict the runs and the rows that wait
        x = np.vstack([x, campaign.runs.pending])
        x = x[campaign.permitted(x, "measured or waiting run")]
        measures = measure(x)
        x, measures = x[kept := _spread_front(measures)], measures[kept]
    predicted = forecast(campaign, x[measures[:, 2] == 0])
    return TradeOff(pair, measured, is_eligible, measured_front, predicted)


def _spread_front(measures: Floats) -> Ints:
    """Evenly along the front; until some setting keeps the limits, the nearest to doing so."""
    allowed = np.flatnonzero(measures[:, 2] == 0)
    if not len(allowed):
        return np.argsort(measures[:, 2], kind="stable")[:MOST_POINTS]
    kept = allowed[front(measures[allowed, :2])]
    points = measures[kept, :2] / np.maximum(np.ptp(measures[kept, :2], axis=0), 1e-300)
    along = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
    marks = np.linspace(0, along[-1], MOST_POINTS)
    return np.asarray(kept[np.unique(np.abs(along - marks[:, None]).argmin(axis=1))])
