"""A list from which to pick the one column that holds a role."""

from engine.base import InputError
from engine.edits.roles import release_role, set_role
from engine.project.project import Project
from engine.table.curves import columns_holding
from engine.table.table import Column, Role
from gui.widgets import Choice

SOLE_ROLES: tuple[Role, ...] = ("baseline", "noise", "time")


def _holder(project: Project, role: Role) -> int | None:
    return next((column.id for column in project.columns_as(role)), None)


def _caption(column: Column) -> str:
    return column.title if column.is_numeric else f"The mean of each {column.name}"


class RoleChoice(Choice):
    """`nothing` is the caption for no column. Only a baseline may be a column of labels."""

    def __init__(self, name: str, project: Project, role: Role, nothing: str) -> None:
        table, target = project.table, project.target
        own = columns_holding(table, target) if target else []
        others = [column for column in table.without_spectra if column not in own]
        offered = [
            (_caption(column), column.id)
            for column in dict.fromkeys([*others, *project.columns_as(role)])
            if column.id != project.shown and (column.is_numeric or role == "baseline")
        ]
        super().__init__(name, [(nothing, None), *offered], 28)
        self._role = role
        self.pick(_holder(project, role))

    def applied(self, project: Project) -> Project:
        if self.value == _holder(project, self._role):
            return project
        if self.value is None:
            return release_role(project, self._role)
        if any(self.value == _holder(project, role) for role in SOLE_ROLES):
            raise InputError("One column cannot have two roles.")
        return set_role(project, [project.table.index_of_id[self.value]], self._role)
