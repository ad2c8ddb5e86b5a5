"""The scale of the model, and how it is tested."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QWidget

from engine.base.phrases import shorten
from engine.numerics.kernels import KERNELS
from engine.project.forms import structure_columns
from engine.project.project import Project
from engine.project.response import HoldOut
from engine.project.substances import mixture_columns
from engine.study.hold_out import mixture_noun
from gui.dialogs.ask import Form
from gui.dialogs.role_choice import RoleChoice
from gui.state.document import Document
from gui.widgets import Choice, NumberField, Text, across, counter

SCALES = [("Whichever predicts better", "auto"), ("Linear", "linear"), ("Logarithmic", "log")]


def _hold_outs(project: Project) -> Iterator[tuple[str, HoldOut | None]]:
    yield "Setting", None
    parts, _ = mixture_columns(project)
    if parts:
        noun = mixture_noun(len(parts)).capitalize()
        held = project.response.hold_out
        # Any of its columns stands for the mixture.
        own = held.column if held and held.column in [c.id for c in parts] else parts[0].id
        yield f"{noun} of molecules", HoldOut(own)
        yield f"{noun} of scaffolds", HoldOut(own, by_scaffold=True)
    for column in (column for column in structure_columns(project) if column not in parts):
        yield f"{column.form.capitalize()} in {column.name}", HoldOut(column.id)
        if column.form == "molecule":
            yield f"Scaffold in {column.name}", HoldOut(column.id, by_scaffold=True)


class ModelOptions(Form):
    def __init__(self, parent: QWidget, document: Document) -> None:
        self._document, project = document, document.project
        of = f" for {shorten(project.target.name)}" if project.target else ""
        super().__init__(parent, f"Model settings{of}")
        options, shape = project.options, KERNELS[project.options.kernel].shape
        self.scale = Choice("Scale", SCALES)
        self.shape = NumberField("Kernel shape", f"{shape.default:g}" if shape else "")
        self.standardize = QCheckBox("Put the columns on one scale")
        self.doubt = QCheckBox("Lean less on rows that look like accidents")
        self.doubt.setChecked(options.doubt)
        self.folds, self.seed = (
            counter("Folds", options.folds, 2, 50),
            counter("Seed", options.seed, 0, 999_999),
        )
        self.inner = counter("Tuning folds", max(options.inner_folds, 1), 1, 20, "Leave one out")
        self.time = RoleChoice("Test on later rows", project, "time", "No: folds are random")
        self.scans = QCheckBox("Keep scans of one sample together")
        self.scans.setChecked(options.scans)
        self.curves = QCheckBox("Keep the rows of one time course together")
        self.curves.setChecked(options.curves)
        self.unseen = Choice("Test on a new", _hold_outs(project), 28)
        self.unseen.pick(project.response.hold_out)
        self.scale.pick(options.scale)
        self.shape.put(options.kernel_shape)
        self.standardize.setChecked(options.standardize)
        self._lay_out(project)

    def _lay_out(self, project: Project) -> None:
        add, target, shape = self.rows.addRow, project.target, KERNELS[project.options.kernel].shape
        if target is None or target.is_numeric:
            add("&Scale", self.scale)
            if project.options.model == "auto":
                add("", self.doubt)
        add(Text("How it is tested", bold=True))
        add("F&olds", self.folds)
        add("", self.scans)
        add("", self.curves)
        if structure_columns(project):
            add("Test on &a new", self.unseen)
        add("&Test on later rows, by", self.time)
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
        project = self.time.applied(self._document.project)
        options = replace(
            project.options,
            scale=self.scale.value,
            scans=self.scans.isChecked(),
            curves=self.curves.isChecked(),
            doubt=self.doubt.isChecked(),
            folds=self.folds.value(),
            seed=self.seed.value(),
            standardize=self.standardize.isChecked(),
            inner_folds=0 if self.inner.value() == 1 else self.inner.value(),
            kernel_shape=self.shape.value,
        )
        changed = project.with_response(options=options, hold_out=self.unseen.value)
        self._document.put("Change settings", changed)


def edit_settings(parent: QWidget, document: Document) -> None:
    form = ModelOptions(parent, document)
    form.run(form.apply)
