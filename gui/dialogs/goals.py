"""What is wanted of each result, and its spec limits."""

from dataclasses import replace

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from engine.base import InputError
from engine.base.limits import MAX_CLASSES
from engine.base.phrases import shorten
from engine.dataset import Field
from engine.edits.goals import set_goals
from engine.edits.result_formulas import read_formula, with_result_formula
from engine.planning.goals import Goal, GoalKind
from engine.planning.grades import order_text, read_order, usual_order
from engine.study.planning import goals_of
from engine.table.table import Column
from gui.dialogs.ask import Form
from gui.state.document import Document
from gui.widgets import Choice, NumberField, Text, across, boxed, button, down, scrolling, tip

GRADE_KINDS = [("Maximise", "max"), ("Minimise", "min")]
KINDS = [*GRADE_KINDS, ("Hit a value", "value")]
CLASS_KINDS = [("Find", "max"), ("Avoid", "min")]
LEARN = ("Learn the most", "learn")
# A row's choices that name no single class.
BY_ORDER: dict[str, GoalKind] = {"highest": "max", "lowest": "min"}
MOST_OFFERED = 200  # other columns
NAME, KIND, VALUE, LOW, HIGH, WEIGHT = range(6)  # the grid's columns


def _classes(column: Column) -> list[str]:
    return [] if column.is_numeric else sorted(set(column.values.tolist()) - {""})


def _keeping_its_room(widget: QWidget) -> None:
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


class _Row:
    """What the rows of numbers and of classes share."""

    def __init__(self, column: Column, goal: Goal) -> None:
        self.column = column
        self.kind = Choice(f"Goal for {column.name}", width=12)
        self.weight = NumberField(f"Weight of {column.name}", "1", 4)
        self.weight.setToolTip(tip("How much this goal counts against the others"))
        self.weight.put(None if goal.weight == 1 else goal.weight)

    def place(self, grid: QGridLayout) -> None:
        line = grid.rowCount()
        grid.addWidget(Text(shorten(self.column.title, 30), wrap=False), line, NAME)
        for place, part in enumerate([self.kind, *self._parts(), self.weight], KIND):
            grid.addWidget(part, line, place)
            _keeping_its_room(part)
        self.kind.currentIndexChanged.connect(self._show_weight)
        self._show_weight()
        self._adapt()

    def goal(self) -> Goal:
        self.weight.commit()
        weight = 1.0 if self.weight.value is None else self.weight.value
        try:
            return replace(self._goal(), weight=weight)
        except InputError as error:
            name = self.column.name
            raise InputError(str(error) if name in str(error) else f"{name}: {error}") from None

    def _show_weight(self) -> None:
        self.weight.setVisible(self.kind.value not in ("", "learn"))

    def _adapt(self) -> None:
        """Show what the chosen goal needs."""
        raise NotImplementedError

    def _parts(self) -> list[QWidget]:
        """For the value and the two limits."""
        raise NotImplementedError

    def _goal(self) -> Goal:
        raise NotImplementedError


class GoalRow(_Row):
    """Of a number."""

    def __init__(self, column: Column, goal: Goal) -> None:
        super().__init__(column, goal)
        self.value = NumberField(f"Value of {column.name} to hit")
        self.low = NumberField(f"{column.name} at least", "no limit")
        self.high = NumberField(f"{column.name} at most", "no limit")
        self.kind.offer([("Limits only", ""), *KINDS, LEARN])
        self.kind.pick(goal.kind)
        self.value.put(goal.value if goal.kind == "value" else None)
        self.low.put(goal.low)
        self.high.put(goal.high)
        self.kind.currentIndexChanged.connect(self._adapt)

    def _parts(self) -> list[QWidget]:
        return [self.value, self.low, self.high]

    def _adapt(self) -> None:
        self.value.setVisible(self.kind.value == "value")

    def _goal(self) -> Goal:
        for entry in (self.value, self.low, self.high):
            entry.commit()
        if self.kind.value == "value" and self.value.value is None:
            raise InputError(f"Type the value of {self.column.name} to hit.")
        return Goal(self.kind.value, self.value.value or 0.0, "", self.low.value, self.high.value)


class ClassGoalRow(_Row):
    """With an order, on a line of its own, the classes are grades."""

    def __init__(self, column: Column, goal: Goal) -> None:
        super().__init__(column, goal)
        name, self._classes = column.name, _classes(column)
        self.wanted = Choice(f"Class of {name}", ((label, label) for label in self._classes), 8)
        self.low = Choice(f"{name} at least", width=7)
        self.high = Choice(f"{name} at most", width=7)
        self._grades = goal.grades(self._classes)
        self.order = QLineEdit(order_text(self._grades))
        self.order.setAccessibleName(f"Grades of {name}, lowest first")
        self.order.setPlaceholderText(f"If they have an order: {order_text(self._classes)}")
        self.order.setCursorPosition(0)
        self.order.textChanged.connect(self._follow_order)
        self._offer()
        by_order = {kind: choice for choice, kind in BY_ORDER.items()}
        is_graded = goal.is_graded(self._classes)
        self.kind.pick(by_order.get(goal.kind, goal.kind) if is_graded else goal.kind)
        self.wanted.pick(goal.wanted_among(self._classes))
        self.low.pick(goal.low_grade)
        self.high.pick(goal.high_grade)
        self.kind.currentIndexChanged.connect(self._adapt)

    def place(self, grid: QGridLayout) -> None:
        super().place(grid)
        line = grid.rowCount()
        grid.addWidget(label := Text("Grades, lowest first", "muted", wrap=False), line, NAME)
        label.setIndent(14)
        grid.addWidget(self.order, line, KIND, 1, WEIGHT)

    def _parts(self) -> list[QWidget]:
        return [self.wanted, self.low, self.high]

    def _read_order(self) -> tuple[str, ...]:
        return read_order(self.order.text(), self.column.name, self._classes)

    def _follow_order(self) -> None:
        try:
            self._grades = self._read_order() or usual_order(self._classes)
        except InputError:  # half typed; OK will say what is wrong
            return
        self._offer()
        self._adapt()

    def _offer(self) -> None:
        kinds = [("No goal", ""), *CLASS_KINDS, LEARN]
        if self._grades:
            kinds[:1] = [("Limits only", ""), ("Maximise", "highest"), ("Minimise", "lowest")]
        self.kind.offer(kinds)
        for limit in (self.low, self.high):
            limit.offer([("no limit", ""), *((grade, grade) for grade in self._grades)])

    @property
    def _names_a_class(self) -> bool:
        return self.kind.value in ("max", "min")

    def _adapt(self) -> None:
        self.wanted.setVisible(self._names_a_class)
        for limit in (self.low, self.high):
            limit.setVisible(bool(self._grades) and not self._names_a_class)

    def _goal(self) -> Goal:
        order = self._read_order()
        if order == usual_order(self._classes):  # left unstated, it takes in new grades by itself
            order = ()
        if self._names_a_class:
            return Goal(self.kind.value, wanted=self.wanted.value or "", order=order)
        kind: GoalKind = BY_ORDER.get(self.kind.value, self.kind.value)
        goal = Goal(kind, order=order, low_grade=self.low.value, high_grade=self.high.value)
        if goal.has_grade_limits:
            goal.rank_limits(Field(self.column.name, levels=tuple(self._classes)))
        elif self.kind.value == "lowest" and not goal.is_graded(self._classes):
            return replace(goal, wanted=self._grades[-1])  # of two, avoid the higher
        return goal


class GoalsForm(Form):
    def __init__(self, parent: QWidget, document: Document) -> None:
        self._document, self._grid, project = document, QGridLayout(), document.project
        self._project = project  # with a column for each formula added here
        self.goal_rows: dict[str, _Row] = {}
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
        for column in dict.fromkeys([*project.modelled, *project.columns_as("result")]):
            if self._can_be_result(column):
                self._add(column, goals.get(column.id, Goal()))
        self.more.chosen.connect(self._add_chosen)
        self._offer_others()
        self.resize(760, min(196 + 34 * self._grid.rowCount(), 560))

    @staticmethod
    def _can_be_result(column: Column) -> bool:
        is_labelled = column.kind == "category" and len(_classes(column)) <= MAX_CLASSES
        return column.kind == "number" or is_labelled

    def _add(self, column: Column, goal: Goal) -> None:
        row = GoalRow(column, goal) if column.is_numeric else ClassGoalRow(column, goal)
        self.goal_rows[column.name] = row
        row.place(self._grid)

    def _offer_others(self) -> None:
        """The last columns first, since results mostly follow the factors."""
        columns = self._project.table.columns[::-1][:MOST_OFFERED]
        others = [c for c in columns if c.name not in self.goal_rows and self._can_be_result(c)]
        self.more.offer([("Add another result…", None), *((c.title, c.id) for c in others)])
        self.more.setCurrentIndex(0)

    def _add_chosen(self) -> None:
        if self.more.value is not None:
            self._add(column := self._project.table.column(self.more.value), Goal())
            self._offer_others()
            self.goal_rows[column.name].kind.setFocus()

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
        self.goal_rows[column.name].kind.setFocus()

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


def edit_goals(parent: QWidget, document: Document) -> None:
    form = GoalsForm(parent, document)
    form.run(form.apply)
