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
from engine.domain.dependence import Applies
from engine.domain.evidence import ObservedRuns
from engine.domain.inference import inferred_rules
from engine.domain.language import condition_of, rule_text
from engine.domain.observed_axis import observed_axis, off_value
from engine.domain.region import BoundRule, Region, dependent_columns
from engine.domain.values import Domain, Factor
from engine.numerics.inputs.layout import WIDE
from engine.table.formula import Formula
from engine.table.table import Origin

MOST_FACTORS = WIDE
AS_ROWS = "Give candidates as rows with a blank target, or in a file."
ONLY_CONDITIONS = "Every input is a condition, so there is nothing to set. Make one a feature."
ALL_COMPUTED = "Every feature is computed. Make the columns they come from features too."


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
    held = _held_conditions(fields, seen, domain, given)
    settable = [column for column in given if column not in held]
    stated = [stated_rule(formula, fields) for formula in domain.rules]
    if obstacle := _only_listed(fields, seen, domain) or _wrong_count(len(settable), len(held)):
        # The stated rules still bind whatever is chosen from a list.
        return Region(fields, {}, tuple(stated), computed=computed, obstacle=obstacle, held=held)
    runs = ObservedRuns.among(fields, seen, settable)
    inferred, offered = _inferred_and_offered(runs, stated, domain)
    axes, limits = _axes_and_limits(runs, domain, [*stated, *inferred], held, origins or {})
    rules = tuple(_with_need(rule, axes) for rule in (*stated, *inferred))
    obstacle = "" if axes else ALL_COMPUTED
    region = Region(fields, axes, rules, limits, computed, obstacle, held, offered=offered)
    return _without_harmful_steps(region, domain)


def stated_rule(formula: Formula, fields: Sequence[Field]) -> BoundRule:
    return BoundRule(rule_text(formula, fields), condition_of(formula, fields), formula)


def _held_conditions(
    fields: Sequence[Field], seen: Floats, domain: Domain, columns: Sequence[int]
) -> dict[int, float]:
    """The conditions among these columns, each with the value that it has in every setting."""
    return {
        column: _held_value(fields[column], domain.factor(fields[column].id), seen[:, column])
        for column in columns
        if fields[column].is_condition and not fields[column].spectrum
    }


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


def _wrong_count(factors: int, conditions: int) -> str:
    """Why settings cannot be made up with this many factors, if they cannot."""
    if factors > MOST_FACTORS:
        return f"Ranges make sense for up to {MOST_FACTORS} columns. {AS_ROWS}"
    if not factors:
        return ONLY_CONDITIONS if conditions else ALL_COMPUTED
    return ""


def with_stated_levels(field: Field, factor: Factor) -> Field:
    if not field.levels:
        return field
    added = factor.levels
    if field.notation:  # another spelling is no new level
        codes = zip(added, field.codes(added), strict=True)
        added = tuple(level for level, code in codes if code >= len(field.levels))
    levels = tuple(dict.fromkeys(field.levels + added))
    return replace(field, levels=levels)


def _inferred_and_offered(
    runs: ObservedRuns, stated: Sequence[BoundRule], domain: Domain
) -> tuple[tuple[BoundRule, ...], tuple[BoundRule, ...]]:
    """What the runs show and what they only suggest, less what the user removed or replaced."""
    replaced = [_subject(rule) for rule in stated]
    rules = [
        rule
        for rule in _inferred(runs)
        if _subject(rule) not in replaced and not domain.has_dismissed(rule.dismissal)
    ]
    return tuple(r for r in rules if not r.is_guess), tuple(r for r in rules if r.is_guess)


def _inferred(runs: ObservedRuns) -> list[BoundRule]:
    """Remembered, since a region is bound anew after every edit, whatever it changed."""
    return _inferred_from(tuple(runs.fields), runs.x.tobytes(), tuple(runs.settable))


@lru_cache(maxsize=8)
def _inferred_from(
    fields: tuple[Field, ...], x: bytes, settable: tuple[int, ...]
) -> list[BoundRule]:
    return inferred_rules(ObservedRuns(fields, np.frombuffer(x).reshape(-1, len(fields)), settable))


def _subject(rule: BoundRule) -> tuple[object, set[int]]:
    """Equal for two rules that say the same kind of thing about the same columns."""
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
    if factor.step and not _step_fits(factor.step, low, high):
        raise InputError(f"The step of {field.name} must be above zero and fit in its range.")
    if factor.is_log and low <= 0:
        raise InputError(f"A log range starts above zero, and {field.name} starts at {low:g}.")
    return FactorAxis(low, high, factor.step or None, factor.is_log)


def _step_fits(step: float, low: float, high: float) -> bool:
    """It is above rounding, and no longer than the range. A single value takes any step."""
    longest = LARGEST if low == high else (high - low) * 1.000001
    return 1e-9 * max(-low, high) <= step <= longest


def _axes_and_limits(
    runs: ObservedRuns,
    domain: Domain,
    rules: Sequence[BoundRule],
    held: Collection[int],
    origins: Mapping[int, Origin],
) -> tuple[dict[int, FactorAxis], dict[int, FactorAxis]]:
    """The axes of the columns that are set freely, and the stated ranges of those that follow."""
    free = set(runs.settable) - dependent_columns(rules)
    axes: dict[int, FactorAxis] = {}
    limits: dict[int, FactorAxis] = {}
    for column, field in enumerate(runs.fields):
        factor = domain.factor(field.id)
        if column in held or not (factor.is_stated or column in free):
            continue
        conditions = [rule.condition for rule in rules if column in rule.columns]
        if factor.is_stated:
            axis = stated_axis(field, factor)
        else:
            origin = origins.get(field.id, Origin(field.name, field.unit))
            axis = observed_axis(runs, column, conditions, origin)
        if (off := off_value(runs, column, conditions)) is not None:
            axis = replace(axis, off=off)
        (axes if column in free else limits)[column] = axis
    return axes, limits


def _with_need(rule: BoundRule, axes: dict[int, FactorAxis]) -> BoundRule:
    """Where a factor applies it takes a value in its range, so is only zero if that holds zero."""
    if isinstance(condition := rule.condition, Applies) and (axis := axes.get(rule.columns[0])):
        is_needed = not axis.low <= condition.usage.zero <= axis.high
        return replace(rule, condition=replace(condition, is_needed=is_needed))
    return rule


def _without_harmful_steps(region: Region, domain: Domain) -> Region:
    """A guessed step gives way to an equation that cannot be met on it."""
    guessed = [c for c in region.axes if not domain.factor(region.fields[c].id).is_stated]
    for rule in region.rules:
        columns = [c for c in rule.columns if c in guessed and not region.fields[c].levels]
        if not (columns and rule.is_equation):
            continue
        if not len(replace(region, rules=(rule,)).drawn(300, np.random.default_rng(0))):
            free = {column: replace(region.axes[column], step=None) for column in columns}
            region = replace(region, axes={**region.axes, **free})
    return region
