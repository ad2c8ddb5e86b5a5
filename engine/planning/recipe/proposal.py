"""A recipe as today's models see it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from engine.base import Floats, InputError
from engine.dataset import Field
from engine.domain.region import axis_text
from engine.planning.campaign import Campaign
from engine.planning.forecast import Forecast
from engine.planning.recipe.ranges import Ranges
from engine.planning.recipe.values import Choice, Expectation, Setpoint, Span

CHOOSE_AGAIN = "Choose the recipe again."
SAME = 0.02  # of the range that was tried
DECADES = 30  # the ratio of the ends of a range that is judged on a log scale


@dataclass(frozen=True, eq=False)
class Proposal:
    campaign: Campaign
    choice: Choice
    forecast: Forecast  # of one row: the setpoints
    ranges: Ranges | None  # None without a spec limit to keep
    wanted: float  # the chance that was asked of the ranges
    varying: tuple[int, ...]  # the conditions that were taken to vary as they have so far

    @property
    def x(self) -> Floats:
        return np.array(self.forecast.x[0])

    @property
    def setpoints(self) -> tuple[Setpoint, ...]:
        return setpoints_at(self.campaign, self.x)

    @property
    def spans(self) -> tuple[Span, ...]:
        """A balance has none of its own, since its range follows from the others."""
        if self.ranges is None:
            return ()
        fields, ends = self.campaign.region.fields, self.ranges.ends
        return tuple(Span(fields[c].id, *ends[c]) for c in ends if c not in self.ranges.balances)

    @property
    def expected(self) -> tuple[Expectation, ...]:
        expected = []
        for one, predicted in self.forecast.predictions.items():
            target, value = one.data.target, float(predicted.value[0])
            if one.is_class:
                is_admitted = one.admits(np.arange(float(len(target.levels))))
                has_spec = one in self.campaign.limited
                admitted = tuple(compress(target.levels, is_admitted)) if has_spec else ()
                likeliest = target.label(value)
                expected.append(
                    Expectation(target.id, one.goal, level=likeliest, admitted=admitted)
                )
            else:
                low, high = float(predicted.low[0]), float(predicted.high[0])
                axis = one.data.axis
                point = Setpoint(axis.id, target.at) if axis and one.is_of_point else None
                expected.append(Expectation(target.id, one.goal, value, low, high, point=point))
        return tuple(expected)


def factors_of(campaign: Campaign) -> list[int]:
    """The places of the columns that have a setpoint."""
    fields = campaign.region.fields[: campaign.features]
    return [c for c, field in enumerate(fields) if not (field.is_computed or field.is_condition)]


def leeway(tried: Floats, value: float) -> float:
    """How far off a number may be and still count as this value. Over decades, that is a ratio."""
    least, most = np.fmin.reduce(tried), np.fmax.reduce(tried)
    if least > 0 and most > DECADES * least:
        return float(value * ((most / least) ** SAME - 1))
    return float(SAME * (most - least))


def setpoints_at(campaign: Campaign, x: Floats) -> tuple[Setpoint, ...]:
    setpoints = []
    for column in factors_of(campaign):
        field, value = campaign.region.fields[column], float(x[column])
        if field.levels:
            setpoints.append(Setpoint(field.id, level=field.label(value)))
        else:
            setpoints.append(Setpoint(field.id, None if math.isnan(value) else value))
    return tuple(setpoints)


def setting_of(campaign: Campaign, setpoints: Sequence[Setpoint]) -> Floats:
    """The row that they stand for, under today's conditions. It has to keep every rule."""
    region, by_id = campaign.region, {one.column: one for one in setpoints}
    x = np.full((1, len(region.fields)), np.nan)
    for column in factors_of(campaign):
        field = region.fields[column]
        x[0, column] = _value_of(field, by_id.get(field.id))
        axis = region.axes.get(column)
        if axis and np.isnan(x[0, column]) and not axis.holds(x[:, column])[0]:
            raise InputError(f"{field.name} needs a setpoint. {CHOOSE_AGAIN}")
    x = region.complete(region.under_conditions(x))
    if not campaign.permits(x)[0]:
        raise InputError(f"This setting {_barred_by(campaign, x)}. {CHOOSE_AGAIN}")
    return np.array(x[0])


def _barred_by(campaign: Campaign, x: Floats) -> str:
    region = campaign.region
    for column, axis in campaign.stated_ranges.items():
        if not axis.holds(x[:, column])[0]:
            field = region.fields[column]
            return f"leaves the stated range of {field.name}, which is {axis_text(axis, field)}"
    for rule in region.rules:
        if not replace(campaign, region=replace(region, rules=(rule,))).permits(x)[0]:
            return f"breaks the rule “{rule.text}”"
    return "is not allowed"


def _value_of(field: Field, setpoint: Setpoint | None) -> float:
    if setpoint is None or (setpoint.value is not None if field.levels else setpoint.level):
        raise InputError(f"The recipe has no setpoint for {field.name}. {CHOOSE_AGAIN}")
    if not field.levels:
        return math.nan if setpoint.value is None else setpoint.value
    if setpoint.level not in ("", *field.levels) and not field.notation:
        raise InputError(f"No row has “{setpoint.level}” as its {field.name} now. {CHOOSE_AGAIN}")
    return float(field.codes([setpoint.level])[0])
