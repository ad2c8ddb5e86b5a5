"""The --factor, --rule and --drop-rule arguments, for every command that plans."""

from argparse import Namespace
from dataclasses import replace

from engine.base import InputError
from engine.domain.binding import stated_axis
from engine.edits.campaign import add_rule, remove_rule
from engine.project.factor_text import read_factor
from engine.project.project import Project
from engine.study.region import region_of
from engine.table.cells import units


def with_domain_arguments(project: Project, args: Namespace) -> Project:
    """They add to the project's own ranges and rules. A factor replaces that column's range."""
    listed = region_of(project).rules if args.drop_rule else ()
    for number in args.drop_rule or ():
        if not 1 <= number <= len(listed):
            raise InputError(f"There is no rule {number}: “ridgelab rules” lists {len(listed)}.")
        project = remove_rule(project, listed[number - 1])
    for text in args.factor or ():
        project = _with_factor(project, text)
    for text in args.rule or ():
        project = add_rule(project, text)
    return project


def _with_factor(project: Project, text: str) -> Project:
    column = project.table.columns[project.table.index(text.partition("=")[0].strip())]
    field = next((f for f in region_of(project).fields if f.id == column.id), None)
    if field is None:
        raise InputError(f"{column.name} is not a feature, so it cannot be given a range.")
    header, factor = read_factor(text, column.id, bool(field.levels))
    if (unit := units.split_header(header)[1]) and not units.same_unit(unit, column.unit):
        raise InputError(f"Give {column.name} in {column.unit or 'no unit'}, as the table does.")
    spelled = {level.casefold(): level for level in field.levels}
    levels = (v if v in field.levels else spelled.get(v.casefold(), v) for v in factor.levels)
    tolerance = project.domain.factor(column.id).tolerance
    factor = replace(factor, levels=tuple(levels), tolerance=tolerance)
    if factor.low is not None and factor.high is not None and not factor.step:
        counts = [*column.values[~column.missing].tolist(), factor.low, factor.high]
        factor = replace(factor, step=1.0) if all(n % 1 == 0 for n in counts) else factor
    stated_axis(replace(field, levels=factor.levels) if field.levels else field, factor)
    return replace(project, domain=project.domain.with_factor(factor))
