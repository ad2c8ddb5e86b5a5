"""Steps along the predicted front of two results. A point of it can become a run."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.base import Floats
from engine.planning.campaign import Campaign
from engine.planning.tradeoff import TradeOff
from engine.wording.advice import setting_text
from gui.plotting.plot import Plot
from gui.state.session import Session
from gui.widgets import Lines, across, button

REACH = 30  # pixels


class FrontPicker(QWidget):
    """It stands under the chart of a trade-off, and says which setting is picked there."""

    added = Signal(int)  # a point of the predicted front is wanted as a run

    def __init__(self, session: Session, chart: Plot) -> None:
        super().__init__()
        self._session, self._selection, self._chart = session, session.selection, chart
        self._front: TradeOff | None = None
        self.point = Lines(3, "muted")
        self.add = button("Add as a run", self._add, "Put this setting in the table", primary=True)
        self.previous = button("◂", lambda: self._step(-1), "The predicted point to the left")
        self.next = button("▸", lambda: self._step(1), "The predicted point to the right")
        self.previous.setAccessibleName("Previous predicted point")
        self.next.setAccessibleName("Next predicted point")
        chart.pointed.connect(self._pick_near)
        self.setLayout(across(self.point, self.previous, self.next, self.add, grow=[self.point]))

    def show_front(self, campaign: Campaign, front: TradeOff) -> None:
        self._front = front
        if (picked := self.picked) is None:
            self.point.say("Click a ◆ for its setting and the rows behind it.", "muted")
        else:
            self.point.say(setting_text(campaign, front.predicted, picked), "")
        self.add.setEnabled(picked is not None)

    def forget(self) -> None:
        """The front on the chart is out of date, so none of its points can be picked."""
        self._front = None

    @property
    def picked(self) -> int | None:
        """The point of the predicted front that the selection stands on."""
        front, spot = self._front, self._selection.spot
        if front is None or spot is None or len(spot) != front.predicted.x.shape[1]:
            return None
        is_same = np.isclose(front.predicted.x, spot, 0, 0, equal_nan=True).all(axis=1)
        return int(is_same.argmax()) if is_same.any() else None

    def _pixels(self) -> Floats:
        """(points, 2). There are none while the model is out of date."""
        if self._front is None or self._session.current is None:
            return np.empty((0, 2))
        up, along = self._front.predicted_front.T
        return self._chart.pixels(along, up)

    def _pick(self, point: int) -> None:
        assert self._front is not None
        self._selection.point_at(self._front.predicted.x[point])

    def _pick_near(self, x: float, y: float) -> None:
        if len(pixels := self._pixels()):
            distance = np.hypot(*(pixels - self._chart.pixels(x, y)).T)
            if np.fmin.reduce(distance) <= REACH:
                self._pick(int(np.nanargmin(distance)))

    def _step(self, by: int) -> None:
        if len(pixels := self._pixels()):
            order, picked = np.argsort(pixels[:, 0], kind="stable").tolist(), self.picked
            place = len(order) // 2 if picked is None else (order.index(picked) + by) % len(order)
            self._pick(order[place])

    def _add(self) -> None:
        if self._session.current and (picked := self.picked) is not None:
            self.added.emit(picked)
