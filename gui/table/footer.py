"""The line under the table: the key to its colours, and the sign of columns out of view."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.base.phrases import count_of, listing, shorten
from gui.table.view import TableView
from gui.widgets import across, button, tip
from gui.widgets.neighbour_key import NeighbourKey

MOST_NAMED = 12


class Footer(QWidget):
    room_wanted = Signal()

    def __init__(self, view: TableView) -> None:
        super().__init__()
        self._view, self._selection = view, view.cells.session.selection
        self.key = NeighbourKey("Neighbours behind the prediction")
        self.more = button("", self.room_wanted.emit)
        self.more.setObjectName("link")
        self.setLayout(across(self.key, None, self.more))
        self.setFixedHeight(self.fontMetrics().height() + 4)
        self._selection.focused.connect(self._show_key)
        view.shifted.connect(self._show_sign)
        self._show_key()

    def _show_key(self) -> None:
        self.key.setVisible(self._selection.focus is not None)

    def _show_sign(self) -> None:
        hidden = self._view.out_of_view()
        names = [shorten(self._view.cells.title(index)) for index in hidden[:MOST_NAMED]]
        if len(hidden) > MOST_NAMED:
            names.append("more")
        self.more.setVisible(bool(hidden))
        if hidden:
            self.more.setText(f"Show {count_of(len(hidden), 'hidden column')}")
            self.more.setToolTip(tip(f"Out of view: {listing(names, len(names))}."))
