"""A cheap estimate of the result: a column, a formula or a straight line."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QLineEdit

from engine.base import InputError
from engine.edits.columns import add_formula
from engine.project.project import Project
from gui.dialogs.knowledge.page import KnowledgePage
from gui.dialogs.role_choice import RoleChoice


class EstimatePage(KnowledgePage):
    title = "A cheap estimate"
    purpose = (
        "A simulation, a rule of thumb or a quick test that you will also have for new runs. "
        "It may be on another scale: the model learns the slope, and what the estimate misses."
    )

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.column = RoleChoice("Cheap estimate", project, "baseline", "None")
        self.formula = QLineEdit(placeholderText="such as 0.5 * [Dose] + 2")
        self.line = QCheckBox("Remove a straight-line trend first")
        self.line.setChecked(project.options.linear_baseline)
        self.rows.addRow("&Baseline column", self.column)
        self.rows.addRow("or a &formula for one", self.formula)
        self.rows.addRow("", self.line)

    def applied(self, project: Project) -> Project:
        formula = self.formula.text().strip()
        if formula and self.column.value not in (None, project.response.baseline):
            raise InputError("Give either a baseline column, or a formula for one.")
        project = self.column.applied(project)
        if formula:
            project = add_formula(project, "Baseline", formula, is_baseline=True)
        options = replace(project.options, linear_baseline=self.line.isChecked())
        return project.with_response(options=options)
