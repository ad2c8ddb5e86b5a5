"""What one result costs in another. A point of the predicted front can become a run."""

import numpy as np
from PySide6.QtWidgets import QCheckBox

from engine.base import Floats
from engine.planning.tradeoff import direction
from engine.project.project import Project
from engine.study import campaign_questions
from engine.study.planning import Planning
from engine.study.store import Question
from engine.study.study import Study
from engine.wording import advice as wording
from gui.panes.planning import PlanningPane, goals_button
from gui.plotting.figures import campaign as figures
from gui.state.session import Session
from gui.widgets import Choice, Text, across, button, down

REACH = 30  # pixels


class TradeOffPane(PlanningPane):
    title, topic = "Trade-off", "trade-off"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart, self.point = self.plot("Trade-off"), Text(tone="muted")
        self.across, self.up = Choice("Result across", width=12), Choice("Result up", width=12)
        self.add = button("Add as a run", self._add, "Put this setting in the table", primary=True)
        self.previous = button("◂", lambda: self._step(-1), "The predicted point to the left")
        self.next = button("▸", lambda: self._step(1), "The predicted point to the right")
        self.previous.setAccessibleName("Previous predicted point")
        self.next.setAccessibleName("Next predicted point")
        self.point.setMinimumHeight(3 * self.fontMetrics().lineSpacing())  # so the plot keeps still
        for choice in (self.across, self.up):
            choice.chosen.connect(self.refresh)
        self.zoom = QCheckBox("Zoom to the front")
        self.zoom.clicked.connect(lambda: self.refresh())
        self.chart.pointed.connect(self._pick_near)
        self.selection.changed.connect(self.refresh)
        below = across(self.point, self.previous, self.next, self.add, grow=[self.point])
        self.lay_out(
            down(self.chart, below, grow=[self.chart]),
            [self.up, "against", self.across, self.zoom, None, goals_button(self)],
        )

    @classmethod
    def suits(cls, project: Project) -> bool:
        has_places = any(goal.timed for goal in project.goals.values())
        return has_places or sum(column.is_numeric for column in project.modelled) > 1

    def prepare(self, planning: Planning) -> None:
        ranked = sorted(planning.objectives, key=lambda one: not one.goal.kind)
        pulled = (one for one in ranked if direction(one.goal) and not one.is_class)
        items = [(one.data.target.title, one.key) for one in pulled]
        self.up.offer(items)
        self.across.offer(item for item in items if item[1] != self.up.value)

    def plan(self, planning: Planning) -> Question[campaign_questions.Front] | str:
        if self.up.value is None or self.across.value is None:
            return "Press Goals…, and give two results a goal or a limit each."
        return campaign_questions.front(planning, self.up.value, self.across.value)

    def draw(self, study: Study, result: campaign_questions.Front) -> None:
        (campaign, found), picked = result, self._picked()
        figures.trade_off(self.chart, campaign, found, picked, self.zoom.isChecked())
        self.say(f"{wording.trade_off_text(found)} {wording.rules_text(campaign)}".strip(), "")
        if picked is None:
            self.point.say("Click a ◆ for its setting and the rows behind it.", "muted")
        else:
            self.point.say(wording.setting_text(campaign, found.predicted, picked), "")
        self.add.setEnabled(picked is not None)

    def _picked(self) -> int | None:
        """The point of the predicted front that the selection stands on."""
        x, spot = self.result[1].predicted.x, self.selection.spot
        if spot is None or len(spot) != x.shape[1]:
            return None
        same = np.flatnonzero(np.isclose(x, spot, 0, 0, equal_nan=True).all(axis=1))
        return int(same[0]) if len(same) else None

    def _pixels(self) -> Floats:
        up, along = self.result[1].predicted_front.T
        return self.chart.pixels(along, up)

    def _pick_near(self, x: float, y: float) -> None:
        if self.session.current and self.result and len(pixels := self._pixels()):
            distance = np.hypot(*(pixels - self.chart.pixels(x, y)).T)
            if np.fmin.reduce(distance) <= REACH:
                self.selection.point_at(self.result[1].predicted.x[np.nanargmin(distance)])

    def _step(self, by: int) -> None:
        if self.session.current and self.result and len(pixels := self._pixels()):
            order, picked = np.argsort(pixels[:, 0], kind="stable").tolist(), self._picked()
            place = len(order) // 2 if picked is None else (order.index(picked) + by) % len(order)
            self.selection.point_at(self.result[1].predicted.x[order[place]])

    def _add(self) -> None:
        if self.session.current and self.result and (picked := self._picked()) is not None:
            self.add_runs(self.result[0], self.result[1].predicted, [picked])
