"""As the data arrived: each row predicted from those before it."""

from engine.study import questions
from engine.study.store import Question
from engine.study.study import Study
from engine.validation.replay import Replay
from gui.panes.base import WorkingPane
from gui.plotting.figures import learning
from gui.state.session import Session
from gui.widgets import down


class ReplayView(WorkingPane):
    """It stands beside the learning curve, and waits for it: both refit the model many times."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lines = self.plot("As the data arrived")
        self.lay_out(down(self.lines))

    def show_study(self, study: Study) -> None:
        if questions.learning(study).known() is None:
            self.forget()
            self.show_waiting("As the data arrived: this follows the learning curve.")
        else:
            super().show_study(study)

    def question(self, study: Study) -> Question[Replay]:
        return questions.as_it_arrived(study)

    def draw(self, study: Study, result: Replay) -> None:
        learning.replay(self.lines, study, result)
        self.say(result.statement(study.data))
