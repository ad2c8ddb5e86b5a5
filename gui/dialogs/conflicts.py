"""Ask, conflict by conflict, whether the table or the file is right."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from engine.base.phrases import count_of
from gui.dialogs.ask import Form
from gui.widgets import Text, across, button


class ConflictForm(Form):
    def __init__(self, parent: QWidget, conflicts: Sequence[str]) -> None:
        self.list = QListWidget()
        self.list.setAccessibleName("Differences. Tick those where the file is right")
        self.list.setWordWrap(True)
        self.list.setSpacing(2)
        self.items = {conflict: QListWidgetItem(conflict, self.list) for conflict in conflicts}
        self._tick_all(Qt.CheckState.Unchecked)
        self.keep_all = button("Keep all as here", partial(self._tick_all, Qt.CheckState.Unchecked))
        self.take_all = button(
            "Take all from the file", partial(self._tick_all, Qt.CheckState.Checked)
        )
        for control in (self.keep_all, self.take_all):
            control.setAutoDefault(False)  # Enter must not answer every question
        buttons = across(None, self.keep_all, self.take_all)
        super().__init__(parent, "The file and the table differ", self.list, buttons)
        about = (
            f"The file differs in {count_of(len(conflicts), 'place')} from what was typed, "
            "appended or joined here. Tick where the file is right. The rest stays as it is here."
        )
        self.rows.addRow(Text(about))
        self.resize(640, 400)

    def ask(self) -> frozenset[str] | None:
        """The conflicts that go the file's way, or None if the user cancels."""
        taken: list[frozenset[str]] = []
        self.run(lambda: taken.append(self._ticked()))
        return taken[0] if taken else None

    def _ticked(self) -> frozenset[str]:
        items = self.items.items()
        return frozenset(one for one, item in items if item.checkState() == Qt.CheckState.Checked)

    def _tick_all(self, state: Qt.CheckState) -> None:
        for item in self.items.values():
            item.setCheckState(state)
