"""Suggested runs and the best setting in words, for window, command line and report alike."""

from collections.abc import Sequence

import numpy as np

from engine.base import Floats
from engine.base.phrases import (
    chance_text,
    count_of,
    figure,
    listing,
    percent,
    shorten,
    shorten_each,
)
from engine.dataset import Dataset, Field
from engine.planning import doubts
from engine.planning.best import SAFE_ENOUGH, Best
from engine.planning.campaign import Campaign
from engine.planning.forecast import Forecast
from engine.planning.history import best_run, record_scope
from engine.planning.objective import Objective
from engine.planning.suggestion import RISKY, Suggestions
from engine.planning.tradeoff import TradeOff
from engine.planning.window import WindowMap
from engine.wording.tabulation import MOST_SETTINGS_SHOWN, Rows, settings_text

MOST_TABULATED = 40  # factors


def value_text(field: Field, value: float) -> str:
    """A setting is to be made as written, so it keeps more digits than a measurement."""
    if field.levels or field.is_date or np.isnan(value):
        return field.show(value)
    return figure(value, 6)


def _factors(campaign: Campaign) -> list[int]:
    """The columns that somebody has to set: no spectrum, no condition, and nothing computed."""
    fields, singles = campaign.region.fields, campaign.inputs.singles.tolist()
    return [c for c in singles if not (fields[c].is_computed or fields[c].is_condition)]


def conditions_text(campaign: Campaign) -> str:
    """As “Held, since nobody sets it: Humidity at 52 %.” Empty if there is no condition."""
    fields, conditions = campaign.region.fields, campaign.region.conditions
    held = [
        f"{shorten(fields[c].name, 24)} at {fields[c].amount(v)}" for c, v in conditions.items()
    ]
    if not held:
        return ""
    return f"Held, since nobody sets {'it' if len(held) == 1 else 'them'}: {listing(held, 6)}."


def hard_text(campaign: Campaign) -> str:
    names = [shorten(campaign.region.fields[column].name, 24) for column in campaign.hard]
    return f"The runs share one value of {listing(names)}." if names else ""


def rules_text(campaign: Campaign, barred: int | None = None) -> str:
    """The rules in force. For a list of candidates, `barred` is how many of them were left out."""
    if barred is None:
        return campaign.region.rules_text
    said = [campaign.as_stated.rules_text]
    if ranges := campaign.stated_range_texts:
        said.append(f"Stated ranges: {listing(ranges, 6)}.")
    if barred:
        said.append(f"That leaves out {count_of(barred, 'candidate')}.")
    return " ".join(filter(None, said))


def forecast_table(campaign: Campaign, found: Forecast) -> Rows:
    """A line per setting: its factors, each result's prediction and the chance in spec."""
    columns = factor_columns(campaign, found.x)
    for one in found.predictions:
        texts = (found.text(one, row, has_unit=False) for row in range(len(found.x)))
        columns.append([one.data.target.title, *texts])
    if campaign.limited:
        columns.append(["In spec", *map(never_certain, found.chance_in_spec)])
    return [list(row) for row in zip(*columns, strict=True)]


def factor_columns(campaign: Campaign, x: Floats) -> list[list[str]]:
    """For each factor, its title and then its value in each setting."""
    columns = []
    for column in _factors(campaign)[:MOST_TABULATED]:
        field = campaign.region.fields[column]
        columns.append([field.title, *(value_text(field, value) for value in x[:, column])])
    return columns


def suggestions_table(campaign: Campaign, found: Suggestions) -> Rows:
    rows = forecast_table(campaign, found.forecast)
    return [[*row, why] for row, why in zip(rows, ("Why", *found.reasons), strict=True)]


def setting_text(
    campaign: Campaign, found: Forecast, row: int = 0, *, says_held: bool = True
) -> str:
    """As “Temp 80 °C, Time 3 h. Predicted: Yield 88 % (84 to 92). Chance in spec: 91%.”"""
    columns = _factors(campaign)
    fields = [campaign.region.fields[column] for column in columns]
    names = shorten_each([field.name for field in fields[:MOST_SETTINGS_SHOWN]], 24)
    shown = [
        f"{name} {shorten(value_text(field, value), 40, beside=field.levels)} {field.unit}".strip()
        for name, field, value in zip(names, fields, found.x[row, columns], strict=False)
    ]
    if len(fields) > MOST_SETTINGS_SHOWN:
        shown.append("…")
    result_names = shorten_each([one.data.target.name for one in found.predictions], 24)
    results = [
        f"{name} {found.text(one, row)}"
        for name, one in zip(result_names, found.predictions, strict=True)
    ]
    said = [f"{', '.join(shown) or 'One of the spectra'}. Predicted: {listing(results, 6)}."]
    if says_held and (conditions := conditions_text(campaign)):
        said.append(conditions)
    if campaign.limited:
        said.append(f"{in_spec_text(found.chance_in_spec[row])}{_straying(campaign)}.")
    if found.success[row] < RISKY:
        said.append(f"The chance that it fails is {chance_text(1 - found.success[row])}.")
    one, predicted = next(iter(found.predictions.items()))
    return " ".join([*said, *predicted.applicability.cautions(row, one.data.fields)])


def cautions(campaign: Campaign, x: Floats) -> list[str]:
    """What the advice for one setting, or for several, should not be read without."""
    x = np.atleast_2d(x)
    said = [_guess_text(one) for one in campaign.limited if one.is_guessed]
    threats = doubts.threats_at(campaign, x)
    setbacks = [doubt for doubt in doubts.setbacks_at(campaign, x) if doubt not in threats]
    for doubted, consequence in (
        (threats, "The chance in spec allows for it being real."),
        (setbacks, "If it is real, the prediction here is too good."),
        (doubts.leads(campaign), "If it is real, a better setting may lie near it."),
    ):
        if doubted:
            said.append(_doubt_text(campaign, doubted, consequence))
    return said


def _guess_text(objective: Objective) -> str:
    return (
        f"{shorten(objective.data.target.name, 30)} is predicted little or no better than "
        "guessing, so its chance of being in spec goes by the runs so far: "
        f"{never_certain(objective.guessed_chance)} at best."
    )


def _doubt_text(campaign: Campaign, doubted: list[doubts.DoubtedResult], consequence: str) -> str:
    """Of the first of several doubted rows, naming the others."""
    first, place = doubted[0], doubted[0].place(campaign)
    remedy = "Repeat that run to settle it."
    if place is not None and campaign.is_among(campaign.recipes[[place]], campaign.runs.pending)[0]:
        remedy = "Its pending repeat will settle it."
    elif place is not None and not campaign.is_permitted[place]:
        remedy = "The rules and ranges bar a repeat, so check its record."
    said = f"The {first.result_text} in {first.row_name} is doubted. {consequence} {remedy}"
    others = dict.fromkeys(doubt.row_name for doubt in doubted if doubt.row_name != first.row_name)
    return f"{said} The same goes for {listing(list(others))}." if others else said


def never_certain(chance: float) -> str:
    """A chance as text that is never 0% or 100%."""
    return chance_text(min(max(chance, 1e-9), 1 - 1e-9))


def in_spec_text(chance: float) -> str:
    return f"Chance in spec: {never_certain(chance)}"


def _straying(campaign: Campaign) -> str:
    if not (tolerances := campaign.tolerances):
        return ""
    if tolerances.rules:
        return f", with {tolerances.text}, and no rule crossed"
    return f", with {tolerances.text}"


def held_text(data: Dataset, x: Floats, opening: str, skipped: Sequence[int] = ()) -> str:
    settings = settings_text(data, x, skipped)
    return f"{opening} {settings}." if settings else ""


def window_text(campaign: Campaign, window: WindowMap) -> str:
    """How much of a map is safely in spec, and where it is safest."""
    found = window.plane
    assert window.chance is not None
    is_open = ~(found.is_forbidden | found.is_beyond).ravel()
    if found.triangle:
        grid = (part.ravel() for part in np.meshgrid(found.across, found.up, indexing="ij"))
        is_open &= found.triangle.shares(*grid).min(axis=1) >= -1e-9
    if not is_open.any():
        return "All of this map lies outside the ranges or the rules."
    chance = np.where(is_open, window.chance.ravel(), -1)
    safe, point = float(np.mean(chance[is_open] >= SAFE_ENOUGH)), int(chance.argmax())
    part = f"{percent(safe)} of this map has" if safe else "No part of this map has"
    return (
        f"{part} a chance in spec of {percent(SAFE_ENOUGH)} or more{_straying(campaign)}. Highest: "
        f"{never_certain(chance[point])} at {found.where(campaign.region.fields, point)}."
    )


def best_title(campaign: Campaign, is_robust: bool = False) -> str:
    if is_robust or not campaign.aims:
        return "Most robust setting"
    return "Best compromise now" if len(campaign.aims) > 1 else "Best setting now"


def best_text(
    campaign: Campaign, best: Best, is_robust: bool = False, *, says_held: bool = True
) -> str:
    said = [
        f"{best_title(campaign, is_robust)}:",
        setting_text(campaign, best.forecast, says_held=says_held),
        _out_of_spec_text(campaign, best),
        _why_passed_over(campaign, best),
        *cautions(campaign, best.x),
        _held_back_text(campaign, best),
    ]
    return " ".join(filter(None, said))


def _held_back_text(campaign: Campaign, best: Best) -> str:
    """Of a doubted row that the best setting stays far from, so that `cautions` omits it."""
    if not campaign.aims or not (threats := doubts.threats_to_leader(campaign)):
        return ""
    if threats[0] in doubts.threats_at(campaign, best.forecast.x):
        return ""
    return _doubt_text(campaign, threats[:1], "If it is an accident, a better setting lies there.")


def _out_of_spec_text(campaign: Campaign, best: Best) -> str:
    missed = [one for one in campaign.limited if one.overstep(one.score_at(best.forecast.x))[0]]
    if not missed:
        return ""
    names = listing([shorten(one.data.target.name, 24) for one in missed])
    return f"Even here, the prediction is out of spec for {names}."


def _why_passed_over(campaign: Campaign, best: Best) -> str:
    if not (run := best.passed_over):
        return ""
    data = campaign.aims[0].data
    name = data.name_run(data.position_of_id[int(campaign.runs.row_ids[run.place])])
    reason = "the models expect less of a repeat"
    if run.chance < best.least_chance:
        reason = (
            f"a repeat's chance of {'being in spec' if campaign.limited else 'working'} is "
            f"{never_certain(run.chance)}, short of the {percent(best.least_chance)} asked"
        )
    return f"The results in {name} were better in every goal, but {reason}."


def best_method(campaign: Campaign, best: Best) -> str:
    """What “best” meant, where that is not obvious."""
    said, needs = [], []
    if len(campaign.aims) > 1:
        weighted = "weighted " if np.ptp(campaign.weights) else ""
        said.append(f"It balances the goals by their {weighted}desirability.")
    if campaign.success:
        needs.append("working")
    if campaign.limited:
        needs.append("being in spec")
    if campaign.aims and needs:
        least = percent(best.least_chance)
        said.append(f"Only settings with a chance of {listing(needs)} of {least} or more count.")
    return " ".join(said)


def goals_and_intervals(campaign: Campaign, barred: int | None = None) -> str:
    """With what limits the advice. `barred` is as for `rules_text`."""
    has_numbers = not all(one.is_class for one in campaign.objectives)
    intervals = "Predictions have 90% intervals." if has_numbers else ""
    said = [f"{campaign.text}.", intervals, rules_text(campaign, barred)]
    return " ".join(filter(None, [*said, conditions_text(campaign), hard_text(campaign)]))


def record_text(campaign: Campaign, aim: Objective) -> str:
    """The best measured run, and how long it has stood."""
    if not aim.is_directed or (place := best_run(campaign, aim)) is None:
        return ""
    data, since = aim.data, len(campaign.runs.measured) - place - 1
    position = data.position_of_id[int(campaign.runs.row_ids[place])]
    value = data.result_amount(position)
    if aim.is_of_point:
        value = data.target.amount(campaign.results_of(aim)[place])
    stood = f"unbeaten in the {count_of(since, 'run')} since" if since else "the latest run"
    which = f"{data.target.name} {record_scope(campaign)}"
    return f"The best {which}so far is {value}, in {data.name_run(position)}, {stood}."


def trade_off_text(found: TradeOff) -> str:
    (first, second), front = found.pair, found.predicted_front
    if not len(front):
        return "No setting is predicted to meet the other limits."
    a, b = first.data.target, second.data.target
    reach = [
        float(np.median(p.high - p.low)) / 2
        for p in map(found.predicted.predictions.__getitem__, found.pair)
    ]
    if (np.ptp(front, axis=0) < np.multiply(reach, 0.5)).any():
        return f"{a.name} and {b.name} hardly compete: one setting is about the best for both."
    ends = [[_predicted_amount(found.predicted, one, row) for one in found.pair] for row in (0, -1)]
    return (
        f"The best {a.name}, {ends[0][0]}, comes with {b.name} {ends[0][1]}. The best {b.name}, "
        f"{ends[1][1]}, comes with {a.name} {ends[1][0]}."
    )


def _predicted_amount(found: Forecast, objective: Objective, row: int) -> str:
    predicted = found.predictions[objective]
    value, reach = predicted.value[row], (predicted.high[row] - predicted.low[row]) / 2
    return objective.data.target.amount(value, predicted.digits.error_for(value, reach))
