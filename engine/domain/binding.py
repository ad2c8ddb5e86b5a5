"""Bind a domain to columns: what the user stated, and for the rest what the runs so far show."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from engine.base import Floats, InputError
from engine.base.limits import LARGEST
from engine.dataset import Field
from engine.domain.axis import FactorAxis
from engine.domain.conditions import Linear
from engine.domain.dependence import Applies, Count, Dependence, Lookup, Usage
from engine.domain.evidence import ObservedRuns
from engine.domain.inference import inferred_rules
from engine.domain.language import condition_of, rule_text
from engine.domain.region import BoundRule, Region
from engine.domain.steps import is_count, measured_axis
from engine.domain.values import Domain, Factor
from engine.numerics.inputs.layout import WIDE
from engine.numerics.samples import number_settings
from engine.table.table import Origin

MOST_FACTORS = WIDE
AS_ROWS = "Give candidates as rows with a blank target, or in a file."
ONLY_CONDITIONS = "Every input is a condition, so there is nothing to set. Make one a feature."


def bind(
    fields: Sequence[Field],
    seen: Floats,
    domain: Domain,
    computed: Callable[[Floats], Floats] = lambda x: x,
    unset: Collection[int] = (),
    origins: Mapping[int, Origin] | None = None,
) -> Region:
    """`seen` is (runs, fields), and may be empty. Nobody sets the columns at `unset`.

    Guesses go by `origins`, by column id, so that renaming a column changes none.
    """
    fields = tuple(with_stated_levels(field, domain.factor(field.id)) for field in fields)
    given = [c for c, field in enumerate(fields) if not field.is_computed and c not in unset]
    held = {
        column: _held_value(fields[column], domain.factor(fields[column].id), seen[:, column])
        for column in given
        if fields[column].is_condition and not fields[column].spectrum
    }
    settable = [column for column in given if column not in held]
    stated = [
        BoundRule(rule_text(rule, fields), condition_of(rule, fields), rule)
        for rule in domain.rules
    ]
    obstacle = _only_listed(fields, seen, domain)
    if not obstacle and (len(settable) > MOST_FACTORS or not settable):
        obstacle = ONLY_CONDITIONS if held and not settable else _no_factors(len(settable))
    if obstacle:  # the stated rules still bind whatever is chosen from a list
        return Region(fields, {}, tuple(stated), computed=computed, obstacle=obstacle, held=held)
    if len(seen):
        seen = seen[np.sort(np.unique(number_settings(seen[:, settable]), return_index=True)[1])]
    inferred = _unspoken(ObservedRuns(fields, seen, settable), stated, domain)
    rules = stated + [rule for rule in inferred if not rule.is_guess]
    offered = tuple(rule for rule in inferred if rule.is_guess)
    following = {
        c for r in rules if isinstance(r.condition, Dependence) for c in r.condition.dependents
    }
    factors = {c: domain.factor(field.id) for c, field in enumerate(fields) if c not in held}
    firsts = [(origins or {}).get(field.id, Origin(field.name, field.unit)) for field in fields]
    axes = {
        column: _axis(fields[column], firsts[column], factors[column], seen, column, rules)
        for column in factors
        if factors[column].is_stated or (column in settable and column not in following)
    }
    limits = {c: axes.pop(c) for c in list(axes) if c in following or c not in settable}
    rules = [_with_need(rule, axes) for rule in rules]
    obstacle = "" if axes else _no_factors(0)
    region = Region(fields, axes, tuple(rules), limits, computed, obstacle, held, offered=offered)
    return _without_harmful_steps(region, [c for c in axes if not factors[c].is_stated])


def _held_value(field: Field, factor: Factor, values: Floats) -> float:
    """A condition's value today, if that was given; or else its commonest level or its median."""
    if field.at is not None:
        return field.at
    if factor.is_fixed:
        return float(stated_axis(field, factor).low)
    if not len(values := values[~np.isnan(values)]):
        return math.nan
    if field.levels:
        return float(np.bincount(values.astype(int)).argmax())
    return float(np.quantile(values, 0.5, method="lower"))


def _only_listed(fields: Sequence[Field], seen: Floats, domain: Domain) -> str:
    """Why settings cannot be made up, if they cannot: no one can set a spectrum, and the numbers
    beside a molecule that was run once may be its own properties.
    """
    for column, field in enumerate(fields):
        if field.spectrum:
            return f"A spectrum is measured, not set. {AS_ROWS}"
        if field.is_condition:
            continue
        if field.notation and len(np.unique(seen[:, column])) > max(0.75 * len(seen), 5):
            unstated = (f for f in fields if not (f.is_computed or domain.factor(f.id).is_stated))
            if any(other is field or not other.levels for other in unstated):
                return f"New {field.notation}s are chosen from a list, never made up. {AS_ROWS}"
    return ""


def _no_factors(count: int) -> str:
    if not count:
        return "Every feature is computed. Make the columns they come from features too."
    return f"Ranges make sense for up to {MOST_FACTORS} columns. {AS_ROWS}"


def with_stated_levels(field: Field, factor: Factor) -> Field:
    if not field.levels:
        return field
    added = factor.levels
    if field.notation:  # another spelling is no new level
        codes = zip(added, field.codes(added), strict=True)
        added = tuple(level for level, code in codes if code >= len(field.levels))
    levels = tuple(dict.fromkeys(field.levels + added))
    return replace(field, levels=levels)


def _unspoken(runs: ObservedRuns, stated: Sequence[BoundRule], domain: Domain) -> list[BoundRule]:
    """The inferred rules that the user has neither removed nor replaced with one of their own."""
    spoken = [_subject(rule) for rule in stated]
    return [
        rule
        for rule in _inferred(runs)
        if _subject(rule) not in spoken
        and not (rule.dismissal and any(gone.covers(rule.dismissal) for gone in domain.dismissed))
    ]


def _inferred(runs: ObservedRuns) -> list[BoundRule]:
    """Remembered, since a region is bound anew after every edit, whatever it changed."""
    return _inferred_from(tuple(runs.fields), runs.x.tobytes(), tuple(runs.settable))


@lru_cache(maxsize=8)
def _inferred_from(
    fields: tuple[Field, ...], x: bytes, settable: tuple[int, ...]
) -> list[BoundRule]:
    return inferred_rules(ObservedRuns(fields, np.frombuffer(x).reshape(-1, len(fields)), settable))


def _subject(rule: BoundRule) -> tuple[object, set[int]]:
    return rule.is_definition or type(rule.condition), set(rule.columns)


def stated_axis(field: Field, factor: Factor) -> FactorAxis:
    """Says what is wrong with a factor that cannot be used."""
    if field.levels:
        wanted = set(field.codes(factor.levels).tolist())
        if not (codes := [code for code in range(len(field.levels)) if code in wanted]):
            raise InputError(f"Allow at least one level of {field.name}.")
        return FactorAxis(codes[0], codes[-1], codes=tuple(codes))
    listed = tuple(sorted(set(factor.listed)))
    low, high = (listed[0], listed[-1]) if listed else (factor.low, factor.high)
    if low is None or high is None or not -LARGEST <= low <= high <= LARGEST:
        raise InputError(f"{field.name} needs a range from low to high.")
    if listed:
        return FactorAxis(low, high, listed=listed)
    if (
        factor.step
        and not 1e-9 * max(-low, high)
        <= factor.step
        <= (high - low) * 1.000001 + (low == high) * LARGEST
    ):
        raise InputError(f"The step of {field.name} must be above zero and fit in its range.")
    if factor.is_log and low <= 0:
        raise InputError(f"A log range starts above zero, and {field.name} starts at {low:g}.")
    return FactorAxis(low, high, factor.step or None, factor.is_log)


def _axis(
    field: Field, origin: Origin, factor: Factor, seen: Floats, column: int, rules: list[BoundRule]
) -> FactorAxis:
    values, off, listed, is_part = seen[:, column], None, tuple[float, ...](), False
    for condition in (rule.condition for rule in rules if column in rule.columns):
        usage: Usage | None = None
        if isinstance(condition, Applies) and condition.usage.column == column:
            usage = condition.usage
            if (applies := condition.when.holds(seen)).any():
                values = seen[applies, column]
        elif isinstance(condition, Count):
            usage = condition.usages[condition.columns.index(column)]
        elif isinstance(condition, Lookup) and condition.key == column:
            listed = tuple(condition.keys.tolist())  # other values would have no properties
        is_blank = np.isnan(seen[:, column])
        is_part |= (
            isinstance(condition, Linear) and len(condition.terms) > 1 and condition.relation == "="
        )
        if usage:
            is_left_blank = is_blank.sum() > (seen[:, column] == usage.zero).sum()
            off = math.nan if is_left_blank else usage.zero
        elif isinstance(condition, Linear) and condition.relation == "=":
            off = math.nan if condition.holds(seen[is_blank]).sum() > 1 else off
    if factor.is_stated:
        axis = stated_axis(field, factor)
    elif field.levels:
        if field.notation and not any(column in rule.columns for rule in rules):
            values = np.arange(len(field.levels), dtype=float)  # listed, whether tried or not
        codes = tuple(map(int, np.unique(values[~np.isnan(values)]))) or tuple(
            range(len(field.levels))
        )
        axis = FactorAxis(codes[0], codes[-1], codes=codes)
    elif listed:
        axis = FactorAxis(listed[0], listed[-1], listed=listed)
    else:
        values = field.to_origin.values(values)
        is_counted = not is_part and is_count(values, origin.name, origin.unit)
        axis = measured_axis(values, may_be_log=not is_part, is_counted=is_counted)
        axis = axis.converted(field.to_origin.inverse)
    return axis if off is None else replace(axis, off=off)


def _with_need(rule: BoundRule, axes: dict[int, FactorAxis]) -> BoundRule:
    """Where a factor applies it takes a value in its range, so is only zero if that holds zero."""
    if isinstance(condition := rule.condition, Applies) and (axis := axes.get(rule.columns[0])):
        is_needed = not axis.low <= condition.usage.zero <= axis.high
        return replace(rule, condition=replace(condition, is_needed=is_needed))
    return rule


def _without_harmful_steps(region: Region, guessed: list[int]) -> Region:
    """A guessed step gives way to an equation that cannot be met on it."""
    for rule in region.rules:
        columns = [c for c in rule.columns if c in guessed and not region.fields[c].levels]
        if not (columns and rule.is_equation):
            continue
        if not len(replace(region, rules=(rule,)).drawn(300, np.random.default_rng(0))):
            free = {column: replace(region.axes[column], step=None) for column in columns}
            region = replace(region, axes={**region.axes, **free})
    return region
