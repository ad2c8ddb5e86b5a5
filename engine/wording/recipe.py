"""The recipe in words and tables, for window, command line and report alike."""

import numpy as np

from engine.base import Floats
from engine.base.phrases import count_of, figure, listing, percent, shorten
from engine.planning import cliffs
from engine.planning.objective import Objective
from engine.planning.recipe.proposal import Proposal, factors_of, leeway
from engine.planning.recipe.ranges import HOPELESS, Ranges, least_at_worst
from engine.wording.advice import cautions, never_certain, value_text
from engine.wording.failure import failure_text
from engine.wording.tabulation import Rows

NO_LIMITS = "Give a result a spec limit, and each factor gets a range that keeps it in spec."
ROUNDING = 0.005  # of a chance in whole percent


def choice_text(found: Proposal) -> str:
    if found.choice == "own":
        return "These setpoints are fixed, and do not follow the model."
    if not found.campaign.limited:
        return "This is the best setting by today's model."
    if found.forecast.chance_in_spec[0] < HOPELESS:
        return "No setting is likely to meet every spec. This one comes nearest."
    if found.choice == "best" and found.campaign.aims:
        return "This is the best setting that leaves room for ranges around it."
    return "This is the most robust setting: the surest to stay in spec as its factors vary."


def asked_text(wanted: float) -> str:
    return f"{percent(wanted)} in spec, and {percent(least_at_worst(wanted))} at worst"


def shortfall(found: Proposal) -> str:
    """Empty if the ranges give what was asked."""
    ranges, least = found.ranges, least_at_worst(found.wanted)
    if ranges and ranges.chance < found.wanted - ROUNDING:
        return f"That is short of the {percent(found.wanted)} asked."
    if ranges and ranges.worst_chance < least - ROUNDING:
        return f"That corner is short of the {percent(least)} asked."
    return ""


def _has_width(found: Proposal) -> bool:
    return found.ranges is not None and any(low < high for low, high in found.ranges.ends.values())


def chance_statement(found: Proposal) -> str:
    if (ranges := found.ranges) is None:
        return NO_LIMITS
    when = [f"a new {field.noun}" for field in found.campaign.limited[0].data.groups]
    has_width = _has_width(found)
    run = "A run anywhere within all these ranges" if has_width else "A run at these setpoints"
    if when:
        run += f", on {listing(when)},"
    mean, worst = never_certain(ranges.chance), never_certain(ranges.worst_chance)
    said = f"{run} meets every spec with a chance of {mean}"
    said += f" ({worst} at the worst corner)." if has_width and worst != mean else "."
    return f"{said} {shortfall(found)}".strip()


def factor_note(found: Proposal, column: int) -> str:
    """What a reader should know of one factor's setpoint and range."""
    region, ranges, notes = found.campaign.region, found.ranges, []
    if ranges and column in ranges.balances:
        notes.append("takes up the rest")
    if region.axes and column not in region.axes:
        notes.append("follows from the others")
    if ranges and column in ranges.cut_short:
        notes.append("stops at a rule or a stated limit")
    if column in region.axes and not region.fields[column].levels:
        ends = ranges.ends.get(column) if ranges else None
        notes.append(_against_tried(found.campaign.runs.measured[:, column], found.x[column], ends))
        if ends:
            notes.append(_about_width(found, column, ends[1] - ends[0]))
    return "; ".join(filter(None, notes))


def _about_width(found: Proposal, column: int, width: float) -> str:
    tolerances = found.campaign.tolerances
    if tolerances and width < 2 * tolerances.widths.get(column, 0):
        return "narrower than its tolerance"
    return "has no room to vary" if not width and _has_width(found) else ""


def _against_tried(tried: Floats, value: float, ends: tuple[float, float] | None) -> str:
    least, most = np.fmin.reduce(tried), np.fmax.reduce(tried)
    near = leeway(tried, value)
    if value < least or value > most:
        return "beyond what was tried"
    if ends and (ends[0] < least or ends[1] > most):
        return "range goes beyond what was tried"
    if least < most and value <= least + near:
        return "at the lowest tried"
    if least < most and value >= most - near:
        return "at the highest tried"
    return ""


def factor_table(found: Proposal) -> Rows:
    rows = [["Factor", "Setpoint", "Range", "Note"]]
    for column in factors_of(found.campaign):
        field, ends = found.campaign.region.fields[column], ""
        if found.ranges and column in found.ranges.ends:
            low, high = (value_text(field, end) for end in found.ranges.ends[column])
            ends = f"{low} to {high}" if low != high else "none"
        value = value_text(field, found.x[column])
        rows.append([field.title, value, ends, factor_note(found, column)])
    return without_empty_columns(rows)


def result_table(found: Proposal) -> Rows:
    """At the setpoints, for one run."""
    forecast, rows = found.forecast, [["Result", "Predicted", "Spec", "In spec"]]
    for one in forecast.predictions:
        predicted, spec, chance = forecast.text(one, 0), "", ""
        if not one.is_class:
            predicted = forecast.text(one, 0, has_unit=False)
        if one in found.campaign.limited:
            spec = _spec_text(one)
            chance = never_certain(float(one.cautious_chance(forecast.x)[0]))
        rows.append([one.data.target.title, predicted, spec, chance])
    return without_empty_columns(rows)


def _spec_text(one: Objective) -> str:
    """Without the result's name or unit."""
    target, goal = one.data.target, one.goal
    if one.is_class:
        said = goal.limits_text(target) or goal.aim_text(target)
        return said.replace(f"{shorten(target.name, 30)} ", "", 1)
    ends = [figure(limit, 6) for limit in goal.limits]
    if len(ends) == 2:
        return " to ".join(ends)
    return f"{'≥' if goal.high is None else '≤'} {ends[0]}"


def without_empty_columns(rows: Rows) -> Rows:
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    return [list(row) for row in zip(*columns, strict=True)]


def warnings_of(found: Proposal) -> list[str]:
    """What should be read before the recipe is signed."""
    campaign, forecast = found.campaign, found.forecast
    said = [failure_text(campaign, found.x)]
    if found.ranges and found.ranges.failures and _has_width(found):
        said.append(f"{count_of(found.ranges.failures, 'run')} within the ranges failed.")
    for aim, poorest in found.ranges.poorest.items() if found.ranges else ():
        said.append(_unprotected(found, aim, poorest))
    if baseline := campaign.guessed_baseline:
        allowance = "The intervals and chances are widened for that."
        if baseline.levels:
            allowance = "No interval or chance allows for that."
        said.append(
            f"{baseline.name} is not known at an untried setting, so the nearest run's is used. "
            f"{allowance} Give it a formula, or use no baseline."
        )
    one, predicted = next(iter(forecast.predictions.items()))
    said += predicted.applicability.cautions(0, one.data.fields)
    return list(filter(None, [*said, *cautions(campaign, found.x)]))


def _unprotected(found: Proposal, aim: Objective, poorest: float) -> str:
    """Empty if the ranges cost the aim no more than its error."""
    target, predicted = aim.data.target, found.forecast.predictions[aim]
    if predicted.low[0] <= poorest <= predicted.high[0]:
        return ""
    amount = target.amount(poorest, float(predicted.high[0] - predicted.low[0]) / 2)
    return f"{target.name} has no spec limit, so the ranges let it go to {amount}."


def grounds_of(found: Proposal) -> list[str]:
    """What the chance rests on."""
    campaign, said = found.campaign, []
    if not all(one.is_class for one in found.forecast.predictions):
        said.append("Predictions are for one run at the setpoints, with 90% intervals.")
    if found.ranges and _has_width(found):
        said.append(f"The ranges were asked for {asked_text(found.wanted)}.")
        said.append(_runs_within(found.ranges, "within these ranges"))
    elif found.ranges:
        said.append(_runs_within(found.ranges, "at these setpoints"))
    said += [_about_cliff(one) for one in campaign.limited if one.capped()]
    if campaign.tolerances:
        said.append(f"The factors can be held to {campaign.tolerances.text}.")
    fields, held = campaign.region.fields, campaign.region.conditions
    if found.ranges and found.varying:
        names = listing([fields[column].name for column in found.varying], len(fields))
        said.append(f"The chance allows for {names} varying as in the runs so far.")
    if stated := [f"{fields[c].name} at {fields[c].amount(v)}" for c, v in held.items()]:
        said.append(f"The predictions take {listing(stated, len(fields))}.")
    return list(filter(None, [*said, campaign.region.rules_text]))


def _runs_within(ranges: Ranges, where: str) -> str:
    if not ranges.measured:
        return f"No run has given results {where} yet."
    runs = count_of(ranges.measured, "measured run")
    return f"{where.capitalize()}: {runs}, {ranges.misses or 'none'} out of spec."


def _about_cliff(one: Objective) -> str:
    """Why its chance is higher than its interval suggests, and how that has fared."""
    capped = one.capped()
    assert capped is not None and capped.validation is not None
    likely, met = cliffs.track_record(capped.validation, *one.goal.ends)
    said = (
        f"Runs far out of spec widen the interval of {one.data.target.name} everywhere, so its "
        "chance comes from a second model that ignores how far out they were."
    )
    if not likely:
        return said
    return (
        f"{said} Of the {count_of(likely, 'unseen run')} to which that gave "
        f"{percent(cliffs.LIKELY)} or more, {met} met the limit."
    )
