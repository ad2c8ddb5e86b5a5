"""What another round of experiments is likely to gain, and whether it is time to stop."""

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
LUCKY = 0.9  # quantile of the gain
SLIGHT = 0.02  # of the range of results, or of the hypervolume


@dataclass(frozen=True)
class Outlook:
    statement: str
    gain: float | None = None  # the median: in the aim's unit, or a share of the hypervolume
    lucky_gain: float | None = None  # exceeded one time in ten
    should_stop: bool = False


def outlook(campaign: Campaign, x: Floats, candidates: Floats | None = None) -> Outlook:
    """Of running `x`, on top of what is pending. It draws the results from the joint posteriors."""
    aims, round_of = campaign.aims, f"Another round of {len(x)}"
    if campaign.studied or any(aim.is_class for aim in aims):
        return Outlook("")
    if blind := [one.data.target.name for one in aims if not one.has_skill]:
        return Outlook(
            f"{listing(blind)} cannot be predicted well yet, so it is too soon to say what "
            "another round would gain, or to stop."
        )
    if not campaign.is_within_region.any():
        return Outlook("No run so far keeps to these ranges and rules, so it is too soon to stop.")
    if campaign.maybe_curved:
        names = [shorten(campaign.region.fields[c].name, 24) for c in campaign.maybe_curved]
        return Outlook(
            f"The runs cannot yet say which of {listing(names, 6)} curves, so the best setting is "
            "a guess, and it is too soon to stop. It takes star points, which move one at a time "
            "from the centre. Suggesting from the ranges offers them."
        )
    pending = campaign.runs.pending[-MOST_PENDING:]
    x, random = np.vstack([pending, x]), np.random.default_rng(0)
    scores = {one: _draws(one, x, random) for one in dict.fromkeys([*aims, *campaign.limited])}
    counts = random.random((DRAWS, len(x))) < campaign.chance_of_success(x)
    for one in campaign.limited:
        counts &= one.overstep(scores[one]) == 0
    if not aims or not campaign.is_benchmark.any():
        return _finding_spec(campaign, counts[:, len(pending) :], round_of)

    def of_round(gains: Floats) -> list[float]:
        gains = counts * gains
        gain = gains.max(axis=1) - gains[:, : len(pending)].max(axis=1, initial=0)
        return list(np.quantile(gain, [0.5, LUCKY]).tolist())

    if len(aims) == 1:
        (aim,) = aims
        likely, lucky = reported = of_round(_gains(campaign, scores[aim], by_ratio=False))
        if _goes_by_ratio(aim):
            likely, lucky = of_round(_gains(campaign, scores[aim], by_ratio=True))
        slight, what = _slight(aim), f"improve on the best run's true {aim.data.target.name}"
        sizes = [_gain_text(aim, gain) for gain in (likely, lucky, slight)]
    else:
        likely, lucky = reported = of_round(_shares(campaign, scores))
        slight, what = SLIGHT, "widen the trade-off"
        if campaign.has_target_curve:
            what = "improve the match to the target curve"
        sizes = [percent(gain) for gain in (likely, lucky, slight)]
    about, with_luck, enough = sizes
    if likely > slight / 20:
        said = f"{round_of} is likely to {what} by about {about}"
        said += "." if about == with_luck else f", or {with_luck} with luck."
    else:
        said = f"{round_of} is unlikely to {what}"
        said += f", though with luck it may by {with_luck}." if lucky > slight / 20 else "."
    if len(pending):
        said += f" That is on top of the {count_of(len(campaign.runs.pending), 'pending run')}."
    elif untried := untried_text(campaign, candidates):
        said += f" It is too soon to stop: no run has tried {untried}, which could do better."
    elif lucky >= slight:
        said += f" Stop when even luck would bring under {enough}."
    elif unsettled := _unsettled(campaign, x):
        said += f" It is too soon to stop, though, while {unsettled[0].row_name} is in doubt."
    else:
        has_one_best = len(aims) == 1 or campaign.has_target_curve
        advice = "confirm the best setting" if has_one_best else "choose among the trade-offs"
        said += f" This is a good time to stop, and {advice}."
        return Outlook(said, reported[0], reported[1], should_stop=True)
    return Outlook(said, reported[0], reported[1])


def _unsettled(campaign: Campaign, x: Floats) -> list[doubts.DoubtedResult]:
    """The doubted rows that hold the advice back, or that a round of `x` would repeat."""
    leads = doubts.leads(campaign)
    return leads or doubts.threats_to_leader(campaign) or doubts.threats_at(campaign, x)


def is_worth_a_run(campaign: Campaign, x: Floats) -> bool:
    """Whether one setting is predicted to gain more, in a lone aim, than is a reason to stop."""
    (aim,) = campaign.aims
    if not campaign.is_benchmark.any():
        return True
    return bool(_gains(campaign, aim.score_at(x), _goes_by_ratio(aim))[0] >= _slight(aim))


def _goes_by_ratio(aim: Objective) -> bool:
    """Gains are then logarithms of ratios. A distance from a value stays in its unit."""
    return aim.is_by_ratio and aim.goal.kind != "value"


def _slight(aim: Objective) -> float:
    """The gain that is not worth a round: one measurement's scatter, or a sliver of the range."""
    model = aim.model
    y, noise = aim.data.samples.y[aim.is_own_row & ~model.is_doubted], model.fitted_noise
    if _goes_by_ratio(aim):
        y = np.log(y)
        noise = float(np.sqrt(np.sum(model.noise_variance * model.settings.centre_share)))
    return max(SLIGHT * float(np.ptp(y)), noise)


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


def _shares(campaign: Campaign, scores: dict[Objective, Floats]) -> Floats:
    """Of the hypervolume with the new run, the part that it adds."""

    def above(utility: Floats, levels: Floats) -> Floats:
        return np.maximum(utility[:, None] - levels, 0)

    standing = current_front(campaign)
    added = np.column_stack(
        [
            standing.improvement(
                [partial(above, a.utility(scores[a][:, run])) for a in campaign.aims]
            )
            for run in range(scores[campaign.aims[0]].shape[1])
        ]
    )
    return np.asarray(added / np.maximum(added + standing.volume, 1e-300))


def _finding_spec(campaign: Campaign, counts: Bools, round_of: str) -> Outlook:
    so_far = int(campaign.is_in_spec.sum())
    chance = chance_text(float(np.clip(counts.any(axis=1).mean(), 1 / DRAWS, 1 - 1 / DRAWS)))
    met = f"{so_far} of {len(campaign.is_in_spec)} runs" if so_far else "No run"
    return Outlook(
        f"{met} so far met every limit. The chance that {round_of.lower()} finds a setting in "
        f"spec is {chance}."
    )
