"""Each input's main effect."""

from collections.abc import Iterator

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from engine.base import InputError, Progress
from engine.explanation.effects import (
    MOST_INPUTS,
    MainEffect,
    about_effect,
    about_effects,
    main_effects,
)
from engine.project.project import Project
from engine.study.study import Study
from gui.panes.base import WorkingPane
from gui.plotting.figures import effects
from gui.plotting.plot import Plot
from gui.state.session import Session
from gui.widgets import Text, down, scrolling

MOST_ACROSS, MOST_SAID = 4, 2


class EffectsPane(WorkingPane):
    title, topic = "Main effects", "effects"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plots = [self.plot("Main effect") for _ in range(MOST_INPUTS)]
        self._grid, self._caption = QGridLayout(), Text(tone="muted")
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        for plot in self.plots:
            plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            plot.setMinimumHeight(110)
        self._lines: list[list[Plot]] = []
        self._settled = QTimer(self, singleShot=True, interval=30)  # the grid has been laid out
        self._settled.timeout.connect(self._line_up)
        page = scrolling(self._grid)
        self.lay_out(down(page, self._caption, grow=[page]))

    @classmethod
    def suits(cls, project: Project) -> bool:
        return sum(column.form != "spectrum" for column in project.features) > 0

    def work(self, study: Study, progress: Progress) -> Iterator[list[MainEffect]]:
        if not (found := main_effects(study.profiler, study.validation, progress)):
            raise InputError(effects.NONE_ALONE)
        yield found

    def draw(self, study: Study, result: list[MainEffect]) -> None:
        data, heights = study.data, effects.shared_range(study.data, result)
        across = len(result) if len(result) <= MOST_ACROSS + 1 else -(-len(result) // 2)
        for plot in self.plots:
            self._grid.removeWidget(plot)
        for place, (plot, effect) in enumerate(zip(self.plots, result, strict=False)):
            self._grid.addWidget(plot, *divmod(place, across))
            plot.setAccessibleName(about_effect(data, effect))
            effects.main_effect(plot, data, effect, heights, place % across == 0)
        for place, plot in enumerate(self.plots):
            plot.setVisible(place < len(result))
        shown = self.plots[: len(result)]
        self._lines = [shown[left : left + across] for left in range(0, len(shown), across)]
        self._settled.start()
        self.say(" ".join(about_effects(study.profiler, study.validation, result[:MOST_SAID])))
        self.caption = effects.caption(data, result)
        self._caption.say(self.caption)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._settled.start()

    def _line_up(self) -> None:
        for line in self._lines:
            Plot.line_up(line)
