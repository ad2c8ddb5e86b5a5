"""The manual, read from the files that ship with the program."""

import re
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImageReader, QTextBlock, QTextCharFormat, QTextCursor, QTextDocument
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
        self.page = QTextBrowser(openLinks=False)
        self.page.setAccessibleName("Manual")
        self.page.document().setDocumentMargin(18)
        self.page.anchorClicked.connect(self._follow)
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

    def _follow(self, link: QUrl) -> None:
        """Left to itself, Qt takes a link within the page for HTML, and shows the raw text."""
        place = self.page.source().resolved(link)
        if place.isLocalFile():
            self.page.setSource(place, QTextDocument.ResourceType.MarkdownResource)

    def _tidy(self, source: QUrl) -> None:
        block = self.page.document().begin()
        while block.isValid():
            if block.blockFormat().headingLevel() > 1:
                _mark_heading(block)
            _shrink_picture(block)
            block = block.next()
        self.page.scrollToAnchor(source.fragment(QUrl.ComponentFormattingOption.FullyDecoded))


def _mark_heading(block: QTextBlock) -> None:
    """Qt gives a Markdown heading no space above it, and no name for links to lead to."""
    cursor, style = QTextCursor(block), block.blockFormat()
    style.setTopMargin(18)
    style.setBottomMargin(4)
    cursor.setBlockFormat(style)
    anchor = QTextCharFormat()
    anchor.setAnchor(True)
    anchor.setAnchorNames([re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")])
    _first_character(block).mergeCharFormat(anchor)


def _shrink_picture(block: QTextBlock) -> None:
    cursor = _first_character(block)
    if (picture := cursor.charFormat().toImageFormat()).isValid():
        size = QImageReader(str(FOLDER / picture.name())).size()
        picture.setWidth(min(size.width(), PICTURE_WIDTH))
        cursor.setCharFormat(picture)


def _first_character(block: QTextBlock) -> QTextCursor:
    cursor = QTextCursor(block)
    cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
    return cursor
