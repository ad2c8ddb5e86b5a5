"""What another round of experiments is likely to gain, and whether it is time to stop."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.base import Bools, Floats
from engine.base.phrases import chance_text, count_of, figure, listing, percent, shorten
from engine.planning import doubts
from engine.planning.acquisition import Belief, current_front
from engine.planning.campaign import Campaign
from engine.planning.objective import Objective
from engine.planning.untried import untried_text

DRAWS = 1000
MOST_PENDING = 48
UPPER_QUANTILE = 0.9  # of the gain, which is worded as “with luck”
NEGLIGIBLE_SHARE = 0.02  # of the range of results, or of the hypervolume


@dataclass(frozen=True)
class Outlook:
    """Its fields are the keys of “outlook” in the command line's JSON."""

    statement: str
    gain: float | None = None  # the median: in the aim's unit, or a share of the hypervolume
    lucky_gain: float | None = None  # exceeded one time in ten
    should_stop: bool = False


@dataclass(frozen=True, eq=False)
class _Simulation:
    """Draws from the joint posteriors at the pending runs, and then at those of the new round."""

    x: Floats  # (runs, fields)
    pending: int  # how many of them are pending
    scores: dict[Objective, Floats]  # (draws, runs)
    is_usable: Bools  # (draws, runs): the run works, and is in spec

    @classmethod
    def of(cls, campaign: Campaign, new: Floats) -> "_Simulation":
        pending = campaign.runs.pending[-MOST_PENDING:]
        x, random = np.vstack([pending, new]), np.random.default_rng(0)
        objectives = dict.fromkeys([*campaign.aims, *campaign.limited])
        scores = {one: _draws(one, x, random) for one in objectives}
        is_usable = random.random((DRAWS, len(x))) < campaign.chance_of_success(x)
        for one in campaign.limited:
            is_usable &= one.overstep(scores[one]) == 0
        return cls(x, len(pending), scores, is_usable)

    def quantiles(self, gains: Floats) -> tuple[float, float]:
        """The median and upper quantile of what the new runs add. `gains` is (draws, runs)."""
        gains = self.is_usable * gains
        added = gains.max(axis=1) - gains[:, : self.pending].max(axis=1, initial=0)
        median, upper = np.quantile(added, [0.5, UPPER_QUANTILE]).tolist()
        return median, upper


@dataclass(frozen=True)
class _Gain:
    """What a round may gain, on the scale on which it is judged and worded."""

    median: float
    upper: float
    negligible: float  # a smaller gain is not worth a round
    purpose: str  # completes “Another round is likely to …”
    text: Callable[[float], str]
    reported: tuple[float, float]  # the median and upper quantile, as `Outlook` gives them

    def sentence(self, round_of: str) -> str:
        about, with_luck = self.text(self.median), self.text(self.upper)
        if self.median > self.negligible / 20:
            rest = "" if about == with_luck else f", or {with_luck} with luck"
            return f"{round_of} is likely to {self.purpose} by about {about}{rest}."
        is_possible = self.upper > self.negligible / 20
        rest = f", though with luck it may by {with_luck}" if is_possible else ""
        return f"{round_of} is unlikely to {self.purpose}{rest}."


def outlook(campaign: Campaign, x: Floats, candidates: Floats | None = None) -> Outlook:
    """Of running `x`, on top of what is pending. It is found by Monte Carlo simulation."""
    aims, round_of = campaign.aims, f"Another round of {len(x)}"
    if campaign.studied or any(aim.is_class for aim in aims):
        return Outlook("")
    if reason := _why_too_soon(campaign):
        return Outlook(reason)
    simulation = _Simulation.of(campaign, x)
    if not aims or not campaign.is_benchmark.any():
        return _finding_spec(campaign, simulation, round_of)
    gain = (_gain_in_aim if len(aims) == 1 else _gain_in_hypervolume)(campaign, simulation)
    if reason := _why_go_on(campaign, simulation, gain, candidates):
        return Outlook(f"{gain.sentence(round_of)} {reason}", *gain.reported)
    has_one_best = len(aims) == 1 or campaign.has_target_curve
    advice = "confirm the best setting" if has_one_best else "choose among the trade-offs"
    said = f"{gain.sentence(round_of)} This is a good time to stop, and {advice}."
    return Outlook(said, *gain.reported, should_stop=True)


def _why_too_soon(campaign: Campaign) -> str:
    """Why no gain can be foretold yet; empty if one can."""
    if unskilled := [one.data.target.name for one in campaign.aims if not one.has_skill]:
        return (
            f"{listing(unskilled)} cannot be predicted well yet, so it is too soon to say what "
            "another round would gain, or to stop."
        )
    if not campaign.is_within_region.any():
        return "No run so far keeps to these ranges and rules, so it is too soon to stop."
    if campaign.maybe_curved:
        names = [shorten(campaign.region.fields[c].name, 24) for c in campaign.maybe_curved]
        return (
            f"The runs cannot yet say which of {listing(names, 6)} curves, so the best setting is "
            "a guess, and it is too soon to stop. It takes star points, which move one at a time "
            "from the centre. Suggesting from the ranges offers them."
        )
    return ""


def _why_go_on(
    campaign: Campaign, simulation: _Simulation, gain: _Gain, candidates: Floats | None
) -> str:
    """The stopping rule: empty if it is time to stop."""
    if pending := len(campaign.runs.pending):
        return f"That is on top of the {count_of(pending, 'pending run')}."
    if untried := untried_text(campaign, candidates):
        return f"It is too soon to stop: no run has tried {untried}, which could do better."
    if gain.upper >= gain.negligible:
        return f"Stop when even luck would bring under {gain.text(gain.negligible)}."
    if unsettled := _unsettled(campaign, simulation.x):
        return f"It is too soon to stop, though, while {unsettled[0].row_name} is in doubt."
    return ""


def _gain_in_aim(campaign: Campaign, simulation: _Simulation) -> _Gain:
    (aim,) = campaign.aims
    scores = simulation.scores[aim]
    judged = in_unit = simulation.quantiles(_gains(campaign, scores, by_ratio=False))
    if _goes_by_ratio(aim):
        judged = simulation.quantiles(_gains(campaign, scores, by_ratio=True))
    purpose = f"improve on the best run's true {aim.data.target.name}"
    return _Gain(*judged, _negligible_gain(aim), purpose, partial(_gain_text, aim), in_unit)


def _gain_in_hypervolume(campaign: Campaign, simulation: _Simulation) -> _Gain:
    shares = simulation.quantiles(_hypervolume_shares(campaign, simulation.scores))
    purpose = "widen the trade-off"
    if campaign.has_target_curve:
        purpose = "improve the match to the target curve"
    return _Gain(*shares, NEGLIGIBLE_SHARE, purpose, percent, shares)


def _unsettled(campaign: Campaign, x: Floats) -> list[doubts.DoubtedResult]:
    """The doubted rows that hold the advice back, or that a round of `x` would repeat."""
    leads = doubts.leads(campaign)
    return leads or doubts.threats_to_leader(campaign) or doubts.threats_at(campaign, x)


def is_worth_a_run(campaign: Campaign, x: Floats) -> bool:
    """With a single aim: whether this one setting is predicted to gain more than is negligible."""
    (aim,) = campaign.aims
    if not campaign.is_benchmark.any():
        return True
    return bool(_gains(campaign, aim.score_at(x), _goes_by_ratio(aim))[0] >= _negligible_gain(aim))


def _goes_by_ratio(aim: Objective) -> bool:
    """Gains are then logarithms of ratios. A distance from a value stays in its unit."""
    return aim.is_by_ratio and aim.goal.kind != "value"


def _negligible_gain(aim: Objective) -> float:
    """The gain that is not worth a round: one measurement's scatter, or a sliver of the range."""
    model = aim.model
    y, noise = aim.data.samples.y[aim.is_own_row & ~model.is_doubted], model.fitted_noise
    if _goes_by_ratio(aim):
        y = np.log(y)
        noise = float(np.sqrt(np.sum(model.noise_variance * model.settings.centre_share)))
    return max(NEGLIGIBLE_SHARE * float(np.ptp(y)), noise)


def _gain_text(aim: Objective, gain: float) -> str:
    if _goes_by_ratio(aim):
        ratio = float(np.exp(gain))
        return f"a factor of {figure(ratio, 3 if ratio < 1.2 else 2)}"
    target = aim.data.target
    return (replace(target, unit="points") if target.unit == "%" else target).size(gain)


def _draws(objective: Objective, x: Floats, random: np.random.Generator) -> Floats:
    """(draws, settings) of the underlying score, widened as the held-out misses call for."""
    belief = Belief(objective, x)
    covariance = np.array([belief.covariance_with(row) for row in range(len(x))])
    np.fill_diagonal(covariance, belief.variance)
    sizes, axes = np.linalg.eigh(covariance)
    widening = 1.0
    if objective.validation and not objective.is_class:
        z = objective.validation.held_out.z[objective.validation.calibrating]
        widening = max(float(np.sqrt(np.mean(z**2))), 1.0)
    spread = widening * np.sqrt(sizes.clip(min=0)) * random.normal(size=(DRAWS, len(x)))
    return np.asarray(belief.score + spread @ axes.T)


def _gains(campaign: Campaign, scores: Floats, by_ratio: bool) -> Floats:
    """Over the best run in spec, as the model sees it: in the aim's unit, or as a log ratio."""
    (aim,) = campaign.aims
    back, kept = aim.model.target.back, campaign.measured_score(aim)[campaign.is_benchmark]
    new, old = back(scores), back(kept)
    if by_ratio:
        new, old = np.log(new.clip(min=1e-300)), np.log(old.clip(min=1e-300))
    return np.asarray(np.maximum(aim.merit(new) - aim.merit(old).max(), 0))


def _hypervolume_shares(campaign: Campaign, scores: dict[Objective, Floats]) -> Floats:
    """(draws, runs): of the hypervolume with that run, the part that the run adds."""

    def above(utility: Floats, levels: Floats) -> Floats:
        return np.maximum(utility[:, None] - levels, 0)

    front = current_front(campaign)
    utilities = np.array([aim.utility(scores[aim]).T for aim in campaign.aims])
    added = np.column_stack(
        [
            front.improvement([partial(above, of_aim) for of_aim in of_run])
            for of_run in utilities.swapaxes(0, 1)
        ]
    )
    return np.asarray(added / np.maximum(added + front.volume, 1e-300))


def _finding_spec(campaign: Campaign, simulation: _Simulation, round_of: str) -> Outlook:
    finds_one = simulation.is_usable[:, simulation.pending :].any(axis=1)
    so_far = int(campaign.is_in_spec.sum())
    chance = chance_text(float(np.clip(finds_one.mean(), 1 / DRAWS, 1 - 1 / DRAWS)))
    met = f"{so_far} of {len(campaign.is_in_spec)} runs" if so_far else "No run"
    return Outlook(
        f"{met} so far met every limit. The chance that {round_of.lower()} finds a setting in "
        f"spec is {chance}."
    )
