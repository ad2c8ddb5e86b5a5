"""Let the user word the first page of a report, and tick its sections."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import (
    QCheckBox,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from engine.edits.recipe import with_recipe
from engine.planning.recipe.values import SignOff
from engine.study.study import Study
from gui.dialogs.ask import Form
from gui.report.topics import offered
from gui.state.document import Document
from gui.widgets import Text, across, button

ALWAYS = (
    "Every report gives the verdict, names its source files, and lists each failed, censored, "
    "doubted and excluded row."
)


class SectionsDialog(Form):
    def __init__(self, parent: QWidget, document: Document, studies: Sequence[Study]) -> None:
        grid, topics = QGridLayout(), offered(studies)
        shortcuts = across(
            button("Tick all", lambda: self._tick(True)),
            button("Tick none", lambda: self._tick(False)),
            None,
        )
        super().__init__(parent, "Report", grid, shortcuts, Text(ALWAYS, "muted"))
        self._document, sign_off = document, document.project.recipe.sign_off
        self.title, self.author = QLineEdit(sign_off.title), QLineEdit(sign_off.author)
        self.conclusion = QPlainTextEdit(sign_off.conclusion)
        self.conclusion.setTabChangesFocus(True)
        self.conclusion.setFixedHeight(5 * self.fontMetrics().height())
        self.title.setPlaceholderText("Named after the results, if left blank")
        self.conclusion.setPlaceholderText("In your own words, for the first page")
        entries = {"Title": self.title, "Author": self.author, "Conclusion": self.conclusion}
        for name, entry in entries.items():
            entry.setAccessibleName(name)
            self.rows.addRow(name, entry)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Write…")
        self.boxes: dict[str, QCheckBox] = {}
        for place, topic in enumerate(topics):
            box = self.boxes[topic.key] = QCheckBox(topic.title)
            box.setChecked(bool(QSettings().value(f"report/{topic.key}", topic.is_usual, bool)))
            column, line = divmod(place, -(-len(topics) // 2))
            grid.addWidget(box, line, column)
        self.keys: list[str] | None = None

    def keep(self) -> None:
        """The ticks are remembered for the next report, and the words are kept in the project."""
        texts = (self.title.text(), self.author.text(), self.conclusion.toPlainText())
        change = partial(with_recipe, sign_off=SignOff(*map(str.strip, texts)))
        self._document.edit("Word the report", change, cells=0)
        self.keys = [key for key, box in self.boxes.items() if box.isChecked()]
        for key in self.boxes:
            QSettings().setValue(f"report/{key}", key in self.keys)

    def _tick(self, is_on: bool) -> None:
        for box in self.boxes.values():
            box.setChecked(is_on)


def ask_sections(parent: QWidget, document: Document, studies: Sequence[Study]) -> list[str] | None:
    """The keys of the topics that were ticked, or None if the user thought better of it."""
    dialog = SectionsDialog(parent, document, studies)
    dialog.run(dialog.keep)
    return dialog.keys
