"""Stated rules, ranges and lists of levels that the table, as it is now, gives no way to apply."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.base import InputError
from engine.base.phrases import listing
from engine.dataset import Field
from engine.domain.binding import stated_axis, with_stated_levels
from engine.domain.language import check_rule, levels_named
from engine.domain.region import UnusableRule
from engine.domain.values import Factor
from engine.project.project import Project
from engine.project.stated import factor_as_rule, stated_text
from engine.table.formula import Formula
from engine.table.table import Column


def unusable_rules(project: Project, fields: Sequence[Field]) -> Iterator[UnusableRule]:
    """`fields` are the inputs of the target's model."""
    by_id = {field.id: field for field in fields}
    for factor in project.domain.factors:
        column, field = project.table.column(factor.column), by_id.get(factor.column)
        if why := _factor_fault(factor, column, field):
            yield UnusableRule(factor_as_rule(column.name, factor), why, factor)
        elif field:
            by_id[field.id] = with_stated_levels(field, factor)
    for rule in project.domain.rules:
        if why := _rule_fault(project, rule, by_id):
            yield UnusableRule(stated_text(project.table, rule), why, rule)
    for stranded in project.domain.stranded:
        yield UnusableRule(stranded.text, stranded.why, stranded)


def _factor_fault(factor: Factor, column: Column, field: Field | None) -> str:
    if not factor.is_stated:
        return ""
    if factor.levels and column.is_numeric:
        return f"{column.name} now holds numbers, not levels."
    if not factor.levels and not column.is_numeric:
        return f"{column.name} now holds levels, not numbers."
    if factor.lost_levels:
        return _no_such_level(column, factor.lost_levels)
    if field is None or (field.is_condition and not factor.is_fixed):
        return _not_a_feature(column) if _rules_out_a_row(factor, column) else ""
    try:
        stated_axis(with_stated_levels(field, factor), factor)
    except InputError as error:
        return str(error)
    return ""


def _rules_out_a_row(factor: Factor, column: Column) -> bool:
    """If it rules out none, nothing is lost when the column stops being a factor."""
    values = column.values[~column.missing]
    if factor.levels:
        return not set(values.tolist()) <= set(factor.levels)
    ends = [end for end in (factor.low, factor.high, *factor.listed) if end is not None]
    nearest = values.clip(min(ends), max(ends))
    return not np.allclose(values, nearest, rtol=1e-9, atol=0)


def _rule_fault(project: Project, rule: Formula, by_id: dict[int, Field]) -> str:
    if absent := rule.columns - by_id.keys():
        return _not_a_feature(project.table.column(min(absent)))
    fields = [by_id[own] for own in sorted(rule.columns)]
    try:
        check_rule(rule, fields)
    except InputError:
        kinds = [f"{f.name} holds {'levels' if f.levels else 'numbers'}" for f in fields]
        return f"It was written for another kind of column: now {listing(kinds)}."
    for field, named in levels_named(rule, fields).items():
        column = project.table.column(field.id)
        known = {*field.levels, *column.values.tolist()}
        # A molecule or a formula is recognised however it is spelled.
        if not field.notation and (lost := [level for level in named if level not in known]):
            return _no_such_level(column, lost)
    return ""


def _not_a_feature(column: Column) -> str:
    return f"{column.name} is not a feature any more."


def _no_such_level(column: Column, lost: Sequence[str]) -> str:
    gone = listing([f"“{level}”" for level in lost])
    present = sorted(set(column.values.tolist()) - {""})
    instead = f", only {listing(present, 8)}" if present else ""
    return f"{column.name} no longer has {gone}{instead}."
