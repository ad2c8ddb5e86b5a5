"""The factors and conditions that the result only rises, or only falls, with."""

from PySide6.QtWidgets import QFormLayout

from engine.base.phrases import shorten
from engine.edits.monotone import may_have_direction, set_direction
from engine.project.project import Project
from gui.dialogs.knowledge.page import KnowledgePage
from gui.widgets import Choice, Text, across, scrolling

DIRECTIONS = [
    ("May go either way", 0),
    ("Only rises, or levels off", 1),
    ("Only falls, or levels off", -1),
]
MOST_OFFERED = 200


class DirectionPage(KnowledgePage):
    title = "Rises or falls"
    purpose = (
        "What does the result do as each of these goes up? Say only what holds at any setting of "
        "the others. Predictions then obey it, and a finding tells you if the runs disagree."
    )

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.choices: dict[int, Choice] = {}  # by column id
        lines = QFormLayout()
        for place, (own, name) in enumerate(may_have_direction(project).items()):
            sign = project.response.direction(own)
            if sign or place < MOST_OFFERED:
                choice = self.choices[own] = Choice(f"As {name} goes up", DIRECTIONS, 20)
                choice.pick(sign)
                lines.addRow(Text(shorten(name, 40), wrap=False), across(choice, None))
        self.rows.addRow(scrolling(lines))

    @staticmethod
    def suits(project: Project) -> bool:
        return bool(may_have_direction(project))

    def applied(self, project: Project) -> Project:
        for own, choice in self.choices.items():
            project = set_direction(project, own, choice.value)
        return project
