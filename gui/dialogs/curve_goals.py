"""The lines of the goals dialog for a curve: one for each place, and one for a target curve."""

from dataclasses import replace

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from engine.base import InputError
from engine.base.phrases import shorten
from engine.dataset import Dataset
from engine.planning.curve_goals import listed_points, read_place, timed_goals
from engine.planning.goals import Goal
from engine.table.table import Column
from gui.dialogs.goal_rows import KIND, NAME, WEIGHT, GoalRow
from gui.widgets import Text, across, boxed, button, tip


class PlaceRow(GoalRow):
    def __init__(self, column: Column, goal: Goal, data: Dataset) -> None:
        super().__init__(column, goal)
        assert data.axis is not None
        self._data, self._unit = data, data.axis.unit
        self.at = QLineEdit("" if goal.at is None else f"{goal.at:.6g}")
        self.at.setAccessibleName(f"{data.axis.title} of this goal for {column.name}")
        self.at.setPlaceholderText(shorten(data.axis.name, 8))
        self.at.setFixedWidth(self.at.fontMetrics().horizontalAdvance("0") * 9)

    def _label(self) -> QWidget:
        name = Text(f"{shorten(self.column.title, 22)} at", wrap=False)
        parts = across(name, self.at, Text(self._unit, wrap=False), None)
        parts.setContentsMargins(0, 0, 0, 0)
        return boxed(parts)

    def _goal(self) -> Goal:
        goal = super()._goal()
        return replace(goal, at=read_place(self.at.text(), self._data)) if goal.is_set else goal


def _target_curve_and_rest(parts: list[Goal]) -> tuple[list[Goal], list[Goal]]:
    """A point of the target curve is a value to hit, with no limit or weight of its own."""
    aims = [part for part in parts if part == Goal("value", part.value, at=part.at)]
    return aims, [part for part in parts if part not in aims]


class CurveRows:
    def __init__(self, column: Column, goal: Goal, data: Dataset, *, is_default: bool) -> None:
        """A goal that `is_default` was chosen by nobody, and gives way to those that are."""
        assert data.axis is not None
        self.column, self._data, self._axis = column, data, data.axis
        parts, whole = timed_goals(goal, data.axis), replace(goal, timed=(), axis_unit="")
        # In rows the axis is a column, which a goal that names no place leaves free to be set.
        self.whole = None if data.axis.is_axis else GoalRow(column, whole)
        if data.axis.is_axis and whole.is_set:
            parts.append(replace(whole, at=data.axis.at))
        aims, others = _target_curve_and_rest(parts)
        self.places = [PlaceRow(column, part, data) for part in others or [Goal()]]
        self.target = QLineEdit(", ".join(f"{aim.value:.10g} at {aim.at:.6g}" for aim in aims))
        self.target.setAccessibleName(f"Target curve of {column.name}")
        self.target.setPlaceholderText("values to hit, as 20 at 2, 50 at 8, 90 at 20")
        self.target.setToolTip(tip(f"Each is a value of {column.title} at a {data.axis.title}"))
        self.more = button("Add a point", self._add, "Give the curve a goal or a limit elsewhere")
        self._default = (self.whole or self.places[0]) if is_default else None
        if self._default:
            self._default.kind.chosen.connect(self._keep_default)
        self.target.textChanged.connect(self._drop_default)
        if self.whole:  # any place that is named fixes the axis, and so changes its meaning
            self.places[0].at.textChanged.connect(self._drop_default)

    def place(self, grid: QGridLayout) -> None:
        if self.whole:
            self.whole.place(grid)
        self._grid, line = grid, grid.rowCount()
        grid.addWidget(
            Text(f"{shorten(self.column.name, 22)}: target curve", wrap=False), line, NAME
        )
        grid.addWidget(self.target, line, KIND, 1, WEIGHT - KIND - 1)
        grid.addWidget(self.more, line, WEIGHT - 1, 1, 2)
        for row in self.places:
            row.place(grid)

    def goal(self) -> Goal:
        parts = [part for row in self.places if (part := row.goal()).is_set]
        places = [part.at for part in parts]
        if len(set(places)) < len(places):
            raise InputError(f"{self.column.name} has two lines at one {self._axis.name}.")
        goal = self.whole.goal() if self.whole else Goal()
        for part in parts:
            goal = goal.with_part(part)
        for value, place in listed_points(self.target.text()):
            part = goal.part_at(read_place(place, self._data))
            goal = goal.with_part(replace(part, kind="value", value=self._data.target.read(value)))
        return replace(goal, axis_unit=self._axis.unit if goal.timed else "")

    def _add(self) -> None:
        self.places.append(row := PlaceRow(self.column, Goal(), self._data))
        row.place(self._grid)
        if self.whole:
            row.at.textChanged.connect(self._drop_default)
        row.at.setFocus()

    def _keep_default(self) -> None:
        self._default = None

    def _drop_default(self) -> None:
        if self._default:
            self._default.kind.pick("")
