"""As the data arrived: each row predicted from those before it."""

from collections.abc import Iterator

from engine.base import Progress
from engine.study.study import Study
from engine.validation.replay import Replay, replay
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

    def work(self, study: Study, progress: Progress) -> Iterator[Replay]:
        return replay(study.data, study.validation.options, progress)

    def draw(self, study: Study, result: Replay) -> None:
        learning.replay(self.lines, study, result)
        self.say(result.statement(study.data))
