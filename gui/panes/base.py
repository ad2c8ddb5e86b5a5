"""What every pane shares: it works only while visible, and says what it needs when empty."""

from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLayout

from engine.base import Progress
from engine.findings.finding import Finding
from engine.project.project import Project
from engine.study.study import Study
from gui.plotting.export import Gallery
from gui.plotting.plot import Plot
from gui.state.session import Session
from gui.state.worker import Job
from gui.theme import theme
from gui.widgets import Part, Text, across, boxed, down


class Pane(Gallery):
    topic = ""  # its name in findings
    is_tall = False  # in a short window, it borrows room from the Why panel
    referred = Signal(object)  # show another pane: by topic, or as a finding's evidence

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.document, self.selection = session, session.document, session.selection
        self.statement, self.message = Text(), Text(tone="muted", size=1.1)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(30)
        session.changed.connect(self.refresh)
        theme().changed.connect(self.refresh)

    @classmethod
    def suits(cls, project: Project) -> bool:
        """Whether this project gives the pane a tab."""
        return True

    def lay_out(self, body: QLayout, controls: Sequence[Part] = ()) -> None:
        self._controls, self._body = boxed(across(*controls)), boxed(body)
        self._has_controls = bool(controls)
        self.setLayout(
            down(
                self._controls,
                self.statement,
                self._body,
                self.message,
                grow=[self._body, self.message],
            )
        )

    def plot(self, name: str, *, steered: bool = False) -> Plot:
        return Plot(name, self.selection, steered=steered)

    def refresh(self) -> None:
        if self.isVisible():
            self.catch_up()

    def catch_up(self) -> None:
        """While a refit runs, the last study stays on show."""
        if study := self.session.study:
            self.show_body()
            self.show_study(study)
        else:
            self.show_need()

    def show_study(self, study: Study) -> None:
        raise NotImplementedError

    def point_out(self, finding: Finding) -> None:
        """Turn to the evidence for this finding."""

    def say(self, text: str, tone: str = "") -> None:
        self.statement.say(text, tone)
        self.statement.setVisible(bool(text))

    def show_body(self) -> None:
        self._controls.setVisible(self._has_controls)
        self.message.hide()
        self._body.show()

    def show_need(self, text: str = "") -> None:
        """With no text, it is the model that is needed."""
        self._controls.setVisible(self._has_controls and bool(text))
        self._body.hide()
        self.say("")
        self.message.say(text or self.session.lack)
        self.message.show()

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()


class WorkingPane(Pane):
    """A pane whose result takes work, done on a thread of its own."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.worker = session.worker()
        self.result: Any = None
        self._asked: object = None
        self._problem, self._has_drawn = "", False
        self.worker.produced.connect(self._take)
        self.worker.failed.connect(self._fail)
        session.cancelled.connect(self._stop)

    def question(self, study: Study) -> tuple[object, ...]:
        """Whatever the result depends on. Its first item is the data that it describes."""
        return (study.data, study.validation)

    def work(self, study: Study, progress: Progress) -> Iterable[Any]:
        """Runs off the window's thread, so it must not touch a widget."""
        raise NotImplementedError

    def draw(self, study: Study, result: Any) -> None:
        raise NotImplementedError

    def catch_up(self) -> None:
        if self.session.current is None and self.worker.is_busy:
            self._stop()
        if self.session.study is None:
            self._asked, self.result, self._has_drawn = None, None, False
            self.show_need()
        elif study := self.session.current:
            self.show_study(study)
        elif self.result is None:
            self.show_need()

    def show_study(self, study: Study) -> None:
        if self.ask(self.question(study), lambda progress: self.work(study, progress)):
            self.draw(study, self.result)

    def ask(self, question: tuple[object, ...], job: Job) -> bool:
        """Whether `result` answers it. If not, the old drawing stays, marked as updating."""
        if self.session.is_stopped and question != self._asked:
            self.show_need(self.session.lack)
        elif question != self._asked:
            self._asked, self._problem, self.result = question, "", None
            self.worker.submit(job)
            if self._body.isHidden() or not self._has_drawn:
                self.show_need("Working…")
            else:
                self.say("Updating…", "muted")
        elif self._problem:
            self.show_need(self._problem)
        elif self.result is not None:
            self.show_body()
            self._has_drawn = True
            return True
        return False

    def hideEvent(self, event: QHideEvent) -> None:
        if self.worker.is_busy and not event.spontaneous():
            self._stop()

    def _stop(self) -> None:
        if self.worker.is_busy:
            self.worker.cancel()
            self._asked = None

    def _take(self, result: object) -> None:
        self.result = result
        self.refresh()

    def _fail(self, problem: str) -> None:
        self._problem = problem
        self.refresh()
