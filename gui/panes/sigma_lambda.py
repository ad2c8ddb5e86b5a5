"""Held-out error over σ and λ. A click or a drag sets both."""

from engine.study import questions
from engine.study.store import Question
from engine.study.study import Study
from engine.validation.sigma_lambda import ErrorSurface
from gui.panes.base import WorkingPane
from gui.plotting.figures.learning import sigma_lambda
from gui.state.session import Session
from gui.widgets import down


class SigmaLambdaPane(WorkingPane):
    title, topic = "σ–λ map", "map"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.map, self._gesture = self.plot("σ–λ map", steered=True), -1
        self.map.pressed.connect(self._begin_drag)
        self.map.pointed.connect(lambda sigma, lam: session.slide(self._gesture, sigma, lam))
        self.lay_out(down(self.map))

    def _begin_drag(self) -> None:
        self._gesture = self.document.new_gesture()

    def catch_up(self) -> None:
        """A drag refits the model but leaves the map as it is, so its work goes on."""
        study, draft = self.session.study, self.session.draft
        if study and draft and self.session.is_sliding and draft.searched == study.searched:
            self.show_study(study)
        else:
            super().catch_up()

    def question(self, study: Study) -> Question[ErrorSurface]:
        return questions.sigma_lambda(study)

    def draw(self, study: Study, result: ErrorSurface) -> None:
        model = (self.session.draft or study).model
        now = (model.spec.sigma, model.lam)
        sigma_lambda(self.map, study, result, now)
        self.say(f"Click or drag to set σ and λ. {result.caveat}".strip(), "muted")
