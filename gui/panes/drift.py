"""Is the old data still valid?"""

from engine.study import questions
from engine.study.store import Question
from engine.study.study import Study
from engine.validation import drift
from engine.wording import tabulation
from gui.panes.base import WorkingPane
from gui.panes.other_file import OtherFile
from gui.plotting.figures.rows import shift
from gui.state.session import Session
from gui.widgets import Choice, Sheet, across, counter


class DriftPane(WorkingPane):
    title, topic = "Is the old data still valid?", "drift"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.source = Choice("What to compare", [("the newest rows", False), ("a file…", True)], 13)
        self.share = counter("Share of the rows that are new", questions.NEWEST_PERCENT, 1, 70)
        self.share.setSuffix(" %")
        self.sheet, self.strips = (
            Sheet("What moved", selectable=True),
            self.plot("Older and newer rows"),
        )
        self._file, self._uses_file = OtherFile(self), False
        self.source.chosen.connect(self._choose_source)
        self.share.valueChanged.connect(lambda: self.refresh())
        self.sheet.itemSelectionChanged.connect(self._draw_shift)
        self.document.opened.connect(lambda: self.source.pick(False))
        parts = (self.sheet, self.strips)
        self.lay_out(
            across(*parts, grow=parts),
            ["Compare the training rows with", self.source, self.share, None],
        )

    def question(self, study: Study) -> Question[drift.Drift]:
        self._uses_file = bool(self.source.value)
        self.share.setVisible(not self._uses_file)
        if self._uses_file and self._file.table is not None:
            return questions.drift_in(study, self._file.table)
        return questions.drift_of_newest(study, self.share.value())

    def draw(self, study: Study, result: drift.Drift) -> None:
        self.say(result.statement, "warn" if result.has_moved else "")
        self.sheet.fill(tabulation.drift_table(result), stretch=0)
        self._draw_shift()

    def _draw_shift(self) -> None:
        if (study := self.session.current) and self.result:
            line = self.sheet.selected_line
            shift(
                self.strips,
                study.data,
                self.result.clearest if line is None else self.result.shifts[line],
            )

    def _choose_source(self) -> None:
        if self.source.value and not self._file.choose("Newer rows"):
            self.source.pick(self._uses_file)
        self.refresh()
