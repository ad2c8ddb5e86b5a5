"""Say that the result only rises, or only falls, with a column; or take that back."""

from engine.base import InputError
from engine.project.forms import single_features
from engine.project.project import Project
from engine.project.response import OWN_AXIS
from engine.study.curves import axis_fields


def may_have_direction(project: Project) -> dict[int, str]:
    """Names by id: of a curve's axis, and the factors and conditions that hold plain numbers."""
    if project.target is None or not project.target.is_numeric:
        return {}
    names: dict[int, str] = {}
    if axes := axis_fields(project):
        names[OWN_AXIS] = axes[0].name
    for column in single_features(project):
        if column.is_numeric and project.table.array_of(column.id) is None:
            names[column.id] = column.name
    return names


def set_direction(project: Project, column_id: int, sign: int) -> Project:
    """`sign` is 1 for rises, −1 for falls, and 0 for no statement."""
    own, response = frozenset([column_id]), project.response
    return project.with_response(
        rises=response.rises | own if sign > 0 else response.rises - own,
        falls=response.falls | own if sign < 0 else response.falls - own,
    )


def id_for_direction(project: Project, name: str) -> int:
    offered = may_have_direction(project)
    if offered.get(OWN_AXIS) == name:
        return OWN_AXIS
    column = project.table.columns[project.table.index(name)]
    if column.id not in offered:
        raise InputError(
            "Only a result that is a number can rise or fall, and only with a factor or a "
            f"condition that is a number. So that cannot be said of {column.name}."
        )
    return column.id
