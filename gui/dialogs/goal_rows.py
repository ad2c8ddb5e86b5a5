"""One line of the goals dialog: what is wanted of a number, or of classes."""

from dataclasses import replace

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from engine.base import InputError
from engine.base.phrases import shorten
from engine.dataset import Field
from engine.planning.goals import Goal, GoalKind
from engine.planning.grades import order_text, read_order, usual_order
from engine.table.table import Column
from gui.widgets import Choice, NumberField, Text, tip

GRADE_KINDS = [("Maximise", "max"), ("Minimise", "min")]
KINDS = [*GRADE_KINDS, ("Hit a value", "value")]
CLASS_KINDS = [("Find", "max"), ("Avoid", "min")]
LEARN = ("Learn the most", "learn")
# A row's choices that name no single class.
BY_ORDER: dict[str, GoalKind] = {"highest": "max", "lowest": "min"}
NAME, KIND, VALUE, LOW, HIGH, WEIGHT = range(6)  # the grid's columns


def classes_of(column: Column) -> list[str]:
    return [] if column.is_numeric else sorted(set(column.values.tolist()) - {""})


def _keeping_its_room(widget: QWidget) -> None:
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


class Row:
    """What the rows of numbers and of classes share."""

    def __init__(self, column: Column, goal: Goal) -> None:
        self.column, self._before = column, goal
        self.kind = Choice(f"Goal for {column.name}", width=12)
        self.weight = NumberField(f"Weight of {column.name}", "1", 4)
        self.weight.setToolTip(tip("How much this goal counts against the others"))
        self.weight.put(None if goal.weight == 1 else goal.weight)

    def place(self, grid: QGridLayout) -> None:
        line = grid.rowCount()
        grid.addWidget(self._label(), line, NAME)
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
            timed, unit = self._before.timed, self._before.axis_unit  # while a curve has no model
            return replace(self._goal(), weight=weight, timed=timed, axis_unit=unit)
        except InputError as error:
            name = self.column.name
            raise InputError(str(error) if name in str(error) else f"{name}: {error}") from None

    def _label(self) -> QWidget:
        return Text(shorten(self.column.title, 30), wrap=False)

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


class GoalRow(Row):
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


class ClassGoalRow(Row):
    """With an order, on a line of its own, the classes are grades."""

    def __init__(self, column: Column, goal: Goal) -> None:
        super().__init__(column, goal)
        name, self._classes = column.name, classes_of(column)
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
