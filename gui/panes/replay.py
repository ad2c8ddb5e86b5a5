"""As the data arrived: each row predicted from those before it."""

from engine.study import questions
from engine.study.store import Question
from engine.study.study import Study
from engine.validation.replay import Replay
from gui.panes.base import WorkingPane
from gui.plotting.figures import learning
from gui.state.session import Session
from gui.widgets import down


class ReplayPane(WorkingPane):
    title, topic = "As the data arrived", "replay"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lines = self.plot("As the data arrived")
        self.lay_out(down(self.lines))

    def question(self, study: Study) -> Question[Replay]:
        return questions.as_it_arrived(study)

    def draw(self, study: Study, result: Replay) -> None:
        learning.replay(self.lines, study, result)
        self.say(result.statement(study.data))
