"""The manual, read from the files that ship with the program."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImageReader, QTextCursor
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from gui.widgets import across, button, down

_PACKAGE = Path(__file__).resolve().parent.parent
# Inside the package once installed, and beside it in a checkout.
FOLDER = _PACKAGE / "docs" if (_PACKAGE / "docs").is_dir() else _PACKAGE.parent / "docs"
PICTURE_WIDTH = 780


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("ridgelab manual")
        self.page = QTextBrowser()
        self.page.setAccessibleName("Manual")
        self.page.document().setDocumentMargin(18)
        self.page.sourceChanged.connect(self._tidy)
        self.setLayout(
            layout := down(
                across(button("Back", self.page.backward), button("Contents", self.turn_to), None),
                self.page,
            )
        )
        layout.setContentsMargins(10, 10, 10, 10)
        self.resize(880, 680)

    def turn_to(self, name: str = "README.md") -> None:
        self.page.setSource(QUrl.fromLocalFile(FOLDER / name))
        self.show()
        self.raise_()

    def _tidy(self) -> None:
        """Qt shows Markdown's pictures at full size, and its headings with no space above."""
        block = self.page.document().begin()
        while block.isValid():
            cursor, style = QTextCursor(block), block.blockFormat()
            if style.headingLevel() > 1:
                style.setTopMargin(18)
                style.setBottomMargin(4)
                cursor.setBlockFormat(style)
            cursor.movePosition(
                QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor
            )
            if (picture := cursor.charFormat().toImageFormat()).isValid():
                size = QImageReader(str(FOLDER / picture.name())).size()
                picture.setWidth(min(size.width(), PICTURE_WIDTH))
                cursor.setCharFormat(picture)
            block = block.next()
