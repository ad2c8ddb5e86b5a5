"""Choose a batch of experiments among candidates, by Bayesian optimisation.

One result to raise or lower takes the upper confidence bound (UCB). Anything more takes expected
hypervolume improvement, times the chances of meeting each limit and of not failing. Each pick
counts as measured at its prediction before the next is made (the kriging believer).

Every other pick follows a doubted row that may be a discovery. All keep clear of any outlier
that was out of spec.

A campaign that began from a related one has had no design to cover its categories, and its best
level may be another. So every other pick of it tries a new level, while any is left.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.base import Bools, Floats, Ints, Progress, share, silent
from engine.dataset.relations import decades_from
from engine.explanation.guessed_estimate import GuessedBaseline, widened
from engine.numerics.inputs.layout import WIDE
from engine.planning import doubts
from engine.planning.campaign import Campaign
from engine.planning.objective import Objective
from engine.planning.pareto import NondominatedBoxes
from engine.planning.untried import new_levels, planned_runs

KAPPA = 2.0  # standard deviations, in the UCB
KAPPA_HELD = 1.0  # with conditions, since what a gamble teaches pays only on days like this one
KNOWN_SD, KNOWN_PENALTY = 0.02, 2.0  # in SDs of the results
REFERENCE = 0.25  # quantile of the runs: a result worse than this adds no hypervolume
SHORTLIST = 1500
NEAR_LEADS = 300  # settings that join it, for being close to a doubted result that may be a find
VARIANCE_BUDGET = 5e10  # multiplications
APART = 0.15  # of a column's range, between the picks of one batch
MOST_BELIEVED = 200  # pending or failed runs; of more, the latest
# Shares of the highest chance of a safe run, and of being in spec. Less is a last resort.
SAFE, HOPEFUL = 0.8, 0.5


class Belief:
    """One result's posterior at some settings, narrowed as some of them are planned."""

    def __init__(self, objective: Objective, x: Floats, progress: Progress = silent) -> None:
        self._model, self._x = objective.model, objective.own(x)
        self._guesses = GuessedBaseline(objective.data, self._model, self._x)
        posterior = self._model.posterior(self._x, progress)
        posterior = widened(posterior, self._guesses.variance)
        self.score, self.variance = objective.score(posterior.mean), posterior.latent_sd**2
        self.noise = np.maximum(posterior.predictive_sd**2 - self.variance, 0)
        self._updates: list[Floats] = []

    @property
    def sd(self) -> Floats:
        return np.asarray(np.sqrt(self.variance.clip(min=0)))

    @cached_property
    def _covariance(self) -> Callable[[int], Floats]:
        return self._model.covariance(self._x)

    def covariance_with(self, row: int) -> Floats:
        shared = self._covariance(row) + self._guesses.covariance_with(row)
        return np.asarray(shared - sum(u * u[row] for u in self._updates))

    def plan(self, row: int) -> None:
        """A run there will narrow the posterior by as much, whatever it measures."""
        shared = self.covariance_with(row)
        self._updates.append(shared / np.sqrt(max(shared[row], 0) + self.noise[row] + 1e-300))
        self.variance = self.variance - self._updates[-1] ** 2


def current_front(campaign: Campaign) -> NondominatedBoxes:
    """What the incumbent runs leave undominated, in the utilities of the aims."""
    points = np.column_stack([aim.utility(campaign.measured_score(aim)) for aim in campaign.aims])
    points, is_kept = np.minimum(points, _ceilings(campaign)), campaign.is_benchmark
    # The best that counts must lie above the reference, however poor it is among all runs.
    best = points[is_kept].max(axis=0) if is_kept.any() else points.min(axis=0)
    below_best = best - 0.1 * np.ptp(points, axis=0) - 1e-9
    reference = np.minimum(np.quantile(points, REFERENCE, axis=0), below_best)
    # A weighty aim counts only nearer to its best, and a light one from nearer to its worst. On a
    # straight front, the middle of what is left is about where weighted desirability is highest.
    weights, worst = campaign.weights, np.minimum(points.min(axis=0), reference)
    reference -= (reference - worst) * (1 - weights / weights.max())
    reference += (best - reference) * (weights - weights.min()) / (weights + weights.min())
    return NondominatedBoxes(reference, points[is_kept])


def _ceilings(campaign: Campaign) -> list[float]:
    return [aim.ceiling for aim in campaign.aims]


class Acquisition:
    """The acquisition function at some settings, updated as some of them are planned."""

    def __init__(self, campaign: Campaign, x: Floats, progress: Progress = silent) -> None:
        self._campaign = campaign
        aims = (campaign.lone_aim,) if campaign.lone_aim else campaign.aims
        used = list(dict.fromkeys([*aims, *campaign.limited, *campaign.studied]))
        self.beliefs = {
            one: Belief(one, x, share(progress, index / len(used), (index + 1) / len(used)))
            for index, one in enumerate(used)
        }
        self.safety = doubts.safety(campaign, x)
        self.chances: dict[Objective, Floats] = {}  # as now: planning a run makes it no likelier
        for one in campaign.limited:
            belief = self.beliefs[one]
            sd = np.sqrt(belief.variance + belief.noise)
            self.chances[one] = one.normal_chance(belief.score, sd)
        self.in_spec: Floats = np.prod([np.ones(len(x)), *self.chances.values()], axis=0)
        self.is_safe = self.safety >= SAFE * self.safety.max()
        if campaign.tolerances:
            self.is_safe = _narrowed(self.is_safe, [campaign.tolerances.is_clear_of_rules(x)])
        self.is_hopeful = self.in_spec >= HOPEFUL * self.in_spec.max()
        if (lone := campaign.lone_aim) and lone.is_graded:
            self.is_hopeful = _reaches_best_grade(lone, self.beliefs[lone].score)
        if lone:
            utilities = lone.utility(campaign.measured_score(lone))
            self._best = utilities[campaign.is_permitted].max(initial=-np.inf)
        self._front = current_front(campaign) if aims and not campaign.lone_aim else None

    def worth(self) -> Floats:
        campaign = self._campaign
        if aim := campaign.lone_aim:
            belief, spread = self.beliefs[aim], aim.model.settings.spread
            kappa = KAPPA_HELD if campaign.region.conditions else KAPPA
            bound = aim.utility(belief.score) + kappa * belief.sd
            # A setting that is known, and known to be no better than a run, has nothing to give.
            is_spent = (belief.sd < KNOWN_SD * spread) & (bound < self._best)
            return np.where(is_spent, bound - KNOWN_PENALTY * spread, bound)
        chance = self.safety * self.in_spec
        if self._front:
            aims = [(aim, self.beliefs[aim]) for aim in campaign.aims]
            excesses = [partial(aim.excess, belief.score, belief.sd) for aim, belief in aims]
            return chance * self._front.improvement(excesses)
        if not campaign.studied:
            return chance
        return chance * sum(_uncertainty(one, self.beliefs[one]) for one in campaign.studied)

    def ranking(self) -> Ints:
        """The safe settings first, among them the hopeful, and then by their worth."""
        return np.lexsort([-self.worth(), ~self.is_hopeful, ~self.is_safe])

    def plan(self, row: int, will_work: bool = True) -> None:
        campaign = self._campaign
        for belief in self.beliefs.values():
            belief.plan(row)
        scores = {one: belief.score[[row]] for one, belief in self.beliefs.items()}
        is_kept = not any(one.overstep(scores[one])[0] for one in campaign.limited)
        if self._front and will_work and is_kept:
            point = np.concatenate([aim.utility(scores[aim]) for aim in campaign.aims])
            self._front.add(np.minimum(point, _ceilings(campaign)))


def _reaches_best_grade(aim: Objective, score: Floats) -> Bools:
    """Once some settings are predicted to, a gamble on any other has nothing more to win."""
    best, next_best = np.sort(aim.utility(aim.heights))[::-1][:2]
    return np.asarray(aim.utility(score) >= best - (best - next_best) / 4)


def _uncertainty(objective: Objective, belief: Belief) -> Floats:
    """For uncertainty sampling. For classes, it is the straddle score of the two likeliest."""
    if objective.is_class and not objective.is_graded:
        return np.asarray(np.exp(KAPPA * belief.sd - belief.score))
    return belief.sd / objective.model.settings.spread


@dataclass(frozen=True, eq=False)
class Batch:
    picks: Ints  # positions in the candidates
    runners_up: Ints  # the others, by their worth before any was picked


def choose(
    campaign: Campaign, candidates: Floats, count: int, progress: Progress = silent
) -> Batch:
    """Never a pending, failed or censored run, and a measured one only if no new one is left."""
    runs = campaign.runs
    pool, is_new = _open_candidates(campaign, candidates, count)
    if not len(pool):
        return Batch(pool, pool)
    kept = _shortlist(campaign, candidates[pool], count, share(progress, 0, 0.5))
    if leads := doubts.leads(campaign):
        nearness = doubts.nearness(leads, candidates[pool]).max(axis=1)
        kept = np.union1d(kept, np.argsort(-nearness, kind="stable")[:NEAR_LEADS])
    pool, is_new = pool[kept], is_new[kept]

    failed, pending = runs.failed[-MOST_BELIEVED:], runs.pending[-MOST_BELIEVED:]
    x, size = np.vstack([candidates[pool], failed, pending]), len(pool)
    acquisition = Acquisition(campaign, x, share(progress, 0.5, 0.8))
    spacing = _Spacing(campaign, x)
    for row in range(size, len(x)):
        progress(0.8, "Choosing")
        acquisition.plan(row, will_work=row >= size + len(failed))
        spacing.keep_from(row)
    ranking, is_open, picks = acquisition.ranking(), np.arange(len(x)) < size, list[int]()
    is_new = np.pad(is_new, (0, len(x) - size))
    promise = _promise_of_leads(leads, acquisition, x)
    tries_new_levels = _has_related_campaign(campaign)
    while True:
        is_exploring_turn = len(picks) % 2 == 0
        following = promise * (is_open & acquisition.is_safe & is_new & spacing.is_apart)
        if is_exploring_turn and following.max() >= doubts.NEAR:
            picks.append(int(following.argmax()))
        else:
            preferences = [acquisition.is_safe, is_new, acquisition.is_hopeful, spacing.is_apart]
            eligible, worth = _narrowed(is_open, preferences), acquisition.worth()
            if tries_new_levels and is_exploring_turn:
                worth = _worth_of_new_levels(campaign, x, picks, eligible, worth)
            picks.append(int(np.where(eligible, worth, -np.inf).argmax()))
        is_open[picks[-1]] = False
        if len(picks) == min(count, size):
            return Batch(pool[picks], pool[ranking[is_open[ranking]]])
        progress(0.8 + 0.2 * len(picks) / count, "Choosing")
        acquisition.plan(picks[-1])
        spacing.keep_from(picks[-1])


def _open_candidates(campaign: Campaign, candidates: Floats, count: int) -> tuple[Ints, Bools]:
    """The positions of those that may be picked, and which of them were never measured."""
    runs, pool = campaign.runs, campaign.distinct(candidates)
    is_censored = runs.is_bound.any(axis=1)
    barred = np.vstack([runs.pending, runs.failed, runs.withheld, runs.measured[is_censored]])
    pool = pool[~campaign.is_among(candidates[pool], barred)]
    if len(pool):
        pool = pool[campaign.most_complete(candidates[pool])]
    is_new = ~campaign.is_among(candidates[pool], runs.measured)
    return (pool[is_new], is_new[is_new]) if is_new.sum() >= count else (pool, is_new)


def _has_related_campaign(campaign: Campaign) -> bool:
    sources = (source for one in campaign.objectives for source in one.model.samples.related)
    return any(not source.is_result for source in sources)


def _worth_of_new_levels(
    campaign: Campaign, x: Floats, picks: list[int], eligible: Bools, usual: Floats
) -> Floats:
    """A level gets its trial where it should do best, since a poor corner tells little of it."""
    is_new = eligible & (new_levels(campaign, x, np.vstack([planned_runs(campaign), x[picks]])) > 0)
    if not is_new.any():
        return usual
    return np.where(is_new, campaign.promise_at(x) if campaign.aims else usual, -np.inf)


def _narrowed(is_open: Bools, preferences: list[Bools]) -> Bools:
    """The open settings, narrowed by each preference in turn unless that would leave none."""
    for preference in preferences:
        if (is_open & preference).any():
            is_open = is_open & preference
    return is_open


def _promise_of_leads(
    leads: list[doubts.DoubtedResult], acquisition: Acquisition, x: Floats
) -> Floats:
    """Per setting: the chance that it shares a lead's result, if real, and meets other limits."""
    promise = np.zeros(len(x))
    for lead, nearness in zip(leads, doubts.nearness(leads, x).T, strict=True):
        others = [c for one, c in acquisition.chances.items() if one is not lead.objective]
        promise = np.maximum(promise, np.prod([nearness, *others], axis=0))
    return promise


def affordable(campaign: Campaign) -> int:
    """How many settings the models can be asked the variance of, which costs rows squared."""
    cost = sum(len(one.model.settings) ** 2 for one in campaign.objectives)
    return max(int(VARIANCE_BUDGET / cost), 300)


def _shortlist(campaign: Campaign, x: Floats, count: int, progress: Progress) -> Ints:
    """Positions of those worth weighing against each other."""
    pool, most = np.arange(len(x)), max(affordable(campaign), 2 * count)
    if len(pool) > most:  # the best by their predictions alone, and a sample
        sample = np.random.default_rng(0).permutation(len(pool))[: most // 2]
        promise = campaign.promise_at(x)
        pool = np.union1d(np.argsort(-promise, kind="stable")[: most // 2], sample)
    if len(pool) > max(SHORTLIST, count):
        pool = pool[Acquisition(campaign, x[pool], progress).ranking()[: max(SHORTLIST, count)]]
    return pool


class _Spacing:
    """Which settings differ enough, in some column, from all of those already planned."""

    def __init__(self, campaign: Campaign, x: Floats) -> None:
        is_aimed = any(aim.goal.kind == "value" or aim.is_graded for aim in campaign.aims)
        self._least = APART / 3 if is_aimed else APART
        self.is_apart: Bools = np.ones(len(x), bool)
        columns = range(0, campaign.features, math.ceil(campaign.features / WIDE))
        places = np.column_stack([_scaled(campaign, column, x[:, column]) for column in columns])
        self._places = np.nan_to_num(places, nan=-1e9)

    def keep_from(self, row: int) -> None:
        self.is_apart &= np.abs(self._places - self._places[row]).max(axis=1) >= self._least


def _scaled(campaign: Campaign, column: int, values: Floats) -> Floats:
    """A number's range becomes 1, by ratios for a dilution series. Levels are 1 or more apart."""
    if campaign.inputs.is_category[column]:
        return values
    if axis := campaign.region.axes.get(column):
        return axis.unit(values)
    tried = campaign.runs.measured[:, column]
    if floor := decades_from(tried):
        tried, values = (np.log(np.fmax(part, floor)) for part in (tried, values))
    return np.asarray(values / (np.fmax.reduce(tried) - np.fmin.reduce(tried) or 1))
