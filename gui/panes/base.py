"""What every pane shares: it works only while visible, and says what it needs when empty."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QLayout

from engine.findings.finding import Finding
from engine.project.project import Project
from engine.study.store import Question
from engine.study.study import Draft, Study
from gui.plotting.export import Gallery
from gui.plotting.plot import Plot
from gui.state.session import Session
from gui.theme import theme
from gui.widgets import Part, Text, across, boxed, down


class Pane(Gallery):
    topic = ""  # its name in findings
    holds_out = True  # whether a selected row is predicted by a model that has not seen it
    comes_with_why = False  # on a laptop too, until the user opens or folds Why
    yields_to_why = True  # short of room, it scrolls, and Why keeps its steps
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

    @classmethod
    def suits_model(cls, draft: Draft) -> bool:
        """Whether it keeps the tab, where only the fitted model can tell."""
        return True

    @classmethod
    def title_in(cls, project: Project) -> str:
        return cls.title

    def lay_out(self, body: QLayout, controls: Sequence[Part] = ()) -> QBoxLayout:
        self._controls, self._body = boxed(across(*controls)), boxed(body)
        self._has_controls = bool(controls)
        parts = (self._controls, self.statement, self._body, self.message)
        whole = down(*parts, grow=[self._body, self.message])
        self.setLayout(whole)
        return whole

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
        self.statement.say_or_hide(text, tone)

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
    """A pane that shows the answer to a question: from the store, or worked out on its thread."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.worker = session.worker()
        self.result: Any = None  # the answer so far
        self._asked: object = None  # the key of its question
        self._problem, self._has_drawn = "", False
        self.worker.produced.connect(self._take)
        self.worker.failed.connect(self._fail)
        session.cancelled.connect(self._stop)

    def question(self, study: Study) -> Question[Any]:
        """Bring the controls up to date, and return what they ask."""
        raise NotImplementedError

    def draw(self, study: Study, result: Any) -> None:
        raise NotImplementedError

    def catch_up(self) -> None:
        if self.session.current is None:
            self._stop()
        if self.session.study is None:
            self.forget()
            self._has_drawn = False
            self.show_need()
        elif study := self.session.current:
            self.show_study(study)
        elif self.result is None:
            self.show_need()

    def show_study(self, study: Study) -> None:
        if self.ask(self.question(study)):
            self.draw(study, self.result)

    def ask(self, question: Question[Any]) -> bool:
        """Whether `result` answers it. If not, the old drawing stays, marked as updating."""
        if question.key != self._asked:
            self.forget()
            self.result = question.known()
            if self.result is None and self.session.is_stopped:
                self.show_need(self.session.lack)
                return False
            self._asked = question.key
            if self.result is None:
                self.worker.submit(question.stages)
                self.show_waiting("Working…")
        if self._problem:
            self.show_need(self._problem)
            return False
        if self.result is None:
            return False
        self.show_body()
        self._has_drawn = True
        return True

    def show_waiting(self, text: str) -> None:
        if self._body.isHidden() or not self._has_drawn:
            self.show_need(text)
        else:
            self.say("Updating…", "muted")

    def forget(self) -> None:
        """Nothing finished is lost, since the store has it."""
        self._asked, self._problem, self.result = None, "", None
        self.worker.cancel()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.forget()

    def _stop(self) -> None:
        """What was drawn stays."""
        if self.worker.is_busy:
            self.worker.cancel()
            self._asked = None

    def _take(self, result: object) -> None:
        self.result = result
        self.refresh()

    def _fail(self, problem: str) -> None:
        self._problem = problem
        self.refresh()
