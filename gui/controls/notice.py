"""One dismissible line: what reading decided, what to try, or why an edit was refused."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from gui.dialogs import ask
from gui.state.document import Document
from gui.widgets import Lines, across, button

LONGEST = 120  # letters that surely fit in the line


class Notice(QWidget):
    def __init__(self, document: Document, import_options: Callable[[], None]) -> None:
        super().__init__()
        self._document, self._notes, self._whole = document, tuple[str, ...](), ""
        self._is_passing = False  # it tells of the last action, and not of the table
        self.text = Lines(1)
        self.more = button("Read all…", lambda: ask.choose(self, self._whole, ["OK"]))
        self.options = button("Import options…", import_options)
        self.dismiss = button("✕", self.hide, "Dismiss")
        self.dismiss.setAccessibleName("Dismiss")
        self.setLayout(
            layout := across(self.dismiss, self.more, self.options, self.text, grow=[self.text])
        )
        layout.setContentsMargins(6, 0, 0, 0)
        document.opened.connect(self._forget)
        document.changed.connect(self._follow)
        document.refused.connect(lambda text: self._say(text, "bad"))
        document.noted.connect(self._note)
        document.history.indexChanged.connect(self._outdate)
        self.hide()

    def _forget(self) -> None:
        # What reading decided was seen before the project was saved.
        self._notes = self._document.project.source.notes if self._document.path else ()
        self.hide()

    def _follow(self) -> None:
        notes = self._document.project.source.notes
        if notes != self._notes:
            self._notes = notes
            self._say("\n".join(notes), "warn" if notes and "ambiguous" in notes[0] else "")
            self.options.setVisible(self._document.origin is not None)
        elif self.text.property("tone") == "bad":
            self.hide()

    def _note(self, text: str) -> None:
        self._say(text, "")
        self._is_passing = True

    def _outdate(self) -> None:
        if self._is_passing:
            self.hide()

    def _say(self, text: str, tone: str) -> None:
        self._whole, self._is_passing = text, False
        self.text.say(" ".join(text.split()), tone)
        self.more.setVisible(len(text) > LONGEST)
        self.options.hide()
        self.setVisible(bool(text))
