"""Editors of the values that one factor may take."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QStackedWidget, QWidget

from engine.base import InputError
from engine.base.phrases import listing
from engine.dataset import Field
from engine.domain.axis import FactorAxis
from engine.domain.values import Factor
from engine.project.factor_text import listed_factor, split_list
from gui.dialogs.ask import Form
from gui.dialogs.planning.ticks import Ticks
from gui.widgets import Choice, NumberField, across, boxed, button, caption, tip


def line_edit(name: str, hint: str) -> QLineEdit:
    made = QLineEdit()
    made.setAccessibleName(name)
    made.setPlaceholderText(hint)
    return made


class ValuesEditor(QWidget):
    """A range, a log range, a list or one fixed value. A new factor's list may hold words."""

    edited = Signal()

    def __init__(self, name: str, column: int, *, is_new: bool = False) -> None:
        super().__init__()
        self._column = column
        listed = "Levels" if is_new else "Values"
        kinds = [("Range", "range"), ("Log range", "log"), (listed, "list"), ("Fixed", "fixed")]
        self.kind, self._pages = Choice(f"{name}: kind", kinds, 8), QStackedWidget()
        self.low, self.high = NumberField(f"{name}: from", "from"), NumberField(f"{name}: to", "to")
        self.step = NumberField(f"{name}: step", "any")
        self.step.setToolTip(tip("Leave it blank to allow any value in the range"))
        hint = "such as Pd, Ni, Cu" if is_new else "such as 20, 40, 80"
        self.listed = line_edit(f"{name}: {listed.lower()}", hint)
        self.fixed = line_edit(f"{name}: fixed value", "the same in every run")
        self._pages.addWidget(boxed(across(self.low, "to", self.high, "step", self.step, None)))
        self._pages.addWidget(self.listed)
        self._pages.addWidget(self.fixed)
        self._pages.setFixedHeight(self.listed.sizeHint().height())
        self.setLayout(across(self.kind, self._pages, grow=[self._pages]))
        self.kind.currentIndexChanged.connect(
            lambda at: self._pages.setCurrentIndex(max(at - 1, 0))
        )
        self.kind.chosen.connect(self.edited)
        for number in (self.low, self.high, self.step):
            number.entered.connect(self.edited)
        for text in (self.listed, self.fixed):
            text.editingFinished.connect(self.edited)

    @property
    def inputs(self) -> tuple[QWidget, ...]:
        return (self.kind, self.low, self.high, self.step, self.listed, self.fixed)

    def put(self, axis: FactorAxis) -> None:
        own = Factor(self._column, axis.low, axis.high, axis.step, (), axis.is_log, axis.listed)
        self.put_factor(replace(own, listed=(axis.low,)) if axis.low == axis.high else own)

    def put_factor(self, factor: Factor) -> None:
        values = factor.levels or [f"{value:.10g}" for value in factor.listed]
        ranged = "log" if factor.is_log else "range"
        self.kind.pick("list" if values[1:] else "fixed" if values else ranged)
        self.low.put(factor.low)
        self.high.put(factor.high)
        self.step.put(factor.step, 6)  # only shown so: 10 min stays exactly a sixth of an hour
        self.listed.setText(("; " if ", " in "".join(values) else ", ").join(values))
        self.fixed.setText("" if values[1:] else "".join(values))

    @property
    def factor(self) -> Factor:
        if self.kind.value == "list":
            return listed_factor(self._column, self.listed.text())
        if self.kind.value == "fixed":
            return listed_factor(self._column, f"{self.fixed.text().replace(';', ',')};")
        for number in (self.low, self.high, self.step):
            number.commit()
        low, high, step = self.low.value, self.high.value, self.step.value
        return Factor(self._column, low, high, step, is_log=self.kind.value == "log")


class LevelsEditor(QPushButton):
    """Names the allowed levels of a category, and opens a list to choose them from."""

    edited = Signal()

    def __init__(self, field: Field) -> None:
        super().__init__(autoDefault=False)
        self._field, self._known, self._allowed = field, list(field.levels), list[str]()
        self.setStyleSheet("text-align: left")
        self.clicked.connect(self._choose)

    @property
    def inputs(self) -> tuple[QWidget, ...]:
        return (self,)

    def put(self, axis: FactorAxis) -> None:
        self._allow([self._field.levels[code] for code in axis.codes])

    @property
    def factor(self) -> Factor:
        return Factor(self._field.id, levels=tuple(self._allowed))

    def _allow(self, levels: list[str]) -> None:
        self._allowed = levels
        self._known = list(dict.fromkeys(self._known + levels))
        share = "All" if len(levels) == len(self._known) else f"{len(levels)} of"
        self.setText(caption(f"{share} {len(self._known)}: {listing(levels, 6)}", 50))
        self.setAccessibleName(f"{self._field.name}: levels, {self.text()}")

    def _choose(self) -> None:
        ticks, more = Ticks("Levels"), line_edit("Other levels", "Other levels, not yet tried")
        ticks.offer(self._known, self._allowed)
        every = button("All", lambda: ticks.tick_all(True))
        none = button("None", lambda: ticks.tick_all(False))
        form = Form(self, f"Levels of {self._field.name}", ticks, across(every, none, more))

        def apply() -> None:
            ticked = [self._known[line] for line in ticks.ticked]
            if not (levels := list(dict.fromkeys(ticked + split_list(more.text())))):
                raise InputError("Allow at least one level.")
            self._allow(levels)
            self.edited.emit()

        form.run(apply)
