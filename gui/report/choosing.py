"""Let the user tick the sections of a report."""

from collections.abc import Sequence

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QGridLayout, QWidget

from engine.study.study import Study
from gui.dialogs.ask import Form
from gui.report.topics import offered
from gui.widgets import Text, across, button

ALWAYS = (
    "Every report gives the verdict, names its source files, and lists each failed, censored, "
    "doubted and excluded row."
)


class SectionsDialog(Form):
    def __init__(self, parent: QWidget, studies: Sequence[Study]) -> None:
        grid, topics = QGridLayout(), offered(studies)
        shortcuts = across(
            button("Tick all", lambda: self._tick(True)),
            button("Tick none", lambda: self._tick(False)),
            None,
        )
        super().__init__(parent, "Sections of the report", grid, shortcuts, Text(ALWAYS, "muted"))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Write…")
        self.boxes: dict[str, QCheckBox] = {}
        for place, topic in enumerate(topics):
            box = self.boxes[topic.key] = QCheckBox(topic.title)
            box.setChecked(bool(QSettings().value(f"report/{topic.key}", topic.is_usual, bool)))
            column, line = divmod(place, -(-len(topics) // 2))
            grid.addWidget(box, line, column)
        self.keys: list[str] | None = None

    def keep(self) -> None:
        """The ticks are remembered for the next report."""
        self.keys = [key for key, box in self.boxes.items() if box.isChecked()]
        for key in self.boxes:
            QSettings().setValue(f"report/{key}", key in self.keys)

    def _tick(self, is_on: bool) -> None:
        for box in self.boxes.values():
            box.setChecked(is_on)


def ask_sections(parent: QWidget, studies: Sequence[Study]) -> list[str] | None:
    """The keys of the topics that were ticked, or None if the user thought better of it."""
    dialog = SectionsDialog(parent, studies)
    dialog.run(dialog.keep)
    return dialog.keys
