"""Which pairs of inputs interact, and how."""

from collections.abc import Sequence

from engine.explanation.effects_table import Effect
from engine.explanation.interactions import (
    Interaction,
    about_interaction,
    about_interactions,
)
from engine.project.forms import single_features
from engine.project.project import Project
from engine.study import questions
from engine.study.store import Question
from engine.study.study import Study
from gui.panes.base import WorkingPane
from gui.plotting.figures import effects, rankings
from gui.state.session import Session
from gui.widgets import Choice, across, down


class InteractionsPane(WorkingPane):
    title, topic = "Interactions", "interactions"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.bars, self.lines = self.plot("Pairs of inputs"), self.plot("Interaction plot")
        self.pair = Choice("Pair shown", width=24)
        self._listed: Sequence[Interaction | Effect] = []
        self.pair.chosen.connect(self.refresh)
        self.bars.pointed.connect(self._pick)
        right = down(self.lines, across(None, "Pair", self.pair), grow=[self.lines])
        self.lay_out(across(self.bars, right, grow=[self.bars, right]))

    @classmethod
    def suits(cls, project: Project) -> bool:
        return len(single_features(project)) > 1

    def question(self, study: Study) -> Question[questions.Pairs]:
        return questions.pairs(study)

    def draw(self, study: Study, result: questions.Pairs) -> None:
        overall = about_interactions(result.ranked, result.table)
        if not result.ranked:
            self.show_need(overall)
            return
        data, listed = study.data, result.ranked[: questions.MOST_PAIRS]
        self.pair.offer((one.title, place) for place, one in enumerate(listed))
        if listed != self._listed:
            self._listed = listed
            self.pair.pick(0)
        one, curves = listed[self.pair.value], result.curves[self.pair.value]
        self.say(f"{overall} {about_interaction(data, one, curves)}")
        rankings.interactions(self.bars, data, listed, result.table)
        effects.interaction(self.lines, data, curves)

    def _pick(self, _error: float, bar: float) -> None:
        if self.pair.pick(len(self._listed) - 1 - round(bar)):
            self.refresh()
