"""What is wanted of each result, and its spec limits."""

from collections.abc import Iterable

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from engine.base import InputError
from engine.base.limits import MAX_CLASSES
from engine.edits.goals import set_goals
from engine.edits.result_formulas import read_formula, with_result_formula
from engine.planning.goals import Goal
from engine.study.planning import goals_of
from engine.study.study import Study
from engine.table.curves import curve_of
from engine.table.table import Column
from gui.dialogs.ask import Form
from gui.dialogs.curve_goals import CurveRows
from gui.dialogs.goal_rows import (
    HIGH,
    KIND,
    LOW,
    NAME,
    WEIGHT,
    ClassGoalRow,
    GoalRow,
    Row,
    classes_of,
)
from gui.state.document import Document
from gui.state.session import Session
from gui.widgets import Choice, Text, across, boxed, button, down, scrolling

MOST_OFFERED = 200  # other columns


class GoalsForm(Form):
    def __init__(self, parent: QWidget, document: Document, studies: Iterable[Study] = ()) -> None:
        """`studies` tell which results are curves, and how far those were measured."""
        self._curves = {s.data.target.id: s.data for s in studies if s.data.samples.has_curves}
        self._document, self._grid, project = document, QGridLayout(), document.project
        self._project = project  # with a column for each formula added here
        self.goal_rows: dict[str, Row | CurveRows] = {}
        self.more = Choice("Add another result", width=22)
        self.formula = QLineEdit()
        self.formula.setAccessibleName("Formula of results")
        self.formula.setPlaceholderText("or a formula of results, as A + B")
        self.add = button("Add", self._add_formula, "Give this formula a goal or a limit")
        advice = "Suggestions improve on the goals while keeping every result within its limits."
        adding = across(self.more, self.formula, self.add, grow=[self.formula])
        listed = down(boxed(self._grid), adding, None)
        listed.setContentsMargins(10, 10, 10, 10)
        super().__init__(parent, "Goals and limits", scrolling(listed), Text(advice, "muted"))
        self._grid.setContentsMargins(0, 0, 0, 6)
        self._grid.setColumnStretch(0, 1)
        titles = {NAME: "Result", KIND: "Goal", LOW: "At least", HIGH: "At most", WEIGHT: "Weight"}
        for place, title in titles.items():
            self._grid.addWidget(Text(title, "muted", wrap=False), 0, place)
        goals = goals_of(project)
        for column in dict.fromkeys([*project.modelled, *project.results]):
            if self._can_be_result(column):
                self._add(column, goals.get(column.id, Goal()))
        self.more.chosen.connect(self._add_chosen)
        self._offer_others()
        self.resize(760, min(196 + 34 * self._grid.rowCount(), 560))

    @staticmethod
    def _can_be_result(column: Column) -> bool:
        is_labelled = column.kind == "category" and len(classes_of(column)) <= MAX_CLASSES
        return column.kind == "number" or is_labelled

    def _add(self, column: Column, goal: Goal) -> None:
        column = self._project.whole(column)
        row: Row | CurveRows
        if column.id in self._curves:
            is_default = goal != self._project.goals.get(column.id, Goal())
            row = CurveRows(column, goal, self._curves[column.id], is_default=is_default)
        else:
            row = GoalRow(column, goal) if column.is_numeric else ClassGoalRow(column, goal)
        self.goal_rows[column.name] = row
        row.place(self._grid)

    def _offer_others(self) -> None:
        """The last columns first, since results mostly follow the factors."""
        table = self._project.table
        columns = [c for c in table.without_spectra[::-1] if not curve_of(table, c.id)][
            :MOST_OFFERED
        ]
        others = [c for c in columns if c.name not in self.goal_rows and self._can_be_result(c)]
        self.more.offer([("Add another result…", None), *((c.title, c.id) for c in others)])
        self.more.setCurrentIndex(0)

    def _add_chosen(self) -> None:
        if self.more.value is not None:
            self._add(column := self._project.table.column(self.more.value), Goal())
            self._offer_others()
            self._focus(column)

    def _add_formula(self) -> None:
        try:
            formula = read_formula(self._project.table, self.formula.text())
            self._project, column = with_result_formula(self._project, formula)
        except InputError as error:
            self.problem.say(str(error))
            return
        self.problem.say("")
        self.formula.clear()
        if column.name not in self.goal_rows:
            self._add(column, Goal())
        self._offer_others()
        self._focus(column)

    def _focus(self, column: Column) -> None:
        if isinstance(row := self.goal_rows[column.name], Row):
            row.kind.setFocus()

    def accept(self) -> None:
        """A formula that is typed but not added yet has no limit, so it gets its row first."""
        if self.formula.text().strip():
            self._add_formula()
        else:
            super().accept()

    def apply(self) -> None:
        goals = {row.column.id: row.goal() for row in self.goal_rows.values()}
        if not any(goal.is_set for goal in goals.values()):
            raise InputError("Give some result a goal or a limit.")
        self._document.put("Change the goals", set_goals(self._project, goals))


def edit_goals(parent: QWidget, session: Session) -> None:
    form = GoalsForm(parent, session.document, session.studies.values())
    form.run(form.apply)
