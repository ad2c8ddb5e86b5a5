"""One kind of knowledge, as a page of the dialog."""

from PySide6.QtWidgets import QFormLayout, QWidget

from engine.project.project import Project
from gui.widgets import Text, down


class KnowledgePage(QWidget):
    """Shows what a project holds, in `rows`, and changes nothing until it is `applied`."""

    title: str  # of its tab
    purpose: str  # a sentence or two above the fields

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.unit = project.target.unit if project.target else ""
        self.rows = QFormLayout()
        self.setAccessibleName(self.title)
        self.setLayout(layout := down(Text(self.purpose, "muted"), self.rows, grow=[self.rows]))
        layout.setSpacing(10)

    @staticmethod
    def suits(project: Project) -> bool:
        return project.target is not None and project.target.is_numeric

    def applied(self, project: Project) -> Project:
        """With what was entered. Raises `InputError` to keep the dialog open at this page."""
        raise NotImplementedError
