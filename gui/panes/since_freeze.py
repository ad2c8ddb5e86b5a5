"""The Drift pane's view of a frozen model: its control chart, over the samples since the freeze."""

from PySide6.QtWidgets import QWidget

from engine.study.routine import Routine, samples_table
from engine.study.study import Study
from gui.panes.base import Pane
from gui.plotting.figures.monitoring import control_charts
from gui.theme import theme, tint
from gui.widgets import Sheet, across, boxed, down

MOST_LISTED = 500  # the newest; the table holds them all


class SinceFreeze(QWidget):
    def __init__(self, pane: Pane) -> None:
        super().__init__()
        self._selection, self._row_ids = pane.selection, list[int]()
        self.sheet = Sheet("Samples since the freeze, the newest first", selectable=True)
        self.sheet.setWordWrap(True)  # a flag ends with its band
        self.plots = (pane.plot("Control chart"), pane.plot("Control chart of the error"))
        self._charts = boxed(across(*self.plots, grow=self.plots))
        self.setLayout(layout := down(self._charts, self.sheet))
        layout.setStretch(0, 5)
        layout.setStretch(1, 4)
        self.sheet.itemSelectionChanged.connect(self._select)

    def show_routine(self, study: Study, routine: Routine) -> None:
        figures = control_charts(study, routine)
        self._charts.setVisible(bool(figures))
        self.plots[1].setVisible(len(figures) > 1)
        for figure, plot in zip(figures, self.plots, strict=False):
            figure(plot)
        names, *lines = samples_table(study, routine)
        self._row_ids = study.project.table.row_ids[routine.rows][::-1].tolist()
        self.sheet.fill([names, *lines[::-1][:MOST_LISTED]])
        for line, is_outside in enumerate(routine.is_outside[::-1][:MOST_LISTED].tolist()):
            for place in range(len(names)) if is_outside else ():
                if item := self.sheet.item(line, place):
                    item.setBackground(tint(theme().colours.bad, 0.15))

    def _select(self) -> None:
        if (line := self.sheet.selected_line) is not None:
            self._selection.select([self._row_ids[line]])
