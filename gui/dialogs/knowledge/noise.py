"""How precise the measurements are."""

from engine.base import InputError
from engine.project.project import Project
from gui.dialogs.knowledge.page import KnowledgePage
from gui.dialogs.role_choice import RoleChoice
from gui.widgets import NumberField, across


class NoisePage(KnowledgePage):
    title = "Noise"
    purpose = (
        "How far a repeat of a measurement usually differs. Precise rows then count for more, "
        "and plots show error bars."
    )

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.column = RoleChoice("Noise column", project, "noise", "None: use repeats, or fit it")
        self.deviation = NumberField("Noise", "none")
        self.deviation.put(project.response.noise)
        self.rows.addRow("&Noise column", self.column)
        self.rows.addRow("or one standard deviation", across(self.deviation, self.unit, None))

    def applied(self, project: Project) -> Project:
        deviation = self.deviation.value
        if deviation is not None and (deviation <= 0 or self.column.value is not None):
            raise InputError("Give either a noise column, or one standard deviation above zero.")
        return self.column.applied(project).with_response(noise=deviation)
