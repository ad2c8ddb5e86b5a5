"""For classes: what each mistake costs, and so which decision to take."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout

from engine.base.phrases import shorten
from engine.planning import decisions
from engine.planning.decisions import Cost
from engine.project.project import Project
from engine.study.results import decisions_table
from engine.study.study import Study
from gui.panes.base import Pane
from gui.plotting.figures.fit import confusion
from gui.state.session import Session
from gui.widgets import NumberField, Sheet, Text, across, down, scrolling

MOST_CLASSES = 12


class CostsPane(Pane):
    title, topic = "Costs", "costs"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.fields: dict[tuple[str, str], NumberField] = {}
        self._grid, self._levels = QGridLayout(), tuple[str, ...]()
        self._prices = scrolling(across(self._grid, None))
        self.matrix, self.sheet = (
            self.plot("Decisions"),
            Sheet("Decisions for blank rows", selectable=True),
        )
        self.matrix.pointed.connect(self._select_cell)
        self.sheet.itemSelectionChanged.connect(self._select_row)
        self._rows = np.empty(0, np.int64)
        left = down(self._prices, self.sheet, grow=[self.sheet])
        self.lay_out(both := across(left, self.matrix))
        both.setStretch(0, 6)
        both.setStretch(1, 5)

    @classmethod
    def suits(cls, project: Project) -> bool:
        return project.target is not None and not project.target.is_numeric

    def show_study(self, study: Study) -> None:
        levels = study.data.target.levels
        if not 1 < len(levels) <= MOST_CLASSES:
            self.show_need(f"Costs need a target with 2 to {MOST_CLASSES} classes.")
            return
        self._build_grid(levels)
        found = decisions.decide(study.data, study.validation, study.project.response.costs)
        for field, cost in zip(self.fields.values(), found.costs.ravel(), strict=True):
            field.put(float(cost))
        self._rows, table = decisions_table(study)
        self.say(found.statement)
        self.sheet.fill(table)
        confusion(self.matrix, study, found.decided, "Act as if")

    def _build_grid(self, levels: tuple[str, ...]) -> None:
        if levels == self._levels:
            return
        self._levels, self.fields = levels, {}
        while item := self._grid.takeAt(0):
            if widget := item.widget():
                widget.deleteLater()
        self._grid.addWidget(Text("Cost when the truth is", bold=True, wrap=False), 0, 0)
        for place, actual in enumerate(levels, 1):
            name, line = f"“{shorten(actual, 14)}”", len(levels) + 1 - place  # as in the plot
            self._grid.addWidget(Text(name, bold=True, wrap=False), 0, place)
            self._grid.addWidget(Text(f"and I act as if {name}", wrap=False), line, 0)
            for height, decided in enumerate(levels):
                field = NumberField(f"Acting as if {decided} when it is {actual}", width=7)
                field.entered.connect(partial(self._price, actual, decided))
                self._grid.addWidget(field, len(levels) - height, place)
                self.fields[actual, decided] = field
        self._prices.setFixedHeight(min(len(levels) + 1, 5) * (field.sizeHint().height() + 6) + 18)

    def _price(self, actual: str, decided: str) -> None:
        others = [
            cost
            for cost in self.document.project.response.costs
            if (cost.actual, cost.decided) != (actual, decided)
        ]
        self.document.respond(
            "Change a cost",
            costs=(*others, Cost(actual, decided, self.fields[actual, decided].value or 0.0)),
        )

    def _select_cell(self, actual: float, decided: float) -> None:
        if study := self.session.study:
            found = decisions.decide(study.data, study.validation, study.project.response.costs)
            self.selection.select(
                decisions.rows_in_cell(study.data, study.validation, found.decided, actual, decided)
            )

    def _select_row(self) -> None:
        if (line := self.sheet.selected_line) is not None:
            self.selection.select([int(self._rows[line])])
