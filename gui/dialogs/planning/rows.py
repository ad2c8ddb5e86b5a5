"""The rows of a plan: a factor with its values, and a result with its goal."""

import numpy as np

from engine.domain.values import Factor
from engine.planning.goals import Goal
from engine.table.table import Column
from gui.dialogs.goal_rows import GoalRow
from gui.dialogs.planning.values import ValuesEditor, line_edit
from gui.widgets import across


class NamedRow:
    def __init__(self, what: str, hint: str, column: Column | None) -> None:
        self.name, self.unit = line_edit(f"{what}: name", hint), line_edit(f"{what}: unit", "unit")
        self.name.setFixedWidth(self.name.fontMetrics().horizontalAdvance("0") * 22)
        self.unit.setFixedWidth(self.unit.fontMetrics().horizontalAdvance("0") * 8)
        if column:
            self.name.setText(column.name)
            self.unit.setText(column.unit)

    @property
    def header(self) -> tuple[str, str]:
        return self.name.text().strip(), self.unit.text().strip()


class FactorRow(NamedRow):
    def __init__(self, place: int, factor: Factor, column: Column | None = None) -> None:
        what = f"Factor {place + 1}"
        super().__init__(what, "Another factor" if place else "such as Temperature", column)
        self.values = ValuesEditor(what, factor.column, is_new=True)
        self.values.put_factor(factor)
        self.inputs = (self.name, self.unit, *self.values.inputs)
        self.layout = across(self.name, self.unit, self.values, grow=[self.values])

    @property
    def is_begun(self) -> bool:
        return bool(self.header[0]) or self.values.factor.is_stated


class ResultRow(NamedRow):
    def __init__(self, place: int, goal: Goal, column: Column | None = None) -> None:
        what = f"Result {place + 1}"
        super().__init__(what, "Another result" if place else "such as Yield", column)
        self.goal = own = GoalRow(Column(what, "number", np.empty(0)), goal)
        limits = ("at least", own.low, "at most", own.high)
        self.inputs = (self.name, self.unit, own.kind, own.value, own.low, own.high)
        self.layout = across(self.name, self.unit, own.kind, own.value, None, *limits)
        if goal.kind != "value":
            own.value.hide()

    def goal_for(self, column: Column) -> Goal:
        self.goal.column = column
        return self.goal.goal()
