"""What is seen together once a table is open: verdict, table, pane, Why and model controls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QSplitter, QWidget

from engine.project.runs import run_rows
from gui.arrangement import FILL_KEYS, FOLD_KEYS, Area, Arrangement
from gui.controls.model import ModelControls
from gui.controls.notice import Notice
from gui.controls.pane_tabs import PaneTabs
from gui.controls.set_up import SetUpCard
from gui.controls.verdict import VerdictBar
from gui.controls.why import WhyPanel
from gui.state.session import Session
from gui.table.panel import TablePanel
from gui.widgets import across, boxed, down, folding

TABLE_SHARE, WHY_SHARE = 0.37, 0.34  # of the width, and of the height
FEWEST_WHY_LINES, MOST_WHY_LINES = 15, 22  # of text, unless the user drags it
TALL_LINES = 52  # in a workspace this tall, Why is open under every pane until it is folded
NARROWEST_PANE = 620  # pixels, that the table leaves when it widens to show its columns
RELEASE_POLL_MS = 100
GAP = 6  # pixels


def _splitter(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP)
    for part in parts:
        splitter.addWidget(part)
    return splitter


class Workspace(QWidget):
    """Why lies under the pane or, while that is folded, under the table."""

    def __init__(self, session: Session, import_options: Callable[[], None]) -> None:
        super().__init__()
        self._document, self._selection = session.document, session.selection
        self.verdict, self.notice = VerdictBar(session), Notice(session.document, import_options)
        self.table, self.model = TablePanel(session), ModelControls(session)
        self.panes, self.why = PaneTabs(session), WhyPanel(session)
        self.set_up = SetUpCard(session.document)
        self.arrangement = Arrangement.saved()
        self._why_height: int | None = None  # once the user has dragged it
        self._is_why_idle = True  # it has had nothing to explain since the view last changed
        self._lay_out()
        self._connect_buttons()
        self.verdict.referred.connect(lambda: self.reveal(Area.PANE))
        self.verdict.referred.connect(self.panes.refer)
        self.panes.suspected.connect(self._go_to_cell)
        self.table.footer.room_wanted.connect(self._show_more_columns)
        self.panes.turned.connect(self._arrange_afresh)
        self.panes.reshaped.connect(self._size_why)
        self.set_up.opened.connect(partial(self.reveal, Area.TABLE))
        self._selection.focused.connect(self._wake_why)
        self._selection.questioned.connect(partial(self.reveal, Area.WHY))
        self._document.opened.connect(self._start)
        self._document.changed.connect(self._arrange)
        self._document.received.connect(self._show_arrivals)
        self._arrange_afresh()

    def _lay_out(self) -> None:
        self._both = down(self.table, self.set_up)
        self._both.setAlignment(self.set_up, Qt.AlignmentFlag.AlignTop)
        self._table_and_set_up = boxed(self._both)
        self._left = _splitter(Qt.Orientation.Vertical, self._table_and_set_up)
        self._right = _splitter(Qt.Orientation.Vertical, self.panes, self.why)
        for column in (self._left, self._right):
            column.setStretchFactor(0, 1)
            column.splitterMoved.connect(self._keep_why_height)
        columns = self._columns = _splitter(Qt.Orientation.Horizontal, self._left, self._right)
        self._share_width()
        self.strips = {Area.TABLE: folding.Strip(), Area.PANE: folding.Strip()}
        middle = across(self.strips[Area.TABLE], columns, self.strips[Area.PANE], grow=[columns])
        self.setLayout(layout := down(self.verdict, middle, self.model, grow=[middle]))
        layout.setContentsMargins(8, 0, 8, 0)

    def _share_width(self) -> None:
        self._columns.setSizes([round(10_000 * share) for share in (TABLE_SHARE, 1 - TABLE_SHARE)])

    def _connect_buttons(self) -> None:
        self._corners = {
            Area.TABLE: self.table.corner,
            Area.PANE: self.panes.corner,
            Area.WHY: self.why.corner,
        }
        for area, corner in self._corners.items():
            corner.fold.clicked.connect(partial(self.toggle_fold, area))
            corner.fill.clicked.connect(partial(self.toggle_fill, area))
        for area, title, inwards, outwards in (
            (Area.TABLE, "Table", folding.RIGHT, folding.LEFT),
            (Area.PANE, "Plots and answers", folding.LEFT, folding.RIGHT),
        ):
            self._corners[area].fold.offer(outwards, f"Fold {area}", FOLD_KEYS[area])
            self.strips[area].offer(inwards, f"Show {area}", FOLD_KEYS[area], title)
            self.strips[area].clicked.connect(partial(self.toggle_fold, area))

    def is_open(self, area: Area) -> bool:
        now = self.arrangement
        if area == Area.WHY and now.wants_why is None and not now.filling:
            is_tall = self.height() >= TALL_LINES * self.fontMetrics().height()
            return is_tall or self.panes.current.comes_with_why
        return now.shows(area)

    def toggle_fold(self, area: Area) -> None:
        now = self.arrangement
        self._adopt(now.with_folded(area) if self.is_open(area) else now.with_open(area))

    def toggle_fill(self, area: Area) -> None:
        now = self.arrangement
        self._adopt(replace(now, filling=None if area == now.filling else area))

    def leave_fill(self) -> None:
        if self.arrangement.filling:
            self.toggle_fill(self.arrangement.filling)

    def reveal(self, area: Area) -> None:
        if not self.is_open(area):
            self.toggle_fold(area)

    def reset(self) -> None:
        self._why_height = None
        self._adopt(Arrangement())
        self._share_width()

    def focus_next_part(self) -> None:
        """Tab moves between cells, so leaving the table by keyboard needs a key of its own."""
        stops = self._keyboard_stops()
        now = next((n for n, part in enumerate(stops) if part.isAncestorOf(self.focusWidget())), -1)
        list(stops.values())[(now + 1) % len(stops)].setFocus(Qt.FocusReason.TabFocusReason)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()  # until the user chooses, the height decides whether Why is open
        self._arrange_why()
        self.set_up.fit_height()

    def _keyboard_stops(self) -> dict[QWidget, QWidget]:
        """Each part on show, with the widget in it that takes the keyboard."""
        stops: dict[QWidget, QWidget] = {
            self.table: self.table.view,
            self.set_up: self.set_up.grid,
            self.panes: self.panes.questions,
            self.why: self.why.sheet if self.why.is_open else self.why.corner.fold,
            self.model: self.model.settings,
        }
        return {part: stop for part, stop in stops.items() if part.isVisibleTo(self)}

    def _adopt(self, arrangement: Arrangement) -> None:
        self.table.view.finish_typing()
        focused = self.focusWidget()
        self.arrangement = arrangement
        arrangement.save()
        self._arrange_afresh()
        if focused and not focused.isVisibleTo(self):
            next(iter(self._keyboard_stops().values())).setFocus()

    def _arrange(self) -> None:
        has_target = self._document.project.target is not None
        if self.arrangement.filling == Area.WHY and not has_target:  # there is no Why to show
            self.toggle_fill(Area.WHY)
        has_table, has_pane = self.is_open(Area.TABLE), self.is_open(Area.PANE)
        column = self._right if has_pane else self._left
        if self.why.parent() is not column:
            column.addWidget(self.why)
        self.why.setVisible(has_target)
        self._table_and_set_up.setVisible(has_table)
        self._place_set_up(is_beside=not has_pane and has_target and self.is_open(Area.WHY))
        self._left.setVisible(has_table or not has_pane)
        self._right.setVisible(has_pane)
        self.strips[Area.TABLE].setVisible(not has_table)
        self.strips[Area.PANE].setVisible(not has_pane)
        for area, corner in self._corners.items():
            if area == self.arrangement.filling:
                corner.fill.offer(folding.INWARDS, "Bring the rest back", FILL_KEYS[area], "Back")
            else:
                corner.fill.offer(folding.OUTWARDS, f"Fill the window with {area}", FILL_KEYS[area])

    def _place_set_up(self, is_beside: bool) -> None:
        """With Why under the table, Set-up there too would leave the table no rows."""
        ways = QBoxLayout.Direction
        self._both.setDirection(ways.LeftToRight if is_beside else ways.TopToBottom)
        self._both.setStretchFactor(self.table, 2)
        self._both.setStretchFactor(self.set_up, int(is_beside))

    def _arrange_afresh(self) -> None:
        """The user has just changed the view, so an empty Why may give up its room."""
        self._arrange()
        self._is_why_idle = self._selection.focus is None
        self._arrange_why()

    def _wake_why(self) -> None:
        if not (self._is_why_idle and self._selection.focus):
            return
        if QApplication.mouseButtons():  # a plot must not shrink in the middle of a drag
            QTimer.singleShot(RELEASE_POLL_MS, self, self._wake_why)
        else:
            self._is_why_idle = False
            self._arrange_why()

    def _arrange_why(self) -> None:
        is_open = self.is_open(Area.WHY)
        self.why.set_open(is_open, is_low=self._is_why_idle and not self.arrangement.filling)
        if is_open:
            self.why.corner.fold.offer(folding.DOWN, "Fold Why", FOLD_KEYS[Area.WHY])
        else:
            self.why.corner.fold.offer(folding.UP, "Show Why", FOLD_KEYS[Area.WHY], "Show why")
        self._size_why()

    def _size_why(self) -> None:
        """Why has a fixed amount to say, so a tall window's room goes to the part above it."""
        column = self._right if self.is_open(Area.PANE) else self._left
        room, line = column.height() - GAP, self.fontMetrics().height()
        usual = min(max(round(WHY_SHARE * room), self.why.wanted_height), MOST_WHY_LINES * line)
        if column is self._right:
            least = FEWEST_WHY_LINES * line if self.panes.current.yields_to_why else 1
            usual = max(min(usual, room - self.panes.needed_height), least)
        height = min(self._why_height or usual, self.why.maximumHeight())
        column.setSizes([max(room - height, 1), height])

    def _keep_why_height(self) -> None:
        if self.why.is_open and not self._is_why_idle:
            self._why_height = self.why.height()

    def _start(self) -> None:
        self._is_why_idle = True
        self._arrange_why()
        if not len(self._document.project.table):  # there is nothing to do but type in it
            self.reveal(Area.TABLE)

    def _show_more_columns(self) -> None:
        view, (table, pane) = self.table.view, self._columns.sizes()
        lacking = view.horizontalHeader().length() - view.viewport().width()
        if not self.is_open(Area.PANE):
            view.scroll_to_hidden()
        elif pane - lacking >= NARROWEST_PANE:
            self._columns.setSizes([table + lacking, pane - lacking])
        else:
            self.toggle_fill(Area.TABLE)

    def _go_to_cell(self, row_id: int, name: str) -> None:
        if name:
            self.reveal(Area.TABLE)
        self.table.view.go_to_cell(row_id, name)

    def _show_arrivals(self) -> None:
        """A frozen model's answers, with the newest sample in view."""
        project = self._document.project
        if project.frozen_model:
            self.reveal(Area.PANE)
            self.panes.show_pane("drift")
            self._selection.select(project.table.row_ids[run_rows(project)[-1:]].tolist())
