"""A column in another unit, with everything that was stated in that unit."""

from dataclasses import replace

from engine.project.project import Project
from engine.table import computed
from engine.table.conversion import SAME, Conversion
from engine.table.table import Column


def conversion_between(was: Column, now: Column) -> Conversion:
    """From the values that one column had at some time, to those that it has later."""
    return was.origin.conversion.inverse.then(now.origin.conversion)


def converted(project: Project, column: Column, unit: str, conversion: Conversion) -> Project:
    first = replace(column.origin, conversion=column.origin.conversion.then(conversion))
    is_blank = conversion == SAME and column.missing.all()
    changed = replace(column.converted(conversion), unit=unit, first=None if is_blank else first)
    if column.formula:
        result = column.formula.result.then(conversion)
        changed = replace(changed, formula=replace(column.formula, result=result))
    readers = [
        replace(other, formula=other.formula.converted(column.id, conversion))
        for other in project.table.columns
        if other.formula and column.id in other.formula.columns
    ]
    responses = (r.converted(conversion) if r.column == column.id else r for r in project.responses)
    return replace(
        project,
        table=computed.recompute(project.table.with_columns(changed, *readers)),
        responses=tuple(responses),
        domain=project.domain.converted(column.id, conversion),
        recipe=project.recipe.converted(column.id, conversion),
        related=tuple(one.converted(column.id, conversion) for one in project.related),
    )
