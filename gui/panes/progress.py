"""The best result so far, run by run, and whether another round is worth it."""

from engine.planning.advice import Advice
from engine.project.project import Project
from engine.study import campaign_questions
from engine.study.planning import Planning
from engine.study.store import Question
from engine.study.study import Study
from engine.wording import advice as wording
from gui.panes.planning import PlanningPane, goals_button
from gui.plotting.figures import campaign
from gui.state.session import Session
from gui.widgets import Choice, down


class ProgressPane(PlanningPane):
    title, topic = "Best so far", "progress"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart, self.which = self.plot("Best so far"), Choice("Result shown")
        self.which.chosen.connect(self.refresh)
        self.lay_out(down(self.chart), [self.which, None, goals_button(self)])

    @classmethod
    def suits(cls, project: Project) -> bool:
        return not project.modelled or any(column.is_numeric for column in project.modelled)

    def prepare(self, planning: Planning) -> None:
        wanted = sorted(planning.objectives, key=lambda one: not one.goal.kind)
        numbers = (one for one in wanted if one.goal.is_set and not one.is_class)
        self.which.offer((one.data.target.title, one.key) for one in numbers)

    def plan(self, planning: Planning) -> Question[Advice] | str:
        if self.which.value is None:
            return "This needs a goal or a limit for a result that is a number."
        return campaign_questions.next_round(planning, self.document.project.batch_size)

    def draw(self, study: Study, result: Advice) -> None:
        objectives = result.campaign.objectives
        shown = next(one for one in objectives if one.key == self.which.value)
        campaign.best_so_far(self.chart, result.campaign, shown)
        said = f"{wording.record_text(result.campaign, shown)} {result.outlook.statement}"
        self.say(said.strip(), "")
