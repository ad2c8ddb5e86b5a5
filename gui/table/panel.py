"""The table with its search box and its menus."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QMenu

from engine.base import Progress
from engine.base.phrases import count_of, shorten
from engine.table import search
from gui.state.session import Session
from gui.table.commands import Commands
from gui.table.footer import Footer
from gui.table.model import TableModel
from gui.table.view import TableView
from gui.widgets import Card, Corner, Text, across, button, down, tip


class TablePanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.model = session, TableModel(session)
        self.view = TableView(self.model)
        self.commands, self.cell_actions = Commands(self.view), list[QAction]()
        self.search, self._count = QLineEdit(), Text(tone="muted", wrap=False)
        self.search.setAccessibleName("Find or filter")
        self.search.setPlaceholderText("Find or filter: water; Temp > 50")
        self.search.setToolTip(
            tip("Shows the rows that match. Enter goes to the next matching cell.")
        )
        self.search.setClearButtonEnabled(True)
        self.gather = button(
            "Neighbours",
            self._narrow,
            "Show only the rows behind the selected prediction, strongest first",
        )
        self.gather.setCheckable(True)
        self.corner, self.footer = Corner(), Footer(self.view)
        top = across(self.search, self._count, self.gather, self.corner)
        self.hold(layout := down(top, self.view, self.footer), 6)
        layout.setSpacing(3)
        top.setSpacing(6)
        self._finder, pause = session.worker(), QTimer(self, singleShot=True, interval=120)
        self._finder.produced.connect(self._show_only)
        pause.timeout.connect(self._filter)
        self.search.textChanged.connect(lambda: pause.start())
        self.search.returnPressed.connect(self.find_next)
        self.model.refreshed.connect(self._show_count)
        session.document.opened.connect(self._reset)
        session.selection.focused.connect(self._follow_focus)
        session.selection.revealed.connect(self._bring_into_view)
        header = self.view.header
        header.role_clicked.connect(self._role_menu)
        header.customContextMenuRequested.connect(self._column_menu)
        header.sectionDoubleClicked.connect(self.commands.rename)
        self.view.customContextMenuRequested.connect(self._cell_menu)
        self.view.verticalHeader().setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.verticalHeader().customContextMenuRequested.connect(self._row_menu)
        self._show_count()

    def find_next(self) -> None:
        model, now, text = self.model, self.view.currentIndex(), self.search.text()
        hits = np.array(
            [search.matches(column, text)[model.places] for column in model.table.columns]
        ).T
        if text.strip() and len(found := np.flatnonzero(hits)):
            after = found[found > now.row() * hits.shape[1] + now.column()]
            self.view.go_to(*divmod(int((after if len(after) else found)[0]), hits.shape[1]))

    def _filter(self) -> None:
        table, query = self.model.table, self.search.text()

        def job(_progress: Progress) -> Iterator[frozenset[int]]:
            yield frozenset(table.row_ids[~search.passing(table, query)].tolist())

        if query:
            self.gather.setChecked(False)
        if not self.gather.isChecked():
            self._finder.submit(job)

    def _show_only(self, hidden: frozenset[int], first: tuple[int, ...] = ()) -> None:
        self.view.finish_typing()
        self.model.narrow(hidden, first)
        self._show_count()

    def _narrow(self) -> None:
        focus = self._session.selection.focus
        if self.gather.isChecked() and focus:
            self.search.clear()
            own = () if focus.row_id is None else (focus.row_id,)
            first = tuple(dict.fromkeys((*own, *focus.influence)))
            self._show_only(frozenset(self.model.table.place_of_id).difference(first), first)
            self.view.scrollToTop()
        else:
            self.gather.setChecked(False)
            self._filter()

    def _follow_focus(self) -> None:
        """Not for a click in the table itself, which would move the rows under the pointer."""
        if (
            self.gather.isChecked()
            and self._session.selection.focus
            and not self.view.selectionModel().hasSelection()
        ):
            self._narrow()
        self._show_count()

    def _bring_into_view(self, row_id: int) -> None:
        """Rows picked in a plot are all brought back, so that a command hits what is shown."""
        picked = self._session.selection.row_ids | {row_id}
        hidden = (picked - self.model.line_of_id.keys()) & self.model.table.place_of_id.keys()
        is_followed = self.gather.isChecked() and len(picked) == 1  # its own neighbours come next
        if hidden and not is_followed:
            self._reset()
            self._session.selection.revealed.emit(row_id)

    def _reset(self) -> None:
        self._finder.cancel()
        self.search.clear()
        self.gather.setChecked(False)
        self.view.clearSelection()
        self.model.narrow()
        self.view.scrollToTop()

    def _show_count(self) -> None:
        shown, total = len(self.model.places), len(self.model.table)
        said = count_of(total, "row") if shown == total else f"{shown:,} of {total:,}"
        if not shown and (name := search.unknown_column(self.model.table, self.search.text())):
            said = f"No column “{shorten(name, 16)}”"
        self._count.say(said)
        self.gather.setEnabled(self.gather.isChecked() or self._session.selection.focus is not None)

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        return menu

    def _role_menu(self, index: int, point: QPoint) -> None:
        self.commands.add_roles(menu := self._menu(), self.commands.columns_at(index))
        menu.popup(point)

    def _column_menu(self, point: QPoint) -> None:
        if (index := self.view.columnAt(self.view.unpinned(point.x()))) >= 0:
            self.commands.add_column_actions(menu := self._menu(), self.commands.columns_at(index))
            menu.popup(self.view.header.mapToGlobal(point))

    def _cell_menu(self, point: QPoint) -> None:
        self._menu_for(point, self.view.columnAt(self.view.unpinned(point.x())))

    def _row_menu(self, point: QPoint) -> None:
        self._menu_for(point, -1)

    def _menu_for(self, point: QPoint, index: int) -> None:
        (menu := self._menu()).addActions(self.cell_actions)
        menu.addSeparator()
        self.commands.add_history_actions(menu, self.view.rowAt(point.y()), index)
        menu.popup(self.view.viewport().mapToGlobal(point))
