"""Is the old data still valid?"""

from collections.abc import Iterator

from engine.base import Progress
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
        self.share = counter("Share of the rows that are new", 30, 1, 70)
        self.share.setSuffix(" %")
        self.sheet, self.strips = (
            Sheet("What moved", selectable=True),
            self.plot("Older and newer rows"),
        )
        self._file, self._share = OtherFile(self), 0
        self.source.chosen.connect(self._choose_source)
        self.share.valueChanged.connect(lambda: self.refresh())
        self.sheet.itemSelectionChanged.connect(self._draw_shift)
        self.document.opened.connect(lambda: self.source.pick(False))
        parts = (self.sheet, self.strips)
        self.lay_out(
            across(*parts, grow=parts),
            ["Compare the training rows with", self.source, self.share, None],
        )

    def question(self, study: Study) -> tuple[object, ...]:
        self._share = 0 if self.source.value else self.share.value()
        self.share.setVisible(bool(self._share))
        return (study.data, study.validation, self._share, self._file.table)

    def work(self, study: Study, progress: Progress) -> Iterator[drift.Drift]:
        if share := self._share:
            rows = max(round(len(study.data.samples) * share / 100), 1)
            yield drift.newest_against_rest(study.data, study.validation, rows, progress)
        else:
            yield drift.against(study.data, study.validation, self._file.samples(study))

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
            self.source.pick(not self._share)
        self.refresh()
