"""A frozen calibration: all that one result's model is made from, kept as it was."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from engine.numerics.options import Tuning
from engine.table.cells.states import State
from engine.table.table import INPUT_ROLES, Column, Role

if TYPE_CHECKING:
    from engine.project.project import Project

MODEL_ROLES: tuple[Role, ...] = (*INPUT_ROLES, "target", "baseline", "noise", "group", "time")


@dataclass(frozen=True, eq=False)
class Frozen:
    column: int  # the result's id
    when: str  # local time, to the minute
    version: str  # of the program that froze it
    basis: "Project"  # as it was then, with that result as its target
    tunings: tuple[Tuning, ...]  # the model's own search first
    checks: tuple[float, ...]  # a few predictions, in the unit of `basis`

    @property
    def day(self) -> str:
        return self.when[:10]

    @property
    def result_columns(self) -> list[Column]:
        """The result's columns as they were at the freeze. A curve has one for each point."""
        table = self.basis.table
        return table.columns_of(table.array_of(self.column) or table.column(self.column))

    @cached_property
    def measured_ids(self) -> frozenset[int]:
        """The ids of the rows that had their result at the freeze, whether it was used or not."""
        table = self.basis.table
        has_result = self.basis.whole(table.column(self.column)).states.state != State.PENDING
        return frozenset(table.row_ids[has_result].tolist())

    @cached_property
    def learned_ids(self) -> frozenset[int]:
        return self.measured_ids - self.basis.sealed - self.basis.excluded

    @cached_property
    def seen_ids(self) -> frozenset[int]:
        """`measured_ids`, and the rows that had only another result, which it may have borrowed."""
        basis, seen = self.basis, set(self.measured_ids)
        for other in basis.results if basis.response.borrows else ():
            seen.update(basis.table.row_ids[~other.missing].tolist())
        return frozenset(seen - basis.sealed - basis.excluded)

    def role_of(self, column: Column) -> Role:
        """The column's role in the model. One that it was frozen without cannot join it."""
        table = self.basis.table
        if column.id in table.index_of_id:
            role = self.basis.role_of(table.column(column.id))
            if role in MODEL_ROLES:
                return role
        return "ignored" if column.role in MODEL_ROLES else column.role
