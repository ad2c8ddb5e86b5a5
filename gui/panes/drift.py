"""Is the old data still valid?"""

from typing import Any

from engine.findings.finding import Finding
from engine.project.project import Project
from engine.study import questions
from engine.study.routine import Routine, since_freeze
from engine.study.store import Question
from engine.study.study import Study
from engine.validation import drift
from engine.wording import tabulation
from gui.panes.base import WorkingPane
from gui.panes.other_file import OtherFile
from gui.panes.since_freeze import SinceFreeze
from gui.plotting.figures.rows import shift
from gui.state.session import Session
from gui.widgets import Choice, Sheet, across, boxed, counter, down

SINCE, NEWEST, FILE = "the samples since the freeze", "the newest rows", "a file…"


class DriftPane(WorkingPane):
    title, topic = "Is the old data still valid?", "drift"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.source = Choice("What to compare", width=24)
        self.since = SinceFreeze(self)
        self.share = counter("Share of the rows that are new", questions.NEWEST_PERCENT, 1, 70)
        self.share.setSuffix(" %")
        self.sheet, self.strips = (
            Sheet("What moved", selectable=True),
            self.plot("Older and newer rows"),
        )
        self._file, self._chosen = OtherFile(self), ""
        self.source.chosen.connect(self._choose_source)
        self.share.valueChanged.connect(lambda: self.refresh())
        self.sheet.itemSelectionChanged.connect(self._draw_shift)
        self.document.opened.connect(self._forget_choice)
        parts = (self.sheet, self.strips)
        self._shifts = boxed(across(*parts, grow=parts))
        views = (self._shifts, self.since)
        self.lay_out(
            down(*views, grow=views),
            ["Compare the training rows with", self.source, self.share, None],
        )

    @classmethod
    def title_in(cls, project: Project) -> str:
        return "New samples" if project.frozen_model else cls.title

    def point_out(self, finding: Finding) -> None:
        self._forget_choice()
        self.refresh()

    def question(self, study: Study) -> Question[Any]:
        offered = [SINCE, NEWEST, FILE] if study.project.frozen_model else [NEWEST, FILE]
        source = self._chosen if self._chosen in offered else offered[0]
        self.source.offer((text, text) for text in offered)
        self.source.pick(source)
        self.share.setVisible(source == NEWEST)
        if source == SINCE:
            return since_freeze(study)
        if source == FILE and self._file.table is not None:
            return questions.drift_in(study, self._file.table)
        return questions.drift_of_newest(study, self.share.value())

    def draw(self, study: Study, result: drift.Drift | Routine) -> None:
        self._shifts.setVisible(isinstance(result, drift.Drift))
        self.since.setVisible(isinstance(result, Routine))
        if isinstance(result, Routine):
            self.say(result.statement, "warn" if result.warnings else "")
            self.since.show_routine(study, result)
            return
        self.say(result.statement, "warn" if result.is_worrying else "")
        self.sheet.fill(tabulation.drift_table(result), stretch=0)
        self._draw_shift()

    def _draw_shift(self) -> None:
        if (study := self.session.current) and isinstance(self.result, drift.Drift):
            line = self.sheet.selected_line
            shift(
                self.strips,
                study.data,
                self.result.clearest if line is None else self.result.shifts[line],
            )

    def _forget_choice(self) -> None:
        self._chosen = ""

    def _choose_source(self) -> None:
        source = self.source.value
        if source != FILE or self._file.choose("Newer rows"):
            self._chosen = source
        self.refresh()
