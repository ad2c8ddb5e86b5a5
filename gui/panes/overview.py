"""What each column holds, and any spectra. It stands in for the plots until a target is chosen."""

from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QBoxLayout, QStyledItemDelegate, QStyleOptionViewItem

from engine.base.phrases import count_of, shorten
from engine.edits.roles import show, show_curve
from engine.project.curves import possible_curves
from engine.project.forms import has_spectrum
from engine.project.project import Project
from engine.study import questions
from engine.study.overview import EDGE_COLUMNS, ColumnOverview
from engine.table.arrays import ArrayColumn
from engine.table.table import Table
from gui.panes.base import WorkingPane
from gui.panes.survey import SpectraSurvey
from gui.state.session import Session
from gui.theme import theme, tint
from gui.widgets import Sheet, button, caption, down, tip

NAMES = ["Column", "Values", "Gaps", "Goes with", "Spread"]
SPREAD_WIDTH = 100  # pixels
LINES_ABOVE_SPECTRA = 3


class _Histograms(QStyledItemDelegate):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet)
        self.columns: list[ColumnOverview] = []

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        counts, area = self.columns[index.row()].histogram, option.rect.adjusted(4, 3, 0, -2)
        width = min(SPREAD_WIDTH // max(len(counts), 1), 14)
        for place, count in enumerate(counts.tolist()):
            height = -(-count * area.height() // counts.max())
            bar = QRect(area.left() + place * width, area.bottom() - height + 1, width - 1, height)
            painter.fillRect(bar, tint(theme().colours.data, 0.8))


def _invitation(table: Table) -> str:
    size = f"{count_of(len(table), 'row')} and {count_of(len(table.whole_columns), 'column')}"
    if len(table.without_spectra) > 2 * EDGE_COLUMNS:
        size += ", with those in the middle left out here"
    return f"{size}. Choose the result that you want to predict."


class OverviewPane(WorkingPane):
    title, topic = "The columns", "overview"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sheet = Sheet("The columns", selectable=True)
        self.sheet.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.sheet.horizontalHeader().setToolTip(
            tip(
                "“Goes with” names the most strongly associated column: 1 or −1 is a perfect match."
            )
        )
        self._histograms = _Histograms(self.sheet)
        self.sheet.setItemDelegateForColumn(len(NAMES) - 1, self._histograms)
        self.predict = button("", self._choose, primary=True)
        self.sheet.itemSelectionChanged.connect(self._offer)
        self.sheet.cellActivated.connect(self._choose)
        self.survey = SpectraSurvey(session)
        self.survey.hide()
        self._choice = down(self.predict, self.sheet, grow=[self.sheet])
        self._choice.setAlignment(
            self.predict, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
        )
        self.lay_out(down(self._choice, self.survey, grow=[self._choice, self.survey]))

    @classmethod
    def suits(cls, project: Project) -> bool:
        return project.target is None

    def catch_up(self) -> None:
        project = self.document.project
        if not len(project.table):
            self.show_need()
        elif self.ask(questions.columns(self.session.store, project)):
            self._list(project, self.result)

    def _list(self, project: Project, columns: list[ColumnOverview]) -> None:
        self._histograms.columns = columns
        lines = [[one.title, one.values, one.gaps, one.partner, ""] for one in columns]
        self.sheet.fill([NAMES, *lines], stretch=1, extra=SPREAD_WIDTH - 40)
        self._share_room(has_spectrum(project))
        self.say("" if has_spectrum(project) else _invitation(project.table))
        if self.sheet.selected_line is None:
            results = {column.id for column in project.table.columns if column.role == "result"}
            usable = [line for line, one in enumerate(columns) if one.can_be_predicted]
            usable = [line for line in usable if not columns[line].is_too_empty] or usable
            likely = [line for line in usable if columns[line].id in results] or usable[-1:]
            self.sheet.selectRow(likely[0] if likely else 0)
        self._offer()

    def _share_room(self, has_spectra: bool) -> None:
        """Spectra take all but a few lines of the list."""
        self.survey.setVisible(has_spectra)
        lines = min(self.sheet.rowCount(), LINES_ABOVE_SPECTRA)
        height = lines * self.sheet.verticalHeader().defaultSectionSize()
        height += self.sheet.horizontalHeader().sizeHint().height() + 2 * self.sheet.frameWidth()
        way = QBoxLayout.Direction
        self._choice.setDirection(way.RightToLeft if has_spectra else way.TopToBottom)
        self.sheet.setMinimumHeight(height if has_spectra else 0)
        self.sheet.setMaximumHeight(height if has_spectra else self.maximumHeight())

    def _picked(self) -> ColumnOverview | ArrayColumn | None:
        """A point of a curve stands for all of it, as in the list at the top."""
        if (line := self.sheet.selected_line) is None:
            return None
        one = self._histograms.columns[line]
        for curve in possible_curves(self.document.project.table):
            if one.id in curve.ids:
                return curve
        return one if one.can_be_predicted else None

    def _offer(self) -> None:
        one = self._picked()
        self.predict.setEnabled(one is not None)
        self.predict.setText(caption(f"Predict {shorten(one.title)}" if one else "Predict"))

    def _choose(self) -> None:
        one = self._picked()
        if isinstance(one, ArrayColumn):
            self.document.choose_target(partial(show_curve, curve=one))
        elif one:
            self.document.choose_target(partial(show, column_id=one.id))
