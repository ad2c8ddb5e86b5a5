"""The common panes as tabs, and the rest one click away. A pane is built when first shown."""

from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QStackedWidget, QTabBar

from engine.analysis.findings.finding import Finding
from gui.panes import PANES
from gui.panes.base import Pane
from gui.state.session import Session
from gui.widgets import Card, across, action, down


class PaneTabs(Card):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._built = session, dict[str, Pane]()
        self._kinds = {kind.topic: kind for kind in PANES}
        self._common = [kind for kind in PANES if kind.is_common]
        self.tabs, self._stack, self.more = (
            QTabBar(drawBase=False, expanding=False),
            QStackedWidget(),
            QPushButton("More ▾"),
        )
        self.tabs.setAccessibleName("Panes")
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stack.setMinimumSize(520, 260)
        for title in (*(kind.title for kind in self._common), ""):
            self.tabs.addTab(title)
        self.tabs.setTabVisible(len(self._common), False)
        self.more.setMenu(menu := QMenu(self))
        for kind in PANES:
            if not kind.is_common:
                action(menu, kind.title, partial(self.show_pane, kind.topic))
        self.hold(
            down(across(self.tabs, self.more, grow=[self.tabs]), self._stack, grow=[self._stack])
        )
        self.tabs.currentChanged.connect(lambda index: self.show_pane(self.tabs.tabData(index)))
        for index, kind in enumerate(self._common):
            self.tabs.setTabData(index, kind.topic)
        session.document.opened.connect(lambda: self.show_pane(PANES[0].topic))
        session.document.changed.connect(self._offer)
        self.show_pane(PANES[0].topic)
        self._offer()

    @property
    def current(self) -> Pane:
        pane = self._stack.currentWidget()
        assert isinstance(pane, Pane)
        return pane

    def show_pane(self, topic: str) -> Pane:
        kind = self._kinds[topic]
        if topic not in self._built:
            self._built[topic] = kind(self._session)
            self._built[topic].referred.connect(self.refer)
            self._stack.addWidget(self._built[topic])
        index = self._common.index(kind) if kind.is_common else len(self._common)
        self.tabs.setTabText(index, kind.title)
        self.tabs.setTabData(index, topic)
        self.tabs.blockSignals(True)
        self.tabs.setTabVisible(index, True)
        self.tabs.setCurrentIndex(index)
        self.tabs.blockSignals(False)
        self._stack.setCurrentWidget(self._built[topic])
        return self._built[topic]

    def refer(self, subject: str | Finding) -> None:
        if isinstance(subject, str):
            self.show_pane(subject)
            return
        self.show_pane(subject.topic).point_out(subject)
        if subject.row_ids:
            self._session.selection.select(subject.row_ids[:1])

    def _offer(self) -> None:
        project = self._session.document.project
        if not self.current.suits(project):
            self.show_pane(PANES[0].topic)
        for index, kind in enumerate(self._common):
            if self.tabs.isTabVisible(index) != kind.suits(project):
                self.tabs.setTabVisible(index, kind.suits(project))
