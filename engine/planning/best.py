"""The best setting by today's models, and the one that is surest to stay in spec."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.base import Bools, Floats, InputError, Ints, Progress, silent
from engine.planning.acquisition import HOPEFUL, affordable
from engine.planning.campaign import Campaign
from engine.planning.forecast import Forecast, forecast
from engine.planning.objective import Objective
from engine.planning.optimisation import MOVES, SAMPLED, evolve, first_sample

SAFE_ENOUGH = 0.8  # chance of working and being in spec, asked of the best setting
NEARLY = 0.9  # where that is out of reach, this share of the highest chance will do
ROBUST_SLACK = 0.01  # chances this close to the highest count as equal to it
NO_CHANCE = 1e-3
LEADERS = 10
SD_WEIGHT = 0.5  # what a prediction's standard deviation counts for, against a miss of that size
NEGLIGIBLE = 0.01  # of the desirability, as a ratio


@dataclass(frozen=True)
class PassedOver:
    """A run in spec that measured better in every aim than the best setting is predicted to."""

    place: int  # among the measured runs
    chance: float  # that a repeat of it works and is in spec


@dataclass(frozen=True, eq=False)
class Best:
    forecast: Forecast  # of one row
    least_chance: float  # that it was required to have
    passed_over: PassedOver | None = None

    @property
    def x(self) -> Floats:
        return np.array(self.forecast.x[0])


def best_setting(
    campaign: Campaign,
    progress: Progress = silent,
    *,
    rivals: Floats | None = None,
    among: Floats | None = None,
    most_robust: bool = False,
) -> Best | None:
    """The best predictions among the settings that are likely enough to work and be in spec.

    It is found anywhere in the region, or else `among` given settings and the measured ones, and
    is at least as good as any of the `rivals` that is as likely. Many settings can hit a value
    about equally, so there a rival has to be clearly better, or each round would move the best.
    """
    campaign.check_rules()
    if most_robust and not campaign.limited:
        raise InputError(
            "Give a result a limit first: the most robust setting is surest to meet it."
        )
    if not campaign.aims and not campaign.limited:
        return None
    campaign.prepare(progress)
    random = np.random.default_rng(0)
    x, is_all = _starting_settings(campaign, among, random)
    rivals = x[:0] if rivals is None else rivals[campaign.permits(rivals)]
    aims_at_value = any(aim.goal.kind == "value" for aim in campaign.aims)
    if not aims_at_value:
        x = np.vstack([rivals, x])
    is_robust = most_robust or not campaign.aims
    leaders, measure = partial(_leaders, is_robust=is_robust), partial(_measure, campaign)
    if is_all:
        measures = measure(x)
        x, measures = x[kept := leaders(measures)], measures[kept]
    else:
        moves = _budget(campaign, MOVES)
        x, measures = evolve(campaign, x, measure, leaders, random, progress, moves)
    if aims_at_value and len(rivals):
        handicapped = measure(rivals) - [NEGLIGIBLE, 0, 0]
        x, measures = np.vstack([x, rivals]), np.vstack([measures, handicapped])
        x, measures = x[kept := leaders(measures)], measures[kept]
    found = forecast(campaign, x[:1])
    passed_over = None if is_robust else _passed_over(campaign, found)
    return Best(found, _required_chance(measures, is_robust), passed_over)


def _starting_settings(
    campaign: Campaign, among: Floats | None, random: np.random.Generator
) -> tuple[Floats, bool]:
    """As many as can be afforded, and whether there are no others to search for."""
    if among is None:
        sample, is_all = first_sample(campaign, random)
        x = np.vstack([sample, campaign.recipes[campaign.region.allows(campaign.recipes)]])
    else:
        x, is_all = np.vstack([campaign.region.under_conditions(among), campaign.recipes]), True
        x = x[campaign.permitted(x, "candidate or measured run")]
        x = x[campaign.most_complete(x)]
    if campaign.limited and len(x) > (most := _budget(campaign, SAMPLED)):
        promising = np.argsort(-campaign.promise_at(x))
        x = x[np.union1d(promising[: most // 2], random.permutation(len(x))[: most // 2])]
    return x, is_all


def _passed_over(campaign: Campaign, found: Forecast) -> PassedOver | None:
    """Of several, the most desirable. None with one aim, where noise alone makes such runs."""
    aims = campaign.aims
    if len(aims) < 2 or any(aim.is_class or aim not in found.predictions for aim in aims):
        return None
    is_better = campaign.is_in_spec & campaign.is_within_region & campaign.is_permitted
    for aim in aims:
        gain = aim.merit(campaign.results_of(aim)) - aim.merit(found.predictions[aim].value)
        is_better &= (gain > 0) & ~campaign.is_doubted(aim)
    if not len(places := np.flatnonzero(is_better)):
        return None
    worth, chance, _ = _measure(campaign, campaign.recipes[places]).T
    return PassedOver(int(places[worth.argmax()]), float(chance[worth.argmax()]))


def _budget(campaign: Campaign, usual: int) -> int:
    """How many settings to try. Each chance costs a variance, and more with tolerances."""
    if not campaign.limited:
        return usual
    return min(usual, affordable(campaign) * usual // SAMPLED) // (3 if campaign.tolerances else 1)


def _measure(campaign: Campaign, x: Floats) -> Floats:
    """(settings, 3): desirability, the chance of working and being in spec, and any overstep."""
    chance = campaign.chance_in_spec(x)
    overstep = sum((one.overstep(one.score_at(x)) for one in campaign.limited), np.zeros(len(x)))
    return np.column_stack([desirability(campaign, x), chance, overstep])


def desirability(campaign: Campaign, x: Floats) -> Floats:
    """Derringer's, as a logarithm: each aim runs from 0 at its worst run to 1 at its best, and
    is raised to the power of its weight.
    """
    total = np.zeros(len(x))
    for aim, weight in zip(campaign.aims, campaign.weights, strict=True):
        if aim.is_class:
            utility = aim.class_utility(x)
        else:
            measured = aim.utility(campaign.measured_score(aim))
            utility = (_utility(campaign, aim, x) - measured.min()) / (np.ptp(measured) or 1.0)
        # Below 1% the logarithm runs on straight, so that even poor settings are told apart.
        total += weight * (np.log(np.maximum(utility, 0.01)) + 100 * np.minimum(utility - 0.01, 0))
    return total


def _utility(campaign: Campaign, aim: Objective, x: Floats) -> Floats:
    if aim.is_of_point and aim.goal.kind == "value":
        # Of the settings that match a curve about equally, the surest wins.
        posterior = aim.model.posterior(aim.own(x))
        return -np.hypot(aim.utility(aim.score(posterior.mean)), SD_WEIGHT * posterior.latent_sd)
    utility = aim.utility(aim.score_at(x))
    if campaign.limited or len(campaign.aims) > 1:  # of near hits, let the rest decide
        return np.minimum(utility, aim.ceiling)
    return utility


def _contenders(measures: Floats, is_robust: bool) -> Bools:
    """Those predicted to meet every limit, unless others have a far better chance of doing so."""
    _, chance, overstep = measures.T
    share = 1 - ROBUST_SLACK if is_robust else HOPEFUL
    is_inside = (overstep == 0) & (chance >= share * chance.max())
    return np.asarray(is_inside if is_inside.any() else np.ones(len(chance), bool))


def _required_chance(measures: Floats, is_robust: bool) -> float:
    highest = float(measures[_contenders(measures, is_robust), 1].max())
    if is_robust:
        return highest * (1 - ROBUST_SLACK)
    return min(SAFE_ENOUGH, NEARLY * highest)


def _leaders(measures: Floats, is_robust: bool) -> Ints:
    """The best first. The surest few stay too, since they decide what chance is required."""
    worth, chance, overstep = measures.T
    # Where nothing has a chance, the least unlikely setting is only the least known.
    if chance.max() < NO_CHANCE and overstep.all():
        return np.argsort(overstep, kind="stable")[:LEADERS]
    is_sure = _contenders(measures, is_robust) & (chance >= _required_chance(measures, is_robust))
    order = np.lexsort([-chance, np.where(is_sure, -worth, 0), ~is_sure])[:LEADERS]
    surest = np.argsort(-chance, kind="stable")[: LEADERS // 3 if np.ptp(chance) else 0]
    return np.concatenate([order, np.setdiff1d(surest, order)])
