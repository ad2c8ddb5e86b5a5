"""The --factor, --rule, --drop-rule and --accept-rule arguments, for every command that plans."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import InputError
from engine.domain.binding import stated_axis
from engine.domain.region import BoundRule, Region, UnusableRule
from engine.domain.steps import is_count, measured_axis
from engine.edits.campaign import accept_rule, add_rule, remove_rule, set_hard
from engine.project.factor_text import read_factor
from engine.project.project import Project
from engine.study.region import region_of
from engine.table.cells import units
from engine.table.table import Column


def with_domain_arguments(project: Project, args: Namespace) -> Project:
    """Adds these ranges and rules to the project's. A --factor replaces its column's range."""
    if args.drop_rule or args.accept_rule:
        project = _with_answers(project, args.drop_rule or (), args.accept_rule or ())
    for text in args.factor or ():
        project = _with_factor(project, text)
    for text in args.rule or ():
        project = add_rule(project, text)
    return project


def numbered_rules(region: Region) -> dict[int, BoundRule | UnusableRule]:
    """Those in force, then those that cannot be applied, then those that are offered."""
    rules: list[BoundRule | UnusableRule] = [*region.rules, *region.unusable, *region.offered]
    return dict(enumerate(rules, 1))


def _with_answers(project: Project, dropped: Sequence[int], accepted: Sequence[int]) -> Project:
    region = region_of(project)
    listed = numbered_rules(region)
    for number in (*dropped, *accepted):
        if number not in listed:
            raise InputError(f"There is no rule {number}: “ridgelab rules” lists {len(listed)}.")
    for number in dropped:
        project = remove_rule(project, listed[number])
    for number in accepted:
        rule = listed[number]
        if isinstance(rule, UnusableRule) or rule not in region.offered:
            raise InputError(f"Rule {number} is not one that is offered, so needs no accepting.")
        if number in dropped:
            raise InputError(f"Rule {number} cannot be both dropped and accepted.")
        project = accept_rule(project, rule)
    return project


def with_hard_factors(project: Project, names: Sequence[str]) -> Project:
    """The factors that --hard names become the only ones that are hard to change."""
    if not names:
        return project
    return set_hard(project, [project.table.columns[project.table.index(n)].id for n in names])


def factor_column(project: Project, text: str) -> Column:
    """The column that a --factor speaks of."""
    return project.table.columns[project.table.index(text.partition("=")[0].strip())]


def _stays_whole(column: Column, low: float, high: float) -> bool:
    """Whether a stated range should keep to whole numbers, as the column does.

    A few whole levels of a quantity, such as pH 6, 7 and 8, leave room between them.
    """
    values = np.append(column.values[~column.missing], [low, high])
    if (values % 1).any():
        return False
    is_counted = is_count(values, column.origin.name, column.origin.unit)
    return (measured_axis(values, is_counted=is_counted).step or 1) >= 1


def _spelled_as(known: Sequence[str], levels: Sequence[str]) -> tuple[str, ...]:
    """The levels, each in the table's own spelling if only its capitals differ."""
    spellings = {level.casefold(): level for level in known}
    return tuple(one if one in known else spellings.get(one.casefold(), one) for one in levels)


def _with_factor(project: Project, text: str) -> Project:
    column = factor_column(project, text)
    field = next((f for f in region_of(project).fields if f.id == column.id), None)
    if field is None:
        raise InputError(f"{column.name} is not a feature, so it cannot be given a range.")
    header, factor = read_factor(text, column.id, bool(field.levels))
    if field.is_condition and not factor.is_fixed:
        raise InputError(f"{column.name} is a condition, which nobody sets. Give its value today.")
    if (unit := units.split_header(header)[1]) and not units.same_unit(unit, column.unit):
        raise InputError(f"Give {column.name} in {column.unit or 'no unit'}, as the table does.")
    levels = _spelled_as(field.levels, factor.levels)
    factor = project.domain.factor(column.id).with_values(replace(factor, levels=levels))
    low, high = factor.low, factor.high
    if low is not None and high is not None and not factor.step and _stays_whole(column, low, high):
        factor = replace(factor, step=1.0)
    stated_axis(replace(field, levels=factor.levels) if field.levels else field, factor)
    return replace(project, domain=project.domain.with_factor(factor))
