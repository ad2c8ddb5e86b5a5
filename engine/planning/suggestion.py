"""The next experiments, with their predictions and the reason for each."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Floats, InputError, Ints, Progress, share, silent
from engine.base.phrases import chance_text
from engine.explanation.applicability import Applicability
from engine.numerics.samples import number_settings
from engine.planning import doubts
from engine.planning.acquisition import affordable, choose
from engine.planning.campaign import Campaign
from engine.planning.control import control_of, missing_tie, tied_lead
from engine.planning.forecast import Forecast, forecast
from engine.planning.history import best_run, record_scope
from engine.planning.objective import Objective
from engine.planning.optimisation import SAMPLED, around, first_sample
from engine.planning.outlook import is_worth_a_run
from engine.planning.stars import star_points

REACHES = (0.25, 0.1, 0.04)  # of each range, in successive searches around the picks
RISKY = 0.85  # a lower chance of working is worth a word
FREE_PICKS = 4  # of which the best predicted sets the hard factors


@dataclass(frozen=True, eq=False)
class Suggestions:
    positions: Ints  # in the candidates; -1 for a run that is not from a list of them
    forecast: Forecast
    sentences: tuple[tuple[str, ...], ...]  # per run: those of its reason
    applicability: Applicability  # in the data of the leading result
    starts_with_repeat: bool  # of a doubted row
    barred: int | None = None  # of listed candidates: how many break a stated rule or range

    @property
    def x(self) -> Floats:
        return self.forecast.x

    @property
    def reasons(self) -> tuple[str, ...]:
        return tuple(" ".join(own) for own in self.sentences)


def suggest(
    campaign: Campaign,
    count: int,
    candidates: Floats | None = None,
    progress: Progress = silent,
    seed: int = 0,
) -> Suggestions:
    """Among the candidates, or else anywhere in the campaign's region."""
    _check_count(count)
    campaign.check_rules()
    campaign.prepare(progress)
    barred = None
    if candidates is None:
        x, purposes, starts_with_repeat = _runs_in_region(campaign, count, progress, seed)
        positions = np.full(len(x), -1)
    else:
        candidates = campaign.region.under_conditions(candidates)
        positions = choose_among(campaign, candidates, count, progress)
        x, purposes, starts_with_repeat = candidates[positions], {}, False
        barred = int((~campaign.permits(candidates)).sum())
    found = forecast(campaign, x)
    leads = doubts.leads(campaign)
    sentences = [
        (purposes[row],) if purposes.get(row) else _reason(campaign, found, row, leads)
        for row in range(len(x))
    ]
    first = (*campaign.aims, *campaign.limited, *campaign.objectives)[0]
    applicability = found.predictions[first].applicability
    for row in range(len(x)):
        sentences[row] += applicability.cautions(row, first.data.fields)
    if warning := missing_tie(campaign, x):
        sentences[0] += (warning,)
    return Suggestions(
        positions, found, tuple(sentences), applicability, starts_with_repeat, barred
    )


def _runs_in_region(
    campaign: Campaign, count: int, progress: Progress, seed: int
) -> tuple[Floats, dict[int, str], bool]:
    """The runs; by place, why some do not aim at the goal; and whether the first is doubted."""
    repeat, purposes = _repeats_of_leads(campaign, count)
    if hard := [column for column in campaign.hard if column in campaign.region.axes]:
        lead = (
            repeat if purposes else _run_for_hard_factors(campaign, share(progress, 0, 0.4), seed)
        )
        if len(hard) == len(campaign.region.axes):  # a round is then one setting
            return lead, dict(enumerate(purposes)), bool(purposes)
        if not purposes:
            lead = tied_lead(campaign, lead, hard, count)
        campaign = replace(campaign, region=campaign.region.holding(hard, lead[0]))
        progress = share(progress, 0.4, 1)
    control = control_of(campaign, count)
    places = control.places if control else []
    room = count - len(repeat) - len(places)
    stars, star_reasons = star_points(campaign, room)
    planned = _with_pending(campaign, np.vstack([repeat, stars]))
    found = _search(planned, room - len(stars), progress, seed)
    if len(found) and not len(repeat):
        repeat, purposes = _repeat_of_hazard(campaign, found)
        found = found[: room - len(stars) - len(repeat)]
    if not len(x := np.vstack([repeat, stars, found])):
        raise InputError(_nothing_left("setting within the ranges"))
    purposes = [*purposes, *star_reasons] + [""] * len(found)
    for place in places:
        if control and place <= len(x):
            x = np.insert(x, place, control.x, axis=0)
            purposes.insert(place, control.reason)
    return x, dict(enumerate(purposes)), bool(len(repeat))


def _with_pending(campaign: Campaign, x: Floats) -> Campaign:
    if not len(x):
        return campaign
    runs = replace(campaign.runs, pending=np.vstack([campaign.runs.pending, x]))
    return replace(campaign, runs=runs)


def _run_for_hard_factors(campaign: Campaign, progress: Progress, seed: int) -> Floats:
    """One run, whose hard factors the round shares: the best predicted of a few free picks."""
    if not len(x := _search(campaign, FREE_PICKS, progress, seed)):
        raise InputError(_nothing_left("setting within the ranges"))
    return x[[campaign.promise_at(x).argmax()]]


def choose_among(campaign: Campaign, candidates: Floats, count: int, progress: Progress) -> Ints:
    _check_count(count)
    pool = campaign.permitted(candidates, "candidate")
    if not len(picks := pool[choose(campaign, candidates[pool], count, progress).picks]):
        what = "candidate" if len(pool) == len(candidates) else "candidate within the rules"
        raise InputError(_nothing_left(what))
    if not campaign.hard:
        return np.asarray(picks)
    hard_setting = number_settings(candidates[:, campaign.hard])
    alike = pool[hard_setting[pool] == hard_setting[picks[0]]]
    return np.asarray(alike[choose(campaign, candidates[alike], count, progress).picks])


def _check_count(count: int) -> None:
    if count < 1:
        raise InputError("Suggesting needs a count of 1 or more.")


def _nothing_left(what: str) -> str:
    return f"Every {what} is already waiting for its result, or has been run and gave no number."


def _search(campaign: Campaign, count: int, progress: Progress, seed: int) -> Floats:
    """Choose among a sample, then again and again among ever closer moves from the picks."""
    if not count:
        return campaign.runs.measured[:0]
    random, most = np.random.default_rng(seed), affordable(campaign)
    x, is_all = first_sample(campaign, random)
    reaches: tuple[float, ...] = ()
    if not is_all:
        reaches = REACHES if most > 1000 else REACHES[1:2]
    steps = len(reaches) + 1
    for step in range(steps):
        batch = choose(campaign, x, count, share(progress, step / steps, (step + 1) / steps))
        if step < len(reaches) and len(batch.picks):
            leaders = np.concatenate([batch.picks, batch.picks, batch.runners_up[:8]])
            kept = np.concatenate([batch.picks, batch.runners_up[: 50 + 4 * count]])
            moves = around(campaign.region, x[leaders], min(most, 500), reaches[step], random)
            x = np.vstack([x[kept], moves])
    return x[batch.picks]


def _repeats_of_leads(campaign: Campaign, count: int) -> tuple[Floats, list[str]]:
    """A fine result that the model takes for an accident is either a discovery or a slip.

    Several may take a third of the round, unless its runs must share their hard factors.
    """
    most = 1 if campaign.hard else math.ceil(count / 3)
    return _repeats(campaign, doubts.leads(campaign), "may be a discovery", most)


def _repeat_of_hazard(campaign: Campaign, picks: Floats) -> tuple[Floats, list[str]]:
    """A poor result that the model takes for an accident may spoil the most promising setting."""
    if not any(one.model.is_doubted.any() for one in campaign.objectives):
        return picks[:0], []
    # The picks keep clear of a threat, so they cannot show that the most promising lies near one.
    sample = campaign.region.sample(SAMPLED, np.random.default_rng(0))
    x = np.vstack([picks, sample, campaign.recipes[campaign.is_within_region]])
    best = x[[campaign.promise_at(x).argmax()]]
    hazards = [*doubts.threats_at(campaign, best), *doubts.setbacks_at(campaign, best)]
    return _repeats(campaign, hazards, "would spoil the most promising settings", 1)


def _repeats(
    campaign: Campaign, doubted: list[doubts.DoubtedResult], if_real: str, most: int
) -> tuple[Floats, list[str]]:
    """The first few runs that can be repeated, with the reasons for them."""
    runs, reasons = campaign.runs.measured[:0], list[str]()
    for doubt in doubted:
        x = doubts.repeat_of(campaign, doubt) if len(runs) < most else None
        if x is not None and not campaign.is_among(x, runs)[0]:
            runs = np.vstack([runs, x])
            reasons.append(
                f"A repeat of {doubt.row_name}: its {doubt.result_text} {if_real}, but the other "
                "rows make it doubtful."
            )
    return runs, reasons


def _reason(
    campaign: Campaign, found: Forecast, index: int, leads: list[doubts.DoubtedResult]
) -> tuple[str, ...]:
    if campaign.is_among(found.x[[index]], campaign.runs.measured)[0]:
        return ("A repeat: too few of the candidates are untried.",)
    x = found.x[[index]]
    said = [_near_lead_text(leads, x) or _promise_text(campaign, found, index)]
    for threat in doubts.threats_at(campaign, x)[:1]:
        said.append(
            f"It may be out of spec if the {threat.result_text} in {threat.row_name} is real."
        )
    if (success := found.success[index]) < RISKY:
        said.append(f"The chance that it fails is {chance_text(1 - success)}.")
    return tuple(said)


def _near_lead_text(leads: list[doubts.DoubtedResult], x: Floats) -> str:
    nearness = doubts.nearness(leads, x)[0]
    if nearness.max(initial=0) < doubts.NEAR:
        return ""
    lead = leads[nearness.argmax()]
    return f"Close to {lead.row_name}, in case its doubted {lead.result_text} is real."


def _promise_text(campaign: Campaign, found: Forecast, index: int) -> str:
    after = ", given the picks above." if index else "."
    if campaign.studied:
        return f"The model is least sure here{after}"
    if not campaign.aims or not campaign.is_in_spec.any():
        return f"Among the likeliest to be in spec{after}"
    if len(campaign.aims) == 1:
        return _promise_text_for(campaign, campaign.aims[0], found, index)
    if campaign.has_target_curve:
        misses = [found.predictions[aim].value[index] - aim.goal.value for aim in campaign.aims]
        furthest = campaign.aims[0].data.target.size(float(np.abs(misses).max()))
        return f"Predicted within {furthest} of the target curve."
    measured = np.column_stack([aim.merit(campaign.results_of(aim)) for aim in campaign.aims])
    predicted = [aim.merit(found.predictions[aim].value[[index]])[0] for aim in campaign.aims]
    if (measured[campaign.is_in_spec] >= predicted).all(axis=1).any():
        return "Uncertain enough that it could offer a better trade-off than any run so far."
    return "Predicted to offer a new trade-off: no run so far is as good in every result."


def _promise_text_for(campaign: Campaign, aim: Objective, found: Forecast, index: int) -> str:
    target, predicted = aim.data.target, found.predictions[aim]
    if predicted.chances is not None:
        wanted = aim.goal.code(target)
        if aim.is_graded:
            wanted = int(aim.utility(aim.heights).argmax())
        chance = chance_text(predicted.chances[index, wanted])
        return f"The chance of “{target.levels[wanted]}” is {chance}."
    if aim.goal.kind == "value":
        return (
            f"Predicted {target.size(abs(predicted.value[index] - aim.goal.value))} from the aim."
        )
    if (place := best_run(campaign, aim)) is None:
        return "Among the most promising."
    best = campaign.results_of(aim)[place]
    value, *ends, record = aim.merit(
        np.array([predicted.value[index], predicted.low[index], predicted.high[index], best])
    )
    so_far = f"the best {record_scope(campaign)}so far, {target.amount(best)}"
    if value > record and campaign.maybe_curved:
        return f"It could beat {so_far}, depending on which factor curves."
    if value > record and is_worth_a_run(campaign, found.x[[index]]):
        return f"Predicted to beat {so_far}."
    if value > record:
        return f"Predicted to do about as well as {so_far}."
    if max(ends) > record:
        return f"Uncertain enough that it could beat {so_far}."
    return f"Promising, but unlikely to beat {so_far}."
