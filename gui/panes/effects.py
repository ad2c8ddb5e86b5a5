"""Each input's main effect and, for few factors, the effects table."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from engine.explanation.effects import (
    MOST_INPUTS,
    MainEffect,
    about_effect,
    about_effects,
)
from engine.explanation.effects_table import EffectsTable
from engine.project.forms import single_features
from engine.project.project import Project
from engine.study import questions
from engine.study.store import Question
from engine.study.study import Study
from engine.wording.effects import (
    about_lack_of_fit,
    about_table,
    effects_rows,
    equation_text,
    table_notes,
)
from gui.panes.base import WorkingPane
from gui.plotting.figures import effects, rankings
from gui.plotting.plot import Plot
from gui.state.session import Session
from gui.widgets import Beside, Choice, Sheet, Text, across, boxed, button, down, scrolling

MOST_ACROSS, MOST_SAID, MOST_BARS = 4, 2, 10


class EffectsPane(WorkingPane):
    title, topic = "Effects", "effects"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._table: EffectsTable | None = None
        self._pages = {
            "Table": self._table_page(),
            "Main effects": self._curves_page(),
            "Equation and method": self._method_page(),
        }
        self.view = Choice("View of the effects", ((name, name) for name in self._pages), 20)
        self.view.chosen.connect(self.refresh)
        self.copy_table = button("Copy table", self._copy_table)
        self.copy_equation = button("Copy equation", self._copy_equation, "In your own units")
        self._choices = boxed(across("Show", self.view, None, self.copy_table, self.copy_equation))
        pages = list(self._pages.values())
        self.lay_out(down(*pages, self._choices, grow=pages))

    def _table_page(self) -> QWidget:
        self.bars, self.sheet = self.plot("Largest effects"), Sheet("Effects table")
        self._lack_of_fit = Text(tone="muted")
        both = Beside(self.bars, self.sheet)
        return boxed(down(both, self._lack_of_fit, grow=[both]))

    def _curves_page(self) -> QWidget:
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
        return boxed(down(page, self._caption, grow=[page]))

    def _method_page(self) -> QWidget:
        self.equation, self.notes = Text(), Text(tone="muted")
        return scrolling(down(self.equation, self.notes, None))

    @classmethod
    def suits(cls, project: Project) -> bool:
        return len(single_features(project)) > 0

    def question(self, study: Study) -> Question[questions.Effects]:
        return questions.effects(study)

    def draw(self, study: Study, result: questions.Effects) -> None:
        if not result.curves:
            self.show_need(effects.NONE_ALONE)
            return
        self._table = result.table
        view = self.view.value if result.table else "Main effects"
        self._choices.setVisible(result.table is not None)
        for name, page in self._pages.items():
            page.setVisible(name == view)
        if result.table and view != "Main effects":
            self._draw_table(result.table)
        else:
            self._draw_curves(study, result.curves, result.table)

    def _draw_table(self, table: EffectsTable) -> None:
        self.say(" ".join(about_table(table)))
        self.sheet.fill(effects_rows(table, table.effects))
        self.sheet.stress(*(line for line, one in enumerate(table.effects) if one.is_clear))
        rankings.tested_effects(self.bars, table, table.effects[:MOST_BARS], "")
        self.bars.make_room_for_names()
        has_more = len(table.effects) > MOST_BARS
        self.caption = f"The {MOST_BARS} largest effects." if has_more else ""
        self._lack_of_fit.say(about_lack_of_fit(table))
        self.notes.say("\n".join(table_notes(table)))
        self.equation.say(equation_text(table))

    def _copy_table(self) -> None:
        if self._table:
            rows = effects_rows(self._table, self._table.effects)
            text = "\n".join("\t".join(row) for row in rows)
            # A spreadsheet reads neither a true minus nor spaced digits as a number.
            QGuiApplication.clipboard().setText(text.replace("−", "-").replace("\u202f", ""))

    def _copy_equation(self) -> None:
        QGuiApplication.clipboard().setText(equation_text(self._table) if self._table else "")

    def _draw_curves(
        self, study: Study, result: list[MainEffect], table: EffectsTable | None
    ) -> None:
        data, heights = study.data, effects.shared_range(study.data, result)
        per_line = len(result) if len(result) <= MOST_ACROSS + 1 else -(-len(result) // 2)
        for plot in self.plots:
            self._grid.removeWidget(plot)
        for place, (plot, effect) in enumerate(zip(self.plots, result, strict=False)):
            self._grid.addWidget(plot, *divmod(place, per_line))
            plot.setAccessibleName(about_effect(data, effect, table))
            effects.main_effect(plot, data, effect, heights, place % per_line == 0)
        for place, plot in enumerate(self.plots):
            plot.setVisible(place < len(result))
        shown = self.plots[: len(result)]
        self._lines = [shown[left : left + per_line] for left in range(0, len(shown), per_line)]
        self._settled.start()
        said = about_effects(study.profiler, study.validation, result[:MOST_SAID], table)
        self.say(" ".join(said))
        self.caption = effects.caption(data, result, table)
        self._caption.say(self.caption)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._settled.start()

    def _line_up(self) -> None:
        for line in self._lines:
            Plot.line_up(line)
