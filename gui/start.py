"""The start screen."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from engine.examples import EXAMPLES
from gui.files import Files
from gui.widgets import Card, Text, across, boxed, button, caption, down, scrolling

AIM = "Pick a column to predict. See how far to trust the answer, and the measurements behind it."
KINDS = "CSV, text, Excel, LibreOffice or a saved project. One row per measurement."
NO_DATA = "No data yet? List your factors and results, and get the first runs to make."


def _centred(text: Text) -> Text:
    text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return text


class StartScreen(QWidget):
    def __init__(self, files: Files) -> None:
        super().__init__()
        self._files = files
        self.open = button("Open…", files.ask_open, primary=True)
        self.paste, self.new = button("Paste", files.paste_new), button("New table", files.new)
        self.plan = button("Plan experiments…", files.plan)
        self.examples = {
            name: button(example.title, partial(files.open_example, name))
            for name, example in EXAMPLES.items()
        }
        self._recent, self._listed = down(), QWidget()
        layout = down(
            None,
            Text("ridgelab", size=2.4, bold=True),
            Text(AIM, "muted", 1.1),
            self._drop_zone(),
            self._planning_card(),
            self._recent,
            Text("Examples", bold=True),
            self._example_grid(),
            None,
        )
        layout.setSpacing(12)
        column = boxed(layout)
        column.setFixedWidth(720)
        page = scrolling(across(None, column, None))  # or it would set the window's least height
        page.setObjectName("start")
        self.setLayout(down(page))

    def _drop_zone(self) -> QFrame:
        layout = down(
            _centred(Text("Drop a table here", size=1.4)),
            _centred(Text(KINDS, "muted")),
            across(None, self.open, self.paste, self.new, None),
        )
        layout.setContentsMargins(20, 26, 20, 26)
        layout.setSpacing(12)
        zone = QFrame()
        zone.setObjectName("drop")
        zone.setLayout(layout)
        return zone

    def _planning_card(self) -> Card:
        card, words = Card(), Text(NO_DATA)
        card.hold(across(words, self.plan, grow=[words]), 14)
        return card

    def _example_grid(self) -> QGridLayout:
        grid = QGridLayout()
        for line, (name, opener) in enumerate(self.examples.items()):
            grid.addWidget(opener, line, 0)
            grid.addWidget(Text(EXAMPLES[name].shows, "muted"), line, 1)
        grid.setColumnStretch(1, 1)
        grid.setHorizontalSpacing(12)
        return grid

    def showEvent(self, event: QShowEvent) -> None:
        paths = self._files.recent()[:4]
        openers = [
            button(caption(path.name, 22), partial(self._files.open, path), str(path))
            for path in paths
        ]
        self._listed.hide()
        self._listed.deleteLater()
        self._listed = boxed(down(Text("Recent", bold=True), across(*openers, None)))
        self._recent.addWidget(self._listed)
        self._listed.setVisible(bool(paths))
