"""Tell it what you know: the one place for what the table cannot say about a result."""

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from engine.base import InputError
from engine.base.phrases import shorten
from engine.project.project import Project
from gui.dialogs.ask import Form
from gui.dialogs.knowledge.bounds import BoundsPage
from gui.dialogs.knowledge.direction import DirectionPage
from gui.dialogs.knowledge.estimate import EstimatePage
from gui.dialogs.knowledge.noise import NoisePage
from gui.dialogs.knowledge.page import KnowledgePage
from gui.dialogs.knowledge.related import RelatedPage
from gui.state.document import Document

TITLE = "Tell it what you know"
PAGES: tuple[type[KnowledgePage], ...] = (
    RelatedPage,
    DirectionPage,
    EstimatePage,
    NoisePage,
    BoundsPage,
)


def sections_for(project: Project) -> list[type[KnowledgePage]]:
    if project.target is None:
        return []
    return [kind for kind in PAGES if kind.suits(project)]


class Knowledge(Form):
    """A tab for each page that suits the table. OK applies them all as one edit."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        self._document, project = document, document.project
        self._tabs, stack = QTabBar(expanding=False, usesScrollButtons=False), QStackedWidget()
        about = f" about {shorten(project.target.name)}" if project.target else ""
        super().__init__(parent, TITLE + about, stack)
        self.setMinimumWidth(600)
        self.rows.addRow(self._tabs)
        self._tabs.setAccessibleName("Kinds of knowledge")
        self._tabs.currentChanged.connect(stack.setCurrentIndex)
        self._pages = [kind(project) for kind in sections_for(project)]
        for page in self._pages:
            stack.addWidget(page)
            self._tabs.addTab(page.title)

    def turn_to(self, kind: type[KnowledgePage]) -> KnowledgePage:
        place = [type(page) for page in self._pages].index(kind)
        self._tabs.setCurrentIndex(place)
        return self._pages[place]

    def apply(self) -> None:
        project = self._document.project
        for page in self._pages:
            try:
                project = page.applied(project)
            except InputError:
                self.turn_to(type(page))
                raise
        self._document.put(TITLE, project)


def edit_knowledge(
    parent: QWidget, document: Document, first: type[KnowledgePage] | None = None
) -> None:
    form = Knowledge(parent, document)
    if first is not None:
        form.turn_to(first)
    form.run(form.apply)
