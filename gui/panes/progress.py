"""The best so far: one result run by run, or what it costs in another."""

from typing import Any

from PySide6.QtWidgets import QCheckBox

from engine.planning.advice import Advice
from engine.planning.campaign import Campaign
from engine.planning.tradeoff import TradeOff, direction
from engine.project.project import Project
from engine.study import campaign_questions
from engine.study.planning import Planning
from engine.study.store import Question
from engine.study.study import Study
from engine.wording import advice as wording
from gui.panes.planning import PlanningPane, goals_button
from gui.panes.trade_off import FrontPicker
from gui.plotting.figures import campaign as figures
from gui.state.session import Session
from gui.widgets import Choice, down

RUN_ORDER = "run order"
NEEDS_TWO_GOALS = "For a trade-off, press Goals…, and give both results a goal or a limit."


class ProgressPane(PlanningPane):
    title, topic = "Best so far", "progress"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart = self.plot("Best so far")
        self.up, self.across = Choice("Result up", width=14), Choice("Plotted against", width=18)
        self.zoom, self.front = QCheckBox("Zoom to the front"), FrontPicker(session, self.chart)
        for choice in (self.up, self.across):
            choice.chosen.connect(self.refresh)
        self.zoom.clicked.connect(lambda: self.refresh())
        self.front.added.connect(self._add)
        self.selection.changed.connect(self._follow_selection)
        self.lay_out(
            down(self.chart, self.front, grow=[self.chart]),
            [self.up, "against", self.across, self.zoom, None, goals_button(self)],
        )

    @classmethod
    def suits(cls, project: Project) -> bool:
        return not project.modelled or any(column.is_numeric for column in project.modelled)

    @classmethod
    def title_in(cls, project: Project) -> str:
        has_places = any(goal.timed for goal in project.goals.values())
        has_several = sum(column.is_numeric for column in project.modelled) > 1
        return "Best so far and trade-off" if has_places or has_several else cls.title

    @property
    def _shows_trade_off(self) -> bool:
        return self.across.value not in (RUN_ORDER, None)

    def prepare(self, planning: Planning) -> None:
        ranked = sorted(planning.objectives, key=lambda one: not one.goal.kind)
        numbers = [one for one in ranked if not one.is_class]
        self.up.offer((one.data.target.title, one.key) for one in numbers if one.goal.is_set)
        others = [(one.data.target.title, one.key) for one in numbers if one.key != self.up.value]
        self.across.offer([("the order of the runs", RUN_ORDER), *others])
        self.zoom.setVisible(self._shows_trade_off)

    def plan(self, planning: Planning) -> Question[Any] | str:
        if self.up.value is None:
            return "This needs a goal or a limit for a result that is a number."
        if not self._shows_trade_off:
            return campaign_questions.next_round(planning, self.document.project.batch_size)
        directed = {one.key for one in planning.objectives if direction(one.goal)}
        if not {self.up.value, self.across.value} <= directed:
            return NEEDS_TWO_GOALS
        return campaign_questions.front(planning, self.up.value, self.across.value)

    def draw(self, study: Study, result: Advice | campaign_questions.Front) -> None:
        self.front.setVisible(not isinstance(result, Advice))
        if isinstance(result, Advice):
            self._draw_runs(result)
        else:
            self._draw_trade_off(*result)

    def forget(self) -> None:
        super().forget()
        self.front.forget()

    def _draw_runs(self, advice: Advice) -> None:
        campaign = advice.campaign
        shown = next(one for one in campaign.objectives if one.key == self.up.value)
        figures.best_so_far(self.chart, campaign, shown)
        self.say(f"{wording.record_text(campaign, shown)} {advice.outlook.statement}".strip())

    def _draw_trade_off(self, campaign: Campaign, found: TradeOff) -> None:
        self.front.show_front(campaign, found)
        figures.trade_off(self.chart, campaign, found, self.front.picked, self.zoom.isChecked())
        self.say(f"{wording.trade_off_text(found)} {wording.rules_text(campaign)}".strip())

    def _follow_selection(self) -> None:
        if self._shows_trade_off:
            self.refresh()

    def _add(self, point: int) -> None:
        campaign, found = self.result
        self.add_runs(campaign, found.predicted, [point])
