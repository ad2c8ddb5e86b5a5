"""Other methods on the same folds."""

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit

from engine.study import questions
from engine.study.store import Question
from engine.study.study import Study
from engine.validation.comparison import Comparison
from engine.wording import tabulation
from gui.panes.base import WorkingPane
from gui.plotting.figures.rankings import comparison
from gui.state.session import Session
from gui.widgets import Beside, Choice, Sheet, across


class ComparePane(WorkingPane):
    title, topic = "Compare methods", "compare"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.bars, self.sheet, self.simple = (
            self.plot("Compare methods"),
            Sheet("Methods"),
            QPlainTextEdit(readOnly=True),
        )
        self.simple.setObjectName("plain")
        self.simple.setAccessibleName("Simple model")
        self.simple.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.beside = Choice(
            "What to show",
            [("The errors", ""), ("The linear equation", "equation"), ("The small tree", "tree")],
            16,
        )
        self.beside.chosen.connect(self.refresh)
        plotted = Beside(self.bars, self.sheet)
        both = across(plotted, self.simple, grow=[plotted, self.simple])
        self.lay_out(both, [None, "Show", self.beside])

    def question(self, study: Study) -> Question[Comparison]:
        return questions.comparison(study)

    def draw(self, study: Study, result: Comparison) -> None:
        data, table, beside = (
            study.data,
            tabulation.comparison_table(study.data, result),
            self.beside.value,
        )
        self.say(
            result.statement or "Trying each method on the same folds…",
            "" if result.statement else "muted",
        )
        comparison(self.bars, data, result)
        self.bars.make_room_for_names()
        self.sheet.setVisible(not beside)
        self.simple.setVisible(bool(beside))
        self.sheet.fill(table)
        if beside and self.simple.toPlainText() != getattr(result, beside):
            self.simple.setPlainText(getattr(result, beside))
