"""The user's questions as tabs, each over a row of its panes. A pane is built when first shown."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QTabBar

from engine.findings.finding import Finding
from engine.project.runs import awaiting
from gui.panes import PANES, QUESTIONS
from gui.panes.base import Pane
from gui.state.session import Session
from gui.widgets import Card, Corner, across, down

BUILD_AHEAD_MS = 300


class _Tabs(QTabBar):
    def __init__(self, name: str) -> None:
        super().__init__(drawBase=False, expanding=False, elideMode=Qt.TextElideMode.ElideRight)
        self.setAccessibleName(name)

    def offer(self, titles: Sequence[str], current: str) -> None:
        with QSignalBlocker(self):
            if list(titles) != [self.tabText(index) for index in range(self.count())]:
                while self.count():
                    self.removeTab(0)
                for title in titles:
                    self.addTab(title)
            self.setCurrentIndex(titles.index(current))


class PaneTabs(Card):
    suspected = Signal(int, str)  # a row's id and a column's name
    turned = Signal()  # another pane is on show
    reshaped = Signal()  # its contents have changed, and may need another height

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._built = session, dict[str, Pane]()
        self._kinds = {kind.topic: kind for kind in PANES}
        self._last: dict[str, type[Pane]] = {}  # by question, the pane where the user left it
        self.questions, self.tabs = _Tabs("Questions"), _Tabs("Panes")
        self.questions.setObjectName("questions")
        self._stack = QStackedWidget()
        self._stack.setObjectName("page")
        self._scroller = QScrollArea()
        self._scroller.setWidget(self._stack)
        self._scroller.setMinimumSize(520, 220)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.viewport().installEventFilter(self)
        self.corner = Corner()
        top = across(self.questions, self.corner, grow=[self.questions])
        (bars := down(top, self.tabs)).setSpacing(1)
        self.hold(down(bars, self._scroller, grow=[self._scroller]))
        self.questions.currentChanged.connect(lambda index: self.ask(self.questions.tabText(index)))
        self.tabs.currentChanged.connect(
            lambda index: self.show_pane(self._offered(self.question)[index].topic)
        )
        session.document.opened.connect(self._reset)
        # Before the panes hear of it, so that one which is about to leave starts no work.
        session.changed.connect(self._follow)
        # Choosing a result turns to this pane, so it is built while the user is choosing.
        QTimer.singleShot(BUILD_AHEAD_MS, self, lambda: self._build("fit"))
        self._reset()

    @property
    def current(self) -> Pane:
        pane = self._stack.currentWidget()
        assert isinstance(pane, Pane)
        return pane

    @property
    def question(self) -> str:
        return next(name for name, kinds in QUESTIONS.items() if type(self.current) in kinds)

    @property
    def needed_height(self) -> int:
        """In less, the pane on show scrolls."""
        return self._least_height(self._scroller.width()) + self.height() - self._scroller.height()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, Pane):
            if event.type() == QEvent.Type.LayoutRequest:
                self.reshaped.emit()
                self._size_pane()
        elif event.type() == QEvent.Type.Resize:
            self._size_pane()
        return False

    def _least_height(self, width: int) -> int:
        """In less, the parts of the pane on show would be drawn over one another."""
        layout = self.current.layout()
        assert layout is not None
        return max(layout.minimumSize().height(), layout.minimumHeightForWidth(width))

    def _size_pane(self) -> None:
        """Left to Qt, every pane would be as tall as the tallest would like to be."""
        room = self._scroller.maximumViewportSize()
        if self._least_height(room.width()) <= room.height():
            self._stack.resize(room)
            return
        width = room.width() - self._scroller.verticalScrollBar().sizeHint().width()
        self._stack.resize(width, max(self._least_height(width), room.height()))

    def ask(self, question: str) -> None:
        """Return to where this question was left or, if it is on show, step to its next pane."""
        kinds, last = self._offered(question), self._last.get(question)
        place = kinds.index(last) + (question == self.question) if last in kinds else 0
        if kinds:
            self.show_pane(kinds[place % len(kinds)].topic)

    def _build(self, topic: str) -> None:
        if topic not in self._built:
            self._built[topic] = self._kinds[topic](self._session)
            self._built[topic].referred.connect(self.refer)
            self._built[topic].installEventFilter(self)
            self._stack.addWidget(self._built[topic])

    def show_pane(self, topic: str) -> Pane:
        self._build(topic)
        # Not as a pane is shown or hidden: folding it must not change the number that Why explains.
        self._session.selection.hold_out(self._kinds[topic].holds_out)
        self._stack.setCurrentWidget(self._built[topic])
        self._scroller.verticalScrollBar().setValue(0)
        self._last[self.question] = self._kinds[topic]
        self._show_tabs()
        self.turned.emit()
        self._size_pane()
        return self._built[topic]

    def refer(self, subject: str | Finding) -> None:
        if isinstance(subject, str):
            self.show_pane(subject)
            return
        self.show_pane(subject.topic).point_out(subject)
        if subject.row_ids:
            self._session.selection.select(subject.row_ids[:1])
            self.suspected.emit(subject.row_ids[0], subject.column)

    def _offered(self, question: str) -> list[type[Pane]]:
        shown = type(self.current)
        return [kind for kind in QUESTIONS[question] if kind is shown or self._suits(kind)]

    def _suits(self, kind: type[Pane]) -> bool:
        project, draft = self._session.document.project, self._session.draft
        return kind.suits(project) and (draft is None or kind.suits_model(draft))

    def _reset(self) -> None:
        self._last.clear()
        project = self._project = self._session.document.project
        self._data = self._session.draft and self._session.draft.data
        first = next(kind for kind in PANES if kind.suits(project))
        self.show_pane("runs" if awaiting(project) else first.topic)

    def _follow(self) -> None:
        project, draft = self._session.document.project, self._session.draft
        data = draft and draft.data
        if project is self._project and data is self._data:
            return
        self._project, self._data = project, data
        if self.current.suits(project):
            self._show_tabs()
        else:
            self._reset()

    def _show_tabs(self) -> None:
        self.questions.offer([name for name in QUESTIONS if self._offered(name)], self.question)
        project = self._session.document.project
        titles = [kind.title_in(project) for kind in self._offered(self.question)]
        self.tabs.offer(titles, self.current.title_in(project))
