"""Tell it what you know: the one place for what the table cannot say about a result."""

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from engine.base import InputError
from engine.base.phrases import shorten
from engine.project.project import Project
from gui.dialogs.ask import Form
from gui.dialogs.knowledge.bounds import BoundsSection
from gui.dialogs.knowledge.direction import DirectionSection
from gui.dialogs.knowledge.estimate import EstimateSection
from gui.dialogs.knowledge.noise import NoiseSection
from gui.dialogs.knowledge.related import RelatedSection
from gui.dialogs.knowledge.section import Section
from gui.state.document import Document

TITLE = "Tell it what you know"
SECTIONS: tuple[type[Section], ...] = (
    RelatedSection,
    DirectionSection,
    EstimateSection,
    NoiseSection,
    BoundsSection,
)


def sections_for(project: Project) -> list[type[Section]]:
    if project.target is None:
        return []
    return [kind for kind in SECTIONS if kind.suits(project)]


class Knowledge(Form):
    """A tab for each section that suits the table. OK applies them all as one edit."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        self._document, project = document, document.project
        self._tabs, pages = QTabBar(expanding=False, usesScrollButtons=False), QStackedWidget()
        about = f" about {shorten(project.target.name)}" if project.target else ""
        super().__init__(parent, TITLE + about, pages)
        self.setMinimumWidth(600)
        self.rows.addRow(self._tabs)
        self._tabs.setAccessibleName("Kinds of knowledge")
        self._tabs.currentChanged.connect(pages.setCurrentIndex)
        self._sections = [kind(project) for kind in sections_for(project)]
        for section in self._sections:
            pages.addWidget(section)
            self._tabs.addTab(section.title)

    def turn_to(self, kind: type[Section]) -> Section:
        place = [type(section) for section in self._sections].index(kind)
        self._tabs.setCurrentIndex(place)
        return self._sections[place]

    def apply(self) -> None:
        project = self._document.project
        for section in self._sections:
            try:
                project = section.applied(project)
            except InputError:
                self.turn_to(type(section))
                raise
        self._document.put(TITLE, project)


def edit_knowledge(parent: QWidget, document: Document, first: type[Section] | None = None) -> None:
    form = Knowledge(parent, document)
    if first is not None:
        form.turn_to(first)
    form.run(form.apply)
