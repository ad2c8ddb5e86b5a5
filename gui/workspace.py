"""What is seen together once a table is open: table, controls, plots and explanation."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from engine.project.runs import run_rows
from gui.controls.model import ModelControls
from gui.controls.notice import Notice
from gui.controls.pane_tabs import PaneTabs
from gui.controls.set_up import SetUpCard
from gui.controls.verdict import VerdictBar
from gui.controls.why import WhyPanel
from gui.state.session import Session
from gui.table.panel import TablePanel
from gui.widgets import boxed, down

WHY_LINES = (17, 23)  # the least and the most, in lines of text
TALL_PANE_LINES = 27
WHY_LINES_LENT = 13  # what a tall pane leaves it, unless that pane would not fit at all


def _split(orientation: Qt.Orientation, parts: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=6)
    for index, (part, share) in enumerate(parts.items()):
        splitter.addWidget(part)
        splitter.setStretchFactor(index, share)
    splitter.setSizes([100 * share for share in parts.values()])
    return splitter


class Workspace(QWidget):
    def __init__(self, session: Session, import_options: Callable[[], None]) -> None:
        super().__init__()
        self.verdict, self.notice = VerdictBar(session), Notice(session.document, import_options)
        self.table, self.model = TablePanel(session), ModelControls(session)
        self.panes, self.why = PaneTabs(session), WhyPanel(session)
        self.set_up = SetUpCard(session.document)
        self.verdict.referred.connect(self.panes.refer)
        self.panes.suspected.connect(self.table.view.go_to_cell)
        self._document, self._selection = session.document, session.selection
        self._document.changed.connect(self._follow)
        self._document.received.connect(self._show_arrivals)
        left = boxed(down(self.table, self.set_up, self.model, grow=[self.table]))
        self._right = right = _split(Qt.Orientation.Vertical, {self.panes: 61, self.why: 39})
        self._is_shared_by_hand = False
        right.splitterMoved.connect(self._keep_shares)
        self.panes.reshaped.connect(self._follow)
        self.panes.reshaped.connect(self._share_room)
        both = _split(Qt.Orientation.Horizontal, {left: 37, right: 63})
        self.setLayout(layout := down(self.verdict, both, grow=[both]))
        layout.setContentsMargins(8, 0, 8, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()
        self.set_up.fit_height()

    def _share_room(self) -> None:
        """The Why panel has a fixed amount to say, so a tall window's room goes to the plots."""
        if not (self._is_shared_by_hand or self.panes.current.is_whole):
            room, line = self._right.height(), self.fontMetrics().height()
            why = round(min(max(0.36 * room, WHY_LINES[0] * line), WHY_LINES[1] * line))
            if self.panes.current.is_tall:
                why = max(min(why, room - TALL_PANE_LINES * line), WHY_LINES_LENT * line)
            room -= self._right.handleWidth()
            why = max(min(why, room - self.panes.needed_height), 1)
            self._right.setSizes([room - why, why])

    def _keep_shares(self) -> None:
        self._is_shared_by_hand = True

    def _follow(self) -> None:
        has_target = self._document.project.target is not None
        self.why.setVisible(has_target and not self.panes.current.is_whole)

    def _show_arrivals(self) -> None:
        """A frozen model's answers, with the newest sample in view."""
        project = self._document.project
        if project.frozen_model:
            self.panes.show_pane("drift")
            self._selection.select(project.table.row_ids[run_rows(project)[-1:]].tolist())

    def focus_next_part(self) -> None:
        """Tab moves between cells, so leaving the table by keyboard needs a key of its own."""
        parts = {
            self.table: self.table.view,
            self.set_up: self.set_up.grid,
            self.model: self.model.settings,
            self.panes: self.panes.questions,
            self.why: self.why.sheet,
        }
        parts = {part: focus for part, focus in parts.items() if part.isVisible()}
        now = next((n for n, part in enumerate(parts) if part.isAncestorOf(self.focusWidget())), -1)
        list(parts.values())[(now + 1) % len(parts)].setFocus(Qt.FocusReason.TabFocusReason)
