"""The best result so far, run by run, and whether another round is worth it."""

from collections.abc import Iterator

from engine.base import InputError, Progress
from engine.planning.advice import Advice, advise
from engine.project.project import Project
from engine.study.planning import Planning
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

    def prepare(self, planning: Planning) -> int:
        goals, table = planning.goals, planning.project.table
        wanted = sorted(
            (own for own in goals if goals[own].is_set), key=lambda o: not goals[o].kind
        )
        columns = [column for column in map(table.column, wanted) if column.is_numeric]
        self.which.offer((column.title, column.id) for column in columns)
        return self.document.project.batch_size

    def plan(self, planning: Planning, asked: int, progress: Progress) -> Iterator[Advice]:
        campaign, candidates = planning.next_round(asked)
        if all(one.is_class or not one.goal.is_set for one in campaign.objectives):
            raise InputError("This needs a goal or a limit for a result that is a number.")
        yield next(advise(campaign, asked, candidates, progress, planning.project.options.seed))

    def draw(self, study: Study, result: Advice) -> None:
        objectives = result.campaign.objectives
        shown = next(one for one in objectives if one.data.target.id == self.which.value)
        campaign.best_so_far(self.chart, result.campaign, shown)
        said = f"{wording.record_text(result.campaign, shown)} {result.outlook.statement}"
        self.say(said.strip(), "")
