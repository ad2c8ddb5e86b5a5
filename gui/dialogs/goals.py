"""What is wanted of each result, and its spec limits."""

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.base import InputError
from engine.base.limits import MAX_CLASSES
from engine.base.phrases import shorten
from engine.edits.goals import set_goals
from engine.planning.goals import Goal
from engine.study.planning import goals_of
from engine.table.table import Column
from gui.dialogs.ask import Form
from gui.state.document import Document
from gui.widgets import Choice, NumberField, Text, across, boxed, down, scrolling

KINDS = [("Maximise", "max"), ("Minimise", "min"), ("Hit a value", "value")]
CLASS_KINDS = [("Find", "max"), ("Avoid", "min")]
LEARN = ("Learn the most", "learn")
MOST_OFFERED = 200  # other columns


def _classes(column: Column) -> list[str]:
    return [] if column.is_numeric else sorted(set(column.values.tolist()) - {""})


class GoalRow:
    def __init__(self, column: Column, goal: Goal) -> None:
        self.column, name, classes = column, column.name, _classes(column)
        kinds = [("No goal", ""), *CLASS_KINDS] if classes else [("Limits only", ""), *KINDS]
        self.kind = Choice(f"Goal for {name}", [*kinds, LEARN], 12)
        self.wanted = Choice(f"Class of {name}", ((label, label) for label in classes), 8)
        self.value = NumberField(f"Value of {name} to hit")
        self.low = NumberField(f"{name} at least", "no limit")
        self.high = NumberField(f"{name} at most", "no limit")
        self.kind.pick(goal.kind)
        self.wanted.pick(goal.wanted_among(classes))
        self.value.put(goal.value if goal.kind == "value" else None)
        self.low.put(goal.low)
        self.high.put(goal.high)
        self.kind.currentIndexChanged.connect(self._adapt)

    def place(self, grid: QGridLayout) -> None:
        line = grid.rowCount()
        grid.addWidget(Text(shorten(self.column.title, 30), wrap=False), line, 0)
        grid.addWidget(self.kind, line, 1)
        parts = [self.value, self.low, self.high] if self.column.is_numeric else [self.wanted]
        for place, part in enumerate(parts, 2):
            grid.addWidget(part, line, place)
        policy = self.value.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.value.setSizePolicy(policy)
        self._adapt()

    def _adapt(self) -> None:
        if self.column.is_numeric:
            self.value.setVisible(self.kind.value == "value")
        else:
            self.wanted.setEnabled(self.kind.value in ("max", "min"))

    def goal(self) -> Goal:
        for entry in (self.value, self.low, self.high):
            entry.commit()
        kind, name, value = self.kind.value, self.column.name, self.value.value
        if kind == "value" and value is None:
            raise InputError(f"Type the value of {name} to hit.")
        try:
            return Goal(
                kind, value or 0.0, self.wanted.value or "", self.low.value, self.high.value
            )
        except InputError as error:
            raise InputError(f"{name}: {error}") from None


class GoalsForm(Form):
    def __init__(self, parent: QWidget, document: Document) -> None:
        self._document, self._grid, project = document, QGridLayout(), document.project
        self.goal_rows: dict[str, GoalRow] = {}
        self.more = Choice("Add another result", width=22)
        advice = "Suggestions improve on the goals while keeping every result within its limits."
        listed = down(boxed(self._grid), across(self.more, None), None)
        listed.setContentsMargins(10, 10, 10, 10)
        super().__init__(parent, "Goals and limits", scrolling(listed), Text(advice, "muted"))
        self._grid.setContentsMargins(0, 0, 0, 6)
        self._grid.setColumnStretch(0, 1)
        for place, title in ((0, "Result"), (1, "Goal"), (3, "At least"), (4, "At most")):
            self._grid.addWidget(Text(title, "muted", wrap=False), 0, place)
        goals = goals_of(project)
        for column in dict.fromkeys([*project.modelled, *project.columns_as("result")]):
            if self._can_be_result(column):
                self._add(column, goals.get(column.id, Goal()))
        self.more.chosen.connect(self._add_chosen)
        self._offer_others()
        self.resize(600, min(230 + 34 * len(self.goal_rows), 560))

    @staticmethod
    def _can_be_result(column: Column) -> bool:
        is_labelled = column.kind == "category" and len(_classes(column)) <= MAX_CLASSES
        return column.kind == "number" or is_labelled

    def _add(self, column: Column, goal: Goal) -> None:
        self.goal_rows[column.name] = row = GoalRow(column, goal)
        row.place(self._grid)

    def _offer_others(self) -> None:
        """The last columns first, since results mostly follow the factors."""
        columns = self._document.project.table.columns[::-1][:MOST_OFFERED]
        others = [c for c in columns if c.name not in self.goal_rows and self._can_be_result(c)]
        self.more.offer([("Add another result…", None), *((c.title, c.id) for c in others)])
        self.more.setCurrentIndex(0)

    def _add_chosen(self) -> None:
        if self.more.value is not None:
            self._add(column := self._document.project.table.column(self.more.value), Goal())
            self._offer_others()
            self.goal_rows[column.name].kind.setFocus()

    def apply(self) -> None:
        goals = {row.column.id: row.goal() for row in self.goal_rows.values()}
        if not any(goal.is_set for goal in goals.values()):
            raise InputError("Give some result a goal or a limit.")
        self._document.put("Change the goals", set_goals(self._document.project, goals))


def edit_goals(parent: QWidget, document: Document) -> None:
    form = GoalsForm(parent, document)
    form.run(form.apply)
