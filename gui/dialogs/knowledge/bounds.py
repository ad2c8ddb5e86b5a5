"""The values that the result can physically take."""

import math
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox

from engine.base.phrases import figure
from engine.project.natural_bounds import UNBOUNDED, natural_bounds
from engine.project.project import Project
from gui.dialogs.knowledge.page import KnowledgePage
from gui.widgets import NumberField, across


class BoundsPage(KnowledgePage):
    title = "Possible values"
    purpose = "No prediction or interval will pass these, such as 0 and 100 for a yield in %."

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.lowest = NumberField("Lowest possible", "none")
        self.highest = NumberField("Highest possible", "none")
        self.lowest.put(project.options.lower)
        self.highest.put(project.options.upper)
        self.rows.addRow("From", across(self.lowest, "to", self.highest, self.unit, None))
        self.natural = QCheckBox()
        self.natural.setChecked(project.options.natural_bounds)
        lower, upper = natural_bounds(project.target) if project.target else UNBOUNDED
        if math.isfinite(lower):
            end = f"to {figure(upper, 6)}" if math.isfinite(upper) else "or more"
            self.natural.setText(f"Otherwise assume {figure(lower, 6)} {end}, if the values agree")
            self.rows.addRow("", self.natural)

    def applied(self, project: Project) -> Project:
        options = replace(
            project.options,
            lower=self.lowest.value,
            upper=self.highest.value,
            natural_bounds=self.natural.isChecked(),
        )
        return project.with_response(options=options)
