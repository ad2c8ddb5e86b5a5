"""Held-out error over σ and λ. A click or a drag sets both."""

from collections.abc import Iterator

from engine.base import Progress
from engine.study.study import Study
from engine.validation.sigma_lambda import Surface, surface
from gui.panes.base import WorkingPane
from gui.plotting.figures.learning import sigma_lambda
from gui.state.session import Session
from gui.widgets import down


class SigmaLambdaPane(WorkingPane):
    title, topic = "σ–λ map", "map"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.map, self._gesture = self.plot("σ–λ map", steered=True), -1
        self.map.pressed.connect(lambda: setattr(self, "_gesture", self.document.new_gesture()))
        self.map.pointed.connect(lambda sigma, lam: session.slide(self._gesture, sigma, lam))
        self.lay_out(down(self.map))

    def catch_up(self) -> None:
        """A drag refits the model but leaves the map as it is, so its work goes on."""
        study, draft = self.session.study, self.session.draft
        if study and draft and self.session.is_sliding and draft.searched == study.searched:
            self.show_study(study)
        else:
            super().catch_up()

    def question(self, study: Study) -> tuple[object, ...]:
        return (
            study.data,
            study.searched,
            study.validation.options.sigma,
            study.validation.options.lam,
        )

    def work(self, study: Study, progress: Progress) -> Iterator[Surface]:
        return surface(study.validation, progress)

    def draw(self, study: Study, result: Surface) -> None:
        model = (self.session.draft or study).model
        now = (model.spec.sigma, model.lam)
        sigma_lambda(self.map, study, result, now)
        self.say(f"Click or drag to set σ and λ. {result.caveat}".strip(), "muted")
