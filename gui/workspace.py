"""What is seen together once a table is open: verdict, table, pane, Why and model controls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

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
MOST_WHY_LINES = 22  # of text, unless the user drags it taller
TALL_LINES = 52  # a workspace this tall has room for Why under any pane
PANE_ABOUT_ROWS = "fit"  # in a shorter one, Why opens by itself only under this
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
        self._lay_out()
        self._connect_buttons()
        self.verdict.referred.connect(lambda: self.reveal(Area.PANE))
        self.verdict.referred.connect(self.panes.refer)
        self.panes.suspected.connect(self._go_to_cell)
        self.table.footer.room_wanted.connect(self._show_more_columns)
        self.panes.turned.connect(self._arrange_afresh)
        self.panes.reshaped.connect(self._size_why)
        self.set_up.opened.connect(partial(self.reveal, Area.TABLE))
        self._selection.focused.connect(self._open_why_if_due)
        self._selection.questioned.connect(partial(self.reveal, Area.WHY))
        self._document.opened.connect(self._start)
        self._document.changed.connect(self._arrange)
        self._document.received.connect(self._show_arrivals)
        self._arrange_afresh()

    def _lay_out(self) -> None:
        self._table_and_set_up = boxed(down(self.table, self.set_up, grow=[self.table]))
        self._left = _splitter(Qt.Orientation.Vertical, self._table_and_set_up)
        self._right = _splitter(Qt.Orientation.Vertical, self.panes, self.why)
        for column in (self._left, self._right):
            column.setStretchFactor(0, 1)
            column.splitterMoved.connect(self._keep_why_height)
        columns = _splitter(Qt.Orientation.Horizontal, self._left, self._right)
        columns.setSizes([round(10_000 * share) for share in (TABLE_SHARE, 1 - TABLE_SHARE)])
        self.strips = {Area.TABLE: folding.Strip(), Area.PANE: folding.Strip()}
        middle = across(self.strips[Area.TABLE], columns, self.strips[Area.PANE], grow=[columns])
        self.setLayout(layout := down(self.verdict, middle, self.model, grow=[middle]))
        layout.setContentsMargins(8, 0, 8, 0)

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
        return self.why.is_open if area == Area.WHY else self.arrangement.shows(area)

    def toggle_fold(self, area: Area) -> None:
        now = self.arrangement
        self._adopt(now.with_folded(area) if self.is_open(area) else now.with_open(area))
        if area == Area.WHY:  # asked for, it opens even with nothing to explain
            self._set_why_open(self.arrangement.shows(area))

    def toggle_fill(self, area: Area) -> None:
        now = self.arrangement
        self._adopt(replace(now, filling=None if area == now.filling else area))

    def reveal(self, area: Area) -> None:
        if not self.is_open(area):
            self.toggle_fold(area)

    def reset(self) -> None:
        self._why_height = None
        self._adopt(Arrangement())

    def focus_next_part(self) -> None:
        """Tab moves between cells, so leaving the table by keyboard needs a key of its own."""
        stops = self._keyboard_stops()
        now = next((n for n, part in enumerate(stops) if part.isAncestorOf(self.focusWidget())), -1)
        list(stops.values())[(now + 1) % len(stops)].setFocus(Qt.FocusReason.TabFocusReason)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._open_why_if_due()
        self._size_why()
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
        self._left.setVisible(has_table or not has_pane)
        self._right.setVisible(has_pane)
        self.strips[Area.TABLE].setVisible(not has_table)
        self.strips[Area.PANE].setVisible(not has_pane)
        for area, corner in self._corners.items():
            if area == self.arrangement.filling:
                corner.fill.offer(folding.INWARDS, "Bring the rest back", FILL_KEYS[area], "Back")
            else:
                corner.fill.offer(folding.OUTWARDS, f"Fill the window with {area}", FILL_KEYS[area])

    def _arrange_afresh(self) -> None:
        """The user has just changed the view, so Why may open or shrink to its one line."""
        self._arrange()
        self._set_why_open(self._is_why_due())

    def _is_why_due(self) -> bool:
        now = self.arrangement
        if now.filling:
            return now.filling == Area.WHY
        if self._selection.focus is None:
            return False
        if now.wants_why is not None:
            return now.wants_why
        is_tall = self.height() >= TALL_LINES * self.fontMetrics().height()
        return now.shows(Area.PANE) and (is_tall or self.panes.current.topic == PANE_ABOUT_ROWS)

    def _open_why_if_due(self) -> None:
        """Never by shrinking what the pointer is on: a click on a dot fills in only the heading."""
        above = self.panes.current if self.is_open(Area.PANE) else self.table
        if not self.why.is_open and self._is_why_due() and not above.underMouse():
            self._set_why_open(True)

    def _set_why_open(self, is_open: bool) -> None:
        self.why.set_open(is_open)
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
        height = min(self._why_height or usual, self.why.maximumHeight())
        if column is self._right:
            height = max(min(height, room - self.panes.needed_height), 1)
        column.setSizes([room - height, height])

    def _keep_why_height(self) -> None:
        if self.why.is_open:
            self._why_height = self.why.height()

    def _start(self) -> None:
        self._set_why_open(self.arrangement.filling == Area.WHY)
        if not len(self._document.project.table):  # there is nothing to do but type in it
            self.reveal(Area.TABLE)

    def _show_more_columns(self) -> None:
        if self.is_open(Area.PANE):
            self.toggle_fill(Area.TABLE)
        else:
            self.table.view.scroll_to_hidden()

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
