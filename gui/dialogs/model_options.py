"""What the user knows about the target, and how the model is tested."""

import math
from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from engine.base import InputError
from engine.base.phrases import figure, shorten
from engine.edits import columns
from engine.edits.roles import release_role, set_role
from engine.numerics.kernels import KERNELS
from engine.project.forms import structure_columns
from engine.project.natural_bounds import UNBOUNDED, natural_bounds
from engine.project.project import Project
from engine.project.response import HoldOut
from engine.table.table import Role
from gui.dialogs.ask import Form
from gui.state.document import Document
from gui.widgets import Choice, NumberField, Text, across, counter

SCALES = [("Whichever predicts better", "auto"), ("Linear", "linear"), ("Logarithmic", "log")]


def _holder(project: Project, role: Role) -> int | None:
    return next((column.id for column in project.columns_as(role)), None)


def _column_choice(project: Project, role: Role, nothing: str, numeric: bool = False) -> Choice:
    others = [
        c for c in project.table.columns if c.id != project.shown and (c.is_numeric or not numeric)
    ]
    items = [
        (f"The mean of each {c.name}" if role == "baseline" and not c.is_numeric else c.title, c.id)
        for c in others
    ]
    choice = Choice(role, [(nothing, None), *items], 28)
    choice.pick(_holder(project, role))
    return choice


def _natural_caption(project: Project) -> str:
    lower, upper = natural_bounds(project.target) if project.target else UNBOUNDED
    where = figure(lower, 6) + (f" to {figure(upper, 6)}" if math.isfinite(upper) else " or more")
    return f"Otherwise assume {where}, if the values agree" if math.isfinite(lower) else ""


def _hold_outs(project: Project) -> Iterator[tuple[str, HoldOut | None]]:
    yield "Setting", None
    for column in structure_columns(project):
        yield f"{column.form.capitalize()} in {column.name}", HoldOut(column.id)
        if column.form == "molecule":
            yield f"Scaffold in {column.name}", HoldOut(column.id, by_scaffold=True)


class ModelOptions(Form):
    def __init__(self, parent: QWidget, document: Document) -> None:
        self._document, project = document, document.project
        of = f" for {shorten(project.target.name)}" if project.target else ""
        super().__init__(parent, f"Model settings{of}")
        options, shape = project.options, KERNELS[project.options.kernel].shape
        self.scale, self.formula = Choice("Scale", SCALES), QLineEdit()
        self.lowest, self.highest = (
            NumberField("Lowest possible", "none"),
            NumberField("Highest possible", "none"),
        )
        self.noise, self.shape = (
            NumberField("Noise", "none"),
            NumberField("Kernel shape", f"{shape.default:g}" if shape else ""),
        )
        self.line, self.standardize = (
            QCheckBox("Remove a straight-line trend first"),
            QCheckBox("Put the columns on one scale"),
        )
        self.doubt = QCheckBox("Lean less on rows that look like accidents")
        self.doubt.setChecked(options.doubt)
        self.folds, self.seed = (
            counter("Folds", options.folds, 2, 50),
            counter("Seed", options.seed, 0, 999_999),
        )
        self.inner = counter("Tuning folds", max(options.inner_folds, 1), 1, 20, "Leave one out")
        self.roles: dict[Role, Choice] = {
            "baseline": _column_choice(project, "baseline", "None"),
            "noise": _column_choice(project, "noise", "None: use repeats, or fit it", numeric=True),
            "time": _column_choice(project, "time", "No: folds are random", numeric=True),
        }
        self.natural = QCheckBox(_natural_caption(project))
        self.natural.setChecked(options.natural_bounds)
        self.scans = QCheckBox("Keep scans of one sample together")
        self.scans.setChecked(options.scans)
        self.curves = QCheckBox("Keep the rows of one time course together")
        self.curves.setChecked(options.curves)
        self.unseen = Choice("Test on a new", _hold_outs(project), 28)
        self.unseen.pick(project.response.hold_out)
        self.scale.pick(options.scale)
        self.formula.setPlaceholderText("such as 0.5 * [Dose] + 2")
        for field, value in (
            (self.lowest, options.lower),
            (self.highest, options.upper),
            (self.noise, project.response.noise),
            (self.shape, options.kernel_shape),
        ):
            field.put(value)
        self.line.setChecked(options.linear_baseline)
        self.standardize.setChecked(options.standardize)
        self._lay_out(project)

    def _lay_out(self, project: Project) -> None:
        add, target, shape = self.rows.addRow, project.target, KERNELS[project.options.kernel].shape
        if target is None or target.is_numeric:
            unit = target.unit if target else ""
            add(Text("What you know", bold=True))
            add("&Scale", self.scale)
            add("Possible values", across(self.lowest, "to", self.highest, unit, None))
            if self.natural.text():
                add("", self.natural)
            add("&Baseline: a cheap estimate", self.roles["baseline"])
            add("or a &formula for one", self.formula)
            add("", self.line)
            add("&Noise column", self.roles["noise"])
            add("or one standard deviation", across(self.noise, unit, None))
            if project.options.model == "auto":
                add("", self.doubt)
        add(Text("How it is tested", bold=True))
        add("F&olds", self.folds)
        add("", self.scans)
        add("", self.curves)
        if structure_columns(project):
            add("Test on &a new", self.unseen)
        add("&Test on later rows, by", self.roles["time"])
        add("Random s&eed", self.seed)
        if project.options.model == "textbook":
            add(Text("Textbook model", bold=True))
            add("", self.standardize)
            add("T&uning folds", self.inner)
            if shape:
                add(
                    f"Kernel shape {shape.symbol}",
                    across(self.shape, f"{shape.low:g} to {shape.high:g}", None),
                )

    def apply(self) -> None:
        project = old = self._document.project
        chosen = [choice.value for choice in self.roles.values() if choice.value is not None]
        if len(set(chosen)) < len(chosen):
            raise InputError("One column cannot have two roles.")
        has_column = self.roles["noise"].value is not None
        if self.noise.value is not None and (self.noise.value <= 0 or has_column):
            raise InputError("Give either a noise column, or one standard deviation above zero.")
        for role, choice in self.roles.items():
            if choice.value != _holder(old, role):
                project = (
                    release_role(project, role)
                    if choice.value is None
                    else set_role(project, [project.table.index_of_id[choice.value]], role)
                )
        if self.formula.text().strip():
            project = columns.add_formula(
                project, "Baseline", self.formula.text(), is_baseline=True
            )
        options = replace(
            old.options,
            scale=self.scale.value,
            lower=self.lowest.value,
            upper=self.highest.value,
            natural_bounds=self.natural.isChecked(),
            linear_baseline=self.line.isChecked(),
            scans=self.scans.isChecked(),
            curves=self.curves.isChecked(),
            doubt=self.doubt.isChecked(),
            folds=self.folds.value(),
            seed=self.seed.value(),
            standardize=self.standardize.isChecked(),
            inner_folds=0 if self.inner.value() == 1 else self.inner.value(),
            kernel_shape=self.shape.value,
        )
        self._document.put(
            "Change settings",
            project.with_response(
                options=options, noise=self.noise.value, hold_out=self.unseen.value
            ),
        )


def edit_settings(parent: QWidget, document: Document) -> None:
    form = ModelOptions(parent, document)
    form.run(form.apply)
