"""Say that the result only rises, or only falls, with a column; or take that back."""

from engine.base import InputError
from engine.project.project import Project
from engine.table.table import Column


def may_have_direction(project: Project) -> list[Column]:
    """The factors and conditions that hold ordinary numbers, if the result does too."""
    if project.target is None or not project.target.is_numeric:
        return []
    table = project.table
    return [c for c in project.features if c.is_numeric and table.array_of(c.id) is None]


def set_direction(project: Project, column: Column, sign: int) -> Project:
    """`sign` is 1 for rises, −1 for falls, and 0 for no statement."""
    if sign and column.id not in {one.id for one in may_have_direction(project)}:
        raise InputError(
            "Only a result that is a number can rise or fall, and only with a factor or a "
            f"condition that is a number. So that cannot be said of {column.name}."
        )
    own, response = frozenset([column.id]), project.response
    return project.with_response(
        rises=response.rises | own if sign > 0 else response.rises - own,
        falls=response.falls | own if sign < 0 else response.falls - own,
    )
